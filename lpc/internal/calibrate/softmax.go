package calibrate

import (
	"math"
	"slices"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// Softmax sets dst, which may be x, to exp(x/temperature) scaled to sum to 1. It
// returns the [fp.ArgMax] of x.
func Softmax[T kernel.Float](dst, x []T, temperature float64) (best int) {
	best = fp.ArgMax(x)
	top, sum := float64(x[best]), 0.0
	for j, v := range x {
		p := math.Exp((float64(v) - top) / temperature)
		dst[j], sum = T(p), sum+p
	}
	kernel.Rescale(dst, dst, 0, T(1/sum))
	return best
}

// QuickSoftmax is [Softmax] in place at temperature 1, with the exponential of [special.Decay].
func QuickSoftmax[T kernel.Float](x []T) {
	if len(x) == 2 {
		odds := math.Exp(min(float64(x[1]-x[0]), 700))
		x[0], x[1] = T(1/(1+odds)), T(odds/(1+odds))
		return
	}
	special.Decay(x, slices.Max(x))
	kernel.Rescale(x, x, 0, 1/fp.Sum(x))
}
