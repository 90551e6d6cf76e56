package lapack

import "gonum.org/v1/gonum/blas"

// Dgeqrf factorises the m×n matrix A = Q·R in place. Q is the product of the
// reflectors I − tau[j]·vⱼ·vⱼᵀ. Element j of vⱼ is 1, and those after it are
// stored below the diagonal. An lwork of -1 only asks for the best lwork, in work[0].
func (g Gonum) Dgeqrf(m, n int, a []float64, lda int, tau, work []float64, lwork int) {
	whole, k := matrix{m, n, lda, a}, min(m, n)
	if !suitsDgeqrf(m, n) || !whole.valid() || len(tau) != k || lwork < n || len(work) < lwork {
		g.Implementation.Dgeqrf(m, n, a, lda, tau, work, lwork)
		return
	}
	factorQR(whole, tau)
	g.Implementation.Dgeqrf(m, n, a, lda, tau, work, -1) // only to leave the best lwork in work[0]
}

// Dorgqr replaces the m×n matrix A, whose first k columns hold reflectors from Dgeqrf, with the first
// columns of their Q.
func (g Gonum) Dorgqr(m, n, k int, a []float64, lda int, tau, work []float64, lwork int) {
	whole := matrix{m, n, lda, a}
	if !suitsDorgqr(m, n) || k < 2 || !whole.valid() || len(tau) != k || lwork < n || len(work) < lwork {
		g.Implementation.Dorgqr(m, n, k, a, lda, tau, work, lwork)
		return
	}
	g.Implementation.Dorgqr(m, n, k, a, lda, tau, work, -1) // to check the rest, and leave the best lwork in work[0]
	_ = reflectors{v: whole, tau: tau}.form(unlimited, whole)
}

// Dormqr multiplies the m×n matrix C by op(Q), for the Q of k reflectors from Dgeqrf. It leaves the right
// side to gonum.
func (g Gonum) Dormqr(side blas.Side, trans blas.Transpose, m, n, k int, a []float64, lda int,
	tau, c []float64, ldc int, work []float64, lwork int) {
	q, whole := reflectors{v: matrix{m, k, lda, a}, tau: tau}, matrix{m, n, ldc, c}
	if side != blas.Left || !suitsProduct(m, n, k) || !q.v.valid() || !whole.valid() || len(tau) != k ||
		lwork < n || len(work) < lwork {
		g.Implementation.Dormqr(side, trans, m, n, k, a, lda, tau, c, ldc, work, lwork)
		return
	}
	g.Implementation.Dormqr(side, trans, m, n, k, a, lda, tau, c, ldc, work, -1) // as in Dorgqr
	q.apply(trans, whole)
}

// factorQR finds the reflectors of a panel of columns at a time, in a transposed copy, and applies them to the rest.
func factorQR(a matrix, tau []float64) {
	room := getBlockReflector(len(tau), a)
	defer room.release()
	for lo := 0; lo < len(tau); lo += room.width() {
		hi := min(lo+room.width(), len(tau))
		h, panel := room.sized(tau[lo:hi], a.Rows-lo), a.slice(lo, a.Rows, lo, hi)
		h.vt.setTransposed(panel)
		h.vt.clearPadding()
		rt := h.t // Rᵀ, until it has its place back
		for j := range h.tau {
			column := h.vt.row(j)
			copy(rt.row(j), column[:j])
			clear(column[:j])
			rt.row(j)[j], h.tau[j] = householderAtAnyScale(column[j:])
			h.reflect(j, h.vt.slice(j+1, h.vt.Rows, 0, h.vt.Cols))
		}
		panel.setTransposed(h.vt)
		for j := range h.tau {
			for i, value := range rt.row(j)[:j+1] {
				panel.Data[i*panel.Stride+j] = value
			}
		}
		if hi < a.Cols {
			h.apply(unlimited, blas.Trans, a.slice(lo, a.Rows, hi, a.Cols))
		}
	}
}
