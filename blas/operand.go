package blas

import (
	"math/bits"

	"gonum.org/v1/gonum/blas"

	"github.com/localcode/localcode/kernel"
)

// An operand is op(A): a stored matrix, or its transpose.
type operand[T kernel.Float] struct {
	stored     Matrix[T]
	transposed bool
}

// set makes o the rows×cols matrix op(A), and reports whether BLAS allows it.
func (o *operand[T]) set(t blas.Transpose, rows, cols int, a []T, lda int) bool {
	if o.transposed = t == blas.Trans || t == blas.ConjTrans; o.transposed {
		rows, cols = cols, rows
	}
	o.stored = Matrix[T]{Rows: rows, Cols: cols, Stride: lda, Data: a}
	return (o.transposed || t == blas.NoTrans) && lda > 0 && o.stored.Valid()
}

func (o *operand[T]) cols() int {
	if o.transposed {
		return o.stored.Rows
	}
	return o.stored.Cols
}

func (o *operand[T]) transpose() operand[T] { return operand[T]{o.stored, !o.transposed} }

// block returns a view of some rows and columns of op(A).
func (o *operand[T]) block(rows, cols span) operand[T] {
	if o.transposed {
		rows, cols = cols, rows
	}
	m := &o.stored
	return operand[T]{Matrix[T]{rows.len(), cols.len(), m.Stride, m.Data[rows.lo*m.Stride+cols.lo:]}, o.transposed}
}

// row returns a view of row i of op(A).
func (o *operand[T]) row(i int) vector[T] {
	m := &o.stored
	if o.transposed {
		return vector[T]{m.Data, m.Rows, i, m.Stride}
	}
	return vector[T]{m.Data, m.Cols, i * m.Stride, 1}
}

// copyFrom sets op(A) to another operand of its size.
func (o *operand[T]) copyFrom(src *operand[T]) {
	dst, m := &o.stored, &src.stored
	if o.transposed != src.transposed {
		kernel.Transpose(dst.Data, dst.Stride, m.Data, m.Stride, m.Rows, m.Cols)
		return
	}
	for i := range m.Rows {
		copy(dst.Row(i), m.Row(i))
	}
}

// scale multiplies A by beta. A beta of zero overwrites NaN.
func (o *operand[T]) scale(beta T) {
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

// newVector returns a vector of BLAS, which runs backwards if inc is negative,
// and reports whether it is well formed and not empty.
func newVector[T kernel.Float](n int, x []T, inc int) (vector[T], bool) {
	high, last := bits.Mul(uint(n-1), uint(max(inc, -inc)))
	return vector[T]{x, n, max(0, (1-n)*inc), inc}, n > 0 && inc != 0 && high == 0 && last < uint(len(x))
}

func (v vector[T]) at(i int) T { return v.data[v.first+i*v.inc] }

// gather returns some elements of v side by side: in place if they are so
// already, and otherwise in buf.
func (v vector[T]) gather(s span, buf []T) []T {
	if v.inc == 1 {
		return v.data[v.first:][s.lo:s.hi]
	}
	buf = buf[:s.len()]
	for i := range buf {
		buf[i] = v.data[v.first+(s.lo+i)*v.inc]
	}
	return buf
}

// scatter puts back the elements that gather returned.
func (v vector[T]) scatter(s span, x []T) {
	if v.inc != 1 {
		for i, value := range x {
			v.data[v.first+(s.lo+i)*v.inc] = value
		}
	}
}
