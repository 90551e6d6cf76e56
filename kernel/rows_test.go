package kernel

import (
	"testing"

	"github.com/localcode/localcode/internal/kerneltest"
	"github.com/localcode/localcode/internal/simd"
)

func TestRows(t *testing.T) { kerneltest.Both(t, testRows[float32], testRows[float64]) }

func testRows[T Float](t *testing.T) {
	xs, as, dsts := kerneltest.NewArena[T](t, 300), kerneltest.NewArena[T](t, 9*303), kerneltest.NewArena[T](t, 9)
	for n := range 301 {
		if kerneltest.Trimmed(n > 70 && n%23 != 0) {
			continue
		}
		for i, placement := range kerneltest.Placements {
			rows, stride := 1+(n+i)%9, n+i%4
			x, a := xs.Random(n, placement), as.Random((rows-1)*stride+n, placement)
			checkRowKernels(t, dsts.Random(rows, placement), x, a, stride)
			dsts.CheckUntouched(t)
		}
	}
	const rows, n = 1000, 300 // several chunks
	checkRowKernels(t, make([]T, rows), xs.Random(n, 0),
		kerneltest.NewArena[T](t, rows*n).Random(rows*n, kerneltest.AtEnd), n)
}

func checkRowKernels[T Float](t *testing.T, dst, x, a []T, stride int) {
	t.Helper()
	relative := simd.SqDistError[T](len(x)) + float64(len(x))*0x1p-53
	twin := make([]T, len(dst))
	DotRows(dst, x, a, stride)
	dotRowsGo(twin, x, a, stride)
	for i := range dst {
		sum, magnitude := kerneltest.ExactDot(x, a[i*stride:])
		kerneltest.CheckClose(t, "DotRows, twin", []T{dst[i], twin[i]}, []float64{sum, sum}, relative*magnitude)
	}
	other, second := a[:len(x)], make([]T, len(dst))
	DotRowsTwice(twin, second, x, other, a, stride)
	DotRowsTwice(second, dst, other, x, a, stride)
	kerneltest.CheckClose(t, "DotRowsTwice, swapped", dst, twin, 0)
	dotRowsTwiceGo(second, twin, other, x, a, stride)
	for i := range dst {
		sum, magnitude := kerneltest.ExactDot(x, a[i*stride:])
		kerneltest.CheckClose(t, "DotRowsTwice, twin", []T{dst[i], twin[i]}, []float64{sum, sum}, relative*magnitude)
	}
	SqDistRows(dst, x, a, stride)
	sqDistRowsGo(twin, x, a, stride)
	for i := range dst {
		d := SqDist64(x, a[i*stride:][:len(x)])
		kerneltest.CheckClose(t, "SqDistRows, twin", []T{dst[i], twin[i]}, []float64{d, d}, relative*d)
	}
}
