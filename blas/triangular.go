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
		t.a.transpose()
		t.b.transpose()
		t.upper = !t.upper
	}
	return ok && m > 0 && n > 0
}

// update halves the rows s until a block on the diagonal remains, and leaves the rest to general
// products. Ordered so that A is lower,
//
//	⎡A₁₁  0 ⎤ ⎡X₁⎤   ⎡B₁⎤
//	⎣A₂₁ A₂₂⎦ ⎣X₂⎦ = ⎣B₂⎦.
//
// A solution finds X₁, takes A₂₁·X₁ from B₂, and finds X₂. A product takes the
// same steps backwards, so that it reads X₁ before it overwrites it.
func (t *triangular[T]) update(s span) {
	if s.len() <= diagonalOrder {
		w := getWorkspace[T]()
		if t.inverse {
			t.solveDiagonal(w, s)
		} else {
			t.mulDiagonal(w, s)
		}
		w.release()
		return
	}
	one, two := s.halves(diagonalOrder)
	if t.upper {
		one, two = two, one
	}
	first, last, alpha := two, one, t.factor
	if t.inverse {
		first, last, alpha = one, two, -1
	}
	var corner operand[T]
	var p product[T]
	corner.setBlock(&t.a, two, one)
	p.setRows(&t.b, two, alpha, &corner, &t.b, one, 1)
	t.update(first)
	p.compute()
	t.update(last)
}

func (t *triangular[T]) compute() { t.update(span{0, t.a.cols()}) }

// copiedCols is the number of columns of B that a block on the diagonal takes at a time, if it needs a copy.
const copiedCols = blockCols / 2

// solveDiagonal solves with the block of A whose rows and columns are s. No block is inverted.
// It works on copies, which stay in cache and are stored by rows for either side, unless B itself is as good.
func (t *triangular[T]) solveDiagonal(w *workspace[T], s span) {
	const copyStride = copiedCols + 16
	n, all, stride := s.len(), span{0, t.b.cols()}, t.b.stored.Stride
	if !t.b.transposed && !worthPacking[T](0, n, stride) {
		t.solveRows(w, s, t.b.at(s.lo, 0), stride, all.hi)
		return
	}
	for j := 0; j < all.hi; j += copiedCols {
		b, x, cols := t.b.at(s.lo, j), w.panels[:], all.part(j, copiedCols).len()
		if t.b.transposed {
			kernel.Transpose(x, copyStride, b, stride, cols, n)
			t.solveRows(w, s, x, copyStride, cols)
			kernel.Transpose(b, stride, x, copyStride, n, cols)
		} else {
			copyRows(x, copyStride, b, stride, n, cols)
			t.solveRows(w, s, x, copyStride, cols)
			copyRows(b, stride, x, copyStride, n, cols)
		}
	}
}

// solveRows is solveDiagonal for right-hand sides that are stored by rows.
func (t *triangular[T]) solveRows(w *workspace[T], s span, x []T, stride, cols int) {
	a, step, n := t.a.at(s.lo, s.lo), t.a.stored.Stride+1, s.len()
	reciprocal, invertible := w.x[:n], true
	for i := range reciprocal {
		if reciprocal[i] = 1; !t.unit {
			reciprocal[i], invertible = 1/a[i*step], invertible && hasReciprocal(a[i*step])
		}
	}
	var triangle special.Triangle[T]
	triangle.Stride, triangle.Transposed, triangle.Upper = t.a.stored.Stride, t.a.transposed, t.upper
	if invertible {
		triangle.Data, triangle.Reciprocal = a, reciprocal
		triangle.Substitute(x, stride, 0, cols)
		return
	}
	for known := range n { // one row at a time, with true divisions
		i, rows := known, span{0, known + 1}
		if t.upper {
			i, rows = n-1-known, span{n - 1 - known, n}
		}
		reciprocal[i] = 1
		triangle.Data, triangle.Reciprocal = a[rows.lo*step:], reciprocal[rows.lo:rows.hi]
		triangle.Substitute(x[rows.lo*stride:], stride, known, cols)
		for j := range cols {
			x[i*stride+j] /= a[i*step]
		}
	}
}

// mulDiagonal multiplies by the block of A whose rows and columns are s. It writes that out as a square,
// and multiplies a copy of B by bands of it, which hold few of its zeros.
func (t *triangular[T]) mulDiagonal(w *workspace[T], s span) {
	a, n, all, stride := w.diagonal[:], s.len(), span{0, t.b.cols()}, t.b.stored.Stride
	t.loadDiagonal(a, s)
	for j := 0; j < all.hi; j += copiedCols {
		b, cols := t.b.at(s.lo, j), all.part(j, copiedCols).len()
		x, height := w.panels[:n*cols], 12
		if t.b.transposed {
			copyRows(x, n, b, stride, cols, n)
			height = kernel.Lanes[T]()
		} else {
			copyRows(x, cols, b, stride, n, cols)
		}
		if !finite(kernel.Dot(x, x)) {
			height = 1 // so that no zero meets an infinity
		}
		for i := 0; i < n; i += height {
			rows := min(height, n-i)
			k, depth := 0, i+rows
			if t.upper {
				k, depth = i, n-i
			}
			if t.b.transposed {
				kernel.MulMatrix(b[i:], stride, x[k:], n, a[k*n+i:], n, cols, rows, depth, 1, false)
			} else {
				kernel.MulMatrix(b[i*stride:], stride, a[i*n+k:], n, x[k*cols:], cols, rows, cols, depth, 1, false)
			}
		}
	}
}

// loadDiagonal copies a triangle on the diagonal of factor·A to a square without padding, with zeros
// in the other triangle. The square is transposed if B is.
func (t *triangular[T]) loadDiagonal(square []T, s span) {
	a, stride, n, upper := t.a.at(s.lo, s.lo), t.a.stored.Stride, s.len(), t.upper != t.b.transposed
	if t.a.transposed != t.b.transposed {
		kernel.Transpose(square, n, a, stride, n, n)
	} else {
		copyRows(square, n, a, stride, n, n)
	}
	for i := 0; i < n && t.unit; i++ {
		square[i*n+i] = 1
	}
	scale(square[:n*n], t.factor)
	for i := range n {
		if row := square[i*n:][:n]; upper {
			clear(row[:i])
		} else {
			clear(row[i+1:])
		}
	}
}

// hasReciprocal reports whether both d and 1/d are normal numbers.
func hasReciprocal[T kernel.Float](d T) bool {
	size := math.Abs(float64(d))
	return size >= fp.Tiny[T]() && size <= 1/fp.Tiny[T]()
}
