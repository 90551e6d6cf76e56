package special

import (
	"math"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
)

// Place packs a position among the rows of a table, below 2¹⁶, for [AddBetween]. It
// keeps 16 binary places.
func Place(position float64) uint32 { return uint32(position*(1<<16) + 0.5) }

// AddBetween interpolates linearly in the table a, whose rows are as long as x. For each
// [Place] k + f, it adds (1 − f)·a[k] + f·a[k+1] to x. A k with no row after it counts as
// the last that has one. The length of x is a positive multiple of [simd.Padding].
func AddBetween[T fp.Float](x, a []T, places []uint32) {
	if len(places) > 0 {
		addBetween(x, a, places, len(x), lastBefore(len(a), len(x), len(places)))
	}
}

// SpreadBetween is the transpose of [AddBetween]: it adds (1 − f)·x to a[k] and f·x to a[k+1].
func SpreadBetween[T fp.Float](a, x []T, places []uint32) {
	if len(places) > 0 {
		spreadBetween(a, x, places, len(x), lastBefore(len(a), len(x), len(places)))
	}
}

// lastBefore checks a table, and returns its last row but one.
func lastBefore(length, cols, places int) int {
	if cols == 0 || cols%simd.Padding != 0 || length/2 < cols || int64(cols)*int64(places) > 8*simd.Chunk {
		panic(simd.BadLength)
	}
	return length/cols - 2
}

// Adam takes a step of AdamW (Loshchilov and Hutter, 2019) down the gradient g, and
// clears g. The four lengths are one multiple of [simd.Padding]. With f = 1e-12,
//
//	mean   += fast·(g + f − mean)
//	square += slow·((g + f)² − square)
//	w       = keep·w − rate·mean/√(square + f).
//
// Adding f to g keeps the averages from decaying into denormals, which are slow.
func Adam[T fp.Float](w, g, mean, square []T, rate, keep, fast, slow T) {
	if len(g) != len(w) || len(mean) != len(w) || len(square) != len(w) || len(w)%simd.Padding != 0 {
		panic(simd.BadLength)
	}
	for i := 0; i < len(w); i += simd.Chunk {
		adam(w[i:min(i+simd.Chunk, len(w))], g[i:], mean[i:], square[i:], rate, keep, fast, slow, 1e-12)
	}
}

func addBetweenGo[T fp.Float](x, a []T, places []uint32, stride, last int) {
	for _, place := range places {
		rows, beyond := a[min(int(place>>16), last)*stride:], T(place&0xffff)/(1<<16)
		for j := range x {
			x[j] += (1 - beyond) * rows[j]
			x[j] += beyond * rows[stride+j]
		}
	}
}

func spreadBetweenGo[T fp.Float](a, x []T, places []uint32, stride, last int) {
	for _, place := range places {
		rows, beyond := a[min(int(place>>16), last)*stride:], T(place&0xffff)/(1<<16)
		for j, v := range x {
			rows[j] += (1 - beyond) * v
			rows[stride+j] += beyond * v
		}
	}
}

func adamGo[T fp.Float](w, grad, mean, square []T, rate, keep, fast, slow, floor T) {
	for j := range w {
		gradient := grad[j] + floor
		grad[j] = 0
		mean[j] += fast * (gradient - mean[j])
		square[j] += slow * (gradient*gradient - square[j])
		w[j] = keep*w[j] - rate*mean[j]/T(math.Sqrt(float64(square[j]+floor)))
	}
}
