package solve

import (
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/testkit"
)

// The correction that ends LARS would hide a wrong path, so this leaves it out.
func TestPathEndsAtMinimiser(t *testing.T) {
	const n = 60
	rng, s := testkit.Rand(1), NewLasso[float64](n)
	for trial := range 200 {
		dim := []int{2, 5, 16, 100}[trial%4]
		atoms, gram := testkit.Normal[float64](rng, n, dim), blas.NewMatrix[float64](n, n)
		blas.Mul(gram, atoms, blas.PackTransposed(atoms))
		c := blas.NewMatrix[float64](1, n)
		blas.Mul(c, testkit.Normal[float64](rng, 1, dim), blas.PackTransposed(atoms))
		penalty := make([]float64, n)
		for i := trial % 3; i < n; i++ {
			penalty[i] = rng.Float64()
			if trial%5 == 0 {
				penalty[i] *= 0.01 // some fall below the least rate, which forces exchanges
			}
		}
		s.load(make([]float64, n), gram, c.Data, penalty)
		s.followPath()
		if s.improve(1e-10) {
			t.Errorf("trial %d: the path ends away from the minimiser", trial)
		}
	}
}
