package lapack

import (
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack"

	"github.com/localcode/localcode/internal/special"
)

// Mat takes a norm of every matrix that it factorises, for the estimate of its condition.

// leastNormOrder is the length of row from which a kernel beats gonum's loops.
const leastNormOrder = 16

// Dlange returns a norm of an m×n matrix.
func (g Gonum) Dlange(norm lapack.MatrixNorm, m, n int, a []float64, lda int, work []float64) float64 {
	whole := matrix{m, n, lda, a}
	if gonumWins(n, leastNormOrder) || !whole.valid() || !isSumNorm(norm) || len(work) < n {
		return g.Implementation.Dlange(norm, m, n, a, lda, work)
	}
	columns, greatestRow := work[:n], 0.0
	clear(columns)
	for i := range m {
		greatestRow = max(greatestRow, special.AddAbs(columns, whole.row(i)))
	}
	if norm == lapack.MaxRowSum {
		return greatestRow
	}
	return slices.Max(columns)
}

// Dlansy returns a norm of a symmetric matrix.
func (g Gonum) Dlansy(norm lapack.MatrixNorm, ul blas.Uplo, n int, a []float64, lda int, work []float64) float64 {
	whole := matrix{n, n, lda, a}
	if gonumWins(n, 2*leastNormOrder) || !whole.valid() || !isSumNorm(norm) || !isTriangle(ul) || len(work) < n {
		return g.Implementation.Dlansy(norm, ul, n, a, lda, work)
	}
	// A row of A is a column of the triangle, which the earlier steps have summed, and then a row of it.
	columns, greatest := work[:n], 0.0
	clear(columns)
	for step := range n {
		i, lo, hi := step, step, n
		if ul == blas.Lower {
			i, lo, hi = n-1-step, 0, n-step
		}
		column := columns[i]
		greatest = max(greatest, column+special.AddAbs(columns[lo:hi], whole.row(i)[lo:hi]))
	}
	return greatest
}
