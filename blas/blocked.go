package blas

import (
	"gonum.org/v1/gonum/blas"

	"github.com/localcode/localcode/kernel"
)

// updateBlocks computes a region by taking B a block at a time, and passing
// strips of A over each block.
func (p *product[T]) updateBlocks(w *workspace[T], r region) {
	// The first block can overwrite C without reading it.
	overwrite, height := p.beta == 0, stripRows
	if p.part != blas.All {
		height = max(kernel.Lanes[T](), 16) // whole panels, and little beyond the diagonal
	}
	if !overwrite {
		p.scale(r)
	}
	var b block[T]
	before := p.alpha
	if b.alpha = 1; p.isDotProducts() || p.alpha == -1 { // a sign may go anywhere
		before, b.alpha = 1, p.alpha
	}
	inner, needed := span{0, p.a.cols()}, p.updatedCols(r.rows, r.cols)
	for j := needed.lo; j < needed.hi; j += blockCols {
		for k := 0; k < inner.hi; k += blockDepth {
			b.cols, b.depth, b.add = needed.part(j, blockCols), inner.part(k, blockDepth), k > 0 || !overwrite
			b.load(w, &p.b, r.rows.len())
			for i := r.rows.lo; i < r.rows.hi; i += height {
				if rows := r.rows.part(i, height); p.updatedCols(rows, b.cols).len() > 0 {
					p.updateStrip(w, rows, w.rowsOf(&p.a, rows, b.depth, before), &b)
				}
			}
		}
	}
}

// A strip is some rows of A, stored by rows.
type strip[T kernel.Float] struct {
	data   []T
	stride int
}

// updateStrip puts the product of a strip of A and a block of B in rows of C.
func (p *product[T]) updateStrip(w *workspace[T], rows span, a strip[T], b *block[T]) {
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
		b.mul(p.c.Data[rows.lo*p.c.Stride+cols.lo:], p.c.Stride, a, rows.len(), cols)
	}
}

// updateDiagonal is updateStrip for the triangle whose rows and columns are
// both s. It works on a copy, since the kernel writes whole rectangles.
func (p *product[T]) updateDiagonal(w *workspace[T], s span, a strip[T], b *block[T]) {
	n, c := s.len(), p.c.Data[s.lo*(p.c.Stride+1):]
	if b.add {
		clear(w.square[:n*n])
		copyTriangle(w.square[:], n, c, p.c.Stride, n, p.part == blas.Upper)
	}
	b.mul(w.square[:], n, a, n, s)
	copyTriangle(c, p.c.Stride, w.square[:], n, n, p.part == blas.Upper)
}

// copyTriangle copies one triangle of an n×n matrix, with its diagonal.
func copyTriangle[T kernel.Float](dst []T, dstStride int, a []T, stride, n int, upper bool) {
	for i := range n {
		lo, hi := 0, i+1
		if upper {
			lo, hi = i, n
		}
		copy(dst[i*dstStride+lo:i*dstStride+hi], a[i*stride+lo:i*stride+hi])
	}
}

// rowsOf returns factor times a part of a. It copies only if it must.
func (w *workspace[T]) rowsOf(a *operand[T], rows, cols span, factor T) strip[T] {
	m, copied := strip[T]{a.at(rows.lo, cols.lo), a.stored.Stride}, strip[T]{w.strip[:], stripStride}
	if a.transposed {
		kernel.Transpose(copied.data, stripStride, m.data, m.stride, cols.len(), rows.len())
		m = copied
	}
	if factor == 1 {
		return m
	}
	for i := range rows.len() {
		dst, row := w.strip[i*stripStride:][:cols.len()], m.data[i*m.stride:][:cols.len()]
		if len(row) >= 8 {
			kernel.Rescale(dst, row, 0, factor)
			continue
		}
		for k, v := range row { // too short to repay a call
			dst[k] = factor * v
		}
	}
	return copied
}

// A block is a part of B, with the way that its products enter C.
type block[T kernel.Float] struct {
	depth, cols span
	data        []T
	stride      int // or 0, if data holds panels
	alpha       T
	add         bool
}

// load takes the block's elements from op, for a product with so many rows. Packing
// them changes no bit of it.
func (b *block[T]) load(w *workspace[T], op *operand[T], rows int) {
	data, stride := op.at(b.depth.lo, b.cols.lo), op.stored.Stride
	b.data, b.stride = w.panels[:], 0
	switch depth := b.depth.len(); {
	case op.transposed:
		packRows(b.data, data, stride, b.cols.len(), w.zeros[:depth])
	case worthPacking[T](rows, depth, stride):
		kernel.PackColumns(b.data, data, stride, depth, b.cols.len())
	default:
		b.data, b.stride = data, stride
	}
}

// mul puts in c the product of so many rows of a with some columns, which begin a panel.
func (b *block[T]) mul(c []T, cStride int, a strip[T], rows int, cols span) {
	if j, depth := cols.lo-b.cols.lo, b.depth.len(); b.stride == 0 {
		kernel.MulPanels(c, cStride, a.data, a.stride, b.data[j*depth:], rows, cols.len(), depth, b.alpha, b.add)
	} else {
		kernel.MulMatrix(c, cStride, a.data, a.stride, b.data[j:], b.stride, rows, cols.len(), depth, b.alpha, b.add)
	}
}
