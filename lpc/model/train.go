package model

import (
	"cmp"
	"context"
	"runtime"

	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/knn/kmeans"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/llsvm"
	"github.com/localcode/localcode/lpc/scheme"
)

// A Report tells what [Train] chose.
type Report struct {
	// Settings are those of the model. Training again with them and all else
	// the same gives the same scores, though the calibration may differ a little.
	Settings
	// HeldOutRows is the number of rows on which the settings were compared, and
	// HeldOutError the weighted share of them that a trial with these got wrong.
	// Trials train briefly and on fewer rows, so the model tends to do better.
	HeldOutRows  int
	HeldOutError float64
	// Converged is false if the Dual solver ran out of epochs.
	Converged bool
}

// Train makes a model that predicts the labels. It chooses the settings that
// are not pinned, and calibrates the probabilities, by trials on rows that it
// holds out. Then it trains on all the rows. If ctx ends first, it returns
// ctx's error.
func Train[T kernel.Float](ctx context.Context, data Data[T], opt Options) (*Model[T], Report, error) {
	if err := cmp.Or(opt.Check(), data.check()); err != nil {
		return nil, Report{}, err
	}
	classes, err := newClasses(data.Labels, data.Rows.Rows, opt)
	if err := cmp.Or(err, classes.options(opt).Check()); err != nil {
		return nil, Report{}, err
	}
	if err := data.checkLimits(opt.Settings, classes.of, len(classes.labels)); err != nil {
		return nil, Report{}, err
	}
	if opt.Workers <= 0 {
		opt.Workers = runtime.GOMAXPROCS(0)
	}

	holdout := &holdout[T]{data: data, classes: classes, options: opt, folds: newFolds(data.Rows, classes, opt)}
	best, err := search(ctx, holdout, holdout.try)
	if err != nil {
		return nil, Report{}, err
	}
	opt.Settings = best.Settings
	l, err := newLearner(ctx, data, classes, opt, thorough)
	if err != nil {
		return nil, Report{}, err
	}
	m, converged, err := l.model(ctx, opt.Cost)
	if err != nil {
		return nil, Report{}, err
	}
	if m.classifier, err = m.classifier.WithTemperature(best.temperature); err != nil {
		return nil, Report{}, err
	}
	m.single.put(m.newSingle())
	return m, Report{Settings: best.Settings, HeldOutRows: holdout.size(), HeldOutError: best.errorRate, Converged: converged}, nil
}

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
	unfinished *Model[T]
	examples   llsvm.Examples[T]
	options    llsvm.Options
	solver     Solver
	effort     effort
	dual       *llsvm.Dual[T]
}

// newLearner needs settings with a solver, and all that Fit needs.
func newLearner[T kernel.Float](ctx context.Context, data Data[T], classes classes, opt Options, e effort) (*learner[T], error) {
	if err := data.checkLimits(opt.Settings, classes.of, len(classes.labels)); err != nil {
		return nil, err
	}
	m, rows, err := fit(ctx, data, classes.of, opt, kmeans.Options{Iterations: e.iterations, MaxRows: 64 * min(max(opt.Anchors, opt.AnchorsPerClass, 256), lpc.MaxAnchors)})
	if err != nil {
		return nil, err
	}
	m.labels = classes.labels
	l := &learner[T]{unfinished: m, examples: llsvm.Examples[T]{Rows: rows, Labels: classes.of}, options: classes.options(opt), solver: opt.Solver, effort: e}
	if value(opt.Refine) {
		l.options.Progress = opt.stage("refining anchors")
		how := llsvm.Refinement{Epochs: e.epochs(rows.Rows), Noise: value(opt.Noise)}
		moved, classifier, err := llsvm.Refine(ctx, m.coder.LPC(), l.examples, how, l.options)
		if err != nil {
			return nil, err
		}
		m.coder, m.classifier = scheme.FromLPC(moved), classifier
	}
	l.options.Progress = opt.stage("training the classifier")
	if opt.Solver == Dual {
		if l.dual, err = llsvm.NewDual(ctx, m.coder, l.examples, l.options); err != nil {
			return nil, err
		}
		l.dual.Tolerance, l.dual.MaxEpochs = e.tolerance, min(max(2*e.passes, e.mostVisits/rows.Rows), 1000)
	}
	return l, nil
}

// model returns the model for a cost, which the Softmax solver ignores.
func (l *learner[T]) model(ctx context.Context, cost float64) (_ *Model[T], converged bool, err error) {
	u := l.unfinished
	m := &Model[T]{transform: u.transform, coder: u.coder, classifier: u.classifier, labels: u.labels, columns: u.columns, labelColumn: u.labelColumn}
	switch converged = true; l.solver {
	case Dual:
		m.classifier, converged, err = l.dual.Solve(ctx, cost)
	case Pegasos:
		m.classifier, err = l.pegasos(ctx, cost)
	}
	return m, converged, err
}

func (l *learner[T]) pegasos(ctx context.Context, cost float64) (*llsvm.Classifier[T], error) {
	options, rows := l.options, l.examples.Rows.Rows
	options.Progress = nil
	p, err := llsvm.NewPegasos(l.unfinished.coder, 1/(cost*float64(rows)), options)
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

func (c classes) options(opt Options) llsvm.Options {
	return llsvm.Options{Classes: len(c.labels), ClassWeights: c.weights, Shared: value(opt.Shared), Bias: opt.Bias, Seed: opt.Seed, Workers: opt.Workers}
}
