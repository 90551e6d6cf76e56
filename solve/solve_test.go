package solve_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/solve"
	"github.com/localcode/localcode/testkit"
)

// definite returns a random symmetric matrix whose eigenvalues fall from 1 to
// 1/condition, with NaNs above the diagonal.
func definite[T kernel.Float](rng *rand.Rand, n int, condition float64) blas.Matrix[T] {
	var qr mat.QR
	var q, a mat.Dense
	qr.Factorize(testkit.Dense(testkit.Normal[float64](rng, n, n)))
	qr.QTo(&q)
	values := make([]float64, n)
	for i := range values {
		values[i] = math.Pow(condition, -float64(i)/float64(max(n-1, 1)))
	}
	a.Product(&q, mat.NewDiagDense(n, values), q.T())
	return testkit.Generate[T](n, n, func(i, j int) float64 {
		if j > i {
			return math.NaN()
		}
		return a.At(i, j)
	})
}

// checkSolution requires a small backward error, given that ‖A‖ = 1.
func checkSolution[T kernel.Float](t *testing.T, a blas.Matrix[T], x, b []T) {
	t.Helper()
	product, norm := make([]float64, len(x)), 0.0
	for i := range x {
		norm = math.Hypot(norm, float64(x[i]))
		for j, v := range x {
			product[i] += float64(a.Row(max(i, j))[min(i, j)]) * float64(v)
		}
	}
	testkit.Close(t, fmt.Sprintf("A·x of order %d", len(x)), product, b, float64(len(x)+8)*fp.Roundoff[T]()*norm)
}

func TestCholesky(t *testing.T) { testkit.Both(t, testCholesky[float32], testCholesky[float64]) }

func testCholesky[T kernel.Float](t *testing.T) {
	rng := testkit.Rand(1)
	for _, n := range testkit.Size([]int{1, 2, 3, 15, 16, 17, 33, 100, 450}, []int{1, 2, 17, 33, 100}) {
		for _, condition := range []float64{1, 1e-4 / fp.Roundoff[T]()} {
			l, b := definite[T](rng, n, condition), testkit.Normal[T](rng, 1, n).Data
			a, x := l.Clone(), slices.Clone(b)
			if !solve.Cholesky(l) {
				t.Fatalf("order %d, condition %g: not factored", n, condition)
			}
			solve.CholeskySolve(x, l)
			checkSolution(t, a, x, b)
		}
	}
	nan, inf := math.NaN(), math.Inf(1)
	for _, a := range [][]float64{{1, 1, 1, 1}, {2, 2, 2, 2}, {0, 0, 0, 0}, {1, 2, 2, 1}, {nan, 0, 0, 1}, {1, 0, 0, inf}} {
		if solve.Cholesky(testkit.Matrix[T](2, a...)) {
			t.Errorf("factored %v", a)
		}
	}
}

func TestWorkspace(t *testing.T) {
	work := solve.NewWorkspace[float64](70)
	for _, n := range []int{70, 3, 33} { // each meets what the last one left
		a := definite[float64](testkit.Rand(2), n, 100).Clone() // without padding
		got, want := a.Clone(), a.Clone()
		testkit.NoError(t, solve.CholeskyContext(t.Context(), want))
		if allocs := testing.AllocsPerRun(3, func() {
			runtime.GC() // twice, which empties a pool
			runtime.GC()
			copy(got.Data, a.Data)
			testkit.NoError(t, work.Cholesky(t.Context(), got))
		}); allocs != 0 {
			t.Errorf("order %d: %v allocations", n, allocs)
		}
		for i := range n {
			testkit.Close(t, fmt.Sprint("order ", n), got.Row(i)[:i+1], want.Row(i)[:i+1], 0)
		}
	}
}

func TestCancellationIsNotIndefiniteness(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := solve.CholeskyContext(cancelled, testkit.Matrix[float64](2, 2, 1, 1, 2)); !errors.Is(err, context.Canceled) || errors.Is(err, solve.NotDefinite) {
		t.Errorf("cancelled: got %v", err)
	}
	if err := solve.CholeskyContext(t.Context(), testkit.Matrix[float64](2, 1, 2, 2, 1)); !errors.Is(err, solve.NotDefinite) {
		t.Errorf("indefinite: got %v", err)
	}
	testkit.NoError(t, solve.CholeskyContext(t.Context(), testkit.Matrix[float64](2, 2, 1, 1, 2)))
}
