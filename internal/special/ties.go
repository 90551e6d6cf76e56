package special

import (
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
)

// NearTieLanes returns the lanes whose order is in doubt, given that each value may be off by the
// lane's slack: some element of values[:n] does not exceed the one before it by more than twice that.
// It needs n ≤ [simd.MaxSelect].
func NearTieLanes[T fp.Float](values, slack []T, n int) simd.LaneSet {
	if n > simd.MaxSelect {
		panic(simd.BadShape)
	}
	simd.CheckLanes(values, n, 1)
	simd.CheckLanes(slack, 1, 1)
	return simd.LaneSet(nearTieLanes(values, slack, n))
}

func nearTieLanesGo[T fp.Float](values, slack []T, n int) (tied uint64) {
	for i := 1; i < n; i++ {
		before := simd.Group(values, i-1)
		for l, v := range simd.Group(values, i) {
			if apart := v-before[l] > 2*slack[l]; !apart {
				tied |= 1 << l
			}
		}
	}
	return tied
}
