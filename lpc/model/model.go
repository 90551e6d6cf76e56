package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/internal/cell"
	"github.com/localcode/localcode/lpc/internal/modelfile"
	"github.com/localcode/localcode/lpc/internal/pipeline"
	"github.com/localcode/localcode/lpc/scheme"
	"github.com/localcode/localcode/lpc/transform"
)

// A Model is stages of preprocessing, a coder and, if it was trained, a head that scores
// rows. A trained one may have several such [Model.Members], and adds up their weighted scores.
//
// It is itself an [lpc.Coder], of rows that have not been preprocessed. Its stages, anchors
// and codes are those of its first member.
type Model[T kernel.Float] struct {
	parts  modelfile.Parts[T]
	parser *cell.Parser
	dim    int // of a row, which the schema takes a while to count

	// Scratch space. That for single rows is small, since a busy server keeps many.
	single, batch pool[T]
}

// newModel returns the model with some parts. It records whether rows like the probes need float64.
func newModel[T kernel.Float](parts modelfile.Parts[T], probes blas.Matrix[T]) *Model[T] {
	m := &Model[T]{parts: parts, parser: cell.NewParser(parts.Schema), dim: parts.Len()}
	plan := pipeline.NewPlan(parts.Schema, parts.Members, m.dim)
	m.single, m.batch = pool[T]{plan: plan, rows: 1}, pool[T]{plan: plan, rows: math.MaxInt}
	m.single.put(m.single.get()) // so that not even the first prediction allocates
	for i, member := range parts.Members {
		m.batch.rows = min(m.batch.rows, pipeline.BlockRows(member.Coder.Anchors().Cols))
		m.parts.NeedsFloat64 = m.parts.NeedsFloat64 || m.roundingMatters(i, probes)
	}
	return m
}

func (m *Model[T]) first() *modelfile.Member[T] { return &m.parts.Members[0] }

// Settings returns those that the first member was made with, pinned or chosen. A file of
// format version 1 has only those of the preprocessing and the coder.
func (m *Model[T]) Settings() Settings { return m.Members()[0].Settings }

// Members returns the settings and the weight of each member. There is at least one.
func (m *Model[T]) Members() []Member {
	members := make([]Member, len(m.parts.Members))
	for i, member := range m.parts.Members {
		members[i].Weight = member.Weight
		_ = json.Unmarshal([]byte(member.Settings), &members[i].Settings) // the trainer or Load wrote them
	}
	return members
}

// Dim returns the number of values in a row: one for each column, and one more for each
// column of dates that had offsets from UTC.
func (m *Model[T]) Dim() int { return m.dim }

// Schema describes the rows that the model takes. Package lpc/dataset reads files by it.
func (m *Model[T]) Schema() column.Schema { return m.parts.Clone() }

// Columns returns the names of the columns, or nil if they have none.
func (m *Model[T]) Columns() []string { return slices.Clone(m.parts.Names) }

// LabelColumn returns the name of the column that held the labels, or "".
func (m *Model[T]) LabelColumn() string { return m.parts.Label }

// Labels returns the label of each class, or nil if the model has no
// classifier. They are sorted: numbers by value, and then words.
func (m *Model[T]) Labels() []string { return slices.Clone(m.parts.Labels) }

// Regresses reports whether the model was trained on targets, and so has values.
func (m *Model[T]) Regresses() bool { return m.parts.Regresses }

// Stages returns the stages that [Model.Transform] applies, in order.
func (m *Model[T]) Stages() []transform.Stage[T] { return slices.Clone(m.first().Stages) }

// Coder returns the coder of transformed rows. For the plain linear model, which needs no
// code, it is that on the Settings.CodeAnchors if there are any.
func (m *Model[T]) Coder() *scheme.Coder[T] { return cmp.Or(m.parts.CodesCoder, m.first().Coder) }

// Anchors implements [lpc.Coder]. They lie among the transformed rows.
func (m *Model[T]) Anchors() blas.Matrix[T] { return m.Coder().Anchors() }

// Width implements [lpc.Coder].
func (m *Model[T]) Width() int { return m.Coder().Width() }

// SumsToOne implements [lpc.Coder].
func (m *Model[T]) SumsToOne() bool { return m.Coder().SumsToOne() }

// NewCodes implements [lpc.Coder].
func (m *Model[T]) NewCodes(rows int) *lpc.Codes[T] { return m.Coder().NewCodes(rows) }

