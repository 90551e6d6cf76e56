package kernel

import (
	"math"
	"slices"
	"testing"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/kerneltest"
	"github.com/localcode/localcode/internal/simd"
)

func TestVectors(t *testing.T) { kerneltest.Both(t, testVectors[float32], testVectors[float64]) }

func testVectors[T Float](t *testing.T) {
	xs, ys := kerneltest.NewArena[T](t, 300), kerneltest.NewArena[T](t, 300)
	for n := range 301 {
		if kerneltest.Trimmed(n > 70 && n%23 != 0) {
			continue
		}
		for _, placement := range kerneltest.Placements {
			checkVectors(t, xs.Random(n, placement), ys.Random(n, placement))
			ys.CheckUntouched(t)
		}
	}
	const long = 2*simd.Chunk + 5
	checkVectors(t, kerneltest.NewArena[T](t, long).Random(long, kerneltest.AtEnd),
		kerneltest.NewArena[T](t, long+1).Random(long, 0))
}

// checkVectors compares each vector kernel with its twin and with float64
// arithmetic. It overwrites y.
func checkVectors[T Float](t *testing.T, x, y []T) {
	t.Helper()
	relative := simd.PairError[T](len(x)) + float64(len(x))*0x1p-53
	sum, magnitude := kerneltest.ExactDot(x, y)
	kerneltest.CheckClose(t, "Dot, twin", []T{Dot(x, y), dotGo(x, y)}, []float64{sum, sum}, relative*magnitude)
	d := SqDist64(x, y)
	kerneltest.CheckClose(t, "SqDist, twin", []T{SqDist(x, y), sqDistGo(x, y)}, []float64{d, d}, relative*d)

	twin, want := slices.Clone(y), make([]float64, len(x))
	for j := range want {
		want[j] = float64(y[j]) - 0.3*float64(x[j])
	}
	Axpy(y, -0.3, x)
	axpyGo(twin, -0.3, x)
	kerneltest.CheckClose(t, "Axpy", y, want, 16*fp.Roundoff[T]())
	kerneltest.CheckClose(t, "Axpy's twin", twin, want, 16*fp.Roundoff[T]())

	for j := range want {
		want[j] = float64((x[j] - 0.7) * 1.3)
	}
	Rescale(y, x, 0.7, 1.3)
	rescaleGo(twin, x, 0.7, 1.3)
	kerneltest.CheckClose(t, "Rescale", y, want, 0)
	kerneltest.CheckClose(t, "Rescale's twin", twin, want, 0)
}

// The expansion ‖x‖² − 2x·y + ‖y‖² gives 0 for both of these in float32.
func TestSqDistOfNearPoints(t *testing.T) {
	kerneltest.Both(t, testSqDistOfNearPoints[float32], testSqDistOfNearPoints[float64])
}

func testSqDistOfNearPoints[T Float](t *testing.T) {
	got := SqDist([]T{61.25, 71.5, -65.75}, []T{61.25, 71.5078125, -65.734375})
	kerneltest.CheckClose(t, "SqDist", []T{got}, []float64{3.0517578125e-4}, 0)
	for _, rows := range []int{1, 19, 20, 1024} {
		dst := make([]T, rows)
		SqDistRows(dst, []T{4096}, slices.Repeat([]T{4097}, rows), 1)
		kerneltest.CheckClose(t, "SqDistRows", dst, slices.Repeat([]T{1}, rows), 0)
	}
}

// The last square loses 2⁻⁵⁴ to rounding, which leaves the sum at a tie. A fused
// multiply-add, as Go would use on arm64, keeps it and rounds up.
func TestSqDist64IsNotFused(t *testing.T) {
	got := SqDist64([]float64{0x1p-27, 0x1p-27, 1 + 0x1p-27}, make([]float64, 3))
	kerneltest.CheckClose(t, "SqDist64", []float64{got}, []float64{1 + 0x1p-26}, 0)
}

func TestNormalize(t *testing.T) { kerneltest.Both(t, testNormalize[float32], testNormalize[float64]) }

func testNormalize[T Float](t *testing.T) {
	for _, scale := range []float64{1, 1e19, fp.Huge[T]() / 4, math.Sqrt(fp.Tiny[T]()) / 100, fp.Tiny[T]() / 1024} {
		x := []T{T(3 * scale), T(-4 * scale)}
		Normalize(x)
		kerneltest.CheckClose(t, "Normalize", x, []float64{0.6, -0.8}, 4*fp.Roundoff[T]())
	}
	zero := []T{0, 0}
	Normalize(zero)
	kerneltest.CheckClose(t, "Normalize of zero", zero, []float64{0, 0}, 0)
}
