package special

import (
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
)

// MaskAtMost returns a bit for each of up to 64 values that is at most the limit. NaN is not.
func MaskAtMost[T fp.Float](values []T, limit T) uint64 {
	if len(values) > 64 {
		panic(simd.BadLength)
	}
	if len(values)%simd.Padding != 0 {
		return maskAtMostGo(values, limit)
	}
	return maskAtMost(values, limit)
}

func maskAtMostGo[T fp.Float](values []T, limit T) (mask uint64) {
	for i := len(values) - 1; i >= 0; i-- {
		var bit uint64
		if values[i] <= limit {
			bit = 1
		}
		mask = 2*mask + bit
	}
	return mask
}
