package lapack

import "math"

// bidiagonalQR is the [qrMethod] of an upper bidiagonal matrix B. Its steps are those of Bᵀ·B.
type bidiagonalQR struct {
	left, right         *basis
	fromLeft, fromRight []rotation
	// A reversed block is upper bidiagonal only once it is transposed too, which exchanges its sides. The
	// unfinished blocks from this row on are so.
	transposedFrom int
}

func (m *bidiagonalQR) reversed(lo, hi int) {
	m.left.reverse(unlimited, lo, hi)
	m.right.reverse(unlimited, lo, hi)
	m.transposedFrom = lo
}

func (m *bidiagonalQR) rotate(lo, hi int) {
	left, right := m.fromLeft[:hi-lo], m.fromRight[:hi-lo]
	if lo >= m.transposedFrom {
		left, right = right, left
	}
	m.left.sweep(unlimited, lo, left)
	m.right.sweep(unlimited, lo, right)
}

// shift returns the lesser singular value of the last two rows. It returns zero if an element of the
// diagonal is so small beside the block that a shift would be lost in rounding, or could not pass it, or would
// overflow when divided by it.
func (*bidiagonalQR) shift(b band) float64 {
	n := len(b.e)
	least, greatest := b.d[n]*b.d[n], b.d[n]*b.d[n] // of the squares
	for k, e := range b.e {
		square := b.d[k] * b.d[k]
		if square < least {
			least = square
		}
		if square += e * e; square > greatest {
			greatest = square
		}
	}
	if least <= 0x1p-52*greatest {
		return 0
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
