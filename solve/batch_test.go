package solve_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/solve"
	"github.com/localcode/localcode/testkit"
)

// batchOrders returns orders around the edges of tiles, of lanes and of the two methods.
func batchOrders() []int {
	slow := testkit.Size([]int{65, simd.MaxFactorOrder, 200}, nil)
	return append(slow, 1, 2, 3, 4, 5, 9, 10, 16, 31, 32, 33, simd.MaxFactorOrder+1)
}

// padded returns a copy of m with NaNs between its rows.
func padded[T kernel.Float](m blas.Matrix[T]) blas.Matrix[T] {
	p := blas.Matrix[T]{Rows: m.Rows, Cols: m.Cols, Stride: m.Cols + 3}
	p.Data = slices.Repeat([]T{T(math.NaN())}, m.Rows*p.Stride)
	for i := range m.Rows {
		copy(p.Row(i), m.Row(i))
	}
	return p
}

func isNaN[T kernel.Float](v T) bool { return math.IsNaN(float64(v)) }

func allNaN[T kernel.Float](x []T) bool {
	return !slices.ContainsFunc(x, func(v T) bool { return !isNaN(v) })
}

// same reports whether x and y are equal, or NaN in the same places.
func same[T kernel.Float](x, y []T) bool {
	return slices.EqualFunc(x, y, func(u, v T) bool { return u == v || isNaN(u) && isNaN(v) })
}

// checkPadding requires the NaNs that [padded] put between the rows of m.
func checkPadding[T kernel.Float](t *testing.T, m blas.Matrix[T]) {
	t.Helper()
	for i := range m.Rows {
		if !allNaN(m.Data[i*m.Stride:][m.Cols:m.Stride]) {
			t.Fatalf("the padding after row %d of %d columns was written", i, m.Cols)
		}
	}
}

// batchOf returns a row for each of count systems, which take the matrices in turn.
func batchOf[T kernel.Float](count int, matrices ...blas.Matrix[T]) blas.Matrix[T] {
	a := blas.NewMatrix[T](count, matrices[0].Rows*matrices[0].Cols)
	for i := range count {
		copy(a.Row(i), matrices[i%len(matrices)].Clone().Data)
	}
	return padded(a)
}

func TestBatch(t *testing.T) { testkit.Both(t, testBatch[float32], testBatch[float64]) }

func testBatch[T kernel.Float](t *testing.T) {
	rng := testkit.Rand(2)
	for _, n := range batchOrders() {
		count, indefinite, infinite, many := 37, 3, 20, 5+100/n // more right-hand sides than are taken at once
		if n > simd.MaxFactorOrder {
			count, infinite, many = 5, 1, 67
		}
		want := make([]solve.Status, count)
		want[indefinite], want[infinite] = solve.NotDefinite, solve.NotFinite
		matrices := []blas.Matrix[T]{definite[T](rng, n, 1), definite[T](rng, n, 30), definite[T](rng, n, 1000)}
		a, batch := batchOf(count, matrices...), solve.NewBatch[T](n)
		a.Row(indefinite)[n*n-1] = -1
		batch.Factorize(make([]solve.Status, count), a)
		for _, vectors := range []int{1, many} {
			b := testkit.Normal[T](rng, count, vectors*n)
			b.Row(infinite)[vectors/2*n] = T(math.Inf(1))
			x, status := padded(b), slices.Repeat([]solve.Status{solve.NotFinite}, count)
			if failed := batch.Solve(x, status, a, x); failed != 2 || !slices.Equal(status, want) {
				t.Fatalf("order %d: %d failed: %v", n, failed, status)
			}
			checkPadding(t, x)
			for i, s := range status {
				for j := 0; s == solve.Solved && j < b.Cols; j += n {
					checkSolution(t, matrices[i%3], x.Row(i)[j:j+n], b.Row(i)[j:j+n])
				}
				if s != solve.Solved && !allNaN(x.Row(i)) {
					t.Errorf("order %d: failed system %d has the solution %v", n, i, x.Row(i))
				}
			}

			later, status := padded(blas.NewMatrix[T](count, b.Cols)), make([]solve.Status, count)
			if failed := batch.SolveTo(later, status, b); failed != 2 || !slices.Equal(status, want) {
				t.Fatalf("order %d: %d failed with the kept factors: %v", n, failed, status)
			}
			if !same(later.Data, x.Data) {
				t.Errorf("order %d: SolveTo differs from Solve", n)
			}
		}
	}
}

func TestBatchFactors(t *testing.T) {
	testkit.Both(t, testBatchFactors[float32], testBatchFactors[float64])
}

