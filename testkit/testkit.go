// Package testkit holds what the tests and benchmarks of several packages share. It is not for
// users, and may change in any release. Like bench and fuzz, it lies above the library.
package testkit

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
)

// Both runs the two instantiations of a generic test.
func Both(t *testing.T, single, double func(*testing.T)) {
	t.Run("float32", single)
	t.Run("float64", double)
}

// Must returns v, and panics if err is not nil.
func Must[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
}

// NoError stops the test if err is not nil.
func NoError(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Close stops the test unless got has the length of want, and each element is within tol.
func Close[T, U kernel.Float](tb testing.TB, what string, got []T, want []U, tol float64) {
	tb.Helper()
	if len(got) != len(want) {
		tb.Fatalf("%s: %d elements, want %d", what, len(got), len(want))
	}
	for i, w := range want {
		if !(math.Abs(float64(got[i])-float64(w)) <= tol) {
			tb.Fatalf("%s: element %d is %v, want %v ± %.2g", what, i, got[i], w, tol)
		}
	}
}

// Allowed returns the promised error for each weight of a code. It does not ask
// encode.Tolerance, so that loosening that cannot loosen the tests.
func Allowed[T kernel.Float](code []float64) float64 {
	tolerance := 1e-9
	if kernel.Bits[T]() == 32 {
		tolerance = 1e-4
	}
	return tolerance * max(1, floats.Norm(code, math.Inf(1)))
}

// Rand returns a seeded source.
func Rand(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

// Generate returns the matrix of f(i, j), with NaNs between its rows.
func Generate[T kernel.Float](rows, cols int, f func(i, j int) float64) blas.Matrix[T] {
	m := blas.Matrix[T]{Rows: rows, Cols: cols, Stride: cols + 3}
	for i := range rows {
		if i > 0 {
			m.Data = append(m.Data, T(math.NaN()), T(math.NaN()), T(math.NaN()))
		}
		for j := range cols {
			m.Data = append(m.Data, T(f(i, j)))
		}
	}
	return m
}

// Matrix returns the matrix with the given values, row after row.
func Matrix[T kernel.Float](cols int, values ...float64) blas.Matrix[T] {
	return Generate[T](len(values)/cols, cols, func(i, j int) float64 { return values[i*cols+j] })
}

// Normal returns a matrix of normal deviates.
func Normal[T kernel.Float](rng *rand.Rand, rows, cols int) blas.Matrix[T] {
	return Generate[T](rows, cols, func(int, int) float64 { return rng.NormFloat64() })
}

// Dense returns a float64 copy of m for gonum.
func Dense[T kernel.Float](m blas.Matrix[T]) *mat.Dense {
	return mat.NewDense(m.Rows, m.Cols, blas.Convert[float64](m).Data)
}

// Slopes returns the gradient of f with respect to x, which f reads, by central differences.
func Slopes(x []float64, f func() float64) (slopes []float64) {
	const step = 1e-6
	for i, v := range x {
		x[i] = v + step
		above := f()
		x[i] = v - step
		slopes = append(slopes, (above-f())/(2*step))
		x[i] = v
	}
	return slopes
}
