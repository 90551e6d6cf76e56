package model

import (
	"context"

	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn/kmeans"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/internal/modelfile"
	"github.com/localcode/localcode/lpc/llsvm"
	"github.com/localcode/localcode/lpc/scheme"
)

// An effort says how long training goes on.
type effort struct {
	iterations int     // of k-means
	tolerance  float64 // of the Dual solver
	// The stochastic methods make this many passes over the rows, but visit no
	// fewer and no more rows than these.
	passes, leastVisits, mostVisits int
}

var (
	brief    = effort{iterations: 6, tolerance: 0.3, passes: 20, leastVisits: 4000, mostVisits: 200000}
	thorough = effort{iterations: 12, tolerance: 0.1, passes: 40, leastVisits: 8000, mostVisits: 1000000}
)

func (e effort) epochs(rows int) int {
	return max(min(e.passes, e.mostVisits/rows), e.leastVisits/rows, 3)
}

// A learner is a model that lacks only the choice of a cost.
type learner[T kernel.Float] struct {
	parts    modelfile.Parts[T]
	examples llsvm.Examples[T]
	options  llsvm.Options
	solver   Solver
	effort   effort
	dual     *llsvm.Dual[T]
}

// newLearner needs settings with a solver, and all that Fit needs.
func newLearner[T kernel.Float](ctx context.Context, data Data[T], t task[T], opt Options, e effort) (*learner[T], error) {
	if err := data.checkLimits(opt.Settings, t.groups(), t.outputs()); err != nil {
		return nil, err
	}
	parts, rows, err := fit(ctx, data, t.groups(), opt, kmeans.Options{Iterations: e.iterations, MaxRows: 64 * min(max(opt.Anchors, opt.AnchorsPerClass, 256), lpc.MaxAnchors)})
	if err != nil {
		return nil, err
	}
	l := &learner[T]{parts: parts, solver: opt.Solver, effort: e}
	l.examples, l.options = t.examples(rows)
	l.options.Shared, l.options.Bias, l.options.Seed, l.options.Workers = value(opt.Shared), opt.Bias, opt.Seed, opt.Workers
	if value(opt.Refine) {
		l.options.Progress = opt.stage("refining anchors")
		if err := l.refine(ctx, llsvm.Refinement{Epochs: e.epochs(rows.Rows), Noise: value(opt.Noise)}); err != nil {
			return nil, err
		}
	}
	l.options.Progress = opt.stage("training the classifier")
	if opt.Solver == Dual {
		if l.dual, err = llsvm.NewDual(ctx, l.parts.Coder, l.examples, l.options); err != nil {
			return nil, err
		}
		l.dual.Tolerance, l.dual.MaxEpochs = e.tolerance, min(max(2*e.passes, e.mostVisits/rows.Rows), 1000)
	}
	return l, nil
}

func (l *learner[T]) refine(ctx context.Context, how llsvm.Refinement) error {
	coder, err := l.parts.Coder.LPC()
	if err == nil {
		coder, l.parts.Head, err = llsvm.Refine(ctx, coder, l.examples, how, l.options)
	}
	if err == nil {
		l.parts.Coder, err = scheme.New(scheme.LPCS, coder.Anchors(), l.parts.Coder.Params())
	}
	return err
}

// model returns the model for a cost, which the Softmax solver ignores.
func (l *learner[T]) model(ctx context.Context, cost float64) (m *Model[T], converged bool, err error) {
	m, converged = &Model[T]{parts: l.parts}, true
	switch l.solver {
	case Dual:
		m.parts.Head, converged, err = l.dual.Solve(ctx, cost)
	case Pegasos:
		m.parts.Head, err = l.pegasos(ctx, cost)
	}
	return m, converged, err
}

func (l *learner[T]) pegasos(ctx context.Context, cost float64) (*llsvm.Classifier[T], error) {
	options, rows := l.options, l.examples.Rows.Rows
	options.Progress = nil
	p, err := llsvm.NewPegasos(l.parts.Coder, 1/(cost*float64(rows)), options)
	if err != nil {
		return nil, err
	}
	for epoch, epochs := 0, l.effort.epochs(rows); epoch < epochs; epoch++ {
		l.options.Progress(epoch, epochs)
		if err := p.Learn(ctx, l.examples); err != nil {
			return nil, err
		}
	}
	return p.Classifier()
}
