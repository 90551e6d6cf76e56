package lapack

import (
	"math"

	"gonum.org/v1/gonum/blas"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/special"
)

// Dgetrf factorises the m×n matrix A = P·L·U in place, with partial pivoting.
// Row i was exchanged with row ipiv[i]. It reports whether no pivot was zero,
// and completes the factors either way.
//
// It leaves no size to gonum, whose L is wrong below a subnormal pivot.
func (g Gonum) Dgetrf(m, n int, a []float64, lda int, ipiv []int) (ok bool) {
	whole := matrix{m, n, lda, a}
	switch {
	case !whole.valid() || min(m, n) == 0 || len(ipiv) != min(m, n):
		return g.Implementation.Dgetrf(m, n, a, lda, ipiv)
	case !suitsDgetrf(m, n) && len(ipiv) <= unblockedCols:
		return factorUnblockedLU(whole, ipiv, 0, n)
	}
	ok = factorLU(whole, ipiv, 0, len(ipiv))
	if n > m {
		trsm(blas.Left, blas.Lower, blas.Unit, whole.slice(0, m, 0, m), whole.slice(0, m, m, n))
	}
	return ok
}

// panelCols is the number of columns that a factorisation takes one at a time.
const panelCols = 16

// eliminationCols is that number in LU, whose steps cost less.
const eliminationCols = 32

// unblockedCols is the most columns for which gonum's products gain nothing from blocks.
const unblockedCols = 64

// factorLU factorises the columns from lo up to hi, which the earlier ones have
// already updated. Between their halves it sets
//
//	U₁₂ = L₁₁⁻¹·A₁₂,  A₂₂ -= L₂₁·U₁₂.
func factorLU(a matrix, pivots []int, lo, hi int) (ok bool) {
	switch {
	case portable && hi-lo <= unblockedCols:
		return factorUnblockedLU(a, pivots, lo, hi)
	case hi-lo <= eliminationCols:
		return factorPanelLU(a, pivots, lo, hi)
	}
	mid := lo + half(hi-lo, panelCols)
	ok = factorLU(a, pivots, lo, mid)
	u := a.slice(lo, mid, mid, hi)
	trsm(blas.Left, blas.Lower, blas.Unit, a.slice(lo, mid, lo, mid), u)
	gemm(-1, a.slice(mid, a.Rows, lo, mid), u, 1, a.slice(mid, a.Rows, mid, hi))
	return factorLU(a, pivots, mid, hi) && ok
}

// factorPanelLU is factorLU for a few columns. It exchanges whole rows of a,
// since they are contiguous.
func factorPanelLU(a matrix, pivots []int, lo, hi int) (ok bool) {
	panel := a.slice(lo, a.Rows, lo, hi)
	columns := getScratch(panel.Cols, panel.Rows)
	defer scratches.Put(columns)
	columns.setTransposed(panel)
	ok = eliminate(*columns, pivots[lo:hi])
	for i := lo; i < hi; i++ {
		pivots[i] += lo
		if pivots[i] != i {
			fastBLAS.Dswap(a.Cols, a.row(i), 1, a.row(pivots[i]), 1)
		}
	}
	panel.setTransposed(*columns)
	return ok
}

// eliminate factorises the matrix whose columns are the rows of c, which has room to pad them.
func eliminate(c matrix, pivots []int) (ok bool) {
	const step = special.EliminationStep
	padded := (c.Cols + step - 1) / step * step
	for k := range c.Rows {
		for i := c.Cols; i < padded; i++ {
			c.Data[k*c.Stride+i] = 0
		}
	}
	ok = true
	for j := range c.Rows {
		l := c.row(j)[j:]
		p := special.IndexMaxAbs(l)
		factor := 1 / l[p]
		if math.Abs(l[p]) < fp.Tiny[float64]() {
			l[0], l[p] = l[p], l[0]
			factor, ok = 1, divideByPivot(len(l), l, 1) && ok
			l[0], l[p] = l[p], l[0]
		}
		pivots[j] = j + p
		special.Eliminate(c.Data, c.Stride, c.Rows, padded, j, j+p, factor)
	}
	return ok
}

// factorUnblockedLU is factorLU by one outer product for each pivot.
func factorUnblockedLU(a matrix, pivots []int, lo, hi int) (ok bool) {
	ok = true
	for j := lo; j < min(hi, a.Rows); j++ {
		m, n, corner := a.Rows-j, hi-j, a.Data[j*a.Stride+j:]
		pivots[j] = j + fastBLAS.Idamax(m, corner, a.Stride)
		if pivots[j] != j {
			fastBLAS.Dswap(a.Cols, a.row(j), 1, a.row(pivots[j]), 1)
		}
		ok = divideByPivot(m, corner, a.Stride) && ok
		if m > 1 && n > 1 {
			below := corner[a.Stride:]
			fastBLAS.Dger(m-1, n-1, -1, below, a.Stride, corner[1:], 1, below[1:], a.Stride)
		}
	}
	return ok
}

// divideByPivot divides the rest of a column of length m by its first element, and
// reports whether it could.
func divideByPivot(m int, column []float64, inc int) (ok bool) {
	switch pivot := column[0]; {
	case pivot == 0:
		return false
	case m > 1 && math.Abs(pivot) >= fp.Tiny[float64]():
		fastBLAS.Dscal(m-1, 1/pivot, column[inc:], inc)
	default: // the reciprocal could overflow
		for i := 1; i < m; i++ {
			column[i*inc] /= pivot
		}
	}
	return true
}
