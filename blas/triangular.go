package blas

import (
	"math"

	"gonum.org/v1/gonum/blas"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// A triangular is the update B = A⁻¹·B or B = A·B, for a triangular A. An update
// from the right is one of Bᵀ by Aᵀ from the left.
type triangular[T kernel.Float] struct {
	a, b        operand[T]
	upper, unit bool // of op(A), not of what is stored
	inverse     bool
	factor      T // of A in a product
}

// setTriangle describes op(A), and reports whether BLAS allows it.
func (t *triangular[T]) setTriangle(ul blas.Uplo, tA blas.Transpose, d blas.Diag, n int, a []T, lda int) bool {
	ok := t.a.set(tA, n, n, a, lda)
	t.upper, t.unit, t.factor = (ul == blas.Upper) != t.a.transposed, d == blas.Unit, 1
	return ok && isTriangle(ul) && (t.unit || d == blas.NonUnit)
}

// set describes both operands, and reports whether they are well formed and not empty.
func (t *triangular[T]) set(s blas.Side, ul blas.Uplo, tA blas.Transpose, d blas.Diag,
	m, n int, a []T, lda int, b []T, ldb int) bool {
	ok := isSide(s) && t.setTriangle(ul, tA, d, orderOn(s, m, n), a, lda) && t.b.set(blas.NoTrans, m, n, b, ldb)
	if s == blas.Right {
		t.a, t.b, t.upper = t.a.transpose(), t.b.transpose(), !t.upper
	}
	return ok && m > 0 && n > 0
}

// recurse halves the rows s until at most size remain. Ordered so that A is lower,
//
//	⎡A₁₁  0 ⎤ ⎡X₁⎤   ⎡B₁⎤
//	⎣A₂₁ A₂₂⎦ ⎣X₂⎦ = ⎣B₂⎦.
//
// A solution finds X₁, takes A₂₁·X₁ from B₂, and finds X₂. A product takes the
// same steps backwards, so that it reads X₁ before it overwrites it.
func (t *triangular[T]) recurse(s span, size int, diagonal func(span), offDiagonal func(rows, cols span)) {
	if s.len() <= size {
		diagonal(s)
		return
	}
	one, two := s.halves(size)
	if t.upper {
		one, two = two, one
	}
	first, last := one, two
	if !t.inverse {
		first, last = two, one
	}
	t.recurse(first, size, diagonal, offDiagonal)
	offDiagonal(two, one)
	t.recurse(last, size, diagonal, offDiagonal)
}

// compute leaves all but the blocks on the diagonal to general products.
func (t *triangular[T]) compute() {
	all, alpha := span{0, t.b.cols()}, t.factor*t.sign()
	t.recurse(span{0, t.a.cols()}, diagonalOrder, t.updateDiagonal, func(rows, cols span) {
		p := sumInto(t.b.block(rows, all), alpha, t.a.block(rows, cols), t.b.block(cols, all))
		p.compute()
	})
}

// sign is that with which the blocks off the diagonal enter B.
func (t *triangular[T]) sign() T {
	if t.inverse {
		return -1
	}
	return 1
}

// updateDiagonal applies the block of A whose rows and columns are s. No block is inverted.
func (t *triangular[T]) updateDiagonal(s span) {
	w, n := getWorkspace[T](), s.len()
	if t.inverse {
		t.solveDiagonal(w, s)
	} else {
		a := w.diagonal[:]
		t.loadDiagonal(a, s)
		t.eachCopy(w, s, func(x Matrix[T]) {
			t.recurse(span{0, n}, 1, func(row span) {
				if xi, d := x.Row(row.lo), a[row.lo*n+row.lo]; d != 1 {
					kernel.Rescale(xi, xi, 0, d)
				}
			}, func(rows, cols span) {
				kernel.MulMatrix(x.Data[rows.lo*x.Stride:], x.Stride, a[rows.lo*n+cols.lo:], n,
					x.Data[cols.lo*x.Stride:], x.Stride, rows.len(), x.Cols, cols.len(), 1, true)
			})
		})
	}
	w.release()
}

// eachCopy has update change the rows s of B, some columns at a time. It gives it copies, which stay
// in cache and are stored by rows for either side, unless B itself is as good.
func (t *triangular[T]) eachCopy(w *workspace[T], s span, update func(x Matrix[T])) {
	const width, stride = blockCols / 2, blockCols/2 + 16
	all := span{0, t.b.cols()}
	if !t.b.transposed && !worthPacking[T](0, s.len(), t.b.stored.Stride) {
		update(t.b.block(s, all).stored)
		return
	}
	for j := 0; j < all.hi; j += width {
		b := t.b.block(s, all.part(j, width))
		work := operand[T]{stored: Matrix[T]{s.len(), b.cols(), stride, w.panels[:]}}
		work.copyFrom(&b)
		update(work.stored)
		b.copyFrom(&work)
	}
}

// solveDiagonal is updateDiagonal for a solution.
func (t *triangular[T]) solveDiagonal(w *workspace[T], s span) {
	a, n, invertible := t.a.block(s, s).stored, s.len(), true
	diagonal, reciprocal := w.x[:n], w.y[:n]
	for i := range n {
		if diagonal[i], reciprocal[i] = 1, 1; !t.unit {
			diagonal[i] = a.Data[i*a.Stride+i]
			reciprocal[i], invertible = 1/diagonal[i], invertible && hasReciprocal(diagonal[i])
		}
	}
	t.eachCopy(w, s, func(x Matrix[T]) {
		// substitute solves within some rows, of which the first few to be solved are known.
		substitute := func(rows span, known int) {
			triangle := special.Triangle[T]{
				Data: a.Data[rows.lo*(a.Stride+1):], Stride: a.Stride,
				Transposed: t.a.transposed, Upper: t.upper, Reciprocal: reciprocal[rows.lo:rows.hi],
			}
			triangle.Substitute(x.Data[rows.lo*x.Stride:], x.Stride, known, x.Cols)
		}
		if invertible {
			substitute(span{0, n}, 0)
			return
		}
		for known := range n { // one row at a time, with true divisions
			i, rows := known, span{0, known + 1}
			if t.upper {
				i, rows = n-1-known, span{n - 1 - known, n}
			}
			reciprocal[i] = 1
			substitute(rows, known)
			divide(x.Row(i), diagonal[i])
		}
	})
}

// loadDiagonal copies a triangle on the diagonal of factor·A to a square without padding.
func (t *triangular[T]) loadDiagonal(square []T, s span) {
	a, n := t.a.block(s, s), s.len()
	for i := range n {
		dst, row, cols := square[i*n:][:n], a.row(i), span{0, i}
		if t.upper {
			cols = span{i + 1, n}
		}
		for j := cols.lo; j < cols.hi; j++ {
			dst[j] = t.factor * row.at(j)
		}
		dst[i] = t.factor
		if !t.unit {
			dst[i] *= row.at(i)
		}
	}
}

// hasReciprocal reports whether both d and 1/d are normal numbers.
func hasReciprocal[T kernel.Float](d T) bool {
	size := math.Abs(float64(d))
	return size >= fp.Tiny[T]() && size <= 1/fp.Tiny[T]()
}

// divide sets x = x/d. It multiplies by 1/d where it can.
func divide[T kernel.Float](x []T, d T) {
	switch {
	case d == 1:
	case hasReciprocal(d):
		kernel.Rescale(x, x, 0, 1/d)
	default:
		for i := range x {
			x[i] /= d
		}
	}
}
