package kernel

import (
	"math"
	"slices"
	"testing"
)

func TestVectors(t *testing.T) { both(t, testVectors[float32], testVectors[float64]) }

func testVectors[T Float](t *testing.T) {
	xs, ys := newArena[T](t, 300), newArena[T](t, 300)
	for n := range 301 {
		if trimmed(n > 70 && n%23 != 0) {
			continue
		}
		for _, placement := range placements {
			checkVectors(t, xs.random(n, placement), ys.random(n, placement))
			ys.checkUntouched(t)
		}
	}
	const long = 2*chunk + 5
	checkVectors(t, newArena[T](t, long).random(long, atEnd), newArena[T](t, long+1).random(long, 0))
}

// checkVectors compares each vector kernel with its twin and with float64
// arithmetic. It overwrites y.
func checkVectors[T Float](t *testing.T, x, y []T) {
	t.Helper()
	relative := SqDistError[T](len(x)) + float64(len(x))*0x1p-53
	Prefetch(x) // it has no result, but must not fault at a guard page
	sum, magnitude := exactDot(x, y)
	checkClose(t, "Dot, twin", []T{Dot(x, y), dotGo(x, y)}, []float64{sum, sum}, relative*magnitude)
	d := SqDist64(x, y)
	checkClose(t, "SqDist, twin", []T{SqDist(x, y), sqDistGo(x, y)}, []float64{d, d}, relative*d)

	twin, want := slices.Clone(y), make([]float64, len(x))
	for j := range want {
		want[j] = float64(y[j]) - 0.3*float64(x[j])
	}
	Axpy(y, -0.3, x)
	axpyGo(twin, -0.3, x)
	checkClose(t, "Axpy", y, want, 16*Roundoff[T]())
	checkClose(t, "Axpy's twin", twin, want, 16*Roundoff[T]())

	for j := range want {
		want[j] = float64((x[j] - 0.7) * 1.3)
	}
	Rescale(y, x, 0.7, 1.3)
	rescaleGo(twin, x, 0.7, 1.3)
	checkClose(t, "Rescale", y, want, 0)
	checkClose(t, "Rescale's twin", twin, want, 0)

	// The guarded x serves as each operand in turn.
	least, most := slices.Repeat([]T{-0.3}, len(x)), slices.Repeat([]T{0.4}, len(x))
	for _, operands := range [][3][]T{{x, least, most}, {least, x, most}, {most, least, x}} {
		v, low, high := operands[0], operands[1], operands[2]
		for j := range want {
			want[j] = float64(min(max(v[j], low[j]), high[j]))
		}
		Clamp(y, v, low, high)
		clampGo(twin, v, low, high)
		checkClose(t, "Clamp", y, want, 0)
		checkClose(t, "Clamp's twin", twin, want, 0)
	}
	bad := make([]T, len(x))
	for j := range bad {
		bad[j] = T([]float64{math.NaN(), math.Inf(1), math.Inf(-1)}[j%3])
	}
	Clamp(y, bad, least, most)
	clampGo(twin, bad, least, most)
	if slices.ContainsFunc(append(twin, y...), func(v T) bool { return !math.IsNaN(float64(v)) }) {
		t.Error("Clamp hid a value that is not finite")
	}
}

func TestRows(t *testing.T) { both(t, testRows[float32], testRows[float64]) }

func testRows[T Float](t *testing.T) {
	xs, as, dsts := newArena[T](t, 300), newArena[T](t, 9*303), newArena[T](t, 9)
	for n := range 301 {
		if trimmed(n > 70 && n%23 != 0) {
			continue
		}
		for i, placement := range placements {
			rows, stride := 1+(n+i)%9, n+i%4
			x, a := xs.random(n, placement), as.random((rows-1)*stride+n, placement)
			checkRowKernels(t, dsts.random(rows, placement), x, a, stride)
			dsts.checkUntouched(t)
		}
	}
	const rows, n = 1000, 300 // several chunks
	checkRowKernels(t, make([]T, rows), xs.random(n, 0), newArena[T](t, rows*n).random(rows*n, atEnd), n)
}

