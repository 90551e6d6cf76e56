package special

import (
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
)

// SqNorm returns Σ x[j]², rounded in any order. It is the quick test of a row's values: the sum is
// small only if all of them are.
func SqNorm[T fp.Float](x []T) (sum T) {
	for ; len(x) > simd.Chunk; x = x[simd.Chunk:] {
		sum += sqNorm(x[:simd.Chunk])
	}
	return sum + sqNorm(x)
}

func sqNormGo[T fp.Float](x []T) (sum T) {
	for _, v := range x {
		sum += v * v
	}
	return sum
}
