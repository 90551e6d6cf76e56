package main

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/localcode/localcode/blas"
)

// A state is a position in space and then a velocity. A measurement is a position.
const n, m = 6, 3

const (
	acceleration = 0.1 // the standard deviation of the change of velocity in a step
	spread       = 10  // and that of each element of the first state
)

// A model is what the filters share. Each has a sensor of its own, with the variance r:
//
//	x ← F·x + noise of covariance Q,  z = H·x + noise of covariance r·I.
type model struct{ f, q, h *mat.Dense }

// constantVelocity returns the model of an object whose acceleration is random, and constant within a step.
func constantVelocity() model {
	f := kronecker(mat.NewDense(2, 2, []float64{1, 1, 0, 1}), identity(m))
	q := kronecker(mat.NewDense(2, 2, []float64{0.25, 0.5, 0.5, 1}), identity(m))
	q.Scale(acceleration*acceleration, q)
	return model{f, q, kronecker(mat.NewDense(1, 2, []float64{1, 0}), identity(m))}
}

// estimates has a row for each filter: its state x, the covariance P, and the log-likelihood of its measurements.
type estimates struct {
	x, p          blas.Matrix[float64]
	logLikelihood []float64
}

func newEstimates(count int) estimates {
	e := estimates{blas.NewMatrix[float64](count, n), blas.NewMatrix[float64](count, n*n), make([]float64, count)}
	for i := range count {
		for j := range n {
			e.p.Row(i)[j*n+j] = spread * spread
		}
	}
	return e
}

func (e estimates) agrees(other estimates) bool {
	return floats.EqualApprox(e.x.Data, other.x.Data, tolerance) &&
		floats.EqualApprox(e.p.Data, other.p.Data, tolerance) &&
		floats.EqualApprox(e.logLikelihood, other.logLikelihood, tolerance)
}

func kronecker(a, b mat.Matrix) *mat.Dense {
	var product mat.Dense
	product.Kronecker(a, b)
	return &product
}

func identity(order int) *mat.Dense {
	a := mat.NewDense(order, order, nil)
	for i := range order {
		a.Set(i, i, 1)
	}
	return a
}
