package model

import (
	"context"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/parallel"
)

// scoreOne leaves the head's scores for x in the workspace.
func (m *Model[T]) scoreOne(x []T, w *workspace[T]) error {
	if err := m.encodeOne(m.parts.Coder, w.codes, x, w); err != nil {
		return err
	}
	return m.parts.Head.Score(w.scores, w.rows, w.codes)
}

// scoreBatch passes on the scores of each row before any bad one.
func (m *Model[T]) scoreBatch(rows blas.Matrix[T], use func(row int, scores []T)) error {
	w := m.batch.get(m.newBatch)
	defer m.batch.put(w)
	for lo := 0; lo < rows.Rows; lo += w.rows.Rows {
		if err := m.useBlock(rows, lo, w, use); err != nil {
			return err
		}
	}
	return nil
}

// scoreAll is scoreBatch on a number of goroutines.
func (m *Model[T]) scoreAll(ctx context.Context, rows blas.Matrix[T], workers int, use func(row int, scores []T)) error {
	return parallel.For(ctx, rows.Rows, m.blockRows(), workers, func(lo, _ int) error {
		w := m.batch.get(m.newBatch)
		defer m.batch.put(w)
		w.codes.Watch(ctx)
		defer w.codes.Watch(context.Background())
		return m.useBlock(rows, lo, w, use)
	})
}

// useBlock does the block that begins at row lo.
func (m *Model[T]) useBlock(rows blas.Matrix[T], lo int, w *workspace[T], use func(row int, scores []T)) error {
	scores, err := m.scoreBlock(rows.Slice(lo, min(lo+w.rows.Rows, rows.Rows)), w)
	for i := range scores.Rows {
		use(lo+i, scores.Row(i))
	}
	return check.OffsetRow(err, lo)
}

// scoreBlock returns the scores of the rows before any bad one.
func (m *Model[T]) scoreBlock(rows blas.Matrix[T], w *workspace[T]) (blas.Matrix[T], error) {
	err := m.encodeBlock(m.parts.Coder, w.codes, rows, w)
	good := check.RowsBefore(err, rows.Rows)
	if earlier := m.parts.Head.Score(w.scores, w.rows.Slice(0, good), w.codes); earlier != nil {
		err, good = earlier, check.RowsBefore(earlier, good)
	}
	return w.scores.Slice(0, good), err
}
