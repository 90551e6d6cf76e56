package kernel

import (
	"slices"
	"testing"

	"github.com/localcode/localcode/internal/kerneltest"
	"github.com/localcode/localcode/internal/simd"
)

// Rows this long are split among several assembly calls.
func TestLongRows(t *testing.T) { kerneltest.Both(t, testLongRows[float32], testLongRows[float64]) }

func testLongRows[T Float](t *testing.T) {
	lanes := Lanes[T]()
	for _, n := range []int{simd.ChunkGroups + 1, longRow + 5, simd.Chunk + 9} {
		// Small integers make every sum exact.
		x, a, panel := make([]T, n), make([]T, 2*n+1), make([]T, n*lanes)
		var dots, sqDists [2]T
		for j := range x {
			x[j], a[j], a[n+1+j], panel[j*lanes+1] = T(j%3), T(j%5), T(j%2), T(j%5)
			for i, v := range []T{a[j], a[n+1+j]} {
				dots[i], sqDists[i] = dots[i]+x[j]*v, sqDists[i]+(x[j]-v)*(x[j]-v)
			}
		}
		got, other, index := make([]T, 2*lanes), make([]T, 2), make([]int32, 2*lanes)
		DotRowsTwice(got[:2], other, x, x, a, n+1)
		kerneltest.CheckClose(t, "DotRowsTwice", append(other, got[:2]...), append(dots[:], dots[:]...), 0)
		SqDistRows(got[:2], x, a, n+1)
		kerneltest.CheckClose(t, "SqDistRows", got, sqDists[:], 0)
		index[0] = 1
		SqDistPicked(got, x, a, n+1, index, 2)
		kerneltest.CheckClose(t, "SqDistPicked", kerneltest.Lane(got, 0), []T{sqDists[1], sqDists[0]}, 0)
		SqDistPanel(got, x, panel)
		kerneltest.CheckClose(t, "SqDistPanel", got[1:], sqDists[:1], 0)

		want := slices.Clone(x)
		Axpy(want, 3, a[n+1:])
		Axpy(want, 2, a[:n])
		AddRows(x, []T{3, 2}, a, n+1, []int32{1, 0})
		kerneltest.CheckClose(t, "AddRows", x, want, 0)
	}
}
