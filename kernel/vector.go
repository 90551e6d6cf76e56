package kernel

import "math"

// chunk bounds the elements that one assembly call reads. The runtime cannot
// preempt assembly, so long work returns to Go between chunks.
const chunk = 1 << 17

// Dot returns Σ x[j]·y[j]. The lengths must be equal.
func Dot[T Float](x, y []T) T {
	if len(x) != len(y) {
		panic(badLength)
	}
	var sum T
	for ; len(x) > chunk; x, y = x[chunk:], y[chunk:] {
		sum += dot(x[:chunk], y[:chunk])
	}
	return sum + dot(x, y)
}

// SqDist returns Σ (x[j] − y[j])². The lengths must be equal. It subtracts
// first, so a common offset costs no accuracy; see [SqDistError].
func SqDist[T Float](x, y []T) T {
	if len(x) != len(y) {
		panic(badLength)
	}
	var sum T
	for ; len(x) > chunk; x, y = x[chunk:], y[chunk:] {
		sum += sqDist(x[:chunk], y[:chunk])
	}
	return sum + sqDist(x, y)
}

// SqDistError bounds the relative error of [SqDist], [SqDistRows] and
// [SqDistPanel] on n elements, apart from overflow and underflow. Every path
// keeps at least four partial sums.
func SqDistError[T Float](n int) float64 { return float64(n/4+10) * Roundoff[T]() }

// SqDist64 returns Σ (x[j] − y[j])², summed in order in float64. It gives the
// same bits on every path and processor, and so defines which of two points
// is the nearer.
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

// DotRows sets dst[i] to the dot product of x and a[i*stride:][:len(x)].
func DotRows[T Float](dst, x, a []T, stride int) {
	eachRowChunk(dst, x, a, stride, false)
}

// DotRowsTwice is [DotRows] for two vectors of one length, and reads a only
// once. Neither result depends on the other vector.
func DotRowsTwice[T Float](dst0, dst1, x0, x1, a []T, stride int) {
	if len(dst0) != len(dst1) || len(x0) != len(x1) {
		panic(badLength)
	}
	checkRows(len(a), len(dst0), len(x0), stride)
	if len(x0) == 0 {
		clear(dst0)
		clear(dst1)
		return
	}
	for step := 10; len(dst0) > step && len(dst0) > chunk/len(x0); dst0, dst1, a = dst0[step:], dst1[step:], a[step*stride:] {
		dotRowsTwice(dst0[:step], dst1[:step], x0, x1, a, stride)
	}
	dotRowsTwice(dst0, dst1, x0, x1, a, stride)
}

// SqDistRows sets dst[i] to the squared distance from x to
// a[i*stride:][:len(x)].
func SqDistRows[T Float](dst, x, a []T, stride int) {
	eachRowChunk(dst, x, a, stride, true)
}

func eachRowChunk[T Float](dst, x, a []T, stride int, distance bool) {
	checkRows(len(a), len(dst), len(x), stride)
	if len(x) == 0 {
		clear(dst)
		return
	}
	step := max(1, chunk/len(x))
	for i := 0; i < len(dst); i += step {
		part := dst[i:min(i+step, len(dst))]
		if distance {
			sqDistRows(part, x, a[i*stride:], stride)
		} else {
			dotRows(part, x, a[i*stride:], stride)
		}
	}
}

// Axpy adds alpha·x to y. The lengths must be equal.
func Axpy[T Float](y []T, alpha T, x []T) {
	if len(x) != len(y) {
		panic(badLength)
	}
	for ; len(x) > chunk; x, y = x[chunk:], y[chunk:] {
		axpy(y[:chunk], alpha, x[:chunk])
	}
	axpy(y, alpha, x)
}

// AddRows adds Σ alpha[i]·a[index[i]*stride:][:len(y)] to y, in that order.
// The lengths of alpha and index must be equal, and y must not overlap a.
func AddRows[T Float](y, alpha, a []T, stride int, index []int32) {
	if len(alpha) != len(index) {
		panic(badLength)
	}
	var rows uint32
	for _, i := range index {
		if i < 0 {
			panic(badIndex)
		}
		rows = max(rows, uint32(i)+1)
	}
	checkRows(len(a), int(rows), len(y), stride)
	if len(y) == 0 {
		return
	}
	for step := 64; len(index) > step && len(index) > chunk/len(y); alpha, index = alpha[step:], index[step:] {
		addRows(y, alpha[:step], a, stride, index[:step])
	}
	addRows(y, alpha, a, stride, index)
}

// Rescale sets dst[j] = (x[j] − origin)·factor. The lengths must be equal,
// and dst may be x.
func Rescale[T Float](dst, x []T, origin, factor T) {
	if len(x) != len(dst) {
		panic(badLength)
	}
	for ; len(x) > chunk; x, dst = x[chunk:], dst[chunk:] {
		rescale(dst[:chunk], x[:chunk], origin, factor)
	}
	rescale(dst, x, origin, factor)
}

// Prefetch starts bringing the beginning of x into the cache, for a caller that
// visits rows in an order which the processor cannot guess. It changes nothing.
func Prefetch[E Float | int32](x []E) { prefetch(x[:min(len(x), 1024)]) }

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

func dotRowsGo[T Float](dst, x, a []T, stride int) {
	for i := range dst {
		dst[i] = dotGo(x, a[i*stride:][:len(x)])
	}
}

func dotRowsTwiceGo[T Float](dst0, dst1, x0, x1, a []T, stride int) {
	dotRowsGo(dst0, x0, a, stride)
	dotRowsGo(dst1, x1, a, stride)
}

func sqDistRowsGo[T Float](dst, x, a []T, stride int) {
	for i := range dst {
		dst[i] = sqDistGo(x, a[i*stride:][:len(x)])
	}
}

func axpyGo[T Float](y []T, alpha T, x []T) {
	y = y[:len(x)]
	for j, v := range x {
		y[j] += alpha * v
	}
}

func addRowsGo[T Float](y, alpha, a []T, stride int, index []int32) {
	for i, row := range index {
		axpyGo(y, alpha[i], a[int(row)*stride:][:len(y)])
	}
}

func rescaleGo[T Float](dst, x []T, origin, factor T) {
	dst = dst[:len(x)]
	for j, v := range x {
		dst[j] = (v - origin) * factor
	}
}
