package model

import (
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/llsvm"
	"github.com/localcode/localcode/lpc/scheme"
)

// A Model is preprocessing and a coder, with a classifier if it was trained. It
// is itself an [lpc.Coder], of rows that have not been preprocessed.
type Model[T kernel.Float] struct {
	transform   transform[T]
	coder       *scheme.Coder[T]
	classifier  *llsvm.Classifier[T]
	labels      []string
	columns     []string
	labelColumn string

	// Scratch space. That for single rows is small, since a busy server keeps many.
	single, batch freeList[*workspace[T]]
}

// A workspace is the scratch space for a block of rows.
type workspace[T kernel.Float] struct {
	rows, tile blas.Matrix[T]
	codes      *lpc.Codes[T]
	scores     *llsvm.Scores[T]
}

func (m *Model[T]) newWorkspace(rows int) *workspace[T] {
	w := &workspace[T]{rows: blas.NewMatrix[T](rows, m.transform.width()), tile: m.transform.newTile()}
	if m.classifier != nil {
		w.codes = m.coder.NewCodes(rows)
		w.scores = m.classifier.NewScores(rows, w.codes.Width)
	}
	return w
}

func (m *Model[T]) newSingle() *workspace[T] { return m.newWorkspace(1) }
func (m *Model[T]) newBatch() *workspace[T]  { return m.newWorkspace(m.blockRows()) }

// blockRows returns a number of whole tiles that stays in cache.
func (m *Model[T]) blockRows() int {
	const unit = 3 * kernel.MaxLanes // and a multiple of tileRows
	return unit * min(max(1, (1<<18)/m.transform.width()/unit), 3)
}

// Dim returns the number of values in a row.
func (m *Model[T]) Dim() int { return m.transform.dim }

// Columns returns the names of a row's values, or nil if they have none.
func (m *Model[T]) Columns() []string { return slices.Clone(m.columns) }

// LabelColumn returns the name of the column that held the labels, or "".
func (m *Model[T]) LabelColumn() string { return m.labelColumn }

// Labels returns the label of each class, or nil if the model has no
// classifier. They are sorted: numbers by value, and then words.
func (m *Model[T]) Labels() []string { return slices.Clone(m.labels) }

// Preprocessing returns what the model does to a row before it encodes it.
func (m *Model[T]) Preprocessing() Preprocessing { return m.transform.kind }

// Components returns the number of principal components to which preprocessed
// rows are reduced, or 0 if they are not.
func (m *Model[T]) Components() int {
	if m.transform.width() == m.Dim() {
		return 0
	}
	return m.transform.width()
}

// Coder returns the coder of preprocessed rows.
func (m *Model[T]) Coder() *scheme.Coder[T] { return m.coder }

// Anchors implements [lpc.Coder]. They lie among the preprocessed rows.
func (m *Model[T]) Anchors() blas.Matrix[T] { return m.coder.Anchors() }

// SumsToOne implements [lpc.Coder].
func (m *Model[T]) SumsToOne() bool { return m.coder.SumsToOne() }

// NewCodes implements [lpc.Coder].
func (m *Model[T]) NewCodes(rows int) *lpc.Codes[T] { return m.coder.NewCodes(rows) }

// Encode implements [lpc.Coder].
func (m *Model[T]) Encode(dst *lpc.Codes[T], x []T) error {
	w := m.single.get(m.newSingle)
	defer m.single.put(w)
	return m.encodeOne(dst, x, w)
}

func (m *Model[T]) encodeOne(dst *lpc.Codes[T], x []T, w *workspace[T]) error {
	if err := check.Shape(blas.RowVector(x), m.Dim()); err != nil {
		return err
	}
	m.transform.applyOne(w.rows.Row(0), x, w.tile)
	return blame(m.coder.Encode(dst, w.rows.Row(0)), blas.RowVector(x))
}

// EncodeBatch implements [lpc.Coder].
func (m *Model[T]) EncodeBatch(dst *lpc.Codes[T], rows blas.Matrix[T]) error {
	if m.transform.kind == None && m.transform.projection == nil {
		return m.coder.EncodeBatch(dst, rows)
	}
	if err := check.Shape(rows, m.Dim()); err != nil {
		return err
	}
	w := m.batch.get(m.newBatch)
	defer m.batch.put(w)
	return dst.EachSlice(rows.Rows, w.rows.Rows, func(lo, hi int) error {
		return check.OffsetRow(m.encodeBlock(dst, rows.Slice(lo, hi), w), lo)
	})
}

func (m *Model[T]) encodeBlock(dst *lpc.Codes[T], rows blas.Matrix[T], w *workspace[T]) error {
	m.transform.applyAll(w.rows, rows, w.tile)
	return blame(m.coder.EncodeBatch(dst, w.rows.Slice(0, rows.Rows)), rows)
}
