package special

import (
	"math"
	"testing"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/kerneltest"
)

func TestMaskAtMost(t *testing.T) {
	kerneltest.Both(t, testMaskAtMost[float32], testMaskAtMost[float64])
}

func testMaskAtMost[T fp.Float](t *testing.T) {
	arena := kerneltest.NewArena[T](t, 64)
	for n := range 65 {
		for _, placement := range kerneltest.Placements[:3] {
			values, limit := arena.Random(n, placement), T(arena.Rand.NormFloat64())
			var want uint64
			for i := range values {
				values[i] = []T{values[i], values[i], limit, T(math.NaN()), T(math.Inf(-1))}[arena.Rand.IntN(5)]
				if values[i] <= limit {
					want |= 1 << i
				}
			}
			if got, twin := MaskAtMost(values, limit), maskAtMostGo(values, limit); got != want || twin != want {
				t.Fatalf("%v at most %v: got %b, and %b in the twin", values, limit, got, twin)
			}
		}
	}
}
