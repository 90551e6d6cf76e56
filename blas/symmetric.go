package blas

import "github.com/localcode/localcode/kernel"

// A symmetric is the update C = alpha·A·B + beta·C, for a symmetric A of which only the
// upper triangle counts. An update from the right is one of Cᵀ from the left.
type symmetric[T kernel.Float] struct {
	a, b, c     operand[T]
	alpha, beta T
}

// update takes the block of A whose rows and columns are s:
//
//	⎡C₁⎤         ⎡A₁₁  A₁₂⎤ ⎡B₁⎤        ⎡C₁⎤
//	⎣C₂⎦ = alpha·⎣A₁₂ᵀ A₂₂⎦ ⎣B₂⎦ + beta·⎣C₂⎦.
func (y *symmetric[T]) update(s span) {
	if s.len() <= diagonalOrder {
		y.updateDiagonal(s)
		return
	}
	one, two := s.halves(diagonalOrder)
	y.update(one)
	y.update(two)
	var corner operand[T]
	var p product[T]
	corner.setBlock(&y.a, one, two)
	p.setRows(&y.c, one, y.alpha, &corner, &y.b, two, 1)
	p.compute()
	corner.transpose()
	p.setRows(&y.c, two, y.alpha, &corner, &y.b, one, 1)
	p.compute()
}

// updateDiagonal is update for a block small enough to be written out in full.
func (y *symmetric[T]) updateDiagonal(s span) {
	w, a, stride, n := getWorkspace[T](), y.a.at(s.lo, s.lo), y.a.stored.Stride, s.len()
	kernel.Transpose(w.diagonal[:], n, a, stride, n, n)
	copyTriangle(w.diagonal[:], n, a, stride, n, !y.a.transposed)
	var full operand[T]
	full.stored.set(n, n, w.diagonal[:], n)
	full.transposed = y.c.transposed // either will do, and this way nothing is transposed again
	var p product[T]
	p.setRows(&y.c, s, y.alpha, &full, &y.b, s, y.beta)
	p.updateBlocks(w, p.whole())
	w.release()
}
