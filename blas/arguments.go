package blas

import (
	"gonum.org/v1/gonum/blas"

	"github.com/localcode/localcode/internal/dense"
	"github.com/localcode/localcode/kernel"
)

// The routines in this file turn the arguments of BLAS into operands. Each
// reports whether it did the work, and otherwise leaves it to gonum. It declines
// empty results and all misuse, so that the panics are gonum's own.

func gemm[T kernel.Float](tA, tB blas.Transpose, m, n, k int,
	alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) bool {
	var p product[T]
	if !p.a.set(tA, m, k, a, lda) || !p.b.set(tB, k, n, b, ldb) || !p.setResult(blas.All, m, n, alpha, beta, c, ldc) {
		return false
	}
	p.compute()
	return true
}

func syrk[T kernel.Float](ul blas.Uplo, tA blas.Transpose, n, k int,
	alpha T, a []T, lda int, beta T, c []T, ldc int) bool {
	var p product[T]
	if !isTriangle(ul) || !p.a.set(tA, n, k, a, lda) || !p.setResult(ul, n, n, alpha, beta, c, ldc) {
		return false
	}
	p.b.setTranspose(&p.a)
	p.compute()
	return true
}

func syr2k[T kernel.Float](ul blas.Uplo, tA blas.Transpose, n, k int,
	alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) bool {
	var p product[T]
	if !isTriangle(ul) || !p.a.set(tA, n, k, a, lda) || !p.b.set(tA, n, k, b, ldb) ||
		!p.setResult(ul, n, n, alpha, beta, c, ldc) {
		return false
	}
	p.b.transpose()
	p.compute()
	p.a.stored.Data, p.a.stored.Stride, p.b.stored.Data, p.b.stored.Stride, p.beta = b, ldb, a, lda, 1
	p.compute()
	return true
}

func symm[T kernel.Float](s blas.Side, ul blas.Uplo, m, n int,
	alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) bool {
	var y symmetric[T]
	order := orderOn(s, m, n)
	if !isSide(s) || !isTriangle(ul) || m <= 0 || n <= 0 || alpha == 0 ||
		!y.a.set(blas.NoTrans, order, order, a, lda) ||
		!y.b.set(blas.NoTrans, m, n, b, ldb) || !y.c.set(blas.NoTrans, m, n, c, ldc) {
		return false
	}
	y.a.transposed = ul == blas.Lower
	y.b.transposed, y.c.transposed = s == blas.Right, s == blas.Right
	y.alpha, y.beta = alpha, beta
	y.update(span{0, order})
	return true
}

func gemv[T kernel.Float](tA blas.Transpose, m, n int,
	alpha T, a []T, lda int, x []T, incX int, beta T, y []T, incY int) bool {
	if tA != blas.NoTrans {
		m, n = n, m
	}
	var op operand[T]
	var xv, yv vector[T]
	if !op.set(tA, m, n, a, lda) || !xv.set(n, x, incX) || !yv.set(m, y, incY) || alpha == 0 {
		return false
	}
	switch plain := alpha == 1 && incX == 1 && incY == 1; { // then the vectors need no preparing
	case plain && op.transposed && m <= vectorBlock:
		scale(y[:m], beta)
		addRows(y[:m], a, lda, x[:n])
	case plain && !op.transposed && beta == 0:
		kernel.DotRows(y[:m], x[:n], a, lda)
	default:
		w := getWorkspace[T]()
		w.mulVector(&yv, alpha, &op, &xv, beta)
		w.release()
	}
	return true
}

func ger[T kernel.Float](m, n int, alpha T, x []T, incX int, y []T, incY int, a []T, lda int) bool {
	var matrix Matrix[T]
	var xv, yv vector[T]
	if !matrix.set(m, n, a, lda) || !xv.set(m, x, incX) || !yv.set(n, y, incY) || alpha == 0 {
		return false
	}
	w := getWorkspace[T]()
	w.addOuter(&matrix, alpha, &xv, &yv)
	w.release()
	return true
}

