package fp

import "math"

// Sum returns Σ x[j], added in order. Unlike those of gonum's floats.Sum, its bits do not depend on
// where x lies in memory.
func Sum[T Float](x []T) (sum T) {
	for _, v := range x {
		sum += v
	}
	return sum
}

// ArgMax returns the position of the first greatest element of x, which has no NaN.
//
// It compares integers that are ordered as the floats are, which needs no branch. It is not inlined,
// because the compiler branches after all once it sees the result used as an index.
//
//go:noinline
func ArgMax[T Float](x []T) (best int) {
	top := int64(math.MinInt64)
	for j, v := range x {
		bits := int64(math.Float64bits(float64(v + 0))) // −0 + 0 is 0
		if key := bits ^ bits>>63&math.MaxInt64; key > top {
			best, top = j, key
		}
	}
	return best
}

// SqDist64 is kernel.SqDist64 without its check of the lengths, for the packages that lie under that one.
func SqDist64[T Float](x, y []T) float64 {
	y = y[:len(x)]
	var sum float64
	for j, v := range x {
		d := float64(v) - float64(y[j])
		sum += float64(d * d) // the conversion forbids a fused multiply-add
	}
	return sum
}
