package special

import (
	"math"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
)

// FixedPoint packs a position among the rows of a table, below 2¹⁶, for [AddBetween]. It
// keeps 16 binary positions.
func FixedPoint(position float64) uint32 { return uint32(position*(1<<16) + 0.5) }

// AddBetween interpolates linearly in the table a, whose rows are as long as x. For each
// [FixedPoint] k + f, it adds (1 − f)·a[k] + f·a[k+1] to x. A k with no row after it counts as
// the last that has one. The length of x is a positive multiple of [simd.Padding].
func AddBetween[T fp.Float](x, a []T, positions []uint32) {
	if len(positions) > 0 {
		addBetween(x, a, positions, len(x), lastBefore(len(a), len(x), len(positions)))
	}
}

// SpreadBetween is the transpose of [AddBetween]: it adds (1 − f)·x to a[k] and f·x to a[k+1].
func SpreadBetween[T fp.Float](a, x []T, positions []uint32) {
	if len(positions) > 0 {
		spreadBetween(a, x, positions, len(x), lastBefore(len(a), len(x), len(positions)))
	}
}

// lastBefore checks a table, and returns its last row but one.
func lastBefore(length, cols, positions int) int {
	if cols == 0 || cols%simd.Padding != 0 || length/2 < cols || int64(cols)*int64(positions) > 8*simd.Chunk {
		panic(simd.BadLength)
	}
	return length/cols - 2
}

// Adam takes a step of AdamW (Loshchilov and Hutter, 2019) down the gradient g, and
// clears g. The four lengths are one multiple of [simd.Padding]. With f = 1e-12,
//
//	mean   += oneMinusBeta1·(g + f − mean)
//	square += oneMinusBeta2·((g + f)² − square)
//	w       = decayFactor·w − rate·mean/√(square + f).
//
// Adding f to g keeps the averages from decaying into denormals, which are oneMinusBeta2.
func Adam[T fp.Float](w, g, mean, square []T, rate, decayFactor, oneMinusBeta1, oneMinusBeta2 T) {
	if len(g) != len(w) || len(mean) != len(w) || len(square) != len(w) || len(w)%simd.Padding != 0 {
		panic(simd.BadLength)
	}
	for i := 0; i < len(w); i += simd.Chunk {
		adam(w[i:min(i+simd.Chunk, len(w))], g[i:], mean[i:], square[i:], rate, decayFactor, oneMinusBeta1, oneMinusBeta2, 1e-12)
	}
}

func addBetweenGo[T fp.Float](x, a []T, positions []uint32, stride, last int) {
	for _, position := range positions {
		rows, fraction := a[min(int(position>>16), last)*stride:], T(position&0xffff)/(1<<16)
		for j := range x {
			x[j] += (1 - fraction) * rows[j]
			x[j] += fraction * rows[stride+j]
		}
	}
}

func spreadBetweenGo[T fp.Float](a, x []T, positions []uint32, stride, last int) {
	for _, position := range positions {
		rows, fraction := a[min(int(position>>16), last)*stride:], T(position&0xffff)/(1<<16)
		for j, v := range x {
			rows[j] += (1 - fraction) * v
			rows[stride+j] += fraction * v
		}
	}
}

func adamGo[T fp.Float](w, grad, mean, square []T, rate, decayFactor, oneMinusBeta1, oneMinusBeta2, epsilon T) {
	for j := range w {
		gradient := grad[j] + epsilon
		grad[j] = 0
		mean[j] += oneMinusBeta1 * (gradient - mean[j])
		square[j] += oneMinusBeta2 * (gradient*gradient - square[j])
		w[j] = decayFactor*w[j] - rate*mean[j]/T(math.Sqrt(float64(square[j]+epsilon)))
	}
}
