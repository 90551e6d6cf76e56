package special

import (
	"math"
	"testing"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/kerneltest"
	"github.com/localcode/localcode/internal/simd"
)

// unfold returns point i of the operand of ScreenCoarse, with the zeros that fill its last word.
func unfold(a []int32, i, dim int) (x []float64) {
	for k := range coarseWords(dim) {
		first, second := Unpair(a[(i/CoarseBlock*coarseWords(dim)+k)*CoarseBlock+i%CoarseBlock])
		x = append(x, float64(first), float64(second), 256*float64(int8(first)), 256*float64(int8(second)))
	}
	return x
}

func TestScreenCoarse(t *testing.T) {
	kerneltest.Both(t, testScreenCoarse[float32], testScreenCoarse[float64])
}

func testScreenCoarse[T fp.Float](t *testing.T) {
	const longest, most = 150, 19 * CoarseBlock
	as := kerneltest.NewArena[float32](t, CoarseRoom(most, longest))
	qs := kerneltest.NewArena[float32](t, 2*coarseWords(longest))
	xs, dsts := kerneltest.NewArena[T](t, longest), kerneltest.NewArena[T](t, most)
	offsetArena := kerneltest.NewArena[T](t, most)
	for _, dim := range []int{1, 2, 3, 4, 5, 12, 16, 17, 31, 64, longest} {
		for trial, n := range []int{CoarseBlock, 2 * CoarseBlock, 3 * CoarseBlock, most} {
			placement := kerneltest.Placements[trial%len(kerneltest.Placements)]
			a := simd.Reinterpret[int32](as.Random(CoarseRoom(n, dim), placement))
			q := simd.Reinterpret[int32](qs.Random(2*coarseWords(dim), placement))
			for j, shorts := 0, simd.Reinterpret[int16](q); j < len(shorts); j++ {
				shorts[j] = int16(qs.Rand.IntN(800) - 400)
			}
			offsets, want := offsetArena.Random(n, placement), make([]float64, n)
			for i := range n {
				x, scaled, squares := xs.Random(dim, placement), make([]float64, 4*coarseWords(dim)), 0.0
				x[i%dim] = T(i%3 - 1)
				for j, v := range x {
					x[j] = min(max(v, -1), 1)
					scaled[j] = CoarseLimit * float64(x[j])
				}
				sqMoves, point := RoundCoarse(a, i, x, CoarseLimit), unfold(a, i, dim)
				kerneltest.CheckClose(t, "RoundCoarse", point, scaled, 128)
				for j, v := range point {
					squares += (v - scaled[j]) * (v - scaled[j])
				}
				if math.Abs(sqMoves-squares) > 1e-9*squares {
					t.Fatalf("%d elements moved by %v in squares, but RoundCoarse says %v", dim, squares, sqMoves)
				}
				sum, _ := kerneltest.ExactDot(point, unpairAll(q))
				want[i] = max(0, float64(offsets[i])+0.5+0x1p-26*sum)
			}
			dst, twin := dsts.Random(n, placement), make([]T, n)
			ScreenCoarse(dst, a, q, offsets, 0.5, 0x1p-26)
			screenCoarseGo(twin, a, q, offsets, 0.5, 0x1p-26)
			as.CheckUntouched(t)
			dsts.CheckUntouched(t)
			kerneltest.CheckClose(t, "ScreenCoarse", dst, want, 40*fp.Roundoff[T]())
			kerneltest.CheckClose(t, "its twin", twin, want, 40*fp.Roundoff[T]())
		}
	}
}
