// Package train makes the parts of a model from data. [Encoder] fits stages and a coder, and
// [Predictor] a head as well.
//
// Predictor chooses the settings that are not pinned by cross-validation (validation.go), in one of two ways:
//
//   - Successive halving (halving.go) trains a grid of candidates by gradient descent, drops the worse
//     ones early, and compares the winner with the plain linear model.
//   - Hill climbing (climb.go) changes one setting at a time, and trains each trial from scratch. It
//     serves what descent cannot: other schemes and solvers, and given anchors.
//
// The course of each depends only on the data and the seed, never on a clock or the number of workers.
package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/internal/descent"
	"github.com/localcode/localcode/lpc/internal/modelfile"
	"github.com/localcode/localcode/lpc/llsvm"
	"github.com/localcode/localcode/lpc/model/spec"
	"github.com/localcode/localcode/lpc/scheme"
	"github.com/localcode/localcode/lpc/transform"
)

// A task is what a model learns to predict from each of some rows. It is all that
// training knows of the labels or the targets.
type task[T kernel.Float] interface {
	// outputs returns the number of scores that the head gives a row.
	outputs() int
	// strata returns a stratum for each row, counting from 0. Every fold gets its share of each.
	strata() []int
	// subset returns the task for some of the rows.
	subset(rows []int) task[T]
	// loss returns what descent minimises, with the given smoothing of any labels.
	loss(smoothing float64) descent.Loss[T]
	// noises returns a low, a middling and a high level of noise to train with.
	noises() [3]float64
	// examples returns the rows as the solvers of package llsvm take them.
	examples(rows blas.Matrix[T]) (llsvm.Examples[T], llsvm.Options)
	// evaluate returns how good the scores of the rows are. It may overwrite them.
	evaluate(scores blas.Matrix[T]) trial
	// calibrate turns the scores of a finished model into probabilities or values, and completes its report.
	calibrate(ctx context.Context, o *outcome[T], r *spec.Report) error
}

func newTask[T kernel.Float](data spec.Data[T], opt spec.Options) (task[T], error) {
	byClass := opt.Balanced || len(opt.ClassWeights) > 0 || opt.AnchorsPerClass > 0 || opt.Scheme == scheme.COCC
	switch {
	case data.Targets == nil && opt.Quantile != 0:
		return nil, fmt.Errorf("%w: a quantile is for regression, and these are classes", lpc.ErrSetting)
	case data.Targets == nil:
		return newClassification[T](data.Labels, data.Rows.Rows, opt)
	case data.Labels != nil || byClass:
		return nil, fmt.Errorf("%w: regression has no classes, and so no labels, class weights or anchors by class", lpc.ErrSetting)
	}
	return newRegression[T](data.Targets, data.Rows.Rows, opt.Quantile)
}

// An outcome is a model trained on all the rows, and the trial that chose its settings.
type outcome[T kernel.Float] struct {
	modelfile.Parts[T]
	trial     trial
	scores    blas.Matrix[T] // of all the rows, by this model, unless it has over maxScored outputs
	converged bool
}

// maxScored bounds the scores that are held for each row, to fit the intercepts.
const maxScored = 100

// Predictor returns the parts of a model that predicts the labels, or else the targets.
func Predictor[T kernel.Float](
	ctx context.Context, data spec.Data[T], opt spec.Options,
) (parts modelfile.Parts[T], r spec.Report, err error) {
	if err := cmp.Or(opt.Check(), check.Size(data.Rows)); err != nil {
		return parts, r, err
	}
	t, err := newTask(data, opt)
	if err != nil {
		return parts, r, err
	}
	f, err := newFeatures(ctx, data, t, opt.Workers)
	if err != nil {
		return parts, r, err
	}
	if err := checkLimits(f.Data, opt.Settings, t.strata(), t.outputs()); err != nil {
		return parts, r, err
	}
	opt.Workers = parallel.Workers(opt.Workers)
	train := trainByClimbing[T]
	if opt.Traits().Halving && data.Anchors.Rows == 0 {
		train = trainByHalving[T]
	} else if opt.Traits().LearnsMetric {
		return parts, r, fmt.Errorf("%w: a learned metric finds its own anchors", lpc.ErrSetting)
	}
	clamp := transform.Clamp(f.Rows) // before training overwrites them
	o, err := train(ctx, f, t, opt)
	if err != nil {
		return parts, r, err
	}
	r.Settings, r.Converged = o.trial.settings, o.converged
	r.HeldOutRows, r.HeldOutError = len(o.trial.rows), o.trial.reported
	if err := t.calibrate(ctx, &o, &r); err != nil {
		return parts, r, err
	}
	if o.needsClamp(len(f.tableStages)) {
		o.Stages = slices.Insert(o.Stages, len(f.tableStages), clamp...)
	}
	o.Schema = f.Schema
	return o.Parts, r, nil
}

// needsClamp reports whether the model must be made flat beyond each column's range, where local
// functions would grow as a square.
func (o *outcome[T]) needsClamp(tableStages int) bool {
	s := o.trial.settings
	switch {
	case o.IsLinear(), s.Preprocessing == spec.L2, s.Preprocessing == spec.CenterL2:
		return false // a line may go on, and a row's length does not count
	case s.Metric == spec.Curves && len(o.Stages) == tableStages+1:
		return false // curves are flat already
	}
	return o.Regresses || s.Traits().LearnsMetric
}

// progress returns the callback for one step of the work.
func progress(opt spec.Options, step string) func(done, total int) {
	return func(done, total int) {
		if opt.Progress != nil {
			opt.Progress(step, done, total)
		}
	}
}

// isRowError reports whether err lies with one row, which other settings may cope with.
func isRowError(err error) bool {
	return errors.As(err, new(*lpc.RowError))
}

// renumber restates an error about one of some chosen rows in terms of them all.
func renumber(err error, chosen []int) error {
	if e, ok := errors.AsType[*lpc.RowError](err); ok && e.Row < len(chosen) {
		e.Row = chosen[e.Row]
	}
	return err
}

// pick returns some elements of a slice.
func pick[E int | float64](all []E, rows []int) []E {
	some := make([]E, len(rows))
	for i, row := range rows {
		some[i] = all[row]
	}
	return some
}

// orZero returns what p points to, or zero.
func orZero[V bool | int | float64](p *V) V { return *cmp.Or(p, new(V)) }
