package lapack

import "gonum.org/v1/gonum/blas"

// Dgetri replaces the factors from Dgetrf with A⁻¹ = U⁻¹·L⁻¹·Pᵀ. If U has a
// zero on its diagonal, it returns false and changes nothing. An lwork of -1
// only asks for the best lwork, in work[0].
func (g Gonum) Dgetri(n int, a []float64, lda int, ipiv []int, work []float64, lwork int) (ok bool) {
	whole := matrix{n, n, lda, a}
	if gonumWins(n, 16) || !whole.valid() || len(ipiv) != n || lwork < n || len(work) < lwork {
		return g.Implementation.Dgetri(n, a, lda, ipiv, work, lwork)
	}
	for i := range n {
		if whole.row(i)[i] == 0 {
			return false
		}
	}
	invertUpper(whole)
	divideByLower(whole)
	for i := range n { // exchange the columns, a row at a time
		row := whole.row(i)
		for j := n - 2; j >= 0; j-- {
			row[j], row[ipiv[j]] = row[ipiv[j]], row[j]
		}
	}
	return g.Implementation.Dgetri(n, a, lda, ipiv, work, -1) // only to leave the best lwork in work[0]
}

// invertUpper replaces an upper triangle U with the solution of X·U = I, a band of rows at a time.
func invertUpper(a matrix) {
	const height = 64
	n := a.Rows
	scratch := getScratch(min(n, height), n)
	defer scratches.Put(scratch)
	for lo := 0; lo < n; lo += height {
		x := scratch.slice(0, min(height, n-lo), 0, n-lo)
		for i := range x.Rows {
			clear(x.row(i))
			x.row(i)[i] = 1
		}
		trsm(blas.Right, blas.Upper, blas.NonUnit, a.slice(lo, n, lo, n), x)
		for i := range x.Rows {
			copy(a.row(lo + i)[lo+i:], x.row(i)[i:])
		}
	}
}

// divideByLower replaces an upper triangle V and the unit lower triangle L
// beneath it with the solution of X·L = V. It goes from the last columns to the
// first, and moves those of L out of the way.
func divideByLower(a matrix) {
	const width = 128
	n := a.Rows
	l := getScratch(n, min(n, width))
	defer scratches.Put(l)
	for lo := (n - 1) / width * width; lo >= 0; lo -= width {
		hi := min(lo+width, n)
		for i := lo + 1; i < n; i++ {
			below := a.row(i)[lo:min(i, hi)]
			copy(l.row(i), below)
			clear(below)
		}
		x := a.slice(0, n, lo, hi)
		if hi < n {
			gemm(-1, a.slice(0, n, hi, n), l.slice(hi, n, 0, hi-lo), 1, x)
		}
		trsm(blas.Right, blas.Lower, blas.Unit, l.slice(lo, hi, 0, hi-lo), x)
	}
}
