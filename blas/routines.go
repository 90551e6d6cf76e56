package blas

import (
	"gonum.org/v1/gonum/blas"

	"github.com/localcode/localcode/internal/kernel"
)

// The routines in this file turn the arguments of BLAS into operands. Each
// reports whether it did the work, and otherwise leaves it to gonum. It declines
// empty results and all misuse, so that the panics are gonum's own.

func gemm[T kernel.Float](tA, tB blas.Transpose, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) bool {
	var p product[T]
	if !p.a.set(tA, m, k, a, lda) || !p.b.set(tB, k, n, b, ldb) || !p.setResult(blas.All, m, n, alpha, beta, c, ldc) {
		return false
	}
	p.compute()
	return true
}

func syrk[T kernel.Float](ul blas.Uplo, tA blas.Transpose, n, k int, alpha T, a []T, lda int, beta T, c []T, ldc int) bool {
	var p product[T]
	if ul != blas.Upper && ul != blas.Lower || !p.a.set(tA, n, k, a, lda) || !p.setResult(ul, n, n, alpha, beta, c, ldc) {
		return false
	}
	if gonumWinsSyrk(tA, n, k) && keepsNaN(ul, tA, beta) {
		p.scale(p.whole()) // and leave the rest to gonum
		return false
	}
	p.b = p.a.transpose()
	p.compute()
	return true
}

func gemv[T kernel.Float](tA blas.Transpose, m, n int, alpha T, a []T, lda int, x []T, incX int, beta T, y []T, incY int) bool {
	if tA != blas.NoTrans {
		m, n = n, m
	}
	var op operand[T]
	xv, xOK := newVector(n, x, incX)
	yv, yOK := newVector(m, y, incY)
	if !op.set(tA, m, n, a, lda) || !xOK || !yOK || alpha == 0 {
		return false
	}
	w := getWorkspace[T]()
	w.mulVector(yv, alpha, &op, xv, beta)
	w.release()
	return true
}

// gerBackwards takes only calls in which a vector runs backwards.
func gerBackwards[T kernel.Float](m, n int, alpha T, x []T, incX int, y []T, incY int, a []T, lda int) bool {
	var op operand[T]
	xv, xOK := newVector(m, x, incX)
	yv, yOK := newVector(n, y, incY)
	if min(incX, incY) > 0 || !op.set(blas.NoTrans, m, n, a, lda) || !xOK || !yOK || alpha == 0 {
		return false
	}
	for i := range m {
		row, factor := op.stored.Row(i), alpha*x[xv.first+i*incX]
		for j := range row {
			row[j] += factor * y[yv.first+j*incY]
		}
	}
	return true
}

// keepsNaN reports whether gonum's Syrk would multiply C by a beta of zero, and
// so keep any NaN. Such calls need C cleared first.
func keepsNaN[T kernel.Float](ul blas.Uplo, tA blas.Transpose, beta T) bool {
	return beta == 0 && ul == blas.Lower && tA != blas.NoTrans
}

// trim cuts y to the result of a transposed Gemv. With beta = 0, gonum's would
// clear the whole slice.
func trim[T kernel.Float](tA blas.Transpose, n int, y []T, incY int) []T {
	if tA != blas.NoTrans && incY == 1 && uint(n) < uint(len(y)) {
		return y[:n]
	}
	return y
}
