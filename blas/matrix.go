package blas

import (
	"github.com/localcode/localcode/internal/dense"
	"github.com/localcode/localcode/kernel"
)

// A Matrix is a row-major view of a slice: element (i, j) is Data[i*Stride+j].
// Copies of a Matrix share its elements.
type Matrix[T kernel.Float] struct {
	Rows, Cols, Stride int
	Data               []T
}

// NewMatrix returns a rows×cols matrix of zeros.
func NewMatrix[T kernel.Float](rows, cols int) Matrix[T] {
	if rows < 0 || cols < 0 || (cols > 0 && rows*cols/cols != rows) {
		panic(badShape)
	}
	return Matrix[T]{Rows: rows, Cols: cols, Stride: cols, Data: make([]T, rows*cols)}
}

// RowVector returns x as a matrix of one row.
func RowVector[T kernel.Float](x []T) Matrix[T] {
	return Matrix[T]{Rows: 1, Cols: len(x), Stride: len(x), Data: x}
}

// Valid reports whether the sizes are not negative, the stride is at least
// Cols, and Data reaches the end of the last row.
func (m Matrix[T]) Valid() bool { return dense.Valid(m) }

// Row returns a view of row i.
func (m Matrix[T]) Row(i int) []T {
	if uint(i) >= uint(m.Rows) {
		panic(badRow)
	}
	return m.Data[i*m.Stride:][:m.Cols:m.Cols]
}

// Slice returns a view of the rows from lo up to, but not including, hi.
func (m Matrix[T]) Slice(lo, hi int) Matrix[T] {
	if lo < 0 || hi < lo || hi > m.Rows {
		panic(badRow)
	}
	view := Matrix[T]{Rows: hi - lo, Cols: m.Cols, Stride: m.Stride}
	if hi > lo {
		view.Data = m.Data[lo*m.Stride : (hi-1)*m.Stride+m.Cols]
	}
	return view
}

// Clone returns a copy of m with no padding between its rows.
func (m Matrix[T]) Clone() Matrix[T] { return Convert[T](m) }

// Select returns a copy of the given rows of m.
func (m Matrix[T]) Select(rows []int) Matrix[T] {
	c := NewMatrix[T](len(rows), m.Cols)
	for i, row := range rows {
		copy(c.Row(i), m.Row(row))
	}
	return c
}

// Convert returns a copy of m in another precision.
func Convert[To, From kernel.Float](m Matrix[From]) Matrix[To] {
	c := NewMatrix[To](m.Rows, m.Cols)
	for i := range m.Rows {
		row := c.Row(i)
		for j, v := range m.Row(i) {
			row[j] = To(v)
		}
	}
	return c
}

// Messages of the panics on misuse.
const (
	badShape = "blas: matrix is malformed or has the wrong shape"
	badRow   = "blas: row out of range"
)
