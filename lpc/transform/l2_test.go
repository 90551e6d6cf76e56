package transform

import (
	"math"
	"slices"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/testkit"
)

func TestL2(t *testing.T) { testkit.Both(t, testL2[float32], testL2[float64]) }

func testL2[T kernel.Float](t *testing.T) {
	stage, got := L2(blas.Matrix[T]{})[0], make([]T, 3)
	// Every power of two at which T holds the row, from the least subnormal.
	for unit := T(math.Ldexp(1, map[int]int{32: -149, 64: -1074}[kernel.Bits[T]()])); float64(4*unit) <= fp.Huge[T](); unit *= 2 {
		x := []T{3 * unit, 0, -4 * unit}
		stage.Apply(got, x)
		testkit.Close(t, "unit row", got, []float64{0.6, 0, -0.8}, 4*fp.Roundoff[T]())
		testkit.Close(t, "given row", x, []T{3 * unit, 0, -4 * unit}, 0)
	}
	stage.Apply(got, make([]T, 3))
	testkit.Close(t, "zero row", got, make([]T, 3), 0)
	for _, bad := range []float64{math.NaN(), math.Inf(-1)} {
		stage.Apply(got, []T{0, T(bad), 0})
		if !slices.ContainsFunc(got, func(v T) bool { return math.IsNaN(float64(v)) }) {
			t.Errorf("%v gave %v", bad, got)
		}
	}
}
