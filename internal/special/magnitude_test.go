package special

import (
	"math"
	"slices"
	"testing"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/kerneltest"
	"github.com/localcode/localcode/internal/simd"
)

// checkMagnitudes compares both kernels with their twins. It then searches with a tie, among NaNs, and among zeros.
func checkMagnitudes[T fp.Float](fatalf func(string, ...any), sums, x []T) {
	want := slices.Clone(sums)
	got, twin := float64(AddAbs(sums, x)), float64(addAbsGo(want, x))
	if !(math.Abs(got-twin) <= 2*float64(len(x))*fp.Roundoff[T]()*twin) || !slices.Equal(sums, want) {
		fatalf("%d elements: the sums differ, or the total %v from %v", len(x), got, twin)
	}
	search := func() int {
		got, want := IndexMaxAbs(x), indexMaxAbsGo(x)
		if got != want {
			fatalf("%d elements: the greatest is at %d, not %d", len(x), want, got)
		}
		return got
	}
	best := search()
	if len(x) == 0 {
		return
	}
	x[len(x)-1] = -x[best]
	x[search()], x[0] = T(math.NaN()), T(math.NaN())
	search()
	copy(x, kerneltest.NaNs[T](len(x)))
	search()
	x[len(x)-1] = 0
	search()
}

func TestMagnitudes(t *testing.T) {
	kerneltest.Both(t, testMagnitudes[float32], testMagnitudes[float64])
}

func testMagnitudes[T fp.Float](t *testing.T) {
	for _, n := range []int{0, 1, 2, 3, 5, 8, 15, 16, 17, 31, 64, 87, simd.Chunk + 9} {
		sums, xs := kerneltest.NewArena[T](t, n), kerneltest.NewArena[T](t, n+1)
		for _, at := range []int{kerneltest.AtEnd, 0} {
			checkMagnitudes(t.Fatalf, sums.Random(n, at), xs.Random(n, at))
			sums.CheckUntouched(t)
		}
	}
}

func (t trial[T]) magnitudes() {
	n := t.Size("length", 0, 300)
	checkMagnitudes(t.Fatalf, t.Values(n), t.Values(n))
}
