package blas

import "github.com/localcode/localcode/kernel"

// A symmetric is the update C += alpha·A·B, for a symmetric A of which only the
// upper triangle is read. An update from the right is one of Cᵀ from the left.
type symmetric[T kernel.Float] struct {
	a, b, c operand[T]
	alpha   T
}

// update adds the products of the block of A whose rows and columns are s:
//
//	⎡C₁⎤          ⎡A₁₁  A₁₂⎤ ⎡B₁⎤
//	⎣C₂⎦ += alpha·⎣A₁₂ᵀ A₂₂⎦ ⎣B₂⎦.
func (y *symmetric[T]) update(s span) {
	if s.len() <= diagonalOrder {
		y.updateDiagonal(s)
		return
	}
	one, two := s.halves(diagonalOrder)
	corner := y.a.block(one, two)
	y.update(one)
	above, below := y.product(one, corner, two), y.product(two, corner.transpose(), one)
	above.compute()
	below.compute()
	y.update(two)
}

// updateDiagonal is update for a block small enough to be written out in full.
func (y *symmetric[T]) updateDiagonal(s span) {
	w, a, n := getWorkspace[T](), y.a.block(s, s), s.len()
	for i := range n {
		row := a.row(i)
		for j := i; j < n; j++ {
			w.diagonal[i*n+j], w.diagonal[j*n+i] = row.at(j), row.at(j)
		}
	}
	p := y.product(s, operand[T]{stored: Matrix[T]{n, n, n, w.diagonal[:]}}, s)
	p.updateBlocks(w, p.whole())
	w.release()
}

// product returns the part of the update that a, at some rows and columns of A, makes.
func (y *symmetric[T]) product(rows span, a operand[T], cols span) product[T] {
	all := span{0, y.b.cols()}
	return sumInto(y.c.block(rows, all), y.alpha, a, y.b.block(cols, all))
}
