package lapack

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack"

	"github.com/localcode/localcode/kernel"
)

// Mat estimates the condition of every matrix that it factorises. Gonum guards
// each triangular solution of that estimate against overflow, a column at a time,
// which is slow in a row-major matrix. The routines in this file solve without
// guards, and start again with gonum's if anything nears overflow.

// Dgecon estimates 1/(‖A‖·‖A⁻¹‖) from the factors of Dgetrf, given anorm = ‖A‖.
func (g Gonum) Dgecon(norm lapack.MatrixNorm, n int, a []float64, lda int,
	anorm float64, work []float64, iwork []int) float64 {
	if lu := (matrix{n, n, lda, a}); lu.valid() && len(work) >= 4*n {
		solve := func(t blas.Transpose, x []float64) {
			if t == blas.NoTrans {
				trsv(blas.Lower, t, blas.Unit, lu, x)
				trsv(blas.Upper, t, blas.NonUnit, lu, x)
			} else {
				trsv(blas.Upper, t, blas.NonUnit, lu, x)
				trsv(blas.Lower, t, blas.Unit, lu, x)
			}
		}
		if rcond, ok := estimateRcond(norm, n, anorm, work, iwork, solve); ok {
			return rcond
		}
	}
	return g.Implementation.Dgecon(norm, n, a, lda, anorm, work, iwork)
}

// Dpocon estimates 1/(‖A‖₁·‖A⁻¹‖₁) from the factor of Dpotrf, given anorm = ‖A‖₁.
func (g Gonum) Dpocon(ul blas.Uplo, n int, a []float64, lda int, anorm float64, work []float64, iwork []int) float64 {
	if factor := (matrix{n, n, lda, a}); factor.valid() && isTriangle(ul) && len(work) >= 3*n {
		first, second := blas.Trans, blas.NoTrans
		if ul == blas.Lower {
			first, second = second, first
		}
		solve := func(_ blas.Transpose, x []float64) {
			trsv(ul, first, blas.NonUnit, factor, x)
			trsv(ul, second, blas.NonUnit, factor, x)
		}
		if rcond, ok := estimateRcond(lapack.MaxColumnSum, n, anorm, work, iwork, solve); ok {
			return rcond
		}
	}
	return g.Implementation.Dpocon(ul, n, a, lda, anorm, work, iwork)
}

// Dtrcon estimates 1/(‖A‖·‖A⁻¹‖) for a triangular A.
func (g Gonum) Dtrcon(norm lapack.MatrixNorm, ul blas.Uplo, d blas.Diag, n int, a []float64, lda int,
	work []float64, iwork []int) float64 {
	triangle, isDiag := matrix{n, n, lda, a}, d == blas.Unit || d == blas.NonUnit
	if triangle.valid() && isSumNorm(norm) && isTriangle(ul) && isDiag && len(work) >= 3*n {
		anorm := g.Dlantr(norm, ul, d, n, n, a, lda, work)
		solve := func(t blas.Transpose, x []float64) { trsv(ul, t, d, triangle, x) }
		if rcond, ok := estimateRcond(norm, n, anorm, work, iwork, solve); ok {
			return rcond
		}
	}
	return g.Implementation.Dtrcon(norm, ul, d, n, a, lda, work, iwork)
}

// estimateRcond returns the reciprocal condition of A, given a function that sets
// x = op(A)⁻¹·x. It fails on misuse, and if anorm or a solution is out of range.
func estimateRcond(norm lapack.MatrixNorm, n int, anorm float64, work []float64, iwork []int,
	solve func(t blas.Transpose, x []float64)) (rcond float64, ok bool) {
	if n == 0 || !isSumNorm(norm) || len(iwork) < n || !positiveFinite(anorm) {
		return 0, false
	}
	// Dlacn2 estimates ‖B‖₁. It asks for B·x with 1, and for Bᵀ·x with 2.
	// The greatest sum of a row of A⁻¹ is ‖A⁻ᵀ‖₁.
	transposes := [...]blas.Transpose{1: blas.NoTrans, 2: blas.Trans}
	if norm == lapack.MaxRowSum {
		transposes[1], transposes[2] = transposes[2], transposes[1]
	}
	var (
		inverseNorm float64
		request     int
		state       [3]int
	)
	for x := work[:n]; ; {
		inverseNorm, request = Gonum{}.Dlacn2(n, work[n:], x, iwork, inverseNorm, request, &state)
		if request == 0 {
			return 1 / inverseNorm / anorm, true
		}
		solve(transposes[request], x)
		if !positiveFinite(kernel.Dot(x, x)) {
			return 0, false
		}
	}
}

func isSumNorm(norm lapack.MatrixNorm) bool {
	return norm == lapack.MaxColumnSum || norm == lapack.MaxRowSum
}

// positiveFinite reports whether x is positive and finite.
func positiveFinite(x float64) bool { return x > 0 && x <= math.MaxFloat64 }
