package train

import (
	"context"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/parallel"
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

// A learner is a model of hill climbing, which lacks only the choice of a cost.
type learner[T kernel.Float] struct {
	parts    modelfile.Member[T]
	examples llsvm.Examples[T]
	options  llsvm.Options
	solver   spec.Solver
	effort   effort
	dual     *llsvm.Dual[T]
}

// newLearner needs settings with a solver, and all that fitCoder needs.
func newLearner[T kernel.Float](
	ctx context.Context, data spec.Data[T], t task[T], opt spec.Options, e effort,
) (*learner[T], error) {
	if err := checkLimits(data, opt.Settings, t.strata, t.outputs); err != nil {
		return nil, err
	}
	const rowsPerAnchor, leastAnchors = 64, 256 // for the sample that k-means takes
	most := rowsPerAnchor * min(max(opt.Anchors, opt.AnchorsPerClass, leastAnchors), lpc.MaxAnchors)
	parts, rows, err := fitCoder(ctx, data, t.strata, opt, kmeans.Options{Iterations: e.iterations, MaxRows: most})
	if err != nil {
		return nil, err
	}
	l := &learner[T]{parts: parts, solver: opt.Solver, effort: e}
	l.examples = llsvm.Examples[T]{Rows: rows, Labels: t.strata, Targets: t.targets} // any targets take precedence
	l.options = llsvm.Options{
		Classes: t.outputs, ClassWeights: t.weights, Quantile: t.quantile,
		Shared: orZero(opt.Shared), Bias: opt.Bias, Seed: opt.Seed, Workers: opt.Workers,
	}
	if orZero(opt.Refine) {
		l.options.Progress = progress(opt, "refining anchors")
		if err := l.refine(ctx, llsvm.Refinement{Epochs: e.epochs(rows.Rows), Noise: orZero(opt.Noise)}); err != nil {
			return nil, err
		}
	}
	l.options.Progress = progress(opt, "training the classifier")
	if opt.Solver == spec.Dual {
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

// solve sets the head to that for a cost. The Softmax solver keeps the one from refinement.
func (l *learner[T]) solve(ctx context.Context, cost float64) (converged bool, err error) {
	converged = true
	switch l.solver {
	case spec.Dual:
		l.parts.Head, converged, err = l.dual.Solve(ctx, cost)
	case spec.Pegasos:
		l.parts.Head, err = l.pegasos(ctx, cost)
	}
	return converged, err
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

// trainingScores returns the scores of the learner's own rows. It starts from the preprocessed ones,
// since those that were given may have been overwritten.
func (l *learner[T]) trainingScores(ctx context.Context) (blas.Matrix[T], error) {
	rows, parts := l.examples.Rows, modelfile.Member[T]{Coder: l.parts.Coder, Head: l.parts.Head}
	scores, size := blas.NewMatrix[T](rows.Rows, l.options.Classes), pipeline.BlockRows(rows.Cols)
	return scores, parallel.EachBlock(ctx, rows.Rows, size, l.options.Workers, func() func(lo, hi int) error {
		p := pipeline.New(column.Schema{}, &parts, size, rows.Cols)
		return func(lo, hi int) error {
			block, err := p.ScoreBlock(ctx, rows.Slice(lo, hi))
			copy(scores.Slice(lo, hi).Data, block.Data)
			return check.OffsetRow(err, lo)
		}
	})
}

// testScores returns the scores of some chosen rows. One too far from the anchors to be scored gets zeros.
func (l *learner[T]) testScores(rows blas.Matrix[T], chosen []int) blas.Matrix[T] {
	scores, size := blas.NewMatrix[T](len(chosen), l.options.Classes), pipeline.BlockRows(l.examples.Rows.Cols)
	p := pipeline.New(column.Schema{}, &l.parts, size, rows.Cols)
	for lo := 0; lo < len(chosen); {
		block, err := p.ScoreBlock(context.Background(), rows.Select(chosen[lo:min(lo+size, len(chosen))]))
		copy(scores.Data[lo*scores.Stride:], block.Data)
		if lo += block.Rows; err != nil {
			lo++
		}
	}
	return scores
}
