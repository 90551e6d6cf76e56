package blas_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	gblas "gonum.org/v1/gonum/blas"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/testkit"
)

// This file tests the routines whose operand is a triangle on one side.

var (
	sides     = []gblas.Side{gblas.Left, gblas.Right}
	triangles = []gblas.Uplo{gblas.Upper, gblas.Lower}
	diagonals = []gblas.Diag{gblas.NonUnit, gblas.Unit}
)

// A form is a way to read a triangle.
type form struct {
	side gblas.Side
	ul   gblas.Uplo
	tA   gblas.Transpose
	diag gblas.Diag
}

func (f form) String() string { return fmt.Sprintf("%c%c%c%c", f.side, f.ul, f.tA, f.diag) }

func everyForm() (forms []form) {
	for i := range 16 {
		tA := []gblas.Transpose{no, yes, no, gblas.ConjTrans}[i>>2]
		forms = append(forms, form{sides[i&1], triangles[i>>1&1], tA, diagonals[i>>3]})
	}
	return forms
}

// reads reports whether a routine may read a stored element.
func (f form) reads(i, j int) bool {
	if i == j {
		return f.diag == gblas.NonUnit
	}
	return (i < j) == (f.ul == gblas.Upper)
}

// stored returns the elements of a square, with NaN wherever f must not read.
func stored[T kernel.Float](f form, a view[T]) []T {
	data := slices.Clone(a.data)
	for i := range a.rows {
		for j := range a.cols {
			if !f.reads(i, j) {
				data[i*a.stride+j] = T(math.NaN())
			}
		}
	}
	return data
}

// randomTriangle returns op(A) with its zeros and ones. It is very badly
// conditioned, but not so that a solution overflows.
func randomTriangle[T kernel.Float](rng *rand.Rand, f form, n int) view[T] {
	a := randomMatrix[T](rng, f.tA, n, n)
	for i := range n {
		for j := range n {
			switch at := &a.data[i*a.stride+j]; {
			case i == j && f.reads(i, j):
				*at = T(math.Copysign(1+rng.Float64(), float64(*at)))
			case i == j:
				*at = 1
			case f.reads(i, j):
				*at *= T(min(1, 8/math.Sqrt(float64(n))))
			default:
				*at = 0
			}
		}
	}
	return a
}

// sidedCall returns a call that has a on one side of so many random vectors, and those.
func sidedCall[T kernel.Float](rng *rand.Rand, name string, f form, a view[T], vectors int) (call[T], view[T]) {
	m, n := a.rows, vectors
	if f.side == gblas.Right {
		m, n = n, m
	}
	b := randomMatrix[T](rng, no, m, n)
	c := call[T]{name: fmt.Sprintf("%s %v %d×%d", name, f, m, n), a: a, b: b, c: randomMatrix[T](rng, no, m, n), part: gblas.All, alpha: 1}
	if f.side == gblas.Right {
		c.a, c.b = b, a
	}
	return c, b
}

// copyInto puts the elements of b where c has its own, in dst.
func copyInto[T kernel.Float](dst []T, c, b view[T]) {
	for i := range b.rows {
		for j := range b.cols {
			dst[c.index(i, j)] = b.data[b.index(i, j)]
		}
	}
}

func symmCall[T kernel.Float](rng *rand.Rand, f form, order, vectors int) call[T] {
	a := randomMatrix[T](rng, no, order, order)
	copyInto(a.data, a, a.transpose()) // in place, this mirrors the lower triangle
	f.diag = gblas.NonUnit
	c, b := sidedCall(rng, "Symm", f, a, vectors)
	c.do = func(r routines[T], alpha, beta T, dst []T) {
		r.symm(f.side, f.ul, b.rows, b.cols, alpha, stored(f, a), a.stride, b.data, b.stride, beta, dst, c.c.stride)
	}
	return c
}

func trmmCall[T kernel.Float](rng *rand.Rand, f form, order, vectors int) call[T] {
	a := randomTriangle[T](rng, f, order)
	c, b := sidedCall(rng, "Trmm", f, a, vectors)
	c.do = func(r routines[T], alpha, _ T, dst []T) {
		copyInto(dst, c.c, b)
		r.trmm(f.side, f.ul, f.tA, f.diag, b.rows, b.cols, alpha, stored(f, a), a.stride, dst, c.c.stride)
	}
	return c
}

