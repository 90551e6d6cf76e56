package special

import (
	"math"
	"testing"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/kerneltest"
	"github.com/localcode/localcode/internal/simd"
)

func TestSqNorm(t *testing.T) { kerneltest.Both(t, testSqNorm[float32], testSqNorm[float64]) }

func testSqNorm[T fp.Float](t *testing.T) {
	xs := kerneltest.NewArena[T](t, 300)
	for n := range 301 {
		if kerneltest.Trimmed(n > 70 && n%23 != 0) {
			continue
		}
		for _, placement := range kerneltest.Placements {
			x := xs.Random(n, placement)
			want, _ := kerneltest.ExactDot(x, x)
			tol := float64(n+1) * (fp.Roundoff[T]() + 0x1p-53) * want
			kerneltest.CheckClose(t, "SqNorm, twin", []T{SqNorm(x), sqNormGo(x)}, []float64{want, want}, tol)
		}
	}

	// Small integers make the sum of several chunks exact.
	const long = 2*simd.Chunk + 5
	x := kerneltest.NewArena[T](t, long).Random(long, kerneltest.AtEnd)
	for j := range x {
		x[j] = T(j%5 - 2)
	}
	want, _ := kerneltest.ExactDot(x, x)
	kerneltest.CheckClose(t, "SqNorm of several chunks", []T{SqNorm(x)}, []float64{want}, 0)
}

// One bad value must show in the sum, wherever it lies.
func TestSqNormShowsBadValues(t *testing.T) {
	kerneltest.Both(t, testSqNormShowsBadValues[float32], testSqNormShowsBadValues[float64])
}

func testSqNormShowsBadValues[T fp.Float](t *testing.T) {
	x := make([]T, 150)
	for j := range x {
		for _, bad := range []float64{math.NaN(), math.Inf(-1), fp.Huge[T]()} {
			x[j] = T(bad)
			if sum := SqNorm(x); float64(sum) <= fp.Huge[T]() {
				t.Fatalf("%v at element %d gives %v", bad, j, sum)
			}
		}
		x[j] = 0
	}
}
