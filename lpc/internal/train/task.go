package train

import (
	"context"
	"fmt"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/internal/calibrate"
	"github.com/localcode/localcode/lpc/internal/descent"
	"github.com/localcode/localcode/lpc/internal/modelfile"
	"github.com/localcode/localcode/lpc/model/spec"
	"github.com/localcode/localcode/lpc/scheme"
)

// A task is what a model learns to predict from each of some rows: a class, or else a number. It is all
// that training knows of the labels or the targets.
type task[T kernel.Float] struct {
	outputs int        // the scores that the head gives a row
	strata  []int      // each row's class, or its target's decile; every fold gets its share of each
	weights []float64  // each row's own, times that of its class
	noises  [3]float64 // a low, a middling and a high level of noise to train with

	// Of classification, for each class:
	labels    []string
	sizes     []int // its rows to learn from
	logPriors []T   // the logarithm of their total weight, less the mean of those

	// Of regression:
	targets     []float64 // as the scores that the head learns
	units       modelfile.Units
	least, most float64 // the scores of the units' limits
	quantile    float64 // 0 for the mean
}

func newTask[T kernel.Float](ctx context.Context, ex examples[T], opt spec.Options) (t task[T], err error) {
	byClass := opt.Balanced || len(opt.ClassWeights) > 0 || opt.AnchorsPerClass > 0 || opt.Scheme == scheme.COCC
	switch {
	case ex.Targets == nil && opt.Quantile != 0:
		return t, fmt.Errorf("%w: a quantile is for regression, and these are classes", lpc.ErrSetting)
	case ex.Targets == nil:
		return newClassification(ex, opt)
	case byClass:
		return t, fmt.Errorf("%w: regression has no classes, so no class weights or anchors by class", lpc.ErrSetting)
	}
	return newRegression(ctx, ex, opt.Quantile)
}

// subset returns the task for some of the rows.
func (t task[T]) subset(rows []int) task[T] {
	t.strata, t.weights, t.targets = sample.Pick(t.strata, rows), sample.Pick(t.weights, rows), pick(t.targets, rows)
	return t
}

// sample returns enough of the first n rows to fit an intercept, and their task. A large
// stratum gives only some of its rows, which then bear its whole weight.
func (t task[T]) sample(n int) (rows []int, _ task[T]) {
	const mostRows, mostScores = 200000, 1 << 23
	strata, weights := stratify(sample.All[int](n), t.strata), []float64(nil)
	for _, stratum := range strata {
		some := sample.Of(stratum, 1+min(mostRows, mostScores/t.outputs)/len(strata))
		own := sample.Pick(t.weights, some)
		kernel.Rescale(own, own, 0, fp.Sum(sample.Pick(t.weights, stratum))/fp.Sum(own))
		rows, weights = append(rows, some...), append(weights, own...)
	}
	t = t.subset(rows)
	t.weights = weights
	return rows, t
}

// loss returns what descent minimises on the first n rows, with the given smoothing of any labels.
func (t task[T]) loss(n int, smoothing float64) descent.Loss[T] {
	if t.targets != nil {
		return descent.Regression[T](t.targets[:n], t.weights[:n], t.quantile)
	}
	return descent.Softmax[T](t.strata[:n], t.outputs, t.weights[:n], smoothing)
}

// A trial is how some scores did on the rows held out.
type trial[T kernel.Float] struct {
	// The scores are calibrated: they are those given, plus the intercepts, over the temperature.
	scores      blas.Matrix[T]
	intercepts  []T
	temperature float64
	loss        float64
}

// evaluate returns the trial of some scores, which it overwrites. Those of a regression need no calibration.
func (t task[T]) evaluate(scores blas.Matrix[T]) trial[T] {
	result := trial[T]{scores: scores, intercepts: make([]T, t.outputs), temperature: 1}
	if t.targets == nil {
		result.temperature, result.intercepts = calibrate.Platt(scores, t.strata, t.weights, t.logPriors)
		for i := range scores.Rows {
			kernel.Axpy(scores.Row(i), 1, result.intercepts)
		}
		kernel.Rescale(scores.Data, scores.Data, 0, T(1/result.temperature))
	}
	result.loss = t.meanLoss(scores)
	return result
}

// meanLoss returns the loss of calibrated scores, by which trials are compared.
func (t task[T]) meanLoss(scores blas.Matrix[T]) float64 {
	if t.targets != nil {
		return t.valueLoss(scores.Data)
	}
	return t.classLoss(scores)
}

// mean returns the weighted mean of a function of the row.
func (t task[T]) mean(of func(row int) float64) (sum float64) {
	for i, w := range t.weights {
		sum += w * of(i)
	}
	return sum / fp.Sum(t.weights)
}

// report sets what a report says of some calibrated scores.
func (t task[T]) report(r *spec.Report, scores blas.Matrix[T]) {
	if r.HeldOutRows = len(t.weights); t.targets != nil {
		t.reportValues(r, scores.Data)
	} else {
		t.reportClasses(r, scores)
	}
}
