package calibrate

import (
	"testing"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/kerneltest"
)

func TestQuickSoftmax(t *testing.T) {
	kerneltest.Both(t, testQuickSoftmax[float32], testQuickSoftmax[float64])
}

func testQuickSoftmax[T fp.Float](t *testing.T) {
	xs := kerneltest.NewArena[T](t, 100)
	for n := 1; n <= 100; n++ {
		x, want := xs.Random(n, kerneltest.AtEnd), make([]T, n)
		x[0] *= T(n * n)
		Softmax(want, x, 1)
		QuickSoftmax(x)
		kerneltest.CheckClose(t, "QuickSoftmax", x, want, 64*fp.Roundoff[T]())
		xs.CheckUntouched(t)
	}
}
