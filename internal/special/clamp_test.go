package special

import (
	"math"
	"slices"
	"testing"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/kerneltest"
	"github.com/localcode/localcode/internal/simd"
)

func TestClamp(t *testing.T) { kerneltest.Both(t, testClamp[float32], testClamp[float64]) }

func testClamp[T fp.Float](t *testing.T) {
	xs, ys := kerneltest.NewArena[T](t, 300), kerneltest.NewArena[T](t, 300)
	for n := range 301 {
		if kerneltest.Trimmed(n > 70 && n%23 != 0) {
			continue
		}
		for _, placement := range kerneltest.Placements {
			checkClamp(t, xs.Random(n, placement), ys.Random(n, placement))
			ys.CheckUntouched(t)
		}
	}
	const long = 2*simd.Chunk + 5
	checkClamp(t, kerneltest.NewArena[T](t, long).Random(long, kerneltest.AtEnd),
		kerneltest.NewArena[T](t, long+1).Random(long, 0))
}

// checkClamp compares the kernel and its twin with min and max. It overwrites y.
func checkClamp[T fp.Float](t *testing.T, x, y []T) {
	t.Helper()
	twin, want := make([]T, len(x)), make([]float64, len(x))
	// The guarded x serves as each operand in turn.
	least, most := slices.Repeat([]T{-0.3}, len(x)), slices.Repeat([]T{0.4}, len(x))
	for _, operands := range [][3][]T{{x, least, most}, {least, x, most}, {most, least, x}} {
		v, low, high := operands[0], operands[1], operands[2]
		for j := range want {
			want[j] = float64(min(max(v[j], low[j]), high[j]))
		}
		Clamp(y, v, low, high)
		clampGo(twin, v, low, high)
		kerneltest.CheckClose(t, "Clamp", y, want, 0)
		kerneltest.CheckClose(t, "Clamp's twin", twin, want, 0)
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
