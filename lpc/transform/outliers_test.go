package transform

import (
	"math"
	"slices"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/testkit"
)

func TestFenceRules(t *testing.T) {
	rng := testkit.Rand(1)
	draw := func(n int, f func() float64) (values []float64) {
		for range n {
			values = append(values, f())
		}
		return values
	}
	repeat := func(values ...float64) []float64 { return slices.Repeat(values, 100) }
	for name, test := range map[string]struct {
		values []float64
		want   []float64
	}{
		"constant":         {repeat(3), nil},
		"rare amounts":     {append(repeat(0), 5e6), nil},
		"huge values":      {repeat(1e30, 2e30), nil},
		"a rare pixel":     {append(repeat(0, 0, 1), 255), nil},
		"log-normal":       {draw(5000, func() float64 { return math.Exp(3 * rng.NormFloat64()) }), nil},
		"common levels":    {append(draw(700, rng.NormFloat64), repeat(1e6, 2e6)...), nil},
		"rounding noise":   {append(repeat(0.3, math.Nextafter(0.3, 1)), 0.7), nil},
		"beside constants": {append(repeat(0), 1e30), []float64{0, 1e18, 2}},
		"on both sides":    {append(repeat(0, 1), -1e9, 3e38), []float64{0, -1000, -1, 0, 1001, 2}},
	} {
		testkit.Close(t, name, fenceRules[float64](0, test.values), test.want, 1e-12)
	}
}

func TestRestoreRefusesMisfits(t *testing.T) {
	for kind, values := range map[string]blas.Matrix[float32]{
		"fence": testkit.Matrix[float32](3, 2, 0, 1), "scale": testkit.Matrix[float32](2, 0, 0), "asinh": testkit.Matrix[float32](1, 0, 0),
		"l2": testkit.Matrix[float32](1, 0), "center-l2": testkit.Matrix[float32](1, 0), "shift": testkit.Matrix[float32](1, 0), "project": {}, "zca": {},
	} {
		if _, ok := Restore(kind, values, 2); ok {
			t.Errorf("%s was restored", kind)
		}
	}
}
