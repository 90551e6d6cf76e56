package train

import (
	"fmt"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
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
	noises  [3]float64 // a low, a middling and a high level of noise to train with

	// Of classification, for each class:
	labels    []string
	weights   []float64
	logPriors []T // the logarithm of its total weight, less their mean

	// Of regression:
	targets  []float64 // as the scores that the head learns
	units    modelfile.Units
	quantile float64 // 0 for the mean
}

func newTask[T kernel.Float](data spec.Data[T], opt spec.Options) (t task[T], err error) {
	byClass := opt.Balanced || len(opt.ClassWeights) > 0 || opt.AnchorsPerClass > 0 || opt.Scheme == scheme.COCC
	switch {
	case data.Targets == nil && opt.Quantile != 0:
		return t, fmt.Errorf("%w: a quantile is for regression, and these are classes", lpc.ErrSetting)
	case data.Targets == nil:
		return newClassification[T](data.Labels, data.Rows.Rows, opt)
	case data.Labels != nil || byClass:
		return t, fmt.Errorf("%w: regression has no classes, and so no labels, class weights or anchors by class",
			lpc.ErrSetting)
	}
	return newRegression[T](data.Targets, data.Rows.Rows, opt.Quantile)
}

// subset returns the task for some of the rows.
func (t task[T]) subset(rows []int) task[T] {
	t.strata = sample.Pick(t.strata, rows)
	if t.targets != nil {
		t.targets = sample.Pick(t.targets, rows)
	}
	return t
}

// loss returns what descent minimises, with the given smoothing of any labels.
func (t task[T]) loss(smoothing float64) descent.Loss[T] {
	if t.targets != nil {
		return descent.NewRegression[T](t.targets, t.quantile)
	}
	return descent.Softmax[T](t.strata, t.weights, smoothing)
}

// evaluate returns how good the scores of the rows are. It may overwrite them.
func (t task[T]) evaluate(scores blas.Matrix[T]) trial {
	if t.targets != nil {
		return t.evaluateValues(scores)
	}
	return t.evaluateClasses(scores)
}
