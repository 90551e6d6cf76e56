package solve_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/solve"
	"github.com/localcode/localcode/testkit"
)

func TestEigen(t *testing.T) {
	rng := testkit.Rand(1)
	band := func(i, j int, diagonal, beside float64) float64 { return []float64{diagonal, beside, 0}[min(i-j, 2)] }
	for name, lower := range map[string]func(i, j, n int) float64{
		"random":    func(_, _, _ int) float64 { return rng.NormFloat64() },
		"zero":      func(_, _, _ int) float64 { return 0 },
		"rank one":  func(_, _, _ int) float64 { return 1 },
		"identity":  func(i, j, _ int) float64 { return band(i, j, 1, 0) },
		"path":      func(i, j, _ int) float64 { return band(i, j, 0, 1) },
		"Wilkinson": func(i, j, n int) float64 { return band(i, j, math.Abs(float64(i-n/2)), 1) },
		"Hilbert":   func(i, j, _ int) float64 { return 1 / float64(i+j+1) },
		"graded":    func(i, j, _ int) float64 { return rng.NormFloat64() * math.Pow(1e-5, float64(i+j)) },
		"blocks":    func(i, j, _ int) float64 { return float64((1 - min(i/4-j/4, 1)) * (1 + i%4 + j%4)) },
	} {
		for _, n := range []int{1, 2, 3, 10, 21, 70} {
			a := mat.NewSymDense(n, nil)
			for i := range n {
				for j := range i + 1 {
					a.SetSym(i, j, lower(i, j, n))
				}
			}
			var reference mat.EigenSym
			if !reference.Factorize(a, false) {
				t.Fatalf("%s: gonum failed", name)
			}
			want, tol := reference.Values(nil), float64(8*n)*fp.Roundoff[float64]()
			slices.Reverse(want)
			size := max(want[0], -want[n-1])

			for _, scale := range []float64{1, 0x1p-900, 0x1p900} {
				values, vectors, err := solve.Eigen(t.Context(), testkit.Generate[float64](n, n, func(i, j int) float64 { return scale * a.At(i, j) }))
				testkit.NoError(t, err)
				kernel.Rescale(values, values, 0, 1/scale)
				testkit.Close(t, name+": eigenvalues", values, want, tol*size)

				var product, identity mat.Dense
				v := testkit.Dense(vectors)
				product.Product(v.T(), mat.NewDiagDense(n, values), v)
				identity.Mul(v, v.T())
				if !mat.EqualApprox(&product, a, tol*max(size, 1)) || !mat.EqualApprox(&identity, mat.NewDiagDense(n, slices.Repeat([]float64{1}, n)), tol) {
					t.Fatalf("%s, order %d, scale %g: the vectors are wrong", name, n, scale)
				}
			}
		}
	}
}

func TestEigenRefusesNonFinite(t *testing.T) {
	for _, v := range []float64{math.NaN(), math.Inf(-1), 1e308} {
		if _, _, err := solve.Eigen(t.Context(), testkit.Matrix[float64](2, v, v, v, v)); !errors.Is(err, check.ErrRange) {
			t.Errorf("%v: got %v", v, err)
		}
	}
}
