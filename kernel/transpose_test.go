package kernel

import (
	"slices"
	"testing"

	"github.com/localcode/localcode/internal/kerneltest"
)

func TestTranspose(t *testing.T) { kerneltest.Both(t, testTranspose[float32], testTranspose[float64]) }

func testTranspose[T Float](t *testing.T) {
	sizes := []int{1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 257}
	as, dsts := kerneltest.NewArena[T](t, 260*260), kerneltest.NewArena[T](t, 260*260+1)
	for i, rows := range sizes {
		for j, cols := range sizes {
			for _, placement := range []int{kerneltest.AtEnd, (i + j) % 2 * i} {
				stride, dstStride := cols+i%3, rows+j%3
				a, dst := as.Random((rows-1)*stride+cols, placement), dsts.Random((cols-1)*dstStride+rows, placement)
				want, twin := slices.Clone(dst), slices.Clone(dst)
				for at := range rows * cols {
					want[at%cols*dstStride+at/cols] = a[at/cols*stride+at%cols]
				}
				Transpose(dst, dstStride, a, stride, rows, cols)
				transposeGo(twin, dstStride, a, stride, rows, cols)
				dsts.CheckUntouched(t)
				kerneltest.CheckClose(t, "Transpose", dst, want, 0)
				kerneltest.CheckClose(t, "twin", twin, want, 0)
			}
		}
	}
}

// Some of these have the bits of denormals and of signalling NaNs.
func TestTransposeIntegers(t *testing.T) {
	got := make([]int32, 6)
	Transpose(got, 2, []int32{1, -1, 0x7f800001, 4, -0x7fffff, 0}, 3, 2, 3)
	if want := []int32{1, 4, -1, -0x7fffff, 0x7f800001, 0}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