// Parse sets x, which has [Model.Dim] values, to the row for some cells of text, without
// allocating. There is a cell for each column of the training table but the labels, in the
// order of [Model.Columns]. Those of columns that were left out may hold anything.
//
// Numbers may be written as in a file, such as $1,043.84. One that has two readings, such
// as 25,649, follows its column in training, and is an error if that does not tell. The point
// in 25.649 is a decimal one unless that column had points between thousands.
//
// A cell that does not fit its column gives an [lpc.RowError]. So does a gap, unless the model
// takes them. A word that the model has not seen counts as a rare one.
func (m *Model[T]) Parse(x []T, cells []string) error {
	if len(cells) != m.parts.Dim {
		return check.InRow(0, fmt.Errorf("%w: dimension %d, want %d", lpc.ErrShape, len(cells), m.parts.Dim))
	}
	if len(x) != m.dim {
		return wrongRoom(len(x), m.dim, "values")
	}
	offsets := x[len(cells):]
	for j, text := range cells {
		v, offset, err := m.parser.Parse(j, text)
		if x[j] = T(v); err == nil && math.IsInf(float64(x[j]), 0) {
			err = cell.TooLarge(v)
		}
		if err != nil {
			return &lpc.RowError{Col: j, Err: err}
		}
		if len(offsets) > 0 && m.parts.Notations[j].Zone == column.Offset {
			offsets[0], offsets = T(offset), offsets[1:]
		}
	}
	return nil
}

// Transform sets dst, which is as wide as the anchors, to x as the coder sees it.
// That is the space of [Model.Anchors], and of what [lpc.Decode] gives.
func (m *Model[T]) Transform(dst, x []T) error {
	if len(dst) != m.Anchors().Cols {
		return wrongRoom(len(dst), m.Anchors().Cols, "values")
	}
	if err := check.Length(x, m.dim); err != nil {
		return err
	}
	p := m.single.get()
	defer m.single.put(p)
	z := p.Transform(x)
	err := p.Explain(check.Row(z, 0), blas.RowVector(x))
	copy(dst, z)
	return err
}

// Encode implements [lpc.Coder]. A trained model with one anchor and no CodeAnchors has no
// codes to give, and the error then matches [lpc.ErrSetting].
func (m *Model[T]) Encode(dst *lpc.Codes[T], x []T) error {
	if err := m.checkCodes(); err != nil {
		return err
	}
	if err := check.Length(x, m.dim); err != nil {
		return err
	}
	p := m.single.get()
	defer m.single.put(p)
	return p.Explain(m.Coder().Encode(dst, p.Transform(x)), blas.RowVector(x))
}

// EncodeBatch implements [lpc.Coder], with the errors of [Model.Encode].
func (m *Model[T]) EncodeBatch(dst *lpc.Codes[T], rows blas.Matrix[T]) error {
	if err := cmp.Or(m.checkCodes(), check.Shape(rows, m.dim), dst.CheckRoom(rows.Rows, m.Width())); err != nil {
		return err
	}
	if len(m.first().Stages) == 0 {
		return m.Coder().EncodeBatch(dst, rows)
	}
	p := m.batch.get()
	defer m.batch.put(p)
	// The coder keeps its scratch space in dst, so dst itself stands for each block in turn.
	whole := *dst
	defer func() { dst.Index, dst.Weight = whole.Index, whole.Weight }()
	for lo := 0; lo < rows.Rows; lo += m.batch.rows {
		block := rows.Slice(lo, min(lo+m.batch.rows, rows.Rows))
		dst.Index, dst.Weight = whole.Span(lo, lo+block.Rows)
		if err := m.Coder().EncodeBatch(dst, p.TransformBlock(block)); err != nil {
			return check.OffsetRow(p.Explain(err, block), lo)
		}
	}
	return nil
}

func (m *Model[T]) checkCodes() error {
	if m.parts.CodesCoder == nil && m.first().IsLinear() {
		return fmt.Errorf("%w: the model is plainly linear, with one anchor, so every code would be 1; "+
			"for codes, fit a model, or train one with more anchors (Settings.Anchors) "+
			"or with anchors for codes alone (Settings.CodeAnchors)", lpc.ErrSetting)
	}
	return nil
}

func wrongRoom(room, want int, what string) error {
	return fmt.Errorf("%w: room for %d %s, want %d", lpc.ErrShape, room, what, want)
}
