package llsvm

import (
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/kernel"
)

// Calibrate returns the temperature at which the softmax of the scores makes
// the labels most likely. The scores must be finite, with a row for each
// label, and come from rows that the classifier was not trained on.
// classWeights may be nil.
//
// As in Platt scaling, n rows vouch for a label only with probability
// (n+1)/(n+2), so that a few flawless predictions do not make it certain.
func Calibrate[T kernel.Float](scores blas.Matrix[T], labels []int, classWeights []float64) float64 {
	weights, doubt := Options{ClassWeights: classWeights}, 1/float64(len(labels)+2)
	p := make([]T, scores.Cols)
	// The loss is convex in 1/temperature, so its slope there has one root.
	slope := func(temperature float64) (sum float64) {
		for i, label := range labels {
			row := scores.Row(i)
			kernel.Softmax(p, row, temperature)
			// One wild row, far from all the anchors, must not set the temperature.
			limit, top := 20*temperature, float64(row[Best(row)])
			for class, score := range row {
				target := doubt / float64(len(row)-1)
				if class == label {
					target = 1 - doubt
				}
				sum += weights.weight(label) * (float64(p[class]) - target) * max(float64(score)-top, -limit)
			}
		}
		return sum
	}
	if len(labels) == 0 || scores.Cols < 2 {
		return 1
	}
	low, high := 1e-4, 1e3
	for high > 1.01*low {
		if mid := math.Sqrt(low * high); slope(mid) > 0 {
			low = mid
		} else {
			high = mid
		}
	}
	return high
}
