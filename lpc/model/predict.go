package model

import (
	"context"
	"errors"
	"fmt"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/llsvm"
)

// ErrNoClassifier is the error from asking a model that [Fit] made to predict.
var ErrNoClassifier = errors.New("the model has no classifier: it was fitted, not trained")

// Predict returns the label of x.
func (m *Model[T]) Predict(x []T) (label string, err error) { return m.Scores(nil, x) }

// Scores returns the label of x. Unless dst is nil, it also sets dst to the
// score of each class, in the order of [Model.Labels].
func (m *Model[T]) Scores(dst, x []T) (label string, err error) {
	if m.parts.Head == nil {
		return "", ErrNoClassifier
	}
	if dst != nil && len(dst) != len(m.parts.Labels) {
		return "", fmt.Errorf("%w: room for %d classes, want %d", lpc.ErrShape, len(dst), len(m.parts.Labels))
	}
	w := m.single.get(m.newSingle)
	defer m.single.put(w)
	if err := m.encodeOne(w.codes, x, w); err != nil {
		return "", err
	}
	if err := m.parts.Head.Score(w.scores, w.rows, w.codes); err != nil {
		return "", err
	}
	copy(dst, w.scores.Data)
	return m.parts.Labels[llsvm.Best(w.scores.Data)], nil
}

// Probabilities is [Model.Scores] with calibrated probabilities in place of
// the scores. The label is always that of the most probable class.
func (m *Model[T]) Probabilities(dst, x []T) (label string, err error) {
	label, err = m.Scores(dst, x)
	if err == nil && dst != nil {
		m.parts.Head.Probabilities(dst, dst)
	}
	return label, err
}

// PredictBatch sets labels[i] to the label of row i, working on the calling
// goroutine. Unless probabilities is the zero Matrix, its row i gets those of
// the classes. After a bad row, the error is an [lpc.RowError] that names the
// lowest one, and the results before it are valid.
func (m *Model[T]) PredictBatch(labels []string, probabilities, rows blas.Matrix[T]) error {
	if err := m.checkBatch(labels, probabilities, rows); err != nil {
		return err
	}
	w := m.batch.get(m.newBatch)
	defer m.batch.put(w)
	for lo := 0; lo < rows.Rows; lo += w.rows.Rows {
		if err := m.predictBlock(labels, probabilities, rows, lo, w); err != nil {
			return err
		}
	}
	return nil
}

// PredictAll is [Model.PredictBatch] on a number of goroutines, or on
// GOMAXPROCS of them if workers ≤ 0. It gives the same bits and the same
// errors. If ctx ends first, it returns ctx's error.
func (m *Model[T]) PredictAll(ctx context.Context, labels []string, probabilities, rows blas.Matrix[T], workers int) error {
	if err := m.checkBatch(labels, probabilities, rows); err != nil {
		return err
	}
	return parallel.For(ctx, rows.Rows, m.blockRows(), workers, func(lo, _ int) error {
		w := m.batch.get(m.newBatch)
		defer m.batch.put(w)
		w.codes.Watch(ctx)
		defer w.codes.Watch(context.Background())
		return m.predictBlock(labels, probabilities, rows, lo, w)
	})
}

func (m *Model[T]) checkBatch(labels []string, probabilities, rows blas.Matrix[T]) error {
	switch p := probabilities; {
	case m.parts.Head == nil:
		return ErrNoClassifier
	case len(labels) < rows.Rows:
		return fmt.Errorf("%w: %d rows, but room for %d labels", lpc.ErrShape, rows.Rows, len(labels))
	case p.Cols != 0 && (!p.Valid() || p.Rows < rows.Rows || p.Cols != len(m.parts.Labels)):
		return fmt.Errorf("%w: room for %d×%d probabilities, want %d×%d", lpc.ErrShape, p.Rows, p.Cols, rows.Rows, len(m.parts.Labels))
	}
	return check.Shape(rows, m.Dim())
}

// predictBlock does the block that begins at row lo.
func (m *Model[T]) predictBlock(labels []string, probabilities, rows blas.Matrix[T], lo int, w *workspace[T]) error {
	scores, err := m.scoreBlock(rows.Slice(lo, min(lo+w.rows.Rows, rows.Rows)), w)
	for i := range scores.Rows {
		labels[lo+i] = m.parts.Labels[llsvm.Best(scores.Row(i))]
		if probabilities.Cols != 0 {
			m.parts.Head.Probabilities(probabilities.Row(lo+i), scores.Row(i))
		}
	}
	return check.OffsetRow(err, lo)
}

// scoreBlock returns the scores of the rows before any bad one.
func (m *Model[T]) scoreBlock(rows blas.Matrix[T], w *workspace[T]) (blas.Matrix[T], error) {
	err := m.encodeBlock(w.codes, rows, w)
	good := check.RowsBefore(err, rows.Rows)
	if earlier := m.parts.Head.Score(w.scores, w.rows.Slice(0, good), w.codes); earlier != nil {
		err, good = earlier, check.RowsBefore(earlier, good)
	}
	return w.scores.Slice(0, good), err
}
