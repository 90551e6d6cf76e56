package kernel

import (
	"slices"
	"testing"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/kerneltest"
	"github.com/localcode/localcode/internal/simd"
)

func TestAddRows(t *testing.T) { kerneltest.Both(t, testAddRows[float32], testAddRows[float64]) }

func testAddRows[T Float](t *testing.T) {
	ys, as, alphas := kerneltest.NewArena[T](t, 300), kerneltest.NewArena[T](t, 5*303), kerneltest.NewArena[T](t, 1000)
	for n := range 301 {
		if kerneltest.Trimmed(n > 70 && n%23 != 0) {
			continue
		}
		for _, placement := range []int{kerneltest.AtEnd, 0, n % 16} {
			stride, index := n+n%4, make([]int32, []int{0, 1, 3, 10, 1000}[n%5])
			y, a := ys.Random(n, placement), as.Random(4*stride+n, placement)
			alpha := alphas.Random(len(index), placement)
			want, twin := slices.Clone(y), slices.Clone(y)
			for i := range index {
				index[i] = int32(4 - i*i%5)
				Axpy(want, alpha[i], a[int(index[i])*stride:][:n])
			}
			AddRows(y, alpha, a, stride, index)
			addRowsGo(twin, alpha, a, stride, index)
			ys.CheckUntouched(t)
			kerneltest.CheckClose(t, "AddRows", y, want, 0)
			kerneltest.CheckClose(t, "twin", twin, want, float64(32*len(index))*fp.Roundoff[T]())
		}
	}
}

func TestPickedRows(t *testing.T) {
	kerneltest.Both(t, testPickedRows[float32], testPickedRows[float64])
}

func testPickedRows[T Float](t *testing.T) {
	xs, as, alphas := kerneltest.NewArena[T](t, 320), kerneltest.NewArena[T](t, 5*323), kerneltest.NewArena[T](t, 1000)
	for n := range 321 {
		if kerneltest.Trimmed(n > 70 && n%simd.Padding != 0) {
			continue
		}
		for p, placement := range []int{kerneltest.AtEnd, 0, 1 + n%15} {
			stride, index := n+(n/simd.Padding+p)%4, make([]int32, []int{0, 1, 3, 10, 1000}[(n+p)%5])
			for i := range index {
				index[i] = int32(4 - i*i%5)
			}
			x, a := xs.Random(n, placement), as.Random(4*stride+n, placement)
			dots := alphas.Random(len(index), placement)
			twin := slices.Clone(dots)
			DotPicked(dots, x, a, stride, index)
			dotPickedGo(twin, x, a, stride, index)
			alphas.CheckUntouched(t)
			for i, row := range index {
				sum, magnitude := kerneltest.ExactDot(x, a[int(row)*stride:])
				kerneltest.CheckClose(t, "DotPicked, twin", []T{dots[i], twin[i]}, []float64{sum, sum},
					(simd.SqDistError[T](n)+float64(n)*0x1p-53)*magnitude)
			}

			alpha, want, twin := alphas.Random(len(index), placement), slices.Clone(a), slices.Clone(a)
			for i, row := range index {
				Axpy(want[int(row)*stride:][:n], alpha[i], x)
			}
			SpreadRows(a, stride, index, alpha, x)
			spreadRowsGo(twin, stride, index, alpha, x)
			as.CheckUntouched(t)
			kerneltest.CheckClose(t, "SpreadRows", a, want, 0)
			kerneltest.CheckClose(t, "twin", twin, want, float64(64*len(index))*fp.Roundoff[T]())
		}
	}
}

func TestSqDistPicked(t *testing.T) {
	kerneltest.Both(t, testSqDistPicked[float32], testSqDistPicked[float64])
}

func testSqDistPicked[T Float](t *testing.T) {
	const rows, most = 7, simd.Chunk / 10
	lanes := Lanes[T]()
	xs, as := kerneltest.NewArena[T](t, most), kerneltest.NewArena[T](t, rows*(most+2))
	dsts := kerneltest.NewArena[T](t, 13*lanes)
	for _, n := range []int{0, 1, 3, 7, 8, 9, 16, 31, 33, 64, 95, 127, 300, most} {
		for k := 1; k <= 13; k++ {
			placement, stride := kerneltest.Placements[k%2], n+k%3
			x, a := xs.Random(n, placement), as.Random((rows-1)*stride+n, placement)
			dst := dsts.Random((k-1)*lanes+1, placement)
			index, want, twin := slices.Repeat([]int32{-1}, len(dst)), slices.Clone(dst), slices.Clone(dst)
			for j := range k {
				index[j*lanes] = int32((j*5 + n) % rows)
				want[j*lanes] = T(SqDist64(x, a[int(index[j*lanes])*stride:][:n]))
			}
			SqDistPicked(dst, x, a, stride, index, k)
			sqDistPickedGo(twin, x, a, stride, index, k)
			dsts.CheckUntouched(t)
			tol := float64(slices.Max(kerneltest.Every(want, 0, lanes))) * (simd.SqDistError[T](n) + float64(n)*0x1p-53)
			kerneltest.CheckClose(t, "SqDistPicked", dst, want, tol)
			kerneltest.CheckClose(t, "twin", twin, want, tol)
		}
	}
}

func TestSqDistPickedLanes(t *testing.T) {
	kerneltest.Both(t, testSqDistPickedLanes[float32], testSqDistPickedLanes[float64])
}

func testSqDistPickedLanes[T Float](t *testing.T) {
	const rows, k, longest = 5, 9, longRow + 1
	lanes := Lanes[T]()
	xs, as := kerneltest.NewArena[T](t, lanes*(longest+1)), kerneltest.NewArena[T](t, rows*longest)
	dsts := kerneltest.NewArena[T](t, k*lanes)
	for _, cols := range []int{1, 33, longRow, longest} {
		for _, used := range []int{1, lanes} {
			x, a := xs.Random(used*(cols+1)-1, kerneltest.AtEnd), as.Random(rows*cols, kerneltest.AtEnd)
			dst := dsts.Random(k*lanes, kerneltest.AtEnd)
			index, want := make([]int32, k*lanes), slices.Clone(dst)
			for i := range index {
				index[i] = xs.Rand.Int32N(rows)
			}
			for l := range used {
				SqDistPicked(want[l:], x[l*(cols+1):][:cols], a, cols, index[l:], k)
			}
			SqDistPickedLanes(dst, x, cols+1, used, a, cols, rows, cols, index, k)
			dsts.CheckUntouched(t)
			kerneltest.CheckClose(t, "SqDistPickedLanes", dst, want, 0)
		}
	}
}
