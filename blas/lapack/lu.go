package lapack

import (
	"math"

	"gonum.org/v1/gonum/blas"

	"github.com/localcode/localcode/internal/kernel"
)

// Dgetrf factorises the m×n matrix A = P·L·U in place, with partial pivoting.
// Row i was exchanged with row ipiv[i]. It reports whether no pivot was zero,
// and completes the factors either way.
func (g Gonum) Dgetrf(m, n int, a []float64, lda int, ipiv []int) (ok bool) {
	whole, ours := accept(m, n, a, lda)
	if !ours || len(ipiv) != min(m, n) {
		return g.Implementation.Dgetrf(m, n, a, lda, ipiv)
	}
	ok = factorLU(whole, ipiv, 0, len(ipiv))
	if n > m {
		trsm(blas.Left, blas.Lower, blas.NoTrans, blas.Unit, whole.slice(0, m, 0, m), whole.slice(0, m, m, n))
	}
	return ok
}

// panelCols is the number of columns that a factorisation takes one at a time.
const panelCols = 16

// factorLU factorises the columns from lo up to hi, which the earlier ones have
// already updated. Between their halves it sets
//
//	U₁₂ = L₁₁⁻¹·A₁₂,  A₂₂ -= L₂₁·U₁₂.
func factorLU(a matrix, pivots []int, lo, hi int) (ok bool) {
	if hi-lo <= panelCols {
		return factorPanelLU(a, pivots, lo, hi)
	}
	mid := lo + half(hi-lo, panelCols)
	ok = factorLU(a, pivots, lo, mid)
	u := a.slice(lo, mid, mid, hi)
	trsm(blas.Left, blas.Lower, blas.NoTrans, blas.Unit, a.slice(lo, mid, lo, mid), u)
	gemm(blas.NoTrans, blas.NoTrans, -1, a.slice(mid, a.rows, lo, mid), u, 1, a.slice(mid, a.rows, mid, hi))
	return factorLU(a, pivots, mid, hi) && ok
}

// factorPanelLU is factorLU for a few columns. It exchanges whole rows of a,
// since they are contiguous.
func factorPanelLU(a matrix, pivots []int, lo, hi int) (ok bool) {
	panel := a.slice(lo, a.rows, lo, hi)
	columns := borrow(panel.cols, panel.rows)
	defer columns.release()
	columns.setTransposed(panel)
	ok = eliminate(columns.matrix, pivots[lo:hi])
	for i := lo; i < hi; i++ {
		pivots[i] += lo
		if pivots[i] != i {
			fast.Dswap(a.cols, a.row(i), 1, a.row(pivots[i]), 1)
		}
	}
	panel.setTransposed(columns.matrix)
	return ok
}

// eliminate factorises the matrix whose columns are the rows of c. Each column
// takes the updates of all the earlier ones, and then chooses its pivot.
func eliminate(c matrix, pivots []int) (ok bool) {
	ok = true
	for j := range c.rows {
		u, l := c.row(j)[:j], c.row(j)[j:]
		trsv(blas.Upper, blas.Trans, blas.Unit, c.slice(0, j, 0, j), u)
		gemv(blas.Trans, -1, c.slice(0, j, j, c.cols), u, 1, l)
		p := j + fast.Idamax(len(l), l, 1)
		pivots[j] = p
		if c.row(j)[p] == 0 {
			ok = false
			continue
		}
		for k := range c.rows {
			column := c.row(k)
			column[j], column[p] = column[p], column[j]
		}
		if math.Abs(l[0]) >= kernel.Tiny[float64]() {
			kernel.Rescale(l[1:], l[1:], 0, 1/l[0])
			continue
		}
		for i := 1; i < len(l); i++ { // the reciprocal could overflow
			l[i] /= l[0]
		}
	}
	return ok
}