// Scaling by 4ᵏ is exact, and scales L by 2ᵏ. The determinants go far out of range.
func testBatchFactors[T kernel.Float](t *testing.T) {
	rng, most := testkit.Rand(3), math.Ilogb(fp.Huge[T]())/2-12
	for _, n := range batchOrders() {
		matrix := definite[T](rng, n, 30)
		var want mat.Cholesky
		var wantL mat.TriDense
		want.Factorize(mat.NewSymDense(n, mat.DenseCopyOf(testkit.Dense(matrix).T()).RawMatrix().Data))
		want.LTo(&wantL)

		powers := []int{0, most, -most, 1}
		a := batchOf(len(powers), matrix)
		for i, k := range powers {
			for j, v := range a.Row(i) {
				a.Row(i)[j] = T(math.Ldexp(float64(v), 2*k))
			}
		}
		batch, l, logDet := solve.NewBatch[T](n), padded(testkit.Normal[T](rng, a.Rows, n*n)), make([]T, a.Rows)
		if failed := batch.Factorize(make([]solve.Status, a.Rows), a); failed != 0 {
			t.Fatalf("order %d: %d failed", n, failed)
		}
		batch.LTo(l)
		batch.LogDetTo(logDet)
		checkPadding(t, l)
		for i, k := range powers {
			what, tol := fmt.Sprintf("of order %d at 4^%d", n, k), 64*fp.Roundoff[T]()
			kernel.Rescale(l.Row(i), l.Row(i), 0, T(math.Ldexp(1, -k)))
			testkit.Close(t, "L "+what, l.Row(i), mat.DenseCopyOf(&wantL).RawMatrix().Data, tol)
			wantLog := want.LogDet() + float64(2*k*n)*math.Ln2
			testkit.Close(t, "log det "+what, logDet[i:i+1], []float64{wantLog}, tol*(float64(n)+math.Abs(wantLog)/8))
		}
	}
}

func TestBatchLogDetAtTheEdges(t *testing.T) {
	testkit.Both(t, testBatchLogDetAtTheEdges[float32], testBatchLogDetAtTheEdges[float64])
}

// The reciprocal of the greatest pivot is subnormal.
func testBatchLogDetAtTheEdges[T kernel.Float](t *testing.T) {
	huge, tiny := fp.Huge[T](), 2*fp.Tiny[T]()
	batch, got := solve.NewBatch[T](2), make([]T, 3)
	batch.Factorize(make([]solve.Status, 3), testkit.Matrix[T](4, huge, 0, 0, huge, tiny, 0, 0, tiny, huge, 0, 0, tiny))
	batch.LogDetTo(got)
	want := []float64{2 * math.Log(huge), 2 * math.Log(tiny), math.Log(huge * tiny)}
	testkit.Close(t, "log det", got, want, 4*want[0]*fp.Roundoff[T]())
}

func TestBatchResultsFailAlone(t *testing.T) {
	testkit.Both(t, testBatchResultsFailAlone[float32], testBatchResultsFailAlone[float64])
}

// Every result of a bad system is NaN, and those of the others keep their bits. One Batch serves throughout.
func testBatchResultsFailAlone[T kernel.Float](t *testing.T) {
	rng := testkit.Rand(4)
	for _, n := range []int{2, 7, 37, simd.MaxFactorOrder + 1} {
		count := min(2*kernel.Lanes[T]()+3, 3+2000/n/n*n)
		batch, status, b := solve.NewBatch[T](n), make([]solve.Status, count), testkit.Normal[T](rng, count, 2*n)
		results := func(a blas.Matrix[T]) (failed int, all []blas.Matrix[T]) {
			x, l, logDet := blas.NewMatrix[T](count, 2*n), blas.NewMatrix[T](count, n*n), blas.NewMatrix[T](count, 1)
			failed = batch.Factorize(status, a)
			batch.Solve(x.Slice(0, 1), make([]solve.Status, 1), blas.NewMatrix[T](1, n*n), b.Slice(0, 1))
			batch.SolveTo(x, make([]solve.Status, count), b)
			batch.LTo(l)
			batch.LogDetTo(logDet.Data)
			return failed, []blas.Matrix[T]{x, l, logDet}
		}
		a := batchOf(count, definite[T](rng, n, 10), definite[T](rng, n, 100))
		_, clean := results(a)
		for k, v := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), fp.Huge[T](), -2} {
			bad, spoilt := (count-1+7*k)%count, a.Clone()
			spoilt.Row(bad)[(n-1)*n+rng.IntN(n-1)] = T(v)
			failed, got := results(spoilt)
			if failed != 1 || status[bad] != solve.NotDefinite || slices.Index(status, solve.NotDefinite) != bad {
				t.Fatalf("order %d with %v in system %d: %d failed: %v", n, v, bad, failed, status)
			}
			for r, m := range got {
				for i := range count {
					if i == bad && !allNaN(m.Row(i)) || i != bad && !slices.Equal(m.Row(i), clean[r].Row(i)) {
						t.Fatalf("order %d, %v in system %d: result %d of system %d is %v", n, v, bad, r, i, m.Row(i))
					}
				}
			}
		}
	}
}

