package special

import (
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
)

// Clamp sets dst[j] to x[j] held between low[j] and high[j], or to NaN if x[j] is not finite.
func Clamp[T fp.Float](dst, x, low, high []T) {
	if len(x) != len(dst) || len(x) != len(low) || len(x) != len(high) {
		panic(simd.BadLength)
	}
	for len(x) > simd.Chunk {
		clamp(dst, x[:simd.Chunk], low, high)
		dst, x, low, high = dst[simd.Chunk:], x[simd.Chunk:], low[simd.Chunk:], high[simd.Chunk:]
	}
	clamp(dst, x, low, high)
}

func clampGo[T fp.Float](dst, x, low, high []T) {
	dst, low, high = dst[:len(x)], low[:len(x)], high[:len(x)]
	for j, v := range x {
		dst[j] = min(max(v, low[j]), high[j]) + (v - x[j]) // the last term is 0 or NaN
	}
}
