package train

import (
	"context"
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn/kmeans"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/internal/modelfile"
	"github.com/localcode/localcode/lpc/internal/pipeline"
	"github.com/localcode/localcode/lpc/llsvm"
	"github.com/localcode/localcode/lpc/model/spec"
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

// tryFixedCodes returns a candidate whose coder, of any scheme, is made first. One of the solvers of package
// llsvm then trains its head. That is slow, so a trial takes only a sample.
func (t *trainer[T]) tryFixedCodes(ctx context.Context, s spec.Settings, rival float64) (*candidate[T], error) {
	const leastRows, mostRows, mostValues, fewRows = 3200, 16000, 5_000_000, 5000
	size := min(max(mostValues/t.data.Rows.Cols, leastRows), mostRows)
	if s.Anchors == 1 { // it must be fair to the other candidates, and is quick
		size = mostRows
	}
	solvers, workers := make([]*solver[T], len(t.folds)), t.options.Workers
	err := parallel.For(ctx, len(t.folds), 1, workers, func(i, _ int) (err error) {
		rows := thin(t.folds[i].train, t.task.strata, size)
		opt := spec.Options{Settings: s, Seed: t.options.Seed, Workers: max(1, workers/len(t.folds))}
		if t.options.Anchors == 0 { // the number was chosen for all the rows, and goes with their square root
			opt.Anchors = int(math.Ceil(float64(s.Anchors) * math.Sqrt(float64(len(rows))/float64(t.data.known))))
		}
		data := spec.Data[T]{Rows: t.data.Rows.Select(rows), Anchors: t.data.Anchors, Disposable: true}
		solvers[i], err = t.newSolver(ctx, data, t.task.subset(rows), opt, brief)
		return renumber(err, rows)
	})
	if err != nil {
		return nil, err
	}
	p := path{first: 4, factor: 4, gain: 0.01, patience: 1}
	if s.Cost != 0 || s.Solver == spec.Softmax {
		p = path{first: s.Cost, factor: math.Inf(1), patience: 1}
	} else if t.data.known < fewRows { // trials are noisier, and cheaper
		p.first, p.patience = 0.25, 2
	}
	solve := func(cost float64, fold, _ int) (blas.Matrix[T], bool, error) {
		converged, err := solvers[fold].solve(ctx, cost)
		if err != nil {
			return blas.Matrix[T]{}, false, err
		}
		scores, err := t.scoresOf(ctx, &solvers[fold].Member, t.data.Rows, t.folds[fold].test)
		return scores, converged && s.Solver != spec.Softmax, err
	}
	c := &candidate[T]{settings: s, params: solvers[0].Coder.Params(), finish: t.finishFixedCodes}
	c.best, c.settings.Cost, err = t.follow(ctx, s, p, rival, solve)
	return c, err
}

func (t *trainer[T]) finishFixedCodes(ctx context.Context, opt spec.Options, members int) (m finished[T], err error) {
	data := t.data.Data
	data.Rows, data.Disposable = t.data.knownRows(), data.Disposable && members == 1
	l, err := t.newSolver(ctx, data, t.task.subset(sample.All[int](t.data.known)), opt, thorough)
	if err != nil {
		return m, err
	}
	converged, err := l.solve(ctx, opt.Cost)
	if err != nil {
		return m, err
	}
	// The rows that were given may have been overwritten, so it scores the preprocessed ones.
	m.Member, m.unconverged = modelfile.Member[T]{Coder: l.Coder, Head: l.Head}, !converged
	m.scores, err = t.scoresOf(ctx, &m.Member, l.examples.Rows, t.scored)
	m.Stages = slices.Concat(t.data.tableStages, l.Stages)
	return m, err
}

// scoresOf returns a member's scores of some chosen rows. One too far from the anchors to be scored gets zeros.
func (t *trainer[T]) scoresOf(
	ctx context.Context, m *modelfile.Member[T], rows blas.Matrix[T], chosen []int,
) (blas.Matrix[T], error) {
	scores, size := blas.NewMatrix[T](len(chosen), t.task.outputs), pipeline.BlockRows(rows.Cols)
	p := pipeline.New(column.Schema{}, m, size, rows.Cols)
	for lo := 0; lo < len(chosen) && ctx.Err() == nil; {
		block, err := p.ScoreBlock(ctx, rows.Select(chosen[lo:min(lo+size, len(chosen))]))
		copy(scores.Data[lo*scores.Stride:], block.Data)
		if lo += block.Rows; err != nil {
			lo++
		}
	}
	return scores, ctx.Err()
}

// A solver is a member with a fixed coder, which lacks only the choice of a cost.
type solver[T kernel.Float] struct {
	modelfile.Member[T]
	examples llsvm.Examples[T]
	options  llsvm.Options
	name     spec.Solver
	epochs   int
	dual     *llsvm.Dual[T]
}

// newSolver needs settings with a solver, and all that fitCoder needs.
func (t *trainer[T]) newSolver(
	ctx context.Context, data spec.Data[T], task task[T], opt spec.Options, e effort,
) (*solver[T], error) {
	if err := checkLimits(data, opt.Settings, task.strata, task.outputs); err != nil {
		return nil, err
	}
	const rowsPerAnchor, leastAnchors = 64, 256 // for the sample that k-means takes
	most := rowsPerAnchor * min(max(opt.Anchors, opt.AnchorsPerClass, leastAnchors), lpc.MaxAnchors)
	clamp := t.clamp(opt.Settings, data.Rows) // before they are overwritten
	opt.Settings = fenced(opt.Settings)
	m, rows, err := fitCoder(ctx, data, task.strata, opt, kmeans.Options{Iterations: e.iterations, MaxRows: most})
	if err != nil {
		return nil, err
	}
	m.Stages = append(clamp, m.Stages...)
	l := &solver[T]{Member: m, name: opt.Solver, epochs: e.epochs(rows.Rows)}
	// Any targets take precedence over the labels.
	l.examples = llsvm.Examples[T]{Rows: rows, Labels: task.strata, Targets: task.targets, Weights: task.weights}
	l.options = llsvm.Options{
		Classes: task.outputs, Quantile: task.quantile, Shared: orZero(opt.Shared), Bias: opt.Bias,
		Seed: opt.Seed, Workers: opt.Workers, Progress: progress(opt, "refining anchors"),
	}
	if orZero(opt.Refine) {
		if err := l.refine(ctx, llsvm.Refinement{Epochs: l.epochs, Noise: orZero(opt.Noise)}); err != nil {
			return nil, err
		}
	}
	l.options.Progress = progress(opt, "training the classifier")
	if opt.Solver == spec.Dual {
		if l.dual, err = llsvm.NewDual(ctx, l.Coder, l.examples, l.options); err != nil {
			return nil, err
		}
		l.dual.Tolerance, l.dual.MaxEpochs = e.tolerance, min(max(2*e.passes, e.mostVisits/rows.Rows), 1000)
	}
	return l, nil
}

func (l *solver[T]) refine(ctx context.Context, how llsvm.Refinement) error {
	coder, err := l.Coder.LPC()
	if err == nil {
		coder, l.Head, err = llsvm.Refine(ctx, coder, l.examples, how, l.options)
	}
	if err == nil {
		l.Coder, err = scheme.New(scheme.LPCS, coder.Anchors(), l.Coder.Params())
	}
	return err
}

// solve sets the head to that for a cost. The Softmax solver keeps the one from refinement.
func (l *solver[T]) solve(ctx context.Context, cost float64) (converged bool, err error) {
	converged = true
	switch l.name {
	case spec.Dual:
		l.Head, converged, err = l.dual.Solve(ctx, cost)
	case spec.Pegasos:
		l.Head, err = l.pegasos(ctx, cost)
	}
	return converged, err
}

func (l *solver[T]) pegasos(ctx context.Context, cost float64) (*llsvm.Classifier[T], error) {
	options := l.options
	options.Progress = nil
	p, err := llsvm.NewPegasos(l.Coder, 1/(cost*float64(l.examples.Rows.Rows)), options)
	for epoch := 0; epoch < l.epochs && err == nil; epoch++ {
		l.options.Progress(epoch, l.epochs)
		err = p.Learn(ctx, l.examples)
	}
	if err != nil {
		return nil, err
	}
	return p.Classifier()
}