func TestBatchDoesNotAllocate(t *testing.T) {
	testkit.Both(t, testBatchDoesNotAllocate[float32], testBatchDoesNotAllocate[float64])
}

func testBatchDoesNotAllocate[T kernel.Float](t *testing.T) {
	rng := testkit.Rand(5)
	for _, n := range []int{3, 40, simd.MaxFactorOrder + 1} {
		count := 3 + 200/n
		a, b := batchOf(count, definite[T](rng, n, 10), blas.NewMatrix[T](n, n)), testkit.Normal[T](rng, count, 5*n)
		x, l, logDet, status := b.Clone(), a.Clone(), make([]T, count), make([]solve.Status, count)
		batch := solve.NewBatch[T](n)
		batch.Factorize(status, a)
		if allocs := testing.AllocsPerRun(2, func() {
			batch.Solve(x, status, a, b)
			for _, k := range []int{1, 0, count} {
				batch.Factorize(status[:k], a.Slice(0, k))
				batch.SolveTo(x.Slice(0, k), status[:k], b.Slice(0, k))
				batch.LTo(l.Slice(0, k))
				batch.LogDetTo(logDet[:k])
			}
		}); allocs != 0 {
			t.Errorf("order %d: %v allocations", n, allocs)
		}
	}
}

func TestBatchMisusePanics(t *testing.T) {
	m, status := blas.NewMatrix[float64], make([]solve.Status, 3)
	batch := solve.NewBatch[float64](2)
	batch.Factorize(status, m(3, 4))
	for name, call := range map[string]func(){
		"order":                     func() { solve.NewBatch[float64](0) },
		"Solve, part of a vector":   func() { batch.Solve(m(3, 3), status, m(3, 4), m(3, 3)) },
		"Solve, x unlike b":         func() { batch.Solve(m(3, 2), status, m(3, 4), m(3, 4)) },
		"Factorize, order":          func() { batch.Factorize(status, m(3, 9)) },
		"Factorize, status":         func() { batch.Factorize(status[:2], m(3, 4)) },
		"SolveTo, before Factorize": func() { solve.NewBatch[float64](2).SolveTo(m(3, 2), status, m(3, 2)) },
		"SolveTo, fewer systems":    func() { batch.SolveTo(m(2, 2), status[:2], m(2, 2)) },
		"SolveTo, status":           func() { batch.SolveTo(m(3, 2), status[:2], m(3, 2)) },
		"LTo":                       func() { batch.LTo(m(3, 3)) },
		"LogDetTo":                  func() { batch.LogDetTo(make([]float64, 4)) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if message, _ := recover().(string); !strings.HasPrefix(message, "solve: ") {
					t.Error("no panic from the argument check")
				}
			}()
			call()
		})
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

func ExampleBatch_Factorize() {
	a := blas.Matrix[float64]{Rows: 2, Cols: 4, Stride: 4, Data: []float64{
		4, 2, 2, 10,
		1, 2, 2, 1, // indefinite
	}}
	batch, status := solve.NewBatch[float64](2), make([]solve.Status, 2)
	batch.Factorize(status, a)

	l, logDet := blas.NewMatrix[float64](2, 4), make([]float64, 2)
	batch.LTo(l)
	batch.LogDetTo(logDet)

	x := blas.Matrix[float64]{Rows: 2, Cols: 4, Stride: 4, Data: []float64{
		6, 12, 10, 14, // two right-hand sides: (6, 12) and (10, 14)
		6, 12, 10, 14,
	}}
	batch.SolveTo(x, status, x)
	for i, s := range status {
		fmt.Printf("L = %.0f, det = %.0f, x = %.0f: %v\n", l.Row(i), math.Exp(logDet[i]), x.Row(i), s)
	}
	// Output:
	// L = [2 0 1 3], det = 36, x = [1 1 2 1]: solved
	// L = [NaN NaN NaN NaN], det = NaN, x = [NaN NaN NaN NaN]: not positive definite
}
