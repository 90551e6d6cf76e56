package blas

import (
	"gonum.org/v1/gonum/blas"

	"github.com/localcode/localcode/kernel"
)

// updateBlocks computes a region by taking B a block at a time, and passing
// strips of A over each block.
func (p *product[T]) updateBlocks(w *workspace[T], r region) {
	// The first block of a rectangle can overwrite C without reading it.
	overwrite, height := p.beta == 0, stripRows
	if p.part != blas.All {
		overwrite, height = false, max(kernel.Lanes[T](), 16) // whole panels, and little beyond the diagonal
	}
	if !overwrite {
		p.scale(r)
	}
	before, after := p.alpha, T(1)
	if p.isDotProducts() {
		before, after = after, before
	}
	inner, needed := span{0, p.a.cols()}, p.updatedCols(r.rows, r.cols)
	for j := needed.lo; j < needed.hi; j += blockCols {
		for k := 0; k < inner.hi; k += blockDepth {
			cols, depth := needed.part(j, blockCols), inner.part(k, blockDepth)
			b := block[T]{cols: cols, alpha: after, add: k > 0 || !overwrite}
			b.load(w, p.b.block(depth, cols), r.rows.len())
			for i := r.rows.lo; i < r.rows.hi; i += height {
				if rows := r.rows.part(i, height); p.updatedCols(rows, cols).len() > 0 {
					a := w.rowsOf(p.a.block(rows, depth), before)
					p.updateStrip(w, rows, &a, &b)
				}
			}
		}
	}
}

// updateStrip puts the product of a strip of A and a block of B in rows of C.
func (p *product[T]) updateStrip(w *workspace[T], rows span, a *Matrix[T], b *block[T]) {
	cols := p.updatedCols(rows, b.cols)
	if p.part != blas.All && cols.lo <= rows.lo && rows.lo < cols.hi {
		p.updateDiagonal(w, rows, a, b)
		if p.part == blas.Upper {
			cols.lo = rows.hi
		} else {
			cols.hi = rows.lo
		}
	}
	if cols.len() > 0 {
		b.mul(p.c.Data[rows.lo*p.c.Stride+cols.lo:], p.c.Stride, a, cols)
	}
}

// updateDiagonal is updateStrip for the triangle whose rows and columns are
// both s. It works on a copy, since the kernel writes whole rectangles.
func (p *product[T]) updateDiagonal(w *workspace[T], s span, a *Matrix[T], b *block[T]) {
	n := s.len()
	eachRow := func(do func(c, square []T)) {
		for i := s.lo; i < s.hi; i++ {
			cols := p.updatedCols(span{i, i + 1}, s)
			do(p.c.Data[i*p.c.Stride:][cols.lo:cols.hi], w.square[(i-s.lo)*n+cols.lo-s.lo:])
		}
	}
	clear(w.square[:n*n])
	eachRow(func(c, square []T) { copy(square, c) })
	b.mul(w.square[:], n, a, s)
	eachRow(func(c, square []T) { copy(c, square) })
}

// rowsOf returns factor·a, stored by rows. It copies only if it must.
func (w *workspace[T]) rowsOf(a operand[T], factor T) Matrix[T] {
	m := a.stored
	if a.transposed {
		kernel.Transpose(w.strip[:], stripStride, m.Data, m.Stride, m.Rows, m.Cols)
		m = Matrix[T]{Rows: m.Cols, Cols: m.Rows, Stride: stripStride, Data: w.strip[:]}
	}
	if factor == 1 {
		return m
	}
	for i := range m.Rows {
		dst, row := w.strip[i*stripStride:][:m.Cols], m.Data[i*m.Stride:][:m.Cols]
		if len(row) >= 8 {
			kernel.Rescale(dst, row, 0, factor)
			continue
		}
		for k, v := range row { // too short to repay a call
			dst[k] = factor * v
		}
	}
	return Matrix[T]{Rows: m.Rows, Cols: m.Cols, Stride: stripStride, Data: w.strip[:]}
}

// A block is a part of B, with the way that its products enter C.
type block[T kernel.Float] struct {
	cols   span
	data   []T
	stride int // or 0, if data holds panels
	alpha  T
	add    bool
}

// load makes op the block's elements, for a product with so many rows. Packing
// them changes no bit of it.
func (b *block[T]) load(w *workspace[T], op operand[T], rows int) {
	b.data = w.panels[:]
	switch m := op.stored; {
	case op.transposed:
		packRows(b.data, m, w.zeros[:])
	case worthPacking[T](rows, m.Rows, m.Stride):
		kernel.PackColumns(b.data, m.Data, m.Stride, m.Rows, m.Cols)
	default:
		b.data, b.stride = m.Data, m.Stride
	}
}

// mul puts in c the product of a with some columns, which begin a panel.
func (b *block[T]) mul(c []T, cStride int, a *Matrix[T], cols span) {
	if j := cols.lo - b.cols.lo; b.stride == 0 {
		kernel.MulPanels(c, cStride, a.Data, a.Stride, b.data[j*a.Cols:], a.Rows, cols.len(), a.Cols, b.alpha, b.add)
	} else {
		kernel.MulMatrix(c, cStride, a.Data, a.Stride, b.data[j:], b.stride, a.Rows, cols.len(), a.Cols, b.alpha, b.add)
	}
}
