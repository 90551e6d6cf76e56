package testkit

import (
	"math"
	"math/rand/v2"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
)

// A Shape is a way for points to lie.
type Shape struct {
	Name string
	// value draws element j of row i, given numbers that are fixed for the row.
	value func(rng *rand.Rand, i, j int, latent [3]float64) float64
}

// Shapes lists the kinds of data that strain distances and solves.
var Shapes = []Shape{
	{"normal", func(rng *rand.Rand, _, _ int, _ [3]float64) float64 { return rng.NormFloat64() }},
	{"ties", func(rng *rand.Rand, _, _ int, _ [3]float64) float64 { return float64(rng.IntN(3)) }},
	{"tenths", func(rng *rand.Rand, _, _ int, _ [3]float64) float64 { return 0.1 * float64(rng.IntN(4)) }},
	{"offset", func(rng *rand.Rand, _, _ int, _ [3]float64) float64 { return 1e6 + 4*rng.NormFloat64() }},
	{"near clusters", clusters(20)},
	{"far clusters", clusters(1e5)},
	{"outlier", func(rng *rand.Rand, i, _ int, _ [3]float64) float64 {
		if i%97 == 5 {
			return 1e7 * rng.NormFloat64()
		}
		return rng.NormFloat64()
	}},
	{"duplicates", func(_ *rand.Rand, i, j int, _ [3]float64) float64 { return math.Sin(float64(i % 23 * (j + 1))) }},
	{"line", func(_ *rand.Rand, _, j int, z [3]float64) float64 { return z[0] * float64(1+j%5) }},
	{"surface", func(_ *rand.Rand, _, j int, z [3]float64) float64 {
		return math.Sin(z[0]*math.Cos(float64(j)) + z[1]*math.Sin(float64(j)) + float64(j))
	}},
	// Long runs of equal terms make rounding errors add up instead of cancelling.
	{"steps", func(_ *rand.Rand, _, j int, z [3]float64) float64 { return z[j/100%3] }},
	{"uneven", func(rng *rand.Rand, _, j int, _ [3]float64) float64 {
		return rng.NormFloat64() * math.Pow(10, -float64(j%5))
	}},
	{"huge", scaled(1e19)},
	{"large", scaled(1e17)},
	{"small", scaled(1e-18)},
	{"tiny", scaled(1e-22)},
	{"denormal", scaled(1e-41)},
}

func clusters(apart float64) func(*rand.Rand, int, int, [3]float64) float64 {
	return func(rng *rand.Rand, i, _ int, _ [3]float64) float64 { return apart*float64(i%3) + rng.NormFloat64() }
}

func scaled(scale float64) func(*rand.Rand, int, int, [3]float64) float64 {
	return func(rng *rand.Rand, _, _ int, _ [3]float64) float64 { return scale * rng.NormFloat64() }
}

// Draw returns random rows of a shape.
func Draw[T kernel.Float](s Shape, rng *rand.Rand, rows, cols int) blas.Matrix[T] {
	var latent [3]float64
	return Generate[T](rows, cols, func(i, j int) float64 {
		if j == 0 {
			latent = [3]float64{rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()}
		}
		return s.value(rng, i, j, latent)
	})
}
