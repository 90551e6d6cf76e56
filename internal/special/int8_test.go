package special

import (
	"math"
	"testing"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/kerneltest"
	"github.com/localcode/localcode/internal/simd"
)

// unfold returns point i of the operand of MulInt8Rows, with the zeros that fill its last word.
func unfold(a []int32, i, dim int) (x []float64) {
	for k := range int8Words(dim) {
		first, second := Unpair(a[(i/Int8Block*int8Words(dim)+k)*Int8Block+i%Int8Block])
		x = append(x, float64(first), float64(second), 256*float64(int8(first)), 256*float64(int8(second)))
	}
	return x
}

func TestMulInt8Rows(t *testing.T) {
	kerneltest.Both(t, testMulInt8Rows[float32], testMulInt8Rows[float64])
}

func testMulInt8Rows[T fp.Float](t *testing.T) {
	const longest, most = 150, 19 * Int8Block
	as := kerneltest.NewArena[float32](t, Int8Room(most, longest))
	qs := kerneltest.NewArena[float32](t, 2*int8Words(longest))
	xs, dsts := kerneltest.NewArena[T](t, longest), kerneltest.NewArena[T](t, most)
	offsetArena := kerneltest.NewArena[T](t, most)
	for _, dim := range []int{1, 2, 3, 4, 5, 12, 16, 17, 31, 64, longest} {
		for trial, n := range []int{Int8Block, 2 * Int8Block, 3 * Int8Block, most} {
			placement := kerneltest.Placements[trial%len(kerneltest.Placements)]
			a := simd.Reinterpret[int32](as.Random(Int8Room(n, dim), placement))
			q := simd.Reinterpret[int32](qs.Random(2*int8Words(dim), placement))
			for j, shorts := 0, simd.Reinterpret[int16](q); j < len(shorts); j++ {
				shorts[j] = int16(qs.Rand.IntN(800) - 400)
			}
			offsets, want := offsetArena.Random(n, placement), make([]float64, n)
			for i := range n {
				x, scaled, squares := xs.Random(dim, placement), make([]float64, 4*int8Words(dim)), 0.0
				x[i%dim] = T(i%3 - 1)
				for j, v := range x {
					x[j] = min(max(v, -1), 1)
					scaled[j] = Int8Limit * float64(x[j])
				}
				sqMoves, point := QuantizeInt8(a, i, x, Int8Limit), unfold(a, i, dim)
				kerneltest.CheckClose(t, "QuantizeInt8", point, scaled, 128)
				for j, v := range point {
					squares += (v - scaled[j]) * (v - scaled[j])
				}
				if math.Abs(sqMoves-squares) > 1e-9*squares {
					t.Fatalf("%d elements moved by %v in squares, but QuantizeInt8 says %v", dim, squares, sqMoves)
				}
				sum, _ := kerneltest.ExactDot(point, unpairAll(q))
				want[i] = max(0, float64(offsets[i])+0.5+0x1p-26*sum)
			}
			dst, twin := dsts.Random(n, placement), make([]T, n)
			MulInt8Rows(dst, a, q, offsets, 0.5, 0x1p-26)
			mulInt8RowsGo(twin, a, q, offsets, 0.5, 0x1p-26)
			as.CheckUntouched(t)
			dsts.CheckUntouched(t)
			kerneltest.CheckClose(t, "MulInt8Rows", dst, want, 40*fp.Roundoff[T]())
			kerneltest.CheckClose(t, "its twin", twin, want, 40*fp.Roundoff[T]())
		}
	}
}
