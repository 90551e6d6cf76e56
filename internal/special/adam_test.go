package special

import (
	"math"
	"slices"
	"testing"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/kerneltest"
	"github.com/localcode/localcode/internal/simd"
)

func TestAdam(t *testing.T) { kerneltest.Both(t, testAdam[float32], testAdam[float64]) }

func testAdam[T fp.Float](t *testing.T) {
	for _, n := range []int{0, simd.Padding, 5 * simd.Padding, simd.Chunk + 3*simd.Padding} {
		var arenas []*kerneltest.Arena[T]
		var v, twin [4][]T // weights, gradient, mean and square
		for i := range v {
			arenas = append(arenas, kerneltest.NewArena[T](t, n+i))
			v[i] = arenas[i].Random(n, []int{kerneltest.AtEnd, 3}[(i+n/simd.Padding)%2])
		}
		var want [4][]float64
		for j := range n {
			v[3][j] = 0.1 + v[3][j]*v[3][j]
			g := float64(v[1][j]) + 1e-12
			mean, square := 0.75*float64(v[2][j])+0.25*g, 0.875*float64(v[3][j])+0.125*g*g
			for i, value := range []float64{0.5*float64(v[0][j]) - 0.0625*mean/math.Sqrt(square+1e-12), 0, mean, square} {
				want[i] = append(want[i], value)
			}
		}
		for i := range v {
			twin[i] = slices.Clone(v[i])
		}
		Adam(v[0], v[1], v[2], v[3], 0.0625, 0.5, 0.25, 0.125)
		adamGo(twin[0], twin[1], twin[2], twin[3], 0.0625, 0.5, 0.25, 0.125, 1e-12)
		for i := range v {
			kerneltest.CheckClose(t, "Adam, twin", slices.Concat(v[i], twin[i]), slices.Concat(want[i], want[i]),
				128*fp.Roundoff[T]())
			arenas[i].CheckUntouched(t)
		}
	}
}