// trsmCall is no product, so it has a result but no check.
func trsmCall[T kernel.Float](rng *rand.Rand, f form, order, vectors int) call[T] {
	a := randomTriangle[T](rng, f, order)
	c, b := sidedCall(rng, "Trsm", f, a, vectors)
	c.do = func(r routines[T], alpha, _ T, dst []T) {
		copyInto(dst, c.c, b)
		r.trsm(f.side, f.ul, f.tA, f.diag, b.rows, b.cols, alpha, stored(f, a), a.stride, dst, c.c.stride)
	}
	return c
}

// sidedCalls returns a call for each routine and side.
func sidedCalls[T kernel.Float](order, vectors int) (calls []call[T]) {
	rng := testkit.Rand(8)
	for _, f := range everyForm()[:2] {
		calls = append(calls, symmCall[T](rng, f, order, vectors), trmmCall[T](rng, f, order, vectors), trsmCall[T](rng, f, order, vectors))
	}
	return calls
}

// sidedShapes are orders and numbers of vectors, around the edges of blocks and methods.
func sidedShapes() [][2]int {
	return testkit.Thin(3, [][2]int{
		{67, 9}, {0, 3}, {3, 0}, {1, 1}, {2, 35}, {11, 8}, {13, 131}, {33, 1}, {63, 17}, {64, 3}, {65, 4}, {70, 257}, {129, 2}, {200, 19}, {330, 5},
	})
}

func TestSymmAndTrmm(t *testing.T) {
	eachRoutines(t, testSymmAndTrmm[float32], testSymmAndTrmm[float64])
}

func testSymmAndTrmm[T kernel.Float](t *testing.T, r routines[T]) {
	rng := testkit.Rand(9)
	for _, s := range sidedShapes() {
		for _, f := range everyForm() {
			c := trmmCall[T](rng, f, s[0], s[1]).withRandomScalars(rng)
			c.beta = 0
			c.check(t, r)
			if f.tA == no {
				symmCall[T](rng, f, s[0], s[1]).withRandomScalars(rng).check(t, r)
			}
		}
	}
}

// checkSolution solves A·X = alpha·B in place, for a B that A makes of a modest X.
// Only a backward stable method then keeps each residual to the rounding of its terms.
func checkSolution[T kernel.Float](t *testing.T, name string, a, x view[T], alpha T, solve func()) {
	t.Helper()
	rows, b := a.widen(), x.transpose().widen()
	product := func(row, column []float64) (sum, magnitude float64) {
		for k, v := range row {
			sum, magnitude = sum+v*column[k], magnitude+math.Abs(v*column[k])
		}
		return sum, magnitude
	}
	for i := range x.data {
		x.data[i] = T(i + 1)
	}
	padding := slices.Clone(x.data)
	for j, column := range b {
		for i, row := range rows {
			sum, _ := product(row, column)
			x.data[x.index(i, j)] = T(sum)
		}
	}
	b = x.transpose().widen()
	solve()
	for j, column := range x.transpose().widen() {
		for i, row := range rows {
			got, magnitude := product(row, column)
			want := float64(alpha) * b[j][i]
			if !(math.Abs(got-want) <= magnitude*float64(2*min(a.cols, 64)+6)*fp.Roundoff[T]()) || math.IsInf(magnitude, 0) {
				t.Fatalf("%s, alpha %v: element (%d, %d) of A·X is %v, want %v", name, alpha, i, j, got, want)
			}
		}
	}
	copyInto(padding, x, x)
	if !slices.Equal(padding, x.data) {
		t.Fatalf("%s wrote outside its result", name)
	}
}

func TestTrsm(t *testing.T) { eachRoutines(t, testTrsm[float32], testTrsm[float64]) }

func testTrsm[T kernel.Float](t *testing.T, r routines[T]) {
	rng := testkit.Rand(10)
	for _, s := range sidedShapes() {
		for _, f := range everyForm() {
			a, alpha := randomTriangle[T](rng, f, s[0]), pick[T](rng, 1, 1, -1, 0.3, 0)
			c, b := sidedCall(rng, "Trsm", f, a, s[1])
			x := b
			if f.side == gblas.Right {
				a, x = a.transpose(), b.transpose()
			}
			checkSolution(t, c.name, a, x, alpha, func() {
				r.trsm(f.side, f.ul, f.tA, f.diag, b.rows, b.cols, alpha, stored(f, a), a.stride, b.data, b.stride)
			})
		}
	}
}

