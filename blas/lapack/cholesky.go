package lapack

import (
	"gonum.org/v1/gonum/blas"

	"github.com/localcode/localcode/internal/cholesky"
	"github.com/localcode/localcode/internal/dense"
)

// Dpotrf factorises a symmetric matrix in place, as A = Uᵀ·U or A = L·Lᵀ. It
// returns false if a pivot is not positive, which shows that A is not positive definite.
func (g Gonum) Dpotrf(ul blas.Uplo, n int, a []float64, lda int) (ok bool) {
	whole := matrix{n, n, lda, a}
	switch {
	case !whole.valid() || !isTriangle(ul) || portable:
		return g.Implementation.Dpotrf(ul, n, a, lda)
	case gonumWins(n, 8):
		return g.Dpotf2(ul, n, a, lda) // which is where gonum's own would lead
	}
	return cholesky.Factor(whole, ul == blas.Upper, false, nil, func(u12 dense.Matrix[float64]) bool {
		a22 := whole.slice(n-u12.Cols, n, n-u12.Cols, n)
		fastBLAS.Dsyrk(ul, blas.Trans, u12.Cols, u12.Rows, -1, u12.Data, u12.Stride, 1, a22.Data, lda)
		return true
	})
}
