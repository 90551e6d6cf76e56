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
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/internal/modelfile"
	"github.com/localcode/localcode/lpc/model/spec"
	"github.com/localcode/localcode/lpc/transform"
)

// An outcome is a model trained on all the rows, and the trial that chose its settings.
type outcome[T kernel.Float] struct {
	modelfile.Parts[T]
	modelfile.Member[T]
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
	f, err := newFeatures(ctx, data, &t, opt.Workers)
	if err != nil {
		return parts, r, err
	}
	if err := checkLimits(f.Data, opt.Settings, t.strata, t.outputs); err != nil {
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
	if t.targets != nil {
		t.calibrateValues(&o)
	} else if err := t.calibrateClasses(ctx, &o, &r); err != nil {
		return parts, r, err
	}
	if o.needsClamp(len(f.tableStages)) {
		o.Stages = slices.Insert(o.Stages, len(f.tableStages), clamp...)
	}
	o.Schema, o.Members = f.Schema, alone(o.Member, r.Settings)
	return o.Parts, r, nil
}

// alone returns the members of a model that has only m.
func alone[T kernel.Float](m modelfile.Member[T], s spec.Settings) []modelfile.Member[T] {
	settings, _ := json.Marshal(s) // Check has seen that the numbers are finite
	m.Settings, m.Weight = string(settings), 1
	return []modelfile.Member[T]{m}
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

// orZero returns what p points to, or zero.
func orZero[V bool | int | float64](p *V) V { return *cmp.Or(p, new(V)) }