func TestTrsv(t *testing.T) { eachRoutines(t, testTrsv[float32], testTrsv[float64]) }

func testTrsv[T kernel.Float](t *testing.T, r routines[T]) {
	rng := testkit.Rand(11)
	for _, n := range []int{1, 2, 8, 17, 67} {
		for _, f := range everyForm() {
			for _, inc := range []int{1, -1, pick(rng, 2, -3)} {
				a, x := randomTriangle[T](rng, f, n), randomVector[T](rng, n, inc)
				checkSolution(t, fmt.Sprintf("Trsv %v %d, increment %d", f, n, inc), a, x, 1, func() {
					r.trsv(f.ul, f.tA, f.diag, n, stored(f, a), a.stride, x.data, inc)
				})
			}
		}
	}
}

// The zeros of the other triangle are not elements, so they never meet an infinity.
func TestInfinityStaysInItsTriangle(t *testing.T) {
	const n, vectors = 70, 9
	r, f := routinesOf[float64](blas.Eager{}), form{gblas.Left, gblas.Lower, no, gblas.NonUnit}
	for _, c := range []call[float64]{trmmCall[float64](testkit.Rand(12), f, n, vectors), trsmCall[float64](testkit.Rand(12), f, n, vectors)} {
		want := c.result(r)
		c.b.data[c.b.index(30, 0)] = math.Inf(1)
		if got, end := c.result(r), c.c.index(30, 0); !slices.EqualFunc(got[:end], want[:end], sameBits) || !math.IsInf(got[end], 0) {
			t.Errorf("%s: the infinity is not first in row 30", c.name)
		}
	}
}

func TestSolutionsDivideBySubnormals(t *testing.T) {
	testkit.Both(t, testSolutionsDivideBySubnormals[float32], testSolutionsDivideBySubnormals[float64])
}

func testSolutionsDivideBySubnormals[T kernel.Float](t *testing.T) {
	r, subnormal := routinesOf[T](blas.Gonum{}), T(fp.Tiny[T]()/256)
	for _, order := range []int{1, 3, 20, 70} {
		// Only the last element of the diagonal is subnormal, and the solution is all twos.
		a, diagonal := make([]T, order*order), append(slices.Repeat([]T{1}, order-1), subnormal)
		for i, d := range diagonal {
			a[i*order+i] = d
		}
		for _, f := range everyForm()[:8] {
			for _, others := range []int{1, 2, 9, 40} {
				m, n, step := order, others, others
				if f.side == gblas.Right {
					m, n, step = others, order, 1
				}
				b := make([]T, m*n)
				for i := range b {
					b[i] = 2 * diagonal[i/step%order]
				}
				what, want := fmt.Sprintf("%v, %d×%d", f, m, n), slices.Repeat([]T{2}, len(b))
				if x := slices.Clone(b); others == 1 {
					r.trsv(f.ul, f.tA, f.diag, order, a, order, x, 1)
					testkit.Close(t, "Trsv "+what, x, want, 0)
				}
				r.trsm(f.side, f.ul, f.tA, f.diag, m, n, 1, a, order, b, n)
				testkit.Close(t, "Trsm "+what, b, want, 0)
			}
		}
	}
}

func TestTrianglesAllocateNothing(t *testing.T) {
	if kernel.Active() == kernel.Portable {
		t.Skip("gonum does the work")
	}
	const n = 70
	r, a, b, c := routinesOf[float32](blas.Gonum{}), make([]float32, n*n), make([]float32, n*n), make([]float32, n*n)
	for name, do := range map[string]func(){
		"Symm": func() { r.symm(gblas.Left, gblas.Upper, n, n, 1, a, n, b, n, 0, c, n) },
		"Trmm": func() { r.trmm(gblas.Left, gblas.Upper, no, gblas.Unit, n, n, 1, a, n, b, n) },
		"Trsm": func() { r.trsm(gblas.Right, gblas.Upper, no, gblas.Unit, n, n, 1, a, n, b, n) },
	} {
		// The race detector makes a pool forget a quarter of what it is given.
		least := math.Inf(1)
		for range 100 {
			if least = min(least, testing.AllocsPerRun(1, do)); least == 0 {
				break
			}
		}
		if least != 0 {
			t.Errorf("%s: %v allocations", name, least)
		}
	}
}
