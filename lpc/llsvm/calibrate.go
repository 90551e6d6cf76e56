package llsvm

import (
	"math"
	"slices"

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
	p, behind, tops := make([]T, scores.Cols), make([]T, scores.Cols), make([]T, len(labels))
	for i := range tops {
		tops[i] = slices.Max(scores.Row(i))
	}
	// The loss is convex in 1/temperature, so its slope there has one root.
	slope := func(temperature float64) (sum float64) {
		other := doubt / float64(scores.Cols-1) // the target of each wrong class
		for i, label := range labels {
			var total T
			for class, score := range scores.Row(i) {
				v := (score - tops[i]) * T(1/temperature)
				if v < -20 { // one wild row, far from all the anchors, must not set the temperature
					v = -20
				}
				p[class], behind[class], total = v, v, total+v
			}
			kernel.QuickSoftmax(p)
			sum += weights.weight(label) * (float64(kernel.Dot(p, behind)) - other*float64(total) - (1-doubt-other)*float64(behind[label]))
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
