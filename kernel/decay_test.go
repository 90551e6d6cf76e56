package kernel

import (
	"math"
	"slices"
	"testing"
)

func TestDecays(t *testing.T) { both(t, testDecays[float32], testDecays[float64]) }

func testDecays[T Float](t *testing.T) {
	xs, dsts := newArena[T](t, 300), newArena[T](t, 301)
	for n := range 301 {
		for _, placement := range []int{atEnd, 0, n % 16} {
			x, dst, twin := xs.random(n, placement), dsts.random(n, placement), make([]T, n)
			if got, want := Least(x), slices.Min(append(slices.Clone(x), T(math.Inf(1)))); got != want || leastGo(x) != want {
				t.Fatalf("Least of %d is %v, want %v", n, got, want)
			}
			_, sum := exactDot(x, slices.Repeat([]T{1}, n))
			checkClose(t, "AbsSum, twin", []T{AbsSum(x), absSumGo(x)}, []float64{sum, sum}, float64(2*n)*Roundoff[T]()*sum)

			Reciprocal(dst, x, -9, 3)
			reciprocalGo(twin, x, -9, 3)
			for j, v := range x {
				checkClose(t, "Reciprocal, twin", []T{dst[j], twin[j]}, []T{3 / (v + 9), 3 / (v + 9)}, 0)
			}

			// The exponents run from above 0 to beyond underflow.
			factor := -T(n * Bits[T]() / 64)
			Decay(dst, x, -1.5, factor)
			expGo(twin, x, -1.5, factor)
			dsts.checkUntouched(t)
			for j, v := range x {
				want := math.Exp(float64(min((v+1.5)*factor, 0)))
				checkClose(t, "Decay, twin", []T{dst[j], twin[j]}, []float64{want, want}, 4*Roundoff[T]()*want+2*Tiny[T]())
			}
		}
	}
	odd := []T{T(math.NaN()), T(math.Inf(-1)), T(-Huge[T]()), T(math.Inf(1)), 0}
	Decay(odd, odd, 0, 1)
	checkClose(t, "Decay", odd, []T{0, 0, 0, 1, 1}, 0)
}
