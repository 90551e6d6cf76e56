package kernel

import "math"

// LeastLanes sets least to the least of x[:n] in each lane, passing over NaNs,
// or to +Inf if there is none.
func LeastLanes[T Float](least, x []T, n int) {
	checkLanes(least, 1, 1)
	checkLanes(x, n, 1)
	for l := range Lanes[T]() {
		least[l] = T(math.Inf(1))
	}
	for part, n := range parts(x, n) {
		leastLanes(least, part, n)
	}
}

// NormalizeLanes multiplies x[:n] by 1/‖x‖₁ in each lane, and sets factor to that.
// It sums in blocks, so that the relative error stays within [NormalizeError].
func NormalizeLanes[T Float](x, factor []T, n int) {
	checkLanes(x, n, 1)
	checkLanes(factor, 1, 1)
	factor = group(factor, 0)
	var norms [MaxLanes]float64
	for i := 0; i < n; i += SumBlock {
		clear(factor)
		absSumLanes(factor, x[i*len(factor):], min(SumBlock, n-i))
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
func NormalizeError[T Float](n int) float64 {
	return float64(min(n, SumBlock)+3)*Roundoff[T]() + float64(n/SumBlock)*Roundoff[float64]()
}

// ReciprocalLanes replaces each of x[:n] by factor/(x − origin), with each
// lane's own factor and origin.
func ReciprocalLanes[T Float](x, origin, factor []T, n int) {
	checkShifted(x, origin, factor, n)
	for part, n := range parts(x, n) {
		reciprocalLanes(part, origin, factor, n)
	}
}

// DecayLanes replaces each of x[:n] by exp((x − origin)·factor), with each
// lane's own origin and factor, to within four roundoffs of the exponential of
// the rounded exponent. An exponent above 0 counts as 0. One that is NaN, or
// whose result would be within a factor of 2 of underflow, gives 0.
func DecayLanes[T Float](x, origin, factor []T, n int) {
	checkShifted(x, origin, factor, n)
	for part, n := range parts(x, n) {
		decayLanes(part, origin, factor, n)
	}
}

func checkShifted[T Float](x, origin, factor []T, n int) {
	checkLanes(x, n, 1)
	checkLanes(origin, 1, 1)
	checkLanes(factor, 1, 1)
}

// leastLanesGo lowers least, and absSumLanesGo adds to sum.

func leastLanesGo[T Float](least, x []T, n int) {
	for i := range n {
		for l, v := range group(x, i) {
			if v < least[l] {
				least[l] = v
			}
		}
	}
}

func absSumLanesGo[T Float](sum, x []T, n int) {
	for i := range n {
		for l, v := range group(x, i) {
			sum[l] += T(math.Abs(float64(v)))
		}
	}
}

func scaleLanesGo[T Float](x, factor []T, n int) {
	for i := range n {
		multiply(group(x, i), factor)
	}
}

func reciprocalLanesGo[T Float](x, origin, factor []T, n int) {
	for i := range n {
		x := group(x, i)
		for l, v := range x {
			x[l] = factor[l] / (v - origin[l])
		}
	}
}

func decayLanesGo[T Float](x, origin, factor []T, n int) {
	lowest := T(-708)
	if is32[T]() {
		lowest = -87
	}
	for i := range n {
		x := group(x, i)
		for l, v := range x {
			if x[l], v = 0, (v-origin[l])*factor[l]; v > lowest {
				x[l] = T(math.Exp(float64(min(v, 0))))
			}
		}
	}
}
