package solve_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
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
	for _, n := range []int{1, 2, 3, 15, 16, 17, 33, 100} {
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

func TestBatch(t *testing.T) { testkit.Both(t, testBatch[float32], testBatch[float64]) }

func testBatch[T kernel.Float](t *testing.T) {
	rng := testkit.Rand(2)
	for _, n := range []int{1, 2, 3, 4, 5, 9, 10, 16, 31, 32, 33, simd.MaxOrder, simd.MaxOrder + 1} {
		const count, indefinite, infinite = 37, 3, 20
		a, b := testkit.Normal[T](rng, count, n*n), testkit.Normal[T](rng, count, n)
		matrices := []blas.Matrix[T]{definite[T](rng, n, 1), definite[T](rng, n, 30), definite[T](rng, n, 1000)}
		for i := range count {
			copy(a.Row(i), matrices[i%3].Clone().Data)
		}
		a.Row(indefinite)[n*n-1] = -1
		b.Row(infinite)[0] = T(math.Inf(1))
		want := make([]solve.Status, count)
		want[indefinite], want[infinite] = solve.NotDefinite, solve.NotFinite

		batch, x, status := solve.NewBatch[T](n), b.Clone(), make([]solve.Status, count)
		if failed := batch.Solve(x, status, a, x); failed != 2 || !slices.Equal(status, want) {
			t.Fatalf("order %d: %d failed: %v", n, failed, status)
		}
		for i, s := range status {
			if s == solve.Solved {
				checkSolution(t, matrices[i%3], x.Row(i), b.Row(i))
			} else if !math.IsNaN(float64(x.Row(i)[n-1])) {
				t.Errorf("order %d: failed system %d has the solution %v", n, i, x.Row(i))
			}
		}
		if allocs := testing.AllocsPerRun(2, func() { batch.Solve(x, status, a, b) }); allocs != 0 {
			t.Errorf("order %d: %v allocations", n, allocs)
		}
	}
}

func TestBatchFlagsEachAlone(t *testing.T) {
	testkit.Both(t, testBatchFlagsEachAlone[float32], testBatchFlagsEachAlone[float64])
}

func testBatchFlagsEachAlone[T kernel.Float](t *testing.T) {
	a := testkit.Matrix[T](4, 4, 2, 2, 3, 1, 1, 1, 1, math.NaN(), 0, 0, 1)
	x, status := testkit.Matrix[T](2, 6, 5, 6, 5, 6, 5), make([]solve.Status, 3)
	solve.NewBatch[T](2).Solve(x, status, a, x)
	testkit.Close(t, "x", x.Row(0), []T{1, 1}, 8*fp.Roundoff[T]())
	if want := []solve.Status{solve.Solved, solve.NotDefinite, solve.NotDefinite}; !slices.Equal(status, want) {
		t.Errorf("got %v, want %v", status, want)
	}
}

func ExampleBatch() {
	a := blas.Matrix[float64]{Rows: 2, Cols: 4, Stride: 4, Data: []float64{
		4, 2, 2, 3, // one 2×2 matrix to a row
		1, 1, 1, 1,
	}}
	b := blas.Matrix[float64]{Rows: 2, Cols: 2, Stride: 2, Data: []float64{
		6, 5,
		6, 5,
	}}
	x, status := blas.NewMatrix[float64](2, 2), make([]solve.Status, 2)
	solve.NewBatch[float64](2).Solve(x, status, a, b)
	for i, s := range status {
		fmt.Printf("%.3f %v\n", x.Row(i), s)
	}
	// Output:
	// [1.000 1.000] solved
	// [NaN NaN] not positive definite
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
