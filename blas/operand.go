package blas

import (
	"math/bits"

	"gonum.org/v1/gonum/blas"

	"github.com/localcode/localcode/internal/dense"
	"github.com/localcode/localcode/kernel"
)

// An operand is op(A): a stored matrix, or its transpose.
//
// A copy of a structure that was just written stalls the processor, and a few cost as much as a small
// product. So the way to the kernels sets fields one by one, and passes pointers.
type operand[T kernel.Float] struct {
	stored     Matrix[T]
	transposed bool
}

// set makes o the rows×cols matrix op(A), and reports whether BLAS allows it.
func (o *operand[T]) set(t blas.Transpose, rows, cols int, a []T, lda int) bool {
	if o.transposed = t == blas.Trans || t == blas.ConjTrans; o.transposed {
		rows, cols = cols, rows
	}
	return o.stored.set(rows, cols, a, lda) && (o.transposed || t == blas.NoTrans)
}

// set describes m, and reports whether BLAS allows it.
func (m *Matrix[T]) set(rows, cols int, a []T, lda int) bool {
	m.Rows, m.Cols, m.Stride, m.Data = rows, cols, lda, a
	return lda > 0 && dense.Fits(rows, cols, lda, len(a))
}

func (o *operand[T]) cols() int {
	if o.transposed {
		return o.stored.Rows
	}
	return o.stored.Cols
}

func (o *operand[T]) transpose() { o.transposed = !o.transposed }

// setTranspose makes o the transpose of another operand.
func (o *operand[T]) setTranspose(of *operand[T]) {
	o.stored.set(of.stored.Rows, of.stored.Cols, of.stored.Data, of.stored.Stride)
	o.transposed = !of.transposed
}

// setBlock makes o a view of some rows and columns of another operand.
func (o *operand[T]) setBlock(of *operand[T], rows, cols span) {
	if of.transposed {
		rows, cols = cols, rows
	}
	m, stride := &o.stored, of.stored.Stride
	m.Rows, m.Cols, m.Stride, m.Data = rows.len(), cols.len(), stride, of.stored.Data[rows.lo*stride+cols.lo:]
	o.transposed = of.transposed
}

// at returns the stored elements from (i, j) of op(A) onwards.
func (o *operand[T]) at(i, j int) []T {
	if o.transposed {
		i, j = j, i
	}
	return o.stored.Data[i*o.stored.Stride+j:]
}

// copyRows copies a rows×cols matrix.
func copyRows[T kernel.Float](dst []T, dstStride int, a []T, stride, rows, cols int) {
	if dstStride == cols && stride == cols {
		rows, cols = 1, rows*cols
	}
	for i := range rows {
		copy(dst[i*dstStride:][:cols], a[i*stride:][:cols])
	}
}

// scale multiplies A by beta. A beta of zero overwrites NaN.
func (o *operand[T]) scale(beta T) {
	if m := &o.stored; m.Stride == m.Cols {
		scale(m.Data[:m.Rows*m.Cols], beta)
		return
	}
	for i := 0; i < o.stored.Rows && beta != 1; i++ {
		scale(o.stored.Row(i), beta)
	}
}

// A span is the indices from lo up to, but not including, hi.
type span struct{ lo, hi int }

func (s span) len() int { return s.hi - s.lo }

// part returns at most n indices of s, beginning at lo.
func (s span) part(lo, n int) span { return span{lo, min(lo+n, s.hi)} }

// halves cuts s near its middle, after a multiple of unit indices.
func (s span) halves(unit int) (span, span) {
	middle := s.lo + ceilDiv(s.len(), 2*unit)*unit
	return span{s.lo, middle}, span{middle, s.hi}
}

// A vector has the n elements data[first+i*inc].
type vector[T kernel.Float] struct {
	data          []T
	n, first, inc int
}

// set describes a vector of BLAS, which runs backwards if inc is negative,
// and reports whether it is well formed and not empty.
func (v *vector[T]) set(n int, x []T, inc int) bool {
	v.data, v.n, v.first, v.inc = x, n, max(0, (1-n)*inc), inc
	high, last := bits.Mul(uint(n-1), uint(max(inc, -inc)))
	return n > 0 && inc != 0 && high == 0 && last < uint(len(x))
}

// setRow makes v a view of some columns in row i of op(A).
func (v *vector[T]) setRow(o *operand[T], i int, cols span) {
	v.data, v.n, v.first, v.inc = o.at(i, cols.lo), cols.len(), 0, 1
	if o.transposed {
		v.inc = o.stored.Stride
	}
}

// gather returns some elements of v side by side: in place if they are so
// already, and otherwise in buf.
func (v *vector[T]) gather(s span, buf []T) []T {
	if v.inc == 1 {
		return v.data[s.lo:s.hi]
	}
	buf = buf[:s.len()]
	for i := range buf {
		buf[i] = v.data[v.first+(s.lo+i)*v.inc]
	}
	return buf
}

// scatter puts back the elements that gather returned.
func (v *vector[T]) scatter(s span, x []T) {
	if v.inc != 1 {
		for i, value := range x {
			v.data[v.first+(s.lo+i)*v.inc] = value
		}
	}
}
