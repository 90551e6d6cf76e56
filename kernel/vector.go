package kernel

import (
	"math"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
)

// Dot returns the dot product Σ x[j]·y[j]. The lengths must be equal.
//
// For n elements its error is at most (n/4 + 10)·u·Σ |x[j]·y[j]|, where u is the unit roundoff.
func Dot[T Float](x, y []T) T {
	if len(x) != len(y) || len(x) > simd.Chunk {
		return sumChunks(x, y, false)
	}
	return dot(x, y)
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

// SqDist returns the squared Euclidean distance Σ (x[j] − y[j])². The lengths must be equal.
//
// It subtracts first, so a common offset costs no accuracy. For n elements its relative error is at
// most (n/4 + 10)·u, where u is the unit roundoff. The other squared distances have the same bound.
func SqDist[T Float](x, y []T) T {
	if len(x) != len(y) || len(x) > simd.Chunk {
		return sumChunks(x, y, true)
	}
	return sqDist(x, y)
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

// sumChunks is SqDist if distance is set, and otherwise Dot, for vectors too long for one assembly
// call. It also checks the lengths, which keeps those two short.
func sumChunks[T Float](x, y []T, distance bool) (sum T) {
	if len(x) != len(y) {
		panic(simd.BadLength)
	}
	for i := 0; i < len(x); i += simd.Chunk {
		if end := min(i+simd.Chunk, len(x)); distance {
			sum += sqDist(x[i:end], y[i:end])
		} else {
			sum += dot(x[i:end], y[i:end])
		}
	}
	return sum
}

// SqDist64 returns Σ (x[j] − y[j])², summed in order in float64. It gives the
// same bits on every path and processor, and so defines which of two points
// is the nearer.
func SqDist64[T Float](x, y []T) float64 {
	if len(x) != len(y) {
		panic(simd.BadLength)
	}
	return fp.SqDist64(x, y)
}

// Axpy computes y += alpha·x. The lengths must be equal.
func Axpy[T Float](y []T, alpha T, x []T) {
	if len(x) != len(y) {
		panic(simd.BadLength)
	}
	for ; len(x) > simd.Chunk; x, y = x[simd.Chunk:], y[simd.Chunk:] {
		axpy(y[:simd.Chunk], alpha, x[:simd.Chunk])
	}
	axpy(y, alpha, x)
}

func axpyGo[T Float](y []T, alpha T, x []T) {
	y = y[:len(x)]
	for j, v := range x {
		y[j] += alpha * v
	}
}

// Rescale sets dst[j] = (x[j] − origin)·factor. The lengths must be equal,
// and dst may be x.
func Rescale[T Float](dst, x []T, origin, factor T) {
	if len(x) != len(dst) {
		panic(simd.BadLength)
	}
	for ; len(x) > simd.Chunk; x, dst = x[simd.Chunk:], dst[simd.Chunk:] {
		rescale(dst[:simd.Chunk], x[:simd.Chunk], origin, factor)
	}
	rescale(dst, x, origin, factor)
}

func rescaleGo[T Float](dst, x []T, origin, factor T) {
	dst = dst[:len(x)]
	for j, v := range x {
		dst[j] = (v - origin) * factor
	}
}

// Normalize sets x = x/‖x‖₂ for a finite x, even where its squares would overflow or underflow.
// A zero vector stays zero.
func Normalize[T Float](x []T) {
	sum := float64(Dot(x, x))
	if sum < fp.Tiny[T]()/fp.Roundoff[T]() || sum > fp.Huge[T]() {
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
