package lapack

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack"
)

// A failure only sends the work to gonum, so no comparison of results would show one.
func TestEstimateFailsOnlyOutOfRange(t *testing.T) {
	for least, want := range map[float64]bool{0.25: true, 1e-300: false} {
		diagonal := []float64{1, least, 2}
		rcond, ok := estimateRcond(lapack.MaxColumnSum, 3, 2, make([]float64, 6), make([]int, 3), func(_ blas.Transpose, x []float64) {
			floats.Div(x, diagonal)
		})
		if ok != want || ok && math.Abs(rcond-least/2) > 1e-15 {
			t.Errorf("%v: got %v, %v", diagonal, rcond, ok)
		}
	}
}
