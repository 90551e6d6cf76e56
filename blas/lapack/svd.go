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
// The signs of a pair of vectors may differ from gonum's. It returns false if A is not finite or the iteration
// does not converge.
func (g Gonum) Dgesvd(jobU, jobVT lapack.SVDJob, m, n int, a []float64, lda int, s, u []float64, ldu int,
	vt []float64, ldvt int, work []float64, lwork int) bool {
	k := min(m, n)
	whole, left, right := matrix{m, n, lda, a}, matrix{m, vectorCount(jobU, m, k), ldu, u}, matrix{vectorCount(jobVT, n, k), n, ldvt, vt}
	valid := whole.valid() && len(s) >= k && (left.Cols == 0 || left.valid()) && (right.Rows == 0 || right.valid())
	if !valid || portable || 8*k < leastOrder || k == 0 || m*n < leastOrder*leastOrder || lwork < max(3*k+max(m, n), 5*k) || len(work) < lwork {
		return g.Implementation.Dgesvd(jobU, jobVT, m, n, a, lda, s, u, ldu, vt, ldvt, work, lwork)
	}
	// A query checks the other arguments, and leaves the best lwork in work[0].
	g.Implementation.Dgesvd(jobU, jobVT, m, n, a, lda, s, u, ldu, vt, ldvt, work, -1)
	if m >= n {
		return g.tallSVD(whole, s[:k], left, right) == nil
	}

	// Aᵀ = V·Σ·Uᵀ is tall.
	var at, v, ut matrix
	defer scratches.Put(getMatrices(shaped{&at, n, m}, shaped{&v, n, right.Rows}, shaped{&ut, left.Cols, m}))
	at.setTransposed(whole)
	if g.tallSVD(at, s[:k], v, ut) != nil {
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
func (g Gonum) tallSVD(a matrix, s []float64, u, vt matrix) error {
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
	if err := g.squareSVD(r, s, u.slice(0, n, 0, min(n, u.Cols)), vt); err != nil {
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
func (g Gonum) squareSVD(a matrix, s []float64, u, vt matrix) error {
	n, ex := len(s), unlimited
	var q, p, small matrix // the last two reflectors are enough for a factor that is not wanted
	defer scratches.Put(getMatrices(shaped{&q, max(u.Cols, 2), a.Cols}, shaped{&p, max(vt.Rows, 2), a.Cols}, shaped{&small, 4, n}))
	b, tauQ, tauP := band{small.row(0), small.row(1)[:n-1]}, small.row(2), small.row(3)[:n-1]
	bidiagonalize(a, b, q, p, tauQ, tauP)

	method := bidiagonalQR{fromLeft: make([]rotation, n), fromRight: make([]rotation, n)}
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

// bidiagonalQR is the [qrMethod] of an upper bidiagonal matrix B. Its steps are those of Bᵀ·B.
type bidiagonalQR struct {
	left, right         *basis
	fromLeft, fromRight []rotation
	// A reversed block is upper bidiagonal only once it is transposed too, which exchanges its sides. That
	// holds for the current block if it lies at or below this row.
	transposed   bool
	transposedAt int
}

func (m *bidiagonalQR) reversed(lo, hi int) {
	m.left.reverse(unlimited, lo, hi)
	m.right.reverse(unlimited, lo, hi)
	m.transposed, m.transposedAt = true, lo
}

func (m *bidiagonalQR) rotate(lo, hi int) {
	left, right := m.fromLeft[:hi-lo], m.fromRight[:hi-lo]
	if m.transposed && lo >= m.transposedAt {
		left, right = right, left
	}
	m.left.sweep(unlimited, lo, left)
	m.right.sweep(unlimited, lo, right)
}

// shift returns the lesser singular value of the last two rows. It returns zero if an element of the
// diagonal is so small that a shift would be lost in rounding, or could not pass it.
func (*bidiagonalQR) shift(b band) float64 {
	n := len(b.e)
	least := 0x1p-26 * (math.Abs(b.d[0]) + math.Abs(b.e[0]))
	for _, v := range b.d {
		if v*v <= least*least {
			return 0
		}
	}
	shift, _ := Gonum{}.Dlas2(b.d[n-1], b.e[n-1], b.d[n])
	return shift
}

// chase takes the step of Golub and Kahan. Rotations from the right and from the left take turns to move a bulge down.
func (m *bidiagonalQR) chase(b band, shift float64) {
	d, e, left, right := b.d[:len(b.e)+1], b.e, m.fromLeft[:len(b.e)], m.fromRight[:len(b.e)]
	if shift == 0 {
		b.chaseUnshifted(left, right)
		return
	}
	x, diagonal := (d[0]-shift)*(1+shift/d[0]), d[0]
	c, s := 1.0, 1.0
	for k := range e {
		bulge, beside := s*e[k], c*e[k]
		var r float64
		c, s, r = givens(x, bulge)
		if k > 0 {
			e[k-1] = r
		}
		right[k] = rotation{c, s}
		x, beside, bulge, diagonal = c*diagonal+s*beside, c*beside-s*diagonal, s*d[k+1], c*d[k+1]

		c, s, d[k] = givens(x, bulge)
		left[k] = rotation{c, s}
		x, diagonal = c*beside+s*diagonal, c*diagonal-s*beside
	}
	d[len(e)], e[len(e)-1] = diagonal, x
}

// chaseUnshifted is chase for a shift of zero, in the form of Demmel and Kahan (1990). It never subtracts, so
// it keeps even the least singular values accurate, and it moves a zero on the diagonal to the end.
func (b band) chaseUnshifted(left, right []rotation) {
	d, e := b.d, b.e
	l, r := rotation{c: 1}, rotation{c: 1}
	for k := range e {
		var length float64
		r.c, r.s, length = givens(r.c*d[k], e[k])
		if k > 0 {
			e[k-1] = l.s * length
		}
		l.c, l.s, d[k] = givens(l.c*length, r.s*d[k+1])
		left[k], right[k] = l, r
	}
	last := r.c * d[len(e)]
	d[len(e)], e[len(e)-1] = l.c*last, l.s*last
}

// givens returns the rotation that takes (x, y) to (r, 0). The square root and the division do not wait
// for each other, since the time of a sweep is that of a chain of these.
func givens(x, y float64) (c, s, r float64) {
	squares := x*x + y*y
	if squares < leastSquare {
		return 1, 0, x
	}
	r, inverse := math.Sqrt(squares), 1/squares
	return x * inverse * r, y * inverse * r, r
}
