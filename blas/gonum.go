package blas

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
)

// Gonum is gonum's BLAS with a faster level 3, and the parts of levels 1 and 2
// that factorisations lean on. Its zero value is ready, and safe for
// concurrent use. A program installs it with
//
//	blas64.Use(blas.Gonum{})
//	blas32.Use(blas.Gonum{})
//
// The methods declared here take gonum's arguments and raise its panics. All
// but Symm and Syr2k apply alpha where it does, so that they have the same
// range. They sum in another order.
//
// With beta = 0 they overwrite the result, even NaN, and with alpha = 0 they read
// no other operand. Unlike some of gonum's loops they do not skip zeros, so a
// zero times an infinity is NaN.
//
// Large calls of level 3 use up to GOMAXPROCS goroutines, which end before
// the call does. Their number changes no bit of the result.
type Gonum struct{ gonum.Implementation }

var (
	_ blas.Float32 = Gonum{}
	_ blas.Float64 = Gonum{}
)

// Sgemm sets C = alpha·op(A)·op(B) + beta·C, where C is m×n.
func (g Gonum) Sgemm(tA, tB blas.Transpose, m, n, k int,
	alpha float32, a []float32, lda int, b []float32, ldb int, beta float32, c []float32, ldc int) {
	if gonumWinsGemm(tA, tB, m, n, k, alpha == 1) && alpha != 0 ||
		!gemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc) {
		g.Implementation.Sgemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

// Dgemm sets C = alpha·op(A)·op(B) + beta·C, where C is m×n.
func (g Gonum) Dgemm(tA, tB blas.Transpose, m, n, k int,
	alpha float64, a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int) {
	if gonumWinsGemm(tA, tB, m, n, k, alpha == 1) && alpha != 0 ||
		!gemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc) {
		g.Implementation.Dgemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

// Sgemv sets y = alpha·op(A)·x + beta·y, where A is m×n.
func (g Gonum) Sgemv(tA blas.Transpose, m, n int,
	alpha float32, a []float32, lda int, x []float32, incX int, beta float32, y []float32, incY int) {
	if gonumWinsSgemv(m, n) || !gemv(tA, m, n, alpha, a, lda, x, incX, beta, y, incY) {
		g.Implementation.Sgemv(tA, m, n, alpha, a, lda, x, incX, beta, trimResult(tA, n, y, incY), incY)
	}
}

// Dgemv sets y = alpha·op(A)·x + beta·y, where A is m×n.
func (g Gonum) Dgemv(tA blas.Transpose, m, n int,
	alpha float64, a []float64, lda int, x []float64, incX int, beta float64, y []float64, incY int) {
	if gonumWinsDgemv(tA, m, n, incX, incY) || !gemv(tA, m, n, alpha, a, lda, x, incX, beta, y, incY) {
		g.Implementation.Dgemv(tA, m, n, alpha, a, lda, x, incX, beta, trimResult(tA, n, y, incY), incY)
	}
}

// Ssyrk sets one triangle of C = alpha·op(A)·op(A)ᵀ + beta·C, where C is n×n.
func (g Gonum) Ssyrk(ul blas.Uplo, tA blas.Transpose, n, k int,
	alpha float32, a []float32, lda int, beta float32, c []float32, ldc int) {
	if gonumWinsSyrk(tA, n, k) || !syrk(ul, tA, n, k, alpha, a, lda, beta, c, ldc) {
		if beta == 0 && ul == blas.Lower {
			beta = clearLower(tA, n, k, a, lda, c, ldc)
		}
		g.Implementation.Ssyrk(ul, tA, n, k, alpha, a, lda, beta, c, ldc)
	}
}

// Dsyrk sets one triangle of C = alpha·op(A)·op(A)ᵀ + beta·C, where C is n×n.
func (g Gonum) Dsyrk(ul blas.Uplo, tA blas.Transpose, n, k int,
	alpha float64, a []float64, lda int, beta float64, c []float64, ldc int) {
	if gonumWinsSyrk(tA, n, k) || !syrk(ul, tA, n, k, alpha, a, lda, beta, c, ldc) {
		if beta == 0 && ul == blas.Lower {
			beta = clearLower(tA, n, k, a, lda, c, ldc)
		}
		g.Implementation.Dsyrk(ul, tA, n, k, alpha, a, lda, beta, c, ldc)
	}
}

// Ssyr2k sets one triangle of C = alpha·op(A)·op(B)ᵀ + alpha·op(B)·op(A)ᵀ + beta·C, where C is n×n.
func (g Gonum) Ssyr2k(ul blas.Uplo, tA blas.Transpose, n, k int,
	alpha float32, a []float32, lda int, b []float32, ldb int, beta float32, c []float32, ldc int) {
	if gonumWinsSyr2k(tA, n, k) || !syr2k(ul, tA, n, k, alpha, a, lda, b, ldb, beta, c, ldc) {
		g.Implementation.Ssyr2k(ul, tA, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

// Dsyr2k sets one triangle of C = alpha·op(A)·op(B)ᵀ + alpha·op(B)·op(A)ᵀ + beta·C, where C is n×n.
func (g Gonum) Dsyr2k(ul blas.Uplo, tA blas.Transpose, n, k int,
	alpha float64, a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int) {
	if gonumWinsSyr2k(tA, n, k) || !syr2k(ul, tA, n, k, alpha, a, lda, b, ldb, beta, c, ldc) {
		g.Implementation.Dsyr2k(ul, tA, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

// Ssymm sets C = alpha·A·B + beta·C, or alpha·B·A + beta·C, where A is symmetric and C is m×n.
func (g Gonum) Ssymm(s blas.Side, ul blas.Uplo, m, n int,
	alpha float32, a []float32, lda int, b []float32, ldb int, beta float32, c []float32, ldc int) {
	if gonumWinsSymm(s, m, n) || !symm(s, ul, m, n, alpha, a, lda, b, ldb, beta, c, ldc) {
		g.Implementation.Ssymm(s, ul, m, n, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

// Dsymm sets C = alpha·A·B + beta·C, or alpha·B·A + beta·C, where A is symmetric and C is m×n.
func (g Gonum) Dsymm(s blas.Side, ul blas.Uplo, m, n int,
	alpha float64, a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int) {
	if gonumWinsSymm(s, m, n) || !symm(s, ul, m, n, alpha, a, lda, b, ldb, beta, c, ldc) {
		g.Implementation.Dsymm(s, ul, m, n, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

// Strmm sets B = alpha·op(A)·B, or alpha·B·op(A), where A is triangular and B is m×n.
func (g Gonum) Strmm(s blas.Side, ul blas.Uplo, tA blas.Transpose, d blas.Diag, m, n int,
	alpha float32, a []float32, lda int, b []float32, ldb int) {
	if gonumWinsTrmm(s, m, n) || !trmm(s, ul, tA, d, m, n, alpha, a, lda, b, ldb) {
		g.Implementation.Strmm(s, ul, tA, d, m, n, alpha, a, lda, b, ldb)
	}
}

// Dtrmm sets B = alpha·op(A)·B, or alpha·B·op(A), where A is triangular and B is m×n.
func (g Gonum) Dtrmm(s blas.Side, ul blas.Uplo, tA blas.Transpose, d blas.Diag, m, n int,
	alpha float64, a []float64, lda int, b []float64, ldb int) {
	if gonumWinsTrmm(s, m, n) || !trmm(s, ul, tA, d, m, n, alpha, a, lda, b, ldb) {
		g.Implementation.Dtrmm(s, ul, tA, d, m, n, alpha, a, lda, b, ldb)
	}
}

// Strsm sets B = alpha·op(A)⁻¹·B, or alpha·B·op(A)⁻¹, where A is triangular and B is m×n.
func (g Gonum) Strsm(s blas.Side, ul blas.Uplo, tA blas.Transpose, d blas.Diag, m, n int,
	alpha float32, a []float32, lda int, b []float32, ldb int) {
	if gonumWinsTrsm(s, m, n) && !invertsBadly(s, d, m, a, lda) || !trsm(s, ul, tA, d, m, n, alpha, a, lda, b, ldb) {
		g.Implementation.Strsm(s, ul, tA, d, m, n, alpha, a, lda, b, ldb)
	}
}

// Dtrsm sets B = alpha·op(A)⁻¹·B, or alpha·B·op(A)⁻¹, where A is triangular and B is m×n.
func (g Gonum) Dtrsm(s blas.Side, ul blas.Uplo, tA blas.Transpose, d blas.Diag, m, n int,
	alpha float64, a []float64, lda int, b []float64, ldb int) {
	if gonumWinsTrsm(s, m, n) && !invertsBadly(s, d, m, a, lda) || !trsm(s, ul, tA, d, m, n, alpha, a, lda, b, ldb) {
		g.Implementation.Dtrsm(s, ul, tA, d, m, n, alpha, a, lda, b, ldb)
	}
}

// Strsv sets x = op(A)⁻¹·x, where A is triangular and n×n.
func (g Gonum) Strsv(ul blas.Uplo, tA blas.Transpose, d blas.Diag, n int, a []float32, lda int, x []float32, incX int) {
	if gonumWinsTrsv(d, n) || !trsv(ul, tA, d, n, a, lda, x, incX) {
		g.Implementation.Strsv(ul, tA, d, n, a, lda, x, incX)
	}
}

// Dtrsv sets x = op(A)⁻¹·x, where A is triangular and n×n.
func (g Gonum) Dtrsv(ul blas.Uplo, tA blas.Transpose, d blas.Diag, n int, a []float64, lda int, x []float64, incX int) {
	if gonumWinsTrsv(d, n) || !trsv(ul, tA, d, n, a, lda, x, incX) {
		g.Implementation.Dtrsv(ul, tA, d, n, a, lda, x, incX)
	}
}

// Sger sets A += alpha·x·yᵀ, where A is m×n.
func (g Gonum) Sger(m, n int, alpha float32, x []float32, incX int, y []float32, incY int, a []float32, lda int) {
	if gonumWinsGer(m, n, incX, incY) || !ger(m, n, alpha, x, incX, y, incY, a, lda) {
		g.Implementation.Sger(m, n, alpha, x, incX, y, incY, a, lda)
	}
}

// Dger sets A += alpha·x·yᵀ, where A is m×n.
func (g Gonum) Dger(m, n int, alpha float64, x []float64, incX int, y []float64, incY int, a []float64, lda int) {
	if gonumWinsGer(m, n, incX, incY) || !ger(m, n, alpha, x, incX, y, incY, a, lda) {
		g.Implementation.Dger(m, n, alpha, x, incX, y, incY, a, lda)
	}
}
