package blas_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	gblas "gonum.org/v1/gonum/blas"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/kernel"
)

// An implementation is a BLAS in both precisions.
type implementation interface {
	gblas.Float32
	gblas.Float64
}

// routines are those that Gonum speeds up, in one precision.
type routines[T kernel.Float] struct {
	gemm func(tA, tB gblas.Transpose, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int)
	gemv func(tA gblas.Transpose, m, n int, alpha T, a []T, lda int, x []T, incX int, beta T, y []T, incY int)
	syrk func(ul gblas.Uplo, tA gblas.Transpose, n, k int, alpha T, a []T, lda int, beta T, c []T, ldc int)

	syr2k      func(ul gblas.Uplo, tA gblas.Transpose, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int)
	symm       func(s gblas.Side, ul gblas.Uplo, m, n int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int)
	trmm, trsm func(s gblas.Side, ul gblas.Uplo, tA gblas.Transpose, d gblas.Diag, m, n int, alpha T, a []T, lda int, b []T, ldb int)
	trsv       func(ul gblas.Uplo, tA gblas.Transpose, d gblas.Diag, n int, a []T, lda int, x []T, incX int)
	ger        func(m, n int, alpha T, x []T, incX int, y []T, incY int, a []T, lda int)

	dot  func(n int, x []T, incX int, y []T, incY int) T
	axpy func(n int, alpha T, x []T, incX int, y []T, incY int)
	scal func(n int, alpha T, x []T, incX int)
	nrm2 func(n int, x []T, incX int) T
	swap func(n int, x []T, incX int, y []T, incY int)
}

func routinesOf[T kernel.Float](b implementation) routines[T] {
	if r, ok := any(routines[float32]{
		b.Sgemm, b.Sgemv, b.Ssyrk, b.Ssyr2k, b.Ssymm, b.Strmm, b.Strsm, b.Strsv, b.Sger, b.Sdot, b.Saxpy, b.Sscal, b.Snrm2, b.Sswap,
	}).(routines[T]); ok {
		return r
	}
	return any(routines[float64]{
		b.Dgemm, b.Dgemv, b.Dsyrk, b.Dsyr2k, b.Dsymm, b.Dtrmm, b.Dtrsm, b.Dtrsv, b.Dger, b.Ddot, b.Daxpy, b.Dscal, b.Dnrm2, b.Dswap,
	}).(routines[T])
}

const (
	no  = gblas.NoTrans
	yes = gblas.Trans
)

// A view is a matrix or a column, in a slice that holds guards elsewhere.
type view[T kernel.Float] struct {
	rows, cols          int
	first, down, across int
	stride              int // or increment, as BLAS takes it
	data                []T
}

func (v view[T]) index(i, j int) int  { return v.first + i*v.down + j*v.across }
func (v view[T]) at(i, j int) float64 { return float64(v.data[v.index(i, j)]) }

func (v view[T]) transpose() view[T] {
	v.rows, v.cols, v.down, v.across = v.cols, v.rows, v.across, v.down
	return v
}

// widen returns the rows of v in float64.
func (v view[T]) widen() [][]float64 {
	rows := make([][]float64, v.rows)
	for i := range rows {
		rows[i] = make([]float64, v.cols)
		for j := range rows[i] {
			rows[i][j] = v.at(i, j)
		}
	}
	return rows
}

// fill sets the elements of v, and leaves the guards.
func (v view[T]) fill(value func() float64) view[T] {
	for i := range v.rows {
		for j := range v.cols {
			v.data[v.index(i, j)] = T(value())
		}
	}
	return v
}

func guards[T kernel.Float](n int) []T { return slices.Repeat([]T{T(math.NaN())}, n) }

// randomMatrix returns an op(A) of rows×cols, which is often padded.
func randomMatrix[T kernel.Float](rng *rand.Rand, t gblas.Transpose, rows, cols int) view[T] {
	if t != no {
		return randomMatrix[T](rng, no, cols, rows).transpose()
	}
	stride := max(cols, 1) + rng.IntN(3)
	data := guards[T](max(0, (rows-1)*stride+cols) + rng.IntN(2))
	return view[T]{rows, cols, 0, stride, 1, stride, data}.fill(rng.NormFloat64)
}

func randomVector[T kernel.Float](rng *rand.Rand, n, inc int) view[T] {
	data := guards[T]((n-1)*max(inc, -inc) + 1 + rng.IntN(3))
	return view[T]{n, 1, max(0, (1-n)*inc), inc, 0, inc, data}.fill(rng.NormFloat64)
}

