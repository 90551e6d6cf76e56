package model

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/internal/descent"
	"github.com/localcode/localcode/lpc/internal/modelfile"
	"github.com/localcode/localcode/lpc/internal/search"
	"github.com/localcode/localcode/lpc/llsvm"
	"github.com/localcode/localcode/lpc/scheme"
	"github.com/localcode/localcode/lpc/transform"
)

// A task is what a model learns to predict from each of some rows. It is all that
// training knows of the labels or the targets.
type task[T kernel.Float] interface {
	// outputs returns the number of scores that the head gives a row.
	outputs() int
	// groups returns a group for each row. Every fold gets its share of each group.
	groups() []int
	// subset returns the task for some of the rows.
	subset(rows []int) task[T]
	// loss returns what descent minimises, with the given smoothing of any labels.
	loss(smoothing float64) descent.Loss[T]
	// noises returns a low, a middling and a high level of noise to train with.
	noises() [3]float64
	// examples returns the rows as the solvers of package llsvm take them.
	examples(rows blas.Matrix[T]) (llsvm.Examples[T], llsvm.Options)
	// judge returns how good the scores of the rows are. It may overwrite them.
	judge(scores blas.Matrix[T]) trial
	// conclude adds to a model and its report what they need of the task.
	conclude(ctx context.Context, o *outcome[T], r *Report) error
}

type trial = search.Trial[Settings]

// An outcome is a model trained on all the rows, and the trial that chose its settings.
type outcome[T kernel.Float] struct {
	parts     modelfile.Parts[T]
	trial     trial
	scores    blas.Matrix[T] // of all the rows, by this model, unless it has over maxScored outputs
	held      []int          // the rows that the trial scored
	converged bool
}

// maxScored bounds the scores that are held for each row, to settle the intercepts.
const maxScored = 100

// Train makes a model that predicts the labels, or else the targets. It chooses the
// settings that are not pinned, and calibrates the probabilities, on rows that it holds
// out. Then it trains on all the rows. If ctx ends first, it returns ctx's error.
func Train[T kernel.Float](ctx context.Context, data Data[T], opt Options) (*Model[T], Report, error) {
	if err := cmp.Or(opt.Check(), check.Size(data.Rows)); err != nil {
		return nil, Report{}, err
	}
	t, err := newTask(data, opt)
	if err != nil {
		return nil, Report{}, err
	}
	f, err := data.prepare(ctx, t.loss(0), opt.Workers)
	if err != nil {
		return nil, Report{}, err
	}
	if err := f.checkLimits(opt.Settings, t.groups(), t.outputs()); err != nil {
		return nil, Report{}, err
	}
	opt.Workers = parallel.Workers(opt.Workers)
	probes, train := probesOf(data.Rows), trainByClimbing[T]
	if opt.raceable() && data.Anchors.Rows == 0 {
		train = trainByRace[T]
	} else if opt.learnsMetric() {
		return nil, Report{}, fmt.Errorf("%w: a learned metric finds its own anchors", lpc.ErrSetting)
	}
	clamp := transform.Clamp(f.Rows) // before training overwrites them
	o, err := train(ctx, f, t, opt)
	if err != nil {
		return nil, Report{}, err
	}
	report := Report{Settings: o.trial.Settings, HeldOutRows: len(o.held), HeldOutError: o.trial.Error, Converged: o.converged}
	if err := t.conclude(ctx, &o, &report); err != nil {
		return nil, Report{}, err
	}
	if o.needsClamp(len(f.front)) {
		o.parts.Stages = slices.Insert(o.parts.Stages, len(f.front), clamp...)
	}
	o.parts.Schema = f.Schema
	return (&Model[T]{parts: o.parts}).finish(report.Settings, probes), report, nil
}

// needsClamp reports whether the model must be made flat beyond each column's range, where local
// functions would grow as a square. The first front stages are those of a table.
func (o outcome[T]) needsClamp(front int) bool {
	s := o.trial.Settings
	switch {
	case isLinear(o.parts), s.Preprocessing == L2, s.Preprocessing == CenterL2:
		return false // a line may go on, and a row's length does not count
	case s.Metric == Curves && len(o.parts.Stages) == front+1:
		return false // curves are flat already
	}
	return o.parts.Regresses || s.learnsMetric()
}

// isLinear reports whether a model is plainly linear: its one anchor always has the weight 1.
func isLinear[T kernel.Float](p modelfile.Parts[T]) bool {
	return p.Head != nil && p.Coder.Anchors().Rows == 1 && p.Coder.SumsToOne()
}

func newTask[T kernel.Float](data Data[T], opt Options) (task[T], error) {
	if data.Targets == nil {
		if opt.Quantile != 0 {
			return nil, fmt.Errorf("%w: a quantile is for regression, and these are classes", lpc.ErrSetting)
		}
		return newClasses[T](data.Labels, data.Rows.Rows, opt)
	}
	if data.Labels != nil || opt.Balanced || len(opt.ClassWeights) > 0 || opt.AnchorsPerClass > 0 || opt.Scheme == scheme.COCC {
		return nil, fmt.Errorf("%w: regression has no classes, and so no labels, class weights or anchors by class", lpc.ErrSetting)
	}
	return newNumbers[T](data.Targets, data.Rows.Rows, opt.Quantile)
}

// heldOut returns the rows that the folds score, in order.
func heldOut(folds []search.Fold) (held []int) {
	for _, f := range folds {
		held = append(held, f.Test...)
	}
	return held
}

// judgeAll judges the scores that the folds gave, for the task of their rows.
func judgeAll[T kernel.Float](t task[T], scores [][]T) trial {
	all, outputs := slices.Concat(scores...), t.outputs()
	return t.judge(blas.Matrix[T]{Rows: len(all) / outputs, Cols: outputs, Stride: outputs, Data: all})
}

// pick returns some elements of a slice.
func pick[E int | float64](all []E, rows []int) []E {
	some := make([]E, len(rows))
	for i, row := range rows {
		some[i] = all[row]
	}
	return some
}
