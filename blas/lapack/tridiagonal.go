package lapack

import "math"

// symmetricQR is the [qrMethod] of a symmetric tridiagonal matrix.
type symmetricQR struct {
	ex        executor
	vectors   *basis
	rotations []rotation
}

func (m *symmetricQR) reversed(lo, hi int) { m.vectors.reverse(m.ex, lo, hi) }

func (m *symmetricQR) rotate(lo, hi int) { m.vectors.sweep(m.ex, lo, m.rotations[:hi-lo]) }

// shift is Wilkinson's: that eigenvalue of the last two rows which is nearer the last element.
func (*symmetricQR) shift(b band) float64 {
	d, e, last := b.d, b.e, len(b.e)-1
	half, square := (d[last]-d[last+1])/2, e[last]*e[last]
	if square == 0 { // as it can be in the refinement of a shift, where half may be zero too
		return d[last+1]
	}
	return d[last+1] - square/(half+math.Copysign(math.Sqrt(half*half+square), half))
}

// chase raises a bulge beside the band with its first rotation, and moves it down with the others.
func (m *symmetricQR) chase(b band, shift float64) {
	d, e, rotations := b.d[:len(b.e)+1], b.e, m.rotations[:len(b.e)]
	x, diagonal := d[0]-shift, d[0]
	c, s := 1.0, 1.0
	for k := range e {
		bulge, beside := s*e[k], c*e[k]
		squares := x*x + bulge*bulge
		r := math.Sqrt(squares)
		if k > 0 {
			e[k-1] = r
		}
		if squares < leastSquare {
			x, bulge, squares, r = 1, 0, 1, 1
		}
		// With p = c/r and q = s/r, the next x need not wait for the square root.
		p, q := x/squares, bulge/squares
		u := bulge*(d[k+1]-diagonal) + x*(2*beside)
		d[k], diagonal, x = diagonal+q*u, d[k+1]-q*u, p*u-beside
		c, s = p*r, q*r
		rotations[k] = rotation{c, s}
	}
	d[len(e)], e[len(e)-1] = diagonal, x
}
