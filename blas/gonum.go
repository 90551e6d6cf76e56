package blas

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
)

// Gonum is gonum's BLAS with faster Gemm, Gemv and Syrk. Its zero value is
// ready, and safe for concurrent use. A program installs it with
//
//	blas64.Use(blas.Gonum{})
//	blas32.Use(blas.Gonum{})
//
// The methods declared here take gonum's arguments, raise its panics, and
// apply alpha where it does, so that they have the same range. They sum in
// another order. With beta = 0 they overwrite the result, even NaN, and with
// alpha = 0 they read no other operand. Unlike some of gonum's loops they do not
// skip zeros, so a zero times an infinity is NaN.
//
// Large calls of Gemm and Syrk use up to GOMAXPROCS goroutines, which end before
// the call does. Their number changes no bit of the result.
type Gonum struct{ gonum.Implementation }

var (
	_ blas.Float32 = Gonum{}
	_ blas.Float64 = Gonum{}
)

// Sgemm sets C = alpha·op(A)·op(B) + beta·C, where C is m×n.
func (g Gonum) Sgemm(tA, tB blas.Transpose, m, n, k int, alpha float32, a []float32, lda int, b []float32, ldb int, beta float32, c []float32, ldc int) {
	if gonumWinsGemm(tA, tB, m, n, k) && alpha != 0 || !gemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc) {
		g.Implementation.Sgemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

// Dgemm sets C = alpha·op(A)·op(B) + beta·C, where C is m×n.
func (g Gonum) Dgemm(tA, tB blas.Transpose, m, n, k int, alpha float64, a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int) {
	if gonumWinsGemm(tA, tB, m, n, k) && alpha != 0 || !gemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc) {
		g.Implementation.Dgemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

// Sgemv sets y = alpha·op(A)·x + beta·y, where A is m×n.
func (g Gonum) Sgemv(tA blas.Transpose, m, n int, alpha float32, a []float32, lda int, x []float32, incX int, beta float32, y []float32, incY int) {
	if gonumWinsSgemv(m, n) || !gemv(tA, m, n, alpha, a, lda, x, incX, beta, y, incY) {
		g.Implementation.Sgemv(tA, m, n, alpha, a, lda, x, incX, beta, trim(tA, n, y, incY), incY)
	}
}

// Dgemv sets y = alpha·op(A)·x + beta·y, where A is m×n.
func (g Gonum) Dgemv(tA blas.Transpose, m, n int, alpha float64, a []float64, lda int, x []float64, incX int, beta float64, y []float64, incY int) {
	if gonumWinsDgemv(tA, m, n, incX, incY) || !gemv(tA, m, n, alpha, a, lda, x, incX, beta, y, incY) {
		g.Implementation.Dgemv(tA, m, n, alpha, a, lda, x, incX, beta, trim(tA, n, y, incY), incY)
	}
}

// Ssyrk sets one triangle of C = alpha·op(A)·op(A)ᵀ + beta·C, where C is n×n.
func (g Gonum) Ssyrk(ul blas.Uplo, tA blas.Transpose, n, k int, alpha float32, a []float32, lda int, beta float32, c []float32, ldc int) {
	if gonumWinsSyrk(tA, n, k) && !keepsNaN(ul, tA, beta) || !syrk(ul, tA, n, k, alpha, a, lda, beta, c, ldc) {
		g.Implementation.Ssyrk(ul, tA, n, k, alpha, a, lda, beta, c, ldc)
	}
}

// Dsyrk sets one triangle of C = alpha·op(A)·op(A)ᵀ + beta·C, where C is n×n.
func (g Gonum) Dsyrk(ul blas.Uplo, tA blas.Transpose, n, k int, alpha float64, a []float64, lda int, beta float64, c []float64, ldc int) {
	if gonumWinsSyrk(tA, n, k) && !keepsNaN(ul, tA, beta) || !syrk(ul, tA, n, k, alpha, a, lda, beta, c, ldc) {
		g.Implementation.Dsyrk(ul, tA, n, k, alpha, a, lda, beta, c, ldc)
	}
}

// Sger sets A += alpha·x·yᵀ. Gonum's own assembly is wrong for negative increments.
func (g Gonum) Sger(m, n int, alpha float32, x []float32, incX int, y []float32, incY int, a []float32, lda int) {
	if !gerBackwards(m, n, alpha, x, incX, y, incY, a, lda) {
		g.Implementation.Sger(m, n, alpha, x, incX, y, incY, a, lda)
	}
}

// Dger sets A += alpha·x·yᵀ. Gonum's own assembly is wrong for negative increments.
func (g Gonum) Dger(m, n int, alpha float64, x []float64, incX int, y []float64, incY int, a []float64, lda int) {
	if !gerBackwards(m, n, alpha, x, incX, y, incY, a, lda) {
		g.Implementation.Dger(m, n, alpha, x, incX, y, incY, a, lda)
	}
}
