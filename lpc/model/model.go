package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/internal/cell"
	"github.com/localcode/localcode/lpc/internal/modelfile"
	"github.com/localcode/localcode/lpc/scheme"
	"github.com/localcode/localcode/lpc/transform"
)

// A Model is stages of preprocessing, a coder and, if it was trained, a head that
// classifies. It is itself an [lpc.Coder], of rows that have not been preprocessed.
type Model[T kernel.Float] struct {
	parts  modelfile.Parts[T]
	parser *cell.Parser

	offsets int // the values in a row after those of the columns

	// Scratch space. That for single rows is small, since a busy server keeps many.
	single, batch freeList[T]
}

// finish records the settings, and whether rows like the probes need float64.
func (m *Model[T]) finish(s Settings, probes blas.Matrix[T]) *Model[T] {
	settings, _ := json.Marshal(s) // Check has seen that the numbers are finite
	m.parts.Settings, m.parser = string(settings), cell.NewParser(m.parts.Schema)
	m.offsets = len(m.parts.Offsets())
	m.single.put(m.single.get(m.newSingle)) // so that not even the first prediction allocates
	m.parts.NeedsFloat64 = m.parts.NeedsFloat64 || m.roundingMatters(probes)
	return m
}

// Settings returns those that the model was made with, pinned or chosen. A file of
// format version 1 has only those of the preprocessing and the coder.
func (m *Model[T]) Settings() (s Settings) {
	_ = json.Unmarshal([]byte(m.parts.Settings), &s) // finish wrote them
	return s
}

// Dim returns the number of values in a row: one for each column, and one more for each
// column of dates that had offsets from UTC.
func (m *Model[T]) Dim() int { return m.parts.Dim + m.offsets }

// Columns returns the names of the columns, or nil if they have none.
func (m *Model[T]) Columns() []string { return slices.Clone(m.parts.Names) }

// LabelColumn returns the name of the column that held the labels, or "".
func (m *Model[T]) LabelColumn() string { return m.parts.Label }

// Labels returns the label of each class, or nil if the model has no
// classifier. They are sorted: numbers by value, and then words.
func (m *Model[T]) Labels() []string { return slices.Clone(m.parts.Labels) }

// Stages returns the stages that [Model.Transform] applies, in order.
func (m *Model[T]) Stages() []transform.Stage[T] { return slices.Clone(m.parts.Stages) }

// Coder returns the coder of transformed rows. For the plain linear model, which needs no
// code, it is that on the [Settings].CodeAnchors if there are any.
func (m *Model[T]) Coder() *scheme.Coder[T] { return cmp.Or(m.parts.Encoder, m.parts.Coder) }

// Anchors implements [lpc.Coder]. They lie among the transformed rows.
func (m *Model[T]) Anchors() blas.Matrix[T] { return m.Coder().Anchors() }

// Width implements [lpc.Coder].
func (m *Model[T]) Width() int { return m.Coder().Width() }

// SumsToOne implements [lpc.Coder].
func (m *Model[T]) SumsToOne() bool { return m.Coder().SumsToOne() }

// NewCodes implements [lpc.Coder].
func (m *Model[T]) NewCodes(rows int) *lpc.Codes[T] { return m.Coder().NewCodes(rows) }

// Transform sets dst, which is as wide as the anchors, to x as the coder sees it.
// That is the space of [Model.Anchors], and of what [lpc.Decode] gives.
func (m *Model[T]) Transform(dst, x []T) error {
	if len(dst) != m.Anchors().Cols {
		return fmt.Errorf("%w: room for %d values, want %d", lpc.ErrShape, len(dst), m.Anchors().Cols)
	}
	if err := check.Length(x, m.Dim()); err != nil {
		return err
	}
	w := m.single.get(m.newSingle)
	defer m.single.put(w)
	w.pipeline.apply(w.rows.Data, x)
	err := blame(m.parts.Schema, check.Row(w.rows.Data, 0), blas.RowVector(x))
	copy(dst, w.rows.Data)
	return err
}

// Encode implements [lpc.Coder]. A trained model with one anchor and no CodeAnchors has no
// codes to give, and the error then matches [lpc.ErrSetting].
func (m *Model[T]) Encode(dst *lpc.Codes[T], x []T) error {
	if err := m.checkCodes(); err != nil {
		return err
	}
	w := m.single.get(m.newSingle)
	defer m.single.put(w)
	return m.encodeOne(m.Coder(), dst, x, w)
}

func (m *Model[T]) checkCodes() error {
	if m.parts.Encoder == nil && isLinear(m.parts) {
		return fmt.Errorf("%w: the model is plainly linear, with one anchor, so every code would be 1; "+
			"for codes, fit a model, or train one with more anchors (--anchors, Settings.Anchors) "+
			"or with anchors for codes alone (--code-anchors, Settings.CodeAnchors)", lpc.ErrSetting)
	}
	return nil
}

func (m *Model[T]) encodeOne(c *scheme.Coder[T], dst *lpc.Codes[T], x []T, w *workspace[T]) error {
	if err := check.Length(x, m.Dim()); err != nil {
		return err
	}
	w.pipeline.apply(w.rows.Data, x)
	if err := c.Encode(dst, w.rows.Data); err != nil {
		return blame(m.parts.Schema, err, blas.RowVector(x))
	}
	return nil
}

// EncodeBatch implements [lpc.Coder], with the errors of [Model.Encode].
func (m *Model[T]) EncodeBatch(dst *lpc.Codes[T], rows blas.Matrix[T]) error {
	if err := cmp.Or(m.checkCodes(), check.Shape(rows, m.Dim()), dst.CheckRoom(rows.Rows, m.Width())); err != nil {
		return err
	}
	if len(m.parts.Stages) == 0 {
		return m.Coder().EncodeBatch(dst, rows)
	}
	w := m.batch.get(m.newBatch)
	defer m.batch.put(w)
	// The coder keeps its scratch space in dst, so dst itself stands for each block in turn.
	whole := *dst
	defer func() { dst.Index, dst.Weight = whole.Index, whole.Weight }()
	for lo := 0; lo < rows.Rows; lo += w.rows.Rows {
		hi := min(lo+w.rows.Rows, rows.Rows)
		dst.Index, dst.Weight = whole.Span(lo, hi)
		if err := m.encodeBlock(m.Coder(), dst, rows.Slice(lo, hi), w); err != nil {
			return check.OffsetRow(err, lo)
		}
	}
	return nil
}

func (m *Model[T]) encodeBlock(c *scheme.Coder[T], dst *lpc.Codes[T], rows blas.Matrix[T], w *workspace[T]) error {
	w.pipeline.applyAll(w.rows, rows)
	return blame(m.parts.Schema, c.EncodeBatch(dst, w.rows.Slice(0, rows.Rows)), rows)
}
