package special

import (
	"iter"
	"math"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
)

// LeastLanes sets least to the least of x[:n] in each lane, passing over NaNs,
// or to +Inf if there is none.
func LeastLanes[T fp.Float](least, x []T, n int) {
	simd.CheckLanes(least, 1, 1)
	simd.CheckLanes(x, n, 1)
	for l := range simd.Lanes[T]() {
		least[l] = T(math.Inf(1))
	}
	for part, n := range parts(x, n) {
		leastLanes(least, part, n)
	}
}

// NormalizeLanes multiplies x[:n] by 1/‖x‖₁ in each lane, and sets factor to that.
// It sums in blocks, so that the relative error stays within [NormalizeError].
func NormalizeLanes[T fp.Float](x, factor []T, n int) {
	simd.CheckLanes(x, n, 1)
	simd.CheckLanes(factor, 1, 1)
	factor = simd.Group(factor, 0)
	var norms [simd.MaxLanes]float64
	for i := 0; i < n; i += simd.SumBlock {
		clear(factor)
		absSumLanes(factor, x[i*len(factor):], min(simd.SumBlock, n-i))
		for l, sum := range factor {
			norms[l] += float64(sum)
		}
	}
	for l := range factor {
		factor[l] = 1 / T(norms[l])
	}
	for part, n := range parts(x, n) {
		scaleLanes(part, factor, n)
	}
}

// NormalizeError bounds the relative error of [NormalizeLanes], apart from
// overflow and underflow.
func NormalizeError[T fp.Float](n int) float64 {
	return float64(min(n, simd.SumBlock)+3)*fp.Roundoff[T]() + float64(n/simd.SumBlock)*fp.Roundoff[float64]()
}

// ReciprocalLanes replaces each of x[:n] by factor/(x − origin), with each
// lane's own factor and origin.
func ReciprocalLanes[T fp.Float](x, origin, factor []T, n int) {
	checkShifted(x, origin, factor, n)
	for part, n := range parts(x, n) {
		reciprocalLanes(part, origin, factor, n)
	}
}

// DecayLanes replaces each of x[:n] by exp((x − origin)·factor), with each
// lane's own origin and factor, to within four roundoffs of the exponential of
// the rounded exponent. An exponent above 0 counts as 0. One that is NaN, or
// whose result would be within a factor of 2 of underflow, gives 0.
func DecayLanes[T fp.Float](x, origin, factor []T, n int) {
	checkShifted(x, origin, factor, n)
	for part, n := range parts(x, n) {
		decayLanes(part, origin, factor, n)
	}
}

// Decay is [DecayLanes] for a plain vector, with a factor of 1.
func Decay[T fp.Float](x []T, origin T) {
	var part, origins, ones [simd.MaxLanes]T
	for l := range simd.Lanes[T]() {
		origins[l], ones[l] = origin, 1
	}
	for len(x) > 0 {
		n := copy(part[:simd.Lanes[T]()], x)
		decayLanes(part[:], origins[:], ones[:], 1)
		x = x[copy(x, part[:n]):]
	}
}

func checkShifted[T fp.Float](x, origin, factor []T, n int) {
	simd.CheckLanes(x, n, 1)
	simd.CheckLanes(origin, 1, 1)
	simd.CheckLanes(factor, 1, 1)
}

// leastLanesGo lowers least.
func leastLanesGo[T fp.Float](least, x []T, n int) {
	for i := range n {
		for l, v := range simd.Group(x, i) {
			if v < least[l] {
				least[l] = v
			}
		}
	}
}

// absSumLanesGo adds to sum.
func absSumLanesGo[T fp.Float](sum, x []T, n int) {
	for i := range n {
		for l, v := range simd.Group(x, i) {
			sum[l] += T(math.Abs(float64(v)))
		}
	}
}

func scaleLanesGo[T fp.Float](x, factor []T, n int) {
	for i := range n {
		simd.Multiply(simd.Group(x, i), factor)
	}
}

func reciprocalLanesGo[T fp.Float](x, origin, factor []T, n int) {
	for i := range n {
		x := simd.Group(x, i)
		for l, v := range x {
			x[l] = factor[l] / (v - origin[l])
		}
	}
}

func decayLanesGo[T fp.Float](x, origin, factor []T, n int) {
	lowest := T(-708) // the last whole exponent whose result is a normal number
	if fp.Is32[T]() {
		lowest = -87
	}
	for i := range n {
		x := simd.Group(x, i)
		for l, v := range x {
			if x[l], v = 0, (v-origin[l])*factor[l]; v > lowest {
				x[l] = T(math.Exp(float64(min(v, 0))))
			}
		}
	}
}

// parts yields x[:n] in parts for an assembly call each, with their lengths.
func parts[T fp.Float](x []T, n int) iter.Seq2[[]T, int] {
	return func(yield func([]T, int) bool) {
		for i := 0; i < n && yield(x[i*simd.Lanes[T]():], min(simd.ChunkGroups, n-i)); i += simd.ChunkGroups {
			continue
		}
	}
}
