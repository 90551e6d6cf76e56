package llsvm

import (
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/internal/calibrate"
)

// Calibrate returns the temperature at which the softmax of the scores makes
// the labels most likely. The scores must be finite, with a row for each
// label, and come from rows that the classifier was not trained on.
// classWeights may be nil.
//
// As in Platt scaling, n rows vouch for a label only with probability
// (n+1)/(n+2), so that a few flawless predictions do not make it certain.
func Calibrate[T kernel.Float](scores blas.Matrix[T], labels []int, classWeights []float64) float64 {
	if classWeights == nil {
		classWeights = slices.Repeat([]float64{1}, scores.Cols)
	}
	temperature, _ := calibrate.Platt(scores.Slice(0, len(labels)), labels, classWeights, make([]T, scores.Cols))
	return temperature
}
