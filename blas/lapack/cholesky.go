package lapack

import "gonum.org/v1/gonum/blas"

// Dpotrf factorises a symmetric matrix in place, as A = Uᵀ·U or A = L·Lᵀ. It
// returns false at the first pivot that is not positive, which shows that A is
// not positive definite.
//
// Between the halves of an upper triangle it sets
//
//	U₁₂ = U₁₁⁻ᵀ·A₁₂,  A₂₂ -= U₁₂ᵀ·U₁₂.
func (g Gonum) Dpotrf(ul blas.Uplo, n int, a []float64, lda int) (ok bool) {
	whole, suits := newMatrix(n, n, a, lda)
	if !suits || !isTriangle(ul) || n <= panelCols {
		return g.Implementation.Dpotrf(ul, n, a, lda)
	}
	k := half(n, panelCols)
	first, last := whole.slice(0, k, 0, k), whole.slice(k, n, k, n)
	if !g.Dpotrf(ul, k, first.Data, lda) {
		return false
	}
	side, corner, t := blas.Left, whole.slice(0, k, k, n), blas.Trans
	if ul == blas.Lower {
		side, corner, t = blas.Right, whole.slice(k, n, 0, k), blas.NoTrans
	}
	trsm(side, ul, blas.Trans, blas.NonUnit, first, corner)
	fastBLAS.Dsyrk(ul, t, n-k, k, -1, corner.Data, lda, 1, last.Data, lda)
	return g.Dpotrf(ul, n-k, last.Data, lda)
}
