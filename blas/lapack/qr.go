package lapack

import "gonum.org/v1/gonum/blas"

// Dgeqrf factorises the m×n matrix A = Q·R in place. Q is the product of the
// reflectors I − tau[j]·vⱼ·vⱼᵀ. Element j of vⱼ is 1, and those after it are
// stored below the diagonal. An lwork of -1 only asks for the best lwork, in work[0].
func (g Gonum) Dgeqrf(m, n int, a []float64, lda int, tau, work []float64, lwork int) {
	whole, suits := newMatrix(m, n, a, lda)
	if !suits || m < 2*leastOrder || len(tau) != min(m, n) || lwork < n || len(work) < lwork {
		g.Implementation.Dgeqrf(m, n, a, lda, tau, work, lwork)
		return
	}
	factorQR(whole, tau)
	g.Implementation.Dgeqrf(m, n, a, lda, tau, work, -1) // only to leave the best lwork in work[0]
}

// A panelQR is a product of reflectors, in the form I − V·T·Vᵀ with T upper
// triangular, and the triangle R that it leaves of the columns that it came from.
type panelQR struct {
	v matrix // Vᵀ, with its zeros and ones; a row is a column of A until it is factorised
	t matrix
	r matrix // Rᵀ
	w matrix // scratch, with as many rows as T and columns as A
}

// factorQR finds the reflectors of some columns at a time, and applies them to
// the rest as C -= V·Tᵀ·Vᵀ·C.
func factorQR(a matrix, tau []float64) {
	const maxWidth = 48 // whole tiles of the products
	width := min(maxWidth, len(tau))
	v, small := getScratch(width, a.Rows), getScratch(3*width, a.Cols)
	defer scratches.Put(v)
	defer scratches.Put(small)
	for lo := 0; lo < len(tau); lo += width {
		hi := min(lo+width, len(tau))
		k, panel := hi-lo, a.slice(lo, a.Rows, lo, hi)
		h := panelQR{
			v: v.slice(0, k, 0, panel.Rows),
			t: small.slice(0, k, 0, k),
			r: small.slice(k, 2*k, 0, k),
			w: small.slice(2*k, 3*k, 0, a.Cols),
		}
		h.v.setTransposed(panel)
		h.factor(0, k)
		panel.setTransposed(h.v)
		if hi < a.Cols {
			c, w := a.slice(lo, a.Rows, hi, a.Cols), h.w.slice(0, k, hi, a.Cols)
			gemm(blas.NoTrans, blas.NoTrans, 1, h.v, c, 0, w)
			trmm(blas.Left, blas.Trans, 1, h.t, w)
			gemm(blas.NoTrans, blas.NoTrans, -1, panel, w, 1, c)
		}
		for j := range k {
			tau[lo+j] = h.t.row(j)[j]
			for i, value := range h.r.row(j)[:j+1] {
				panel.row(i)[j] = value
			}
		}
	}
}

// factor finds the reflectors from lo up to hi, whose columns the earlier ones
// have already updated. Its halves join with T₁₂ = −T₁₁·V₁ᵀ·V₂·T₂₂.
func (h *panelQR) factor(lo, hi int) {
	if hi-lo <= panelCols {
		for j := lo; j < hi; j++ {
			h.appendColumn(lo, j)
		}
		return
	}
	mid := lo + half(hi-lo, panelCols)
	v1, v2 := h.v.slice(lo, mid, lo, h.v.Cols), h.v.slice(mid, hi, lo, h.v.Cols)
	t11, t12, t22 := h.t.slice(lo, mid, lo, mid), h.t.slice(lo, mid, mid, hi), h.t.slice(mid, hi, mid, hi)
	w := h.w.slice(lo, mid, mid, hi)

	h.factor(lo, mid)
	gemm(blas.NoTrans, blas.Trans, 1, v1, v2, 0, w)
	trmm(blas.Left, blas.Trans, 1, t11, w)
	gemm(blas.Trans, blas.NoTrans, -1, w, v1, 1, v2)
	h.factor(mid, hi)

	gemm(blas.NoTrans, blas.Trans, 1, v1, v2, 0, t12)
	trmm(blas.Left, blas.NoTrans, -1, t11, t12)
	trmm(blas.Right, blas.NoTrans, 1, t22, t12)
}

// appendColumn takes the steps of factor where the second half is column j alone.
func (h *panelQR) appendColumn(lo, j int) {
	v, t := h.v.slice(lo, j, lo, h.v.Cols), h.t.slice(lo, j, lo, j)
	column, w := h.v.row(j), h.w.row(0)[:j-lo]

	gemv(blas.NoTrans, 1, v, column[lo:], 0, w)
	fastBLAS.Dtrmv(blas.Upper, blas.Trans, blas.NonUnit, t.Rows, t.Data, t.Stride, w, 1)
	gemv(blas.Trans, -1, v, w, 1, column[lo:])

	beta, tau := Gonum{}.Dlarfg(len(column)-j, column[j], column[j+1:], 1)
	copy(h.r.row(j), column[:j])
	clear(column[:j])
	h.r.row(j)[j], h.t.row(j)[j], column[j] = beta, tau, 1

	gemv(blas.NoTrans, -tau, v, column[lo:], 0, w)
	fastBLAS.Dtrmv(blas.Upper, blas.NoTrans, blas.NonUnit, t.Rows, t.Data, t.Stride, w, 1)
	for i, value := range w {
		h.t.row(lo + i)[j] = value
	}
}
