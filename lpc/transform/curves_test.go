package transform

import (
	"math"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/testkit"
)

func TestCurves(t *testing.T) { testkit.Both(t, testCurves[float32], testCurves[float64]) }

// Column j has knots at 0, 1, …, j, and the vector (k, j·k²) at knot k. One more has no curve.
func testCurves[T kernel.Float](t *testing.T) {
	const columns = 67 // over two groups
	var table []float64
	for j := range columns {
		for k := range j + 1 {
			table = append(table, float64(j), float64(k), float64(k), float64(j*k*k))
		}
	}
	stage, ok := Restore("curves", testkit.Matrix[T](4, table...), columns+1)
	if !ok {
		t.Fatal("refused")
	}
	rng, x, got := testkit.Rand(1), make([]T, columns+1), make([]T, stage.Width(columns+1))
	for range 200 {
		want := make([]float64, 2)
		for j := range columns {
			x[j] = T(rng.IntN(4*j+16)-8) / 4
			v := min(max(float64(x[j]), 0), float64(j))
			k := math.Floor(v)
			want[0], want[1] = want[0]+v, want[1]+float64(j)*(k*k+(v-k)*(2*k+1))
		}
		stage.Apply(got, x)
		testkit.Close(t, "z", []float64{float64(got[0]) / want[0], float64(got[1]) / want[1]}, []float64{1, 1}, 1e-6)
	}
	for _, j := range []int{0, 5, columns} {
		for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
			clear(x)
			x[j] = T(bad)
			if stage.Apply(got, x); !math.IsNaN(float64(got[0])) {
				t.Errorf("%v in column %d gave %v", bad, j, got)
			}
		}
	}
}

func TestFirstOfEqualKnotsCounts(t *testing.T) {
	stage, _ := Restore("curves", testkit.Matrix[float64](3, 0, 0, 1, 0, 1, 2, 0, 1, 5, 0, 2, 7), 1)
	for x, want := range map[float64]float64{0.5: 1.5, 1: 2, 1.5: 6} {
		got := []float64{0}
		stage.Apply(got, []float64{x})
		testkit.Close(t, "z", got, []float64{want}, 0)
	}
}

func TestMalformedCurves(t *testing.T) {
	for name, values := range map[string]blas.Matrix[float64]{
		"no vector":     testkit.Matrix[float64](2, 0, 1),
		"no column":     testkit.Matrix[float64](3, 2, 0, 1),
		"falling knots": testkit.Matrix[float64](3, 0, 1, 1, 0, 0, 1),
	} {
		if _, ok := Restore("curves", values, 2); ok {
			t.Errorf("%s: accepted", name)
		}
	}
}
