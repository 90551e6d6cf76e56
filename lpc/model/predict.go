package model

import (
	"context"
	"errors"
	"fmt"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/llsvm"
)

// ErrNoClassifier is the error from asking for a label from a model that was not trained on labels.
var ErrNoClassifier = errors.New("the model has no classifier: it was not trained on labels")

// Predict returns the label of x.
func (m *Model[T]) Predict(x []T) (label string, err error) { return m.Scores(nil, x) }

// Scores returns the label of x. Unless dst is nil, it also sets dst to the
// score of each class, in the order of [Model.Labels].
func (m *Model[T]) Scores(dst, x []T) (label string, err error) {
	if m.parts.Labels == nil {
		return "", ErrNoClassifier
	}
	if dst != nil && len(dst) != len(m.parts.Labels) {
		return "", fmt.Errorf("%w: room for %d classes, want %d", lpc.ErrShape, len(dst), len(m.parts.Labels))
	}
	w := m.single.get(m.newSingle)
	defer m.single.put(w)
	if err := m.scoreOne(x, w); err != nil {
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
	return m.scoreBatch(rows, func(i int, scores []T) { m.decide(labels, probabilities, i, scores) })
}

// PredictAll is [Model.PredictBatch] on a number of goroutines, or on
// GOMAXPROCS of them if workers ≤ 0. It gives the same bits and the same
// errors. If ctx ends first, it returns ctx's error.
func (m *Model[T]) PredictAll(ctx context.Context, labels []string, probabilities, rows blas.Matrix[T], workers int) error {
	if err := m.checkBatch(labels, probabilities, rows); err != nil {
		return err
	}
	return m.scoreAll(ctx, rows, workers, func(i int, scores []T) { m.decide(labels, probabilities, i, scores) })
}

// decide sets the results for row i.
func (m *Model[T]) decide(labels []string, probabilities blas.Matrix[T], i int, scores []T) {
	labels[i] = m.parts.Labels[llsvm.Best(scores)]
	if probabilities.Cols != 0 {
		m.parts.Head.Probabilities(probabilities.Row(i), scores)
	}
}

func (m *Model[T]) checkBatch(labels []string, probabilities, rows blas.Matrix[T]) error {
	switch p := probabilities; {
	case m.parts.Labels == nil:
		return ErrNoClassifier
	case len(labels) < rows.Rows:
		return fmt.Errorf("%w: %d rows, but room for %d labels", lpc.ErrShape, rows.Rows, len(labels))
	case p.Cols != 0 && (!p.Valid() || p.Rows < rows.Rows || p.Cols != len(m.parts.Labels)):
		return fmt.Errorf("%w: room for %d×%d probabilities, want %d×%d", lpc.ErrShape, p.Rows, p.Cols, rows.Rows, len(m.parts.Labels))
	}
	return check.Shape(rows, m.Dim())
}