func checkRowKernels[T Float](t *testing.T, dst, x, a []T, stride int) {
	t.Helper()
	relative := SqDistError[T](len(x)) + float64(len(x))*0x1p-53
	twin := make([]T, len(dst))
	DotRows(dst, x, a, stride)
	dotRowsGo(twin, x, a, stride)
	for i := range dst {
		sum, magnitude := exactDot(x, a[i*stride:])
		checkClose(t, "DotRows, twin", []T{dst[i], twin[i]}, []float64{sum, sum}, relative*magnitude)
	}
	other, second := a[:len(x)], make([]T, len(dst))
	DotRowsTwice(twin, second, x, other, a, stride)
	DotRowsTwice(second, dst, other, x, a, stride)
	checkClose(t, "DotRowsTwice, swapped", dst, twin, 0)
	dotRowsTwiceGo(second, twin, other, x, a, stride)
	for i := range dst {
		sum, magnitude := exactDot(x, a[i*stride:])
		checkClose(t, "DotRowsTwice, twin", []T{dst[i], twin[i]}, []float64{sum, sum}, relative*magnitude)
	}
	SqDistRows(dst, x, a, stride)
	sqDistRowsGo(twin, x, a, stride)
	for i := range dst {
		d := SqDist64(x, a[i*stride:][:len(x)])
		checkClose(t, "SqDistRows, twin", []T{dst[i], twin[i]}, []float64{d, d}, relative*d)
	}
}

func TestAddRows(t *testing.T) { both(t, testAddRows[float32], testAddRows[float64]) }

func testAddRows[T Float](t *testing.T) {
	ys, as, alphas := newArena[T](t, 300), newArena[T](t, 5*303), newArena[T](t, 1000)
	for n := range 301 {
		if trimmed(n > 70 && n%23 != 0) {
			continue
		}
		for _, placement := range []int{atEnd, 0, n % 16} {
			stride, index := n+n%4, make([]int32, []int{0, 1, 3, 10, 1000}[n%5])
			y, a, alpha := ys.random(n, placement), as.random(4*stride+n, placement), alphas.random(len(index), placement)
			want, twin := slices.Clone(y), slices.Clone(y)
			for i := range index {
				index[i] = int32(4 - i*i%5)
				Axpy(want, alpha[i], a[int(index[i])*stride:][:n])
			}
			AddRows(y, alpha, a, stride, index)
			addRowsGo(twin, alpha, a, stride, index)
			ys.checkUntouched(t)
			checkClose(t, "AddRows", y, want, 0)
			checkClose(t, "twin", twin, want, float64(32*len(index))*Roundoff[T]())
		}
	}
}

// The expansion ‖x‖² − 2x·y + ‖y‖² gives 0 for both of these in float32.
func TestSqDistOfNearPoints(t *testing.T) {
	both(t, testSqDistOfNearPoints[float32], testSqDistOfNearPoints[float64])
}

func testSqDistOfNearPoints[T Float](t *testing.T) {
	got := SqDist([]T{61.25, 71.5, -65.75}, []T{61.25, 71.5078125, -65.734375})
	checkClose(t, "SqDist", []T{got}, []float64{3.0517578125e-4}, 0)
	for _, rows := range []int{1, 19, 20, 1024} {
		dst := make([]T, rows)
		SqDistRows(dst, []T{4096}, slices.Repeat([]T{4097}, rows), 1)
		checkClose(t, "SqDistRows", dst, slices.Repeat([]T{1}, rows), 0)
	}
}

// The last square loses 2⁻⁵⁴ to rounding, which leaves the sum at a tie. A fused
// multiply-add, as Go would use on arm64, keeps it and rounds up.
func TestSqDist64IsNotFused(t *testing.T) {
	got := SqDist64([]float64{0x1p-27, 0x1p-27, 1 + 0x1p-27}, make([]float64, 3))
	checkClose(t, "SqDist64", []float64{got}, []float64{1 + 0x1p-26}, 0)
}

func TestNormalize(t *testing.T) { both(t, testNormalize[float32], testNormalize[float64]) }

func testNormalize[T Float](t *testing.T) {
	for _, scale := range []float64{1, 1e19, Huge[T]() / 4, math.Sqrt(Tiny[T]()) / 100, Tiny[T]() / 1024} {
		x := []T{T(3 * scale), T(-4 * scale)}
		Normalize(x)
		checkClose(t, "Normalize", x, []float64{0.6, -0.8}, 4*Roundoff[T]())
	}
	zero := []T{0, 0}
	Normalize(zero)
	checkClose(t, "Normalize of zero", zero, []float64{0, 0}, 0)
}
