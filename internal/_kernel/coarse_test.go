package kernel

import (
	"math"
	"testing"
)

// unfold returns point i of the operand of ScreenCoarse, with the zeros that fill its last word.
func unfold(a []int32, i, dim int) (x []float64) {
	for k := range fours(dim) {
		first, second := Unpair(a[(i/CoarseBlock*fours(dim)+k)*CoarseBlock+i%CoarseBlock])
		x = append(x, float64(first), float64(second), 256*float64(int8(first)), 256*float64(int8(second)))
	}
	return x
}

func TestScreenCoarse(t *testing.T) { both(t, testScreenCoarse[float32], testScreenCoarse[float64]) }

func testScreenCoarse[T Float](t *testing.T) {
	const longest, most = 150, 19 * CoarseBlock
	as, qs := newArena[float32](t, CoarseRoom(most, longest)), newArena[float32](t, 2*fours(longest))
	xs, dsts, offsetArena := newArena[T](t, longest), newArena[T](t, most), newArena[T](t, most)
	for _, dim := range []int{1, 2, 3, 4, 5, 12, 16, 17, 31, 64, longest} {
		for trial, n := range []int{CoarseBlock, 2 * CoarseBlock, 3 * CoarseBlock, most} {
			placement := placements[trial%len(placements)]
			a, q := reinterpret[int32](as.random(CoarseRoom(n, dim), placement)), reinterpret[int32](qs.random(2*fours(dim), placement))
			for j, shorts := 0, reinterpret[int16](q); j < len(shorts); j++ {
				shorts[j] = int16(qs.rng.IntN(800) - 400)
			}
			offsets, want := offsetArena.random(n, placement), make([]float64, n)
			for i := range n {
				x, scaled, squares := xs.random(dim, placement), make([]float64, 4*fours(dim)), 0.0
				x[i%dim] = T(i%3 - 1)
				for j, v := range x {
					x[j] = min(max(v, -1), 1)
					scaled[j] = CoarseLimit * float64(x[j])
				}
				sqMoves, point := RoundCoarse(a, i, x, CoarseLimit), unfold(a, i, dim)
				checkClose(t, "RoundCoarse", point, scaled, 128)
				for j, v := range point {
					squares += (v - scaled[j]) * (v - scaled[j])
				}
				if math.Abs(sqMoves-squares) > 1e-9*squares {
					t.Fatalf("%d elements moved by %v in squares, but RoundCoarse says %v", dim, squares, sqMoves)
				}
				sum, _ := exactDot(point, unpairAll(q))
				want[i] = max(0, float64(offsets[i])+0.5+0x1p-26*sum)
			}
			dst, twin := dsts.random(n, placement), make([]T, n)
			ScreenCoarse(dst, a, q, offsets, 0.5, 0x1p-26)
			screenCoarseGo(twin, a, q, offsets, 0.5, 0x1p-26)
			as.checkUntouched(t)
			dsts.checkUntouched(t)
			checkClose(t, "ScreenCoarse", dst, want, 40*Roundoff[T]())
			checkClose(t, "its twin", twin, want, 40*Roundoff[T]())
		}
	}
}
