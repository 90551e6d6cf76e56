package lapack

import "gonum.org/v1/gonum/blas"

// The LQ factorisation of a matrix is the transpose of the QR factorisation of its transpose.

// Dgelqf factorises the m×n matrix A = L·Q in place. The reflectors are stored right of the diagonal.
func (g Gonum) Dgelqf(m, n int, a []float64, lda int, tau, work []float64, lwork int) {
	whole, k := matrix{m, n, lda, a}, min(m, n)
	if !suitsDgelqf(m, n) || !whole.valid() || len(tau) < k || lwork < m || len(work) < lwork {
		g.Implementation.Dgelqf(m, n, a, lda, tau, work, lwork)
		return
	}
	var at matrix
	defer scratches.Put(getMatrices(shaped{&at, n, m}))
	at.setTransposed(whole)
	factorQR(at, tau[:k])
	whole.setTransposed(at)
	g.Implementation.Dgelqf(m, n, a, lda, tau, work, -1) // only to leave the best lwork in work[0]
}

// Dorglq replaces the m×n matrix A, whose first k rows hold reflectors from Dgelqf, with the first rows of their Q.
func (g Gonum) Dorglq(m, n, k int, a []float64, lda int, tau, work []float64, lwork int) {
	whole := matrix{m, n, lda, a}
	if !suitsDorglq(m, n) || k < 2 || !whole.valid() || len(tau) < k || lwork < m || len(work) < lwork {
		g.Implementation.Dorglq(m, n, k, a, lda, tau, work, lwork)
		return
	}
	g.Implementation.Dorglq(m, n, k, a, lda, tau, work, -1) // to check the rest, and leave the best lwork in work[0]
	var qt matrix
	defer scratches.Put(getMatrices(shaped{&qt, n, m}))
	_ = reflectors{whole, tau[:k], true}.form(unlimited, qt)
	whole.setTransposed(qt)
}

// Dormlq multiplies the m×n matrix C by op(Q), for the Q of k reflectors from Dgelqf. It leaves the right
// side to gonum.
func (g Gonum) Dormlq(side blas.Side, trans blas.Transpose, m, n, k int, a []float64, lda int,
	tau, c []float64, ldc int, work []float64, lwork int) {
	v, whole := matrix{k, m, lda, a}, matrix{m, n, ldc, c}
	if side != blas.Left || !suitsProduct(m, n, k) || !v.valid() || !whole.valid() || len(tau) < k ||
		lwork < n || len(work) < lwork {
		g.Implementation.Dormlq(side, trans, m, n, k, a, lda, tau, c, ldc, work, lwork)
		return
	}
	g.Implementation.Dormlq(side, trans, m, n, k, a, lda, tau, c, ldc, work, -1) // as in Dorglq
	opposite := blas.Trans
	if trans == blas.Trans {
		opposite = blas.NoTrans
	}
	reflectors{v, tau[:k], true}.apply(opposite, whole)
}