// A call is c = alpha·a·b + beta·c on a part of c, by one of the routines.
type call[T kernel.Float] struct {
	name        string
	a, b, c     view[T]
	part        gblas.Uplo
	alpha, beta T
	do          func(r routines[T], alpha, beta T, c []T)
}

func gemmCall[T kernel.Float](rng *rand.Rand, tA, tB gblas.Transpose, m, n, k int) call[T] {
	a, b, c := randomMatrix[T](rng, tA, m, k), randomMatrix[T](rng, tB, k, n), randomMatrix[T](rng, no, m, n)
	return call[T]{fmt.Sprintf("Gemm %c%c %d×%d×%d", tA, tB, m, n, k), a, b, c, gblas.All, 1, 0, func(r routines[T], alpha, beta T, dst []T) {
		r.gemm(tA, tB, m, n, k, alpha, a.data, a.stride, b.data, b.stride, beta, dst, c.stride)
	}}
}

func syrkCall[T kernel.Float](rng *rand.Rand, ul gblas.Uplo, tA gblas.Transpose, n, k int) call[T] {
	a, c := randomMatrix[T](rng, tA, n, k), randomMatrix[T](rng, no, n, n)
	return call[T]{fmt.Sprintf("Syrk %c%c %d×%d", ul, tA, n, k), a, a.transpose(), c, ul, 1, 0, func(r routines[T], alpha, beta T, dst []T) {
		r.syrk(ul, tA, n, k, alpha, a.data, a.stride, beta, dst, c.stride)
	}}
}

func gemvCall[T kernel.Float](rng *rand.Rand, tA gblas.Transpose, m, n, incX, incY int) call[T] {
	a := randomMatrix[T](rng, no, m, n)
	if tA != no {
		a = a.transpose()
	}
	x, y := randomVector[T](rng, a.cols, incX), randomVector[T](rng, a.rows, incY)
	return call[T]{fmt.Sprintf("Gemv %c %d×%d, increments %d and %d", tA, m, n, incX, incY), a, x, y, gblas.All, 1, 0, func(r routines[T], alpha, beta T, dst []T) {
		r.gemv(tA, m, n, alpha, a.data, a.stride, x.data, incX, beta, dst, incY)
	}}
}

// result makes the call on a copy of c.
func (c call[T]) result(r routines[T]) []T {
	dst := slices.Clone(c.c.data)
	c.do(r, c.alpha, c.beta, dst)
	return dst
}

// each visits the elements that the call sets.
func (c call[T]) each(visit func(i, j int)) {
	for i := range c.c.rows {
		for j := range c.c.cols {
			if c.part == gblas.All || i == j || (i < j) == (c.part == gblas.Upper) {
				visit(i, j)
			}
		}
	}
}

// check compares the call with sums in float64. Whatever it must not read is
// NaN, and whatever it must not write has to keep its value.
func (c call[T]) check(t *testing.T, r routines[T]) {
	t.Helper()
	for i, v := range c.c.data {
		if math.IsNaN(float64(v)) {
			c.c.data[i] = T(i + 1) // adding to a NaN would not show
		}
	}
	if c.alpha == 0 {
		c.a.fill(math.NaN)
		c.b.fill(math.NaN)
	}
	if c.beta == 0 {
		c.each(func(i, j int) { c.c.data[c.c.index(i, j)] = T(math.NaN()) })
	}
	got, want, tol := c.result(r), make([]float64, len(c.c.data)), make([]float64, len(c.c.data))
	for i, v := range c.c.data {
		want[i] = float64(v)
	}
	rows, columns := c.a.widen(), c.b.transpose().widen()
	c.each(func(i, j int) {
		var sum, magnitude float64
		if c.beta != 0 {
			sum = float64(c.beta) * c.c.at(i, j)
			magnitude = math.Abs(sum)
		}
		if alpha := float64(c.alpha); alpha != 0 {
			column := columns[j]
			for k, v := range rows[i] {
				term := alpha * v * column[k]
				sum, magnitude = sum+term, magnitude+math.Abs(term)
			}
		}
		want[c.c.index(i, j)], tol[c.c.index(i, j)] = sum, magnitude*float64(2*min(c.a.cols, 64)+6)*fp.Roundoff[T]()
	})
	for i, v := range got {
		if !(math.Abs(float64(v)-want[i]) <= tol[i]) {
			t.Fatalf("%s, alpha %v, beta %v: element %d at stride %d is %v, want %v ± %.2g", c.name, c.alpha, c.beta, i, c.c.stride, v, want[i], tol[i])
		}
	}
}
