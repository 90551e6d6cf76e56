package solve_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/solve"
	"github.com/localcode/localcode/testkit"
)

// scaledSystem returns a matrix with 4·scale on the diagonal and scale elsewhere, and its product with ones.
func scaledSystem[T kernel.Float](n int, scale float64) (a blas.Matrix[T], b []T) {
	a = blas.Matrix[T]{Rows: n, Cols: n, Stride: n, Data: slices.Repeat([]T{T(scale)}, n*n)}
	for i := range n {
		a.Row(i)[i] *= 4
	}
	return a, slices.Repeat([]T{T(scale) * T(n+3)}, n)
}

func TestEdgesOfTheRange(t *testing.T) {
	testkit.Both(t, testEdgesOfTheRange[float32], testEdgesOfTheRange[float64])
}

// A system is solved or refused, and never solved wrongly.
func testEdgesOfTheRange[T kernel.Float](t *testing.T) {
	tiny := fp.Tiny[T]()
	for _, n := range []int{1, 3, simd.MaxFactorOrder + 1} {
		ones, tolerance := slices.Repeat([]T{1}, n), 4096*fp.Roundoff[T]()
		for scale, want := range map[float64]solve.Status{
			tiny / 256: solve.NotDefinite, tiny: solve.Solved, 1 / tiny / float64(n+3): solve.Solved,
		} {
			what := fmt.Sprintf("order %d at %g", n, scale)
			a, b := scaledSystem[T](n, scale)
			x, status := make([]T, n), make([]solve.Status, 1)
			solve.NewBatch[T](n).Solve(blas.RowVector(x), status, blas.RowVector(a.Data), blas.RowVector(b))
			if ok := solve.Cholesky(a.Clone()); status[0] != want || ok != (want == solve.Solved) {
				t.Errorf("%s: a batch is %v, and Cholesky gives %v", what, status[0], ok)
			} else if ok {
				testkit.Close(t, what, x, ones, tolerance)
			}
			lasso := solve.NewLasso[T](n)
			for _, minimize := range []func([]T, blas.Matrix[T], []T, []T) bool{lasso.LARS, lasso.FeatureSign} {
				if !minimize(x, a, b, make([]T, n)) {
					t.Errorf("%s: the lasso failed", what)
				}
				testkit.Close(t, "lasso, "+what, x, ones, tolerance)
			}
		}
	}
}

func TestEigenOfSubnormals(t *testing.T) {
	const scale = 0x1p-1030
	a, _ := scaledSystem[float64](3, scale)
	values, _, err := solve.Eigen(t.Context(), a)
	testkit.NoError(t, err)
	testkit.Close(t, "eigenvalues", values, []float64{6 * scale, 3 * scale, 3 * scale}, 2*math.SmallestNonzeroFloat64)
}
