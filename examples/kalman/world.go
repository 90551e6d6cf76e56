package main

import (
	"math"
	"math/rand/v2"

	"github.com/localcode/localcode/blas"
)

// A world simulates objects that follow the model, and their sensors.
type world struct {
	rng      *rand.Rand
	x, z     blas.Matrix[float64] // the true states, and the latest measurements
	variance []float64            // of each sensor
}

func newWorld(count int) *world {
	w := &world{
		rng: rand.New(rand.NewPCG(1, 2)), variance: make([]float64, count),
		x: blas.NewMatrix[float64](count, n), z: blas.NewMatrix[float64](count, m),
	}
	for j := range w.x.Data {
		w.x.Data[j] = spread * w.rng.NormFloat64()
	}
	for i := range w.variance {
		w.variance[i] = 1 + 6*w.rng.Float64()
	}
	return w
}

// step moves the objects and measures them. One measurement in a hundred is lost, and has a NaN.
func (w *world) step() blas.Matrix[float64] {
	for i, r := range w.variance {
		position, velocity, z := w.x.Row(i)[:m], w.x.Row(i)[m:], w.z.Row(i)
		for j := range m {
			change := acceleration * w.rng.NormFloat64()
			position[j] += velocity[j] + change/2
			velocity[j] += change
			z[j] = position[j] + math.Sqrt(r)*w.rng.NormFloat64()
		}
		if w.rng.IntN(100) == 0 {
			z[0] = math.NaN()
		}
	}
	return w.z
}

// positionError returns the root mean square of the errors in the coordinates of some estimated states.
func (w *world) positionError(x blas.Matrix[float64]) float64 {
	var sum float64
	for i := range x.Rows {
		for j, v := range w.x.Row(i)[:m] {
			miss := x.Row(i)[j] - v
			sum += miss * miss
		}
	}
	return math.Sqrt(sum / float64(x.Rows*m))
}
