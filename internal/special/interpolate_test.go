package special

import (
	"math"
	"slices"
	"testing"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/kerneltest"
	"github.com/localcode/localcode/internal/simd"
)

func TestBetween(t *testing.T) { kerneltest.Both(t, testBetween[float32], testBetween[float64]) }

func testBetween[T fp.Float](t *testing.T) {
	const rows = 5
	xs, as := kerneltest.NewArena[T](t, 160), kerneltest.NewArena[T](t, rows*160)
	positions := []float64{0, 0.25, 3.5, 1, 1, 2.875, 3, 0xabcdp-16, 7.5} // the last counts as 3.5
	for n := simd.Padding; n <= 160; n += simd.Padding {
		for _, placement := range kerneltest.Placements {
			x, a := xs.Random(n, placement), as.Random(rows*n, placement)
			var places []uint32
			added, spread := slices.Clone(x), slices.Clone(a)
			for _, position := range positions[:1+(n/simd.Padding+placement+1)%len(positions)] {
				places = append(places, FixedPoint(position))
				k, beyond := min(int(position), rows-2), T(position-math.Floor(position))
				for j := range n {
					added[j] += (1-beyond)*a[k*n+j] + beyond*a[(k+1)*n+j]
					spread[k*n+j] += (1 - beyond) * x[j]
					spread[(k+1)*n+j] += beyond * x[j]
				}
			}
			tol, x0, twinX, twinA := 256*fp.Roundoff[T](), slices.Clone(x), slices.Clone(x), slices.Clone(a)
			AddBetween(x, a, places)
			addBetweenGo(twinX, a, places, n, rows-2)
			kerneltest.CheckClose(t, "AddBetween, twin", slices.Concat(x, twinX), slices.Concat(added, added), tol)
			SpreadBetween(a, x0, places)
			spreadBetweenGo(twinA, x0, places, n, rows-2)
			kerneltest.CheckClose(t, "SpreadBetween, twin", slices.Concat(a, twinA), slices.Concat(spread, spread), tol)
			if simd.Active == simd.NEON { // which takes the twins' steps
				kerneltest.CheckClose(t, "the twins' bits", slices.Concat(x, a), slices.Concat(twinX, twinA), 0)
			}
			xs.CheckUntouched(t)
			as.CheckUntouched(t)
		}
	}
}