func trsv[T kernel.Float](ul blas.Uplo, tA blas.Transpose, d blas.Diag, n int, a []T, lda int, x []T, incX int) bool {
	var t triangular[T]
	var xv vector[T]
	if !t.setTriangle(ul, tA, d, n, a, lda) || !xv.set(n, x, incX) || incX != 1 && n > vectorBlock {
		return false
	}
	t.solveVector(&xv)
	return true
}

func trsm[T kernel.Float](s blas.Side, ul blas.Uplo, tA blas.Transpose, d blas.Diag, m, n int,
	alpha T, a []T, lda int, b []T, ldb int) bool {
	t := triangular[T]{inverse: true}
	if !t.set(s, ul, tA, d, m, n, a, lda, b, ldb) || alpha == 0 {
		return false
	}
	before, after := alpha, T(1)
	if s == blas.Left && tA != blas.NoTrans { // gonum scales the solution
		before, after = after, before
	}
	t.b.scale(before)
	if t.byColumns() {
		var columns operand[T]
		var column vector[T]
		columns.setTranspose(&t.b)
		for j := range t.b.cols() {
			column.setRow(&columns, j, span{0, columns.cols()})
			t.solveVector(&column)
		}
	} else {
		t.compute()
	}
	t.b.scale(after)
	return true
}

func trmm[T kernel.Float](s blas.Side, ul blas.Uplo, tA blas.Transpose, d blas.Diag, m, n int,
	alpha T, a []T, lda int, b []T, ldb int) bool {
	var t triangular[T]
	if !t.set(s, ul, tA, d, m, n, a, lda, b, ldb) || alpha == 0 {
		return false
	}
	// Alpha goes where it does in gonum: to the left operand, or to the sums of B·Aᵀ.
	switch {
	case s == blas.Left:
		t.factor = alpha
		t.compute()
	case tA == blas.NoTrans:
		t.b.scale(alpha)
		t.compute()
	default:
		t.compute()
		t.b.scale(alpha)
	}
	return true
}

func isSide(s blas.Side) bool { return s == blas.Left || s == blas.Right }

func isTriangle(ul blas.Uplo) bool { return ul == blas.Upper || ul == blas.Lower }

// orderOn returns the order of a square matrix on one side of an m×n matrix.
func orderOn(s blas.Side, m, n int) int {
	if s == blas.Left {
		return m
	}
	return n
}

// clearLower applies a beta of zero to the lower triangle of C, where gonum's transposed Syrk would
// multiply by it and keep any NaN. It returns the beta that is left to apply.
func clearLower[T kernel.Float](tA blas.Transpose, n, k int, a []T, lda int, c []T, ldc int) (beta T) {
	if tA != blas.Trans && tA != blas.ConjTrans || !dense.Fits(k, n, lda, len(a)) || !dense.Fits(n, n, ldc, len(c)) {
		return 0
	}
	for i := range n {
		clear(c[i*ldc:][:i+1])
	}
	return 1
}

// invertsBadly reports whether gonum's Trsm would take a reciprocal that overflows or
// loses bits. From the left it multiplies by those of the diagonal, where ours divides.
func invertsBadly[T kernel.Float](s blas.Side, d blas.Diag, m int, a []T, lda int) bool {
	if s != blas.Left || d != blas.NonUnit {
		return false
	}
	for i, at := 0, 0; i < m && uint(at) < uint(len(a)); i, at = i+1, at+lda+1 {
		if !hasReciprocal(a[at]) {
			return true
		}
	}
	return false
}

// trimResult cuts y to the result of a transposed Gemv. With beta = 0, gonum's would
// clear the whole slice.
func trimResult[T kernel.Float](tA blas.Transpose, n int, y []T, incY int) []T {
	if tA != blas.NoTrans && incY == 1 && uint(n) < uint(len(y)) {
		return y[:n]
	}
	return y
}
