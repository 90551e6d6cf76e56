package kernel

import "math"

// chunk bounds the elements that one assembly call reads. The runtime cannot
// preempt assembly, so long work returns to Go between chunks.
const chunk = 1 << 17

// Dot is documented in the public package.
func Dot[T Float](x, y []T) T {
	if len(x) != len(y) || len(x) > chunk {
		return sumChunks(x, y, false)
	}
	return dot(x, y)
}

// SqDist is documented in the public package.
func SqDist[T Float](x, y []T) T {
	if len(x) != len(y) || len(x) > chunk {
		return sumChunks(x, y, true)
	}
	return sqDist(x, y)
}

// sumChunks keeps the rare cases out of Dot and SqDist, whose calls are short.
func sumChunks[T Float](x, y []T, distance bool) (sum T) {
	if len(x) != len(y) {
		panic(badLength)
	}
	for i := 0; i < len(x); i += chunk {
		if end := min(i+chunk, len(x)); distance {
			sum += sqDist(x[i:end], y[i:end])
		} else {
			sum += dot(x[i:end], y[i:end])
		}
	}
	return sum
}

// SqDistError bounds the relative error of [SqDist], [SqDistRows] and
// [SqDistPanel] on n elements, apart from overflow and underflow. Every path
// keeps at least four partial sums.
func SqDistError[T Float](n int) float64 { return float64(n/4+10) * Roundoff[T]() }

// SqDist64 is documented in the public package.
func SqDist64[T Float](x, y []T) float64 {
	if len(x) != len(y) {
		panic(badLength)
	}
	var sum float64
	for j, v := range x {
		d := float64(v) - float64(y[j])
		sum += float64(d * d) // the conversion forbids a fused multiply-add
	}
	return sum
}

// Sum returns Σ x[j], added in order. Its bits do not depend on where x lies in
// memory, as those of gonum's floats.Sum do.
func Sum[T Float](x []T) (sum T) {
	for _, v := range x {
		sum += v
	}
	return sum
}

// Axpy is documented in the public package.
func Axpy[T Float](y []T, alpha T, x []T) {
	if len(x) != len(y) {
		panic(badLength)
	}
	for ; len(x) > chunk; x, y = x[chunk:], y[chunk:] {
		axpy(y[:chunk], alpha, x[:chunk])
	}
	axpy(y, alpha, x)
}

// Rescale is documented in the public package.
func Rescale[T Float](dst, x []T, origin, factor T) {
	if len(x) != len(dst) {
		panic(badLength)
	}
	for ; len(x) > chunk; x, dst = x[chunk:], dst[chunk:] {
		rescale(dst[:chunk], x[:chunk], origin, factor)
	}
	rescale(dst, x, origin, factor)
}

// Clamp sets dst[j] to x[j] held between low[j] and high[j], or to NaN if x[j] is not finite.
func Clamp[T Float](dst, x, low, high []T) {
	if len(x) != len(dst) || len(x) != len(low) || len(x) != len(high) {
		panic(badLength)
	}
	for ; len(x) > chunk; dst, x, low, high = dst[chunk:], x[chunk:], low[chunk:], high[chunk:] {
		clamp(dst, x[:chunk], low, high)
	}
	clamp(dst, x, low, high)
}

// Prefetch starts bringing the beginning of x into the cache, for a caller that
// visits rows in an order which the processor cannot guess. It changes nothing.
func Prefetch[E Float | int32](x []E) {
	if len(x) > 0 {
		prefetch(reinterpret[byte](x[:min(len(x), 1024)]))
	}
}

// Normalize scales a finite x to unit Euclidean length, even where its
// squares would overflow or underflow. A zero vector stays zero.
func Normalize[T Float](x []T) {
	sum := float64(Dot(x, x))
	if sum < Tiny[T]()/Roundoff[T]() || sum > Huge[T]() {
		var largest T
		for _, v := range x {
			largest = max(largest, v, -v)
		}
		if largest == 0 {
			return
		}
		for j := range x {
			x[j] /= largest
		}
		sum = float64(Dot(x, x))
	}
	Rescale(x, x, 0, T(1/math.Sqrt(sum)))
}

// Locate returns the last of some ascending knots that is at most x, and how far x lies
// towards the next as a fraction. Outside the knots it gives the nearer end and 0.
func Locate(knots []float64, x float64) (k int, beyond float64) {
	// The search has no branch to mispredict.
	for n := len(knots); n > 1; n -= n / 2 {
		k += n / 2 &^ int(int64(math.Float64bits(x+0-knots[k+n/2]))>>63)
	}
	if k+1 < len(knots) && x > knots[k] {
		beyond = (x - knots[k]) / (knots[k+1] - knots[k])
	}
	return k, beyond
}

// ArgMax returns the position of the first greatest element of x, which has no NaN. It compares
// integers in the order of the floats, which needs no branch unless the result is seen to be an index.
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

// Softmax sets dst, which may be x, to exp(x/temperature) scaled to sum to 1. It
// returns the [ArgMax] of x.
func Softmax[T Float](dst, x []T, temperature float64) (best int) {
	best = ArgMax(x)
	top, sum := float64(x[best]), 0.0
	for j, v := range x {
		p := math.Exp((float64(v) - top) / temperature)
		dst[j], sum = T(p), sum+p
	}
	Rescale(dst, dst, 0, T(1/sum))
	return best
}

func prefetchGo(x []byte) { _ = x }

func dotGo[T Float](x, y []T) T {
	var s0, s1, s2, s3 T
	for ; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
		s0 += x[0] * y[0]
		s1 += x[1] * y[1]
		s2 += x[2] * y[2]
		s3 += x[3] * y[3]
	}
	for j, v := range x {
		s0 += v * y[j]
	}
	return (s0 + s1) + (s2 + s3)
}

func sqDistGo[T Float](x, y []T) T {
	var s0, s1, s2, s3 T
	for ; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
		d0, d1, d2, d3 := x[0]-y[0], x[1]-y[1], x[2]-y[2], x[3]-y[3]
		s0 += d0 * d0
		s1 += d1 * d1
		s2 += d2 * d2
		s3 += d3 * d3
	}
	for j, v := range x {
		d := v - y[j]
		s0 += d * d
	}
	return (s0 + s1) + (s2 + s3)
}

func axpyGo[T Float](y []T, alpha T, x []T) {
	y = y[:len(x)]
	for j, v := range x {
		y[j] += alpha * v
	}
}

func rescaleGo[T Float](dst, x []T, origin, factor T) {
	dst = dst[:len(x)]
	for j, v := range x {
		dst[j] = (v - origin) * factor
	}
}

func clampGo[T Float](dst, x, low, high []T) {
	dst, low, high = dst[:len(x)], low[:len(x)], high[:len(x)]
	for j, v := range x {
		dst[j] = min(max(v, low[j]), high[j]) + (v - x[j]) // the last term is 0 or NaN
	}
}
