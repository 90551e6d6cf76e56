package special

import (
	"math"
	"slices"
	"testing"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/kerneltest"
	"github.com/localcode/localcode/internal/simd"
)

func TestNearTieLanes(t *testing.T) {
	kerneltest.Both(t, testNearTieLanes[float32], testNearTieLanes[float64])
}

func testNearTieLanes[T fp.Float](t *testing.T) {
	lanes := simd.Lanes[T]()
	valueArena, slack := kerneltest.NewArena[T](t, 6*lanes), slices.Repeat([]T{0.25}, lanes)
	for n := range 7 {
		for at := range n * lanes {
			for _, change := range []T{-0.25, -0.5, T(math.NaN())} {
				values := valueArena.Random(n*lanes, kerneltest.AtEnd)
				for j := range values {
					values[j] = T(j / lanes)
				}
				values[at] += change
				var want simd.LaneSet
				if change == -0.5 && at >= lanes || math.IsNaN(float64(change)) && n > 1 {
					want = 1 << (at % lanes)
				}
				if got, twin := NearTieLanes(values, slack, n), nearTieLanesGo(values, slack, n); got != want || simd.LaneSet(twin) != want {
					t.Fatalf("%v added to element %d of %d groups: got %b and %b, want %b", change, at, n, got, twin,
						want)
				}
			}
		}
	}
}
