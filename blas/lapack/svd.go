package lapack

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack"

	"github.com/localcode/localcode/kernel"
)

// Dgesvd factorises the m×n matrix A = U·Σ·Vᵀ, and may destroy it. It puts the singular values in s, in descending
// order. A job of lapack.SVDAll asks for all of U or Vᵀ, and lapack.SVDStore for min(m, n) of its vectors.
// The signs of a pair of vectors may differ from gonum's. It returns false if the iteration does not
// converge. It also does if A is not finite, unless the call is left to gonum.
func (g Gonum) Dgesvd(jobU, jobVT lapack.SVDJob, m, n int, a []float64, lda int, s, u []float64, ldu int,
	vt []float64, ldvt int, work []float64, lwork int) bool {
	k := min(m, n)
	whole := matrix{m, n, lda, a}
	left, right := matrix{m, vectorCount(jobU, m, k), ldu, u}, matrix{vectorCount(jobVT, n, k), n, ldvt, vt}
	if !suitsDgesvd(m, n, left.Cols+right.Rows > 0) || !whole.valid() || len(s) < k ||
		left.Cols > 0 && !left.valid() || right.Rows > 0 && !right.valid() ||
		lwork < max(3*k+max(m, n), 5*k) || len(work) < lwork {
		return g.Implementation.Dgesvd(jobU, jobVT, m, n, a, lda, s, u, ldu, vt, ldvt, work, lwork)
	}
	// A query checks the other arguments, and leaves the best lwork in work[0].
	g.Implementation.Dgesvd(jobU, jobVT, m, n, a, lda, s, u, ldu, vt, ldvt, work, -1)
	if m >= n {
		return tallSVD(whole, s[:k], left, right) == nil
	}

	// Aᵀ = V·Σ·Uᵀ is tall.
	var at, v, ut matrix
	defer scratches.Put(getMatrices(shaped{&at, n, m}, shaped{&v, n, right.Rows}, shaped{&ut, left.Cols, m}))
	at.setTransposed(whole)
	if tallSVD(at, s[:k], v, ut) != nil {
		return false
	}
	if left.Cols > 0 {
		left.setTransposed(ut)
	}
	if right.Rows > 0 {
		right.setTransposed(v)
	}
	return true
}

// vectorCount returns the number of singular vectors that a job asks for.
func vectorCount(job lapack.SVDJob, all, thin int) int {
	switch job {
	case lapack.SVDAll:
		return all
	case lapack.SVDStore:
		return thin
	}
	return 0
}

// tallSVD is Dgesvd for m ≥ n, with no columns in u or no rows in vt if they are not wanted. Unless A is
// square it starts with A = Q·R, and then U is Q times that of R.
func tallSVD(a matrix, s []float64, u, vt matrix) error {
	m, n := a.Rows, a.Cols
	exponent, finite := normalize(a)
	if !finite {
		return notFinite(s)
	}
	var r, tau matrix
	defer scratches.Put(getMatrices(shaped{&r, padded(n), padded(n)}, shaped{&tau, 1, n}))
	clear(r.Data)
	if m > n {
		factorQR(a, tau.row(0))
		r.slice(0, n, 0, n).setUpper(blas.Upper, a.slice(0, n, 0, n), false)
	} else {
		r.slice(0, n, 0, n).set(a)
	}
	if u.Cols > 0 && m > n {
		u.setIdentityColumns(0, u.Cols)
	}
	if err := squareSVD(r, s, u.slice(0, n, 0, min(n, u.Cols)), vt); err != nil {
		return err
	}
	for i := range s {
		s[i] = math.Ldexp(s[i], -exponent)
	}
	if u.Cols > 0 && m > n {
		reflectors{v: a, tau: tau.row(0)}.apply(blas.NoTrans, u)
	}
	return nil
}

// squareSVD reduces a padded matrix to bidiagonal form, forms the Q and P of that, and applies the rotations of
// the QR algorithm to them.
func squareSVD(a matrix, s []float64, u, vt matrix) error {
	n, ex := len(s), unlimited
	var q, p, small matrix // the last two reflectors are enough for a factor that is not wanted
	defer scratches.Put(getMatrices(
		shaped{&q, max(u.Cols, 2), a.Cols}, shaped{&p, max(vt.Rows, 2), a.Cols}, shaped{&small, 4, n}))
	b, tauQ, tauP := band{small.row(0), small.row(1)[:n-1]}, small.row(2), small.row(3)[:n-1]
	bidiagonalize(a, b, q, p, tauQ, tauP)

	method := bidiagonalQR{fromLeft: make([]rotation, n), fromRight: make([]rotation, n), transposedFrom: n}
	square := a.slice(0, n, 0, n)
	if u.Cols > 0 {
		_ = reflectors{q.slice(0, n, 0, n), tauQ, true}.form(ex, square)
		method.left = getBasis(square)
		defer method.left.release()
	}
	if vt.Rows > 0 {
		_ = formBordered(ex, square, p, tauP)
		method.right = getBasis(square)
		defer method.right.release()
	}
	if err := b.diagonalize(ex.ctx, &method); err != nil {
		return err
	}

	for i, v := range b.d {
		s[i] = math.Abs(v)
	}
	order := sortedOrder(s)
	slices.Reverse(order)
	for i, j := range order {
		s[i] = math.Abs(b.d[j])
	}
	if u.Cols > 0 {
		method.left.vectorsTo(ex, square, order)
		u.setTransposed(square)
	}
	if vt.Rows > 0 {
		method.right.vectorsTo(ex, vt, order)
		for i, j := range order {
			if b.d[j] < 0 {
				kernel.Rescale(vt.row(i), vt.row(i), 0, -1)
			}
		}
	}
	return nil
}
