package model

import (
	"errors"
	"fmt"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn"
	"github.com/localcode/localcode/lpc"
)

// A Model is preprocessing, a coder and the names of its columns. It is itself
// an [lpc.Coder], of rows that have not been preprocessed.
type Model[T kernel.Float] struct {
	transform   transform[T]
	coder       *lpc.LPC[T]
	columns     []string
	labelColumn string

	buffers freeList[blas.Matrix[T]] // of preprocessed rows
}

// bufferRows is the number of rows that are preprocessed at a time.
const bufferRows = kernel.MaxLanes

// Dim returns the number of values in a row.
func (m *Model[T]) Dim() int { return m.transform.dim }

// Columns returns the names of a row's values, or nil if they have none.
func (m *Model[T]) Columns() []string { return slices.Clone(m.columns) }

// LabelColumn returns the name of the column that held the labels, or "".
func (m *Model[T]) LabelColumn() string { return m.labelColumn }

// Preprocessing returns what the model does to a row before it encodes it.
func (m *Model[T]) Preprocessing() Preprocessing { return m.transform.kind }

// Coder returns the coder of preprocessed rows.
func (m *Model[T]) Coder() *lpc.LPC[T] { return m.coder }

// Anchors implements [lpc.Coder]. They lie among the preprocessed rows.
func (m *Model[T]) Anchors() blas.Matrix[T] { return m.coder.Anchors() }

// SumsToOne implements [lpc.Coder].
func (m *Model[T]) SumsToOne() bool { return m.coder.SumsToOne() }

// NewCodes implements [lpc.Coder].
func (m *Model[T]) NewCodes(rows int) *lpc.Codes[T] { return m.coder.NewCodes(rows) }

// Encode implements [lpc.Coder].
func (m *Model[T]) Encode(dst *lpc.Codes[T], x []T) error {
	if err := knn.CheckShape(blas.RowVector(x), m.Dim()); err != nil {
		return err
	}
	buffer := m.buffers.get(m.newBuffer)
	defer m.buffers.put(buffer)
	m.transform.apply(buffer.Row(0), x)
	return blame(m.coder.Encode(dst, buffer.Row(0)), blas.RowVector(x))
}

// EncodeBatch implements [lpc.Coder].
func (m *Model[T]) EncodeBatch(dst *lpc.Codes[T], rows blas.Matrix[T]) error {
	if m.transform.kind == None {
		return m.coder.EncodeBatch(dst, rows)
	}
	if err := knn.CheckShape(rows, m.Dim()); err != nil {
		return err
	}
	buffer := m.buffers.get(m.newBuffer)
	defer m.buffers.put(buffer)
	return dst.EachSlice(rows.Rows, bufferRows, func(lo, hi int) error {
		part, prepared := rows.Slice(lo, hi), buffer.Slice(0, hi-lo)
		m.transform.applyAll(prepared, part)
		return knn.OffsetRow(blame(m.coder.EncodeBatch(dst, prepared), part), lo)
	})
}

func (m *Model[T]) newBuffer() blas.Matrix[T] {
	return blas.NewMatrix[T](bufferRows, m.Anchors().Cols)
}

// blame restates an error about a preprocessed row in terms of the row given.
func blame[T kernel.Float](err error, given blas.Matrix[T]) error {
	e, ok := errors.AsType[*lpc.RowError](err)
	if !ok || e.Col < 0 {
		return err
	}
	if err := knn.CheckRow(given.Row(e.Row), e.Row); err != nil {
		return err
	}
	return &lpc.RowError{Row: e.Row, Col: -1, Err: fmt.Errorf("preprocessing takes it %w", lpc.ErrRange)}
}
