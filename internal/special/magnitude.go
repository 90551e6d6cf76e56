package special

import (
	"math"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
)

// AddAbs adds |x[i]| to sums[i], and returns Σ |x[i]|. The lengths must be equal.
func AddAbs[T fp.Float](sums, x []T) (total T) {
	if len(sums) != len(x) {
		panic(simd.BadLength)
	}
	for ; len(x) > simd.Chunk; sums, x = sums[simd.Chunk:], x[simd.Chunk:] {
		total += addAbs(sums, x[:simd.Chunk])
	}
	return total + addAbs(sums, x)
}

func addAbsGo[T fp.Float](sums, x []T) (total T) {
	for i, v := range x {
		size := T(math.Abs(float64(v)))
		sums[i] += size
		total += size
	}
	return total
}

// IndexMaxAbs returns the first index of the greatest |x[i]|. It passes over NaN, and returns 0
// if there is nothing else.
func IndexMaxAbs[T fp.Float](x []T) (best int) {
	best = indexMaxAbs(x[:min(len(x), simd.Chunk)])
	for lo := simd.Chunk; lo < len(x); lo += simd.Chunk {
		i := lo + indexMaxAbs(x[lo:min(lo+simd.Chunk, len(x))])
		if indexMaxAbsGo([]T{x[best], x[i]}) == 1 {
			best = i
		}
	}
	return best
}

func indexMaxAbsGo[T fp.Float](x []T) (best int) {
	greatest := -1.0
	for i, v := range x {
		if size := math.Abs(float64(v)); size > greatest {
			best, greatest = i, size
		}
	}
	return best
}
