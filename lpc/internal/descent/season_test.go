package descent

import (
	"math"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/testkit"
)

func TestSeasonal(t *testing.T) {
	rng, level := testkit.Rand(1), 0.0
	wave := func(years float64) float64 { return math.Sin(2 * math.Pi * years) }
	for _, c := range []struct {
		name        string
		years, step float64 // in days, between rows
		signal      func(years float64) float64
		want        bool
	}{
		{"a season", 5, 1, wave, true},
		{"a season in two years", 2, 1, func(t float64) float64 { return 3 * wave(t) }, true},
		{"a season on a trend", 3, 1, func(t float64) float64 { return 3*wave(t) + 50*t }, true},
		{"quarterly rows", 10, 91.31, func(t float64) float64 { return 3 * wave(t) }, true},
		{"one year", 1, 1, wave, false},
		{"noise", 5, 1, func(float64) float64 { return 0 }, false},
		{"a step", 2, 1, func(t float64) float64 { return 20 * math.Floor(t/1.3) }, false},
		{"a steep trend", 4, 1, func(t float64) float64 { return 1000 * t }, false},
		{"growth", 3, 1, math.Exp, false},
		{"a random walk", 3, 1, func(float64) float64 { level += rng.NormFloat64(); return level }, false},
	} {
		rows := blas.NewMatrix[float64](int(c.years*365/c.step), 1)
		targets, labels := make([]float64, rows.Rows), make([]int, rows.Rows)
		for i := range rows.Rows {
			days := float64(i) * c.step
			rows.Data[i], targets[i] = 86400*(days-350), c.signal(days/365.25)+rng.NormFloat64()
			if targets[i] > 0 {
				labels[i] = 1
			}
		}
		rows.Data[0], rows.Data[1] = math.NaN(), 1e100
		if got := Seasonal(rows, 0, Regression[float64](targets, ones(len(targets)), 0)); got != c.want {
			t.Errorf("%s: got %v", c.name, got)
		}
		if c.years == 5 && Seasonal(rows, 0, Softmax[float64](labels, 2, ones(len(labels)), 0)) != c.want {
			t.Errorf("%s: classes differ", c.name)
		}
	}
}
