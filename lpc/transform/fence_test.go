package transform

import (
	"math"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/testkit"
)

func TestFenceRules(t *testing.T) {
	rng := testkit.Rand(1)
	draw := func(n int, f func() float64) (values []float64) {
		for range n {
			values = append(values, f())
		}
		return values
	}
	for name, test := range map[string]struct {
		values []float64
		want   []float64
	}{
		"constant":         {[]float64{3, 3}, nil},
		"two values":       {[]float64{0, 0, 5e6}, nil},
		"two huge values":  {[]float64{1e30, 2e30}, nil},
		"a rare pixel":     {[]float64{0, 0, 1, 255}, nil},
		"log-normal":       {draw(5000, func() float64 { return math.Exp(3 * rng.NormFloat64()) }), nil},
		"a common code":    {[]float64{-999999, -999999, -999999, 1, 2, 3}, []float64{0, -1999, 2 - 3*math.Sqrt(2.0/3)}},
		"beside constants": {[]float64{0, 0, 1e30}, []float64{0, 1001, 0.25 + 3*math.Sqrt(3)/4}},
		"on both sides":    {[]float64{-1e9, 1, 2, 3, 4, 5, 6, 7, 8, 9, 1e9}, []float64{0, -7999, 5 - 3*math.Sqrt(20.0/3), 0, 8009, 5 + 3*math.Sqrt(20.0/3)}},
	} {
		testkit.Close(t, name, fenceRules[float64](0, test.values), test.want, 1e-12)
	}
}

func TestRestoreRefusesMisfits(t *testing.T) {
	for kind, values := range map[string]blas.Matrix[float32]{
		"fence": testkit.Matrix[float32](3, 2, 0, 1), "scale": testkit.Matrix[float32](2, 0, 0), "asinh": testkit.Matrix[float32](1, 0, 0),
		"center-l2": testkit.Matrix[float32](1, 0), "shift": testkit.Matrix[float32](1, 0), "project": {}, "zca": {},
	} {
		if _, ok := Restore(kind, values, 2); ok {
			t.Errorf("%s was restored", kind)
		}
	}
}
