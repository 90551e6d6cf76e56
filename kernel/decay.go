package kernel

import "math"

// Least returns the least element of x, or +Inf if there is none. If x holds a
// NaN, the result means nothing.
func Least[T Float](x []T) T {
	result := T(math.Inf(1))
	for len(x) >= 8 {
		n := min(len(x)&^7, chunk)
		result, x = min(result, least(x[:n])), x[n:]
	}
	return min(result, leastGo(x))
}

// AbsSum returns Σ |x[j]|.
func AbsSum[T Float](x []T) (sum T) {
	for len(x) >= 8 {
		n := min(len(x)&^7, chunk)
		sum, x = sum+absSum(x[:n]), x[n:]
	}
	return sum + absSumGo(x)
}

// Reciprocal sets dst[j] = factor/(x[j] − origin). The lengths must be equal,
// and dst may be x.
func Reciprocal[T Float](dst, x []T, origin, factor T) {
	if len(x) != len(dst) {
		panic(badLength)
	}
	for ; len(x) > chunk; x, dst = x[chunk:], dst[chunk:] {
		reciprocal(dst[:chunk], x[:chunk], origin, factor)
	}
	reciprocal(dst, x, origin, factor)
}

// Decay sets dst[j] = exp((x[j] − origin)·factor), to within four roundoffs of
// the exponential of the rounded exponent. An exponent above 0 counts as 0. One
// that is NaN, or whose result would be within a factor of 2 of underflow, gives
// 0. The lengths must be equal, and dst may be x.
func Decay[T Float](dst, x []T, origin, factor T) {
	if len(x) != len(dst) {
		panic(badLength)
	}
	for ; len(x) > chunk; x, dst = x[chunk:], dst[chunk:] {
		exp(dst[:chunk], x[:chunk], origin, factor)
	}
	exp(dst, x, origin, factor)
}

func leastGo[T Float](x []T) T {
	result := T(math.Inf(1))
	for _, v := range x {
		if v < result {
			result = v
		}
	}
	return result
}

func absSumGo[T Float](x []T) (sum T) {
	for _, v := range x {
		sum += T(math.Abs(float64(v)))
	}
	return sum
}

func reciprocalGo[T Float](dst, x []T, origin, factor T) {
	for j, v := range x {
		dst[j] = factor / (v - origin)
	}
}

func expGo[T Float](dst, x []T, origin, factor T) {
	lowest := T(-708)
	if is32[T]() {
		lowest = -87
	}
	for j, v := range x {
		if dst[j], v = 0, (v-origin)*factor; v > lowest {
			dst[j] = T(math.Exp(float64(min(v, 0))))
		}
	}
}
