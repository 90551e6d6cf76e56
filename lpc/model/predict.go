package model

import (
	"context"
	"errors"
	"fmt"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/llsvm"
)

// The errors from asking a model for what it was not trained to predict.
var (
	ErrNoClassifier = errors.New("the model has no classifier: it was not trained on labels")
	ErrNoRegression = errors.New("the model predicts no numbers: it was not trained for regression")
)

// Predict returns the label of x.
func (m *Model[T]) Predict(x []T) (label string, err error) { return m.Scores(nil, x) }

// Scores returns the label of x. Unless dst is nil, it also sets dst to the
// score of each class, in the order of [Model.Labels].
func (m *Model[T]) Scores(dst, x []T) (label string, err error) {
	if m.parts.Labels == nil {
		return "", ErrNoClassifier
	}
	if dst != nil && len(dst) != len(m.parts.Labels) {
		return "", wrongRoom(len(dst), len(m.parts.Labels), "classes")
	}
	best, err := m.scoreRow(dst, x)
	if err != nil {
		return "", err
	}
	return m.parts.Labels[best], nil
}

// Probabilities is [Model.Scores] with calibrated probabilities in place of
// the scores. The label is always that of the most probable class.
func (m *Model[T]) Probabilities(dst, x []T) (label string, err error) {
	label, err = m.Scores(dst, x)
	if err == nil && dst != nil {
		m.first().Head.Probabilities(dst, dst)
	}
	return label, err
}

// Value returns the prediction for x: the mean of the targets there, or their Settings.Quantile.
// It is a float64 in either precision, so that a large offset in the targets costs no accuracy.
func (m *Model[T]) Value(x []T) (float64, error) {
	if !m.Regresses() {
		return 0, ErrNoRegression
	}
	var score [1]T
	if _, err := m.scoreRow(score[:], x); err != nil {
		return 0, err
	}
	return m.parts.Value(float64(score[0])), nil
}

// scoreRow copies the scores of x to dst, and returns the index of the greatest.
func (m *Model[T]) scoreRow(dst, x []T) (best int, err error) {
	if err := check.Length(x, m.dim); err != nil {
		return 0, err
	}
	p := m.single.get()
	defer m.single.put(p)
	scores, err := p.Score(x)
	if err != nil {
		return 0, err
	}
	copy(dst, scores)
	return llsvm.Best(scores), nil
}

// PredictBatch sets labels[i] to the label of row i, working on the calling
// goroutine. Unless probabilities is the zero Matrix, its row i gets those of
// the classes. After a bad row, the error is an [lpc.RowError] that names the
// lowest one, and the results before it are valid.
func (m *Model[T]) PredictBatch(labels []string, probabilities, rows blas.Matrix[T]) error {
	if err := m.checkLabelRoom(labels, probabilities, rows); err != nil {
		return err
	}
	return m.predictRange(context.Background(), results[T]{labels, probabilities, nil}, rows, 0, rows.Rows)
}

// PredictAll is [Model.PredictBatch] on a number of goroutines, or on
// GOMAXPROCS of them if workers ≤ 0. It gives the same bits and the same
// errors. If ctx ends first, it returns ctx's error.
func (m *Model[T]) PredictAll(
	ctx context.Context, labels []string, probabilities, rows blas.Matrix[T], workers int,
) error {
	if err := m.checkLabelRoom(labels, probabilities, rows); err != nil {
		return err
	}
	return parallel.For(ctx, rows.Rows, m.batch.rows, workers, func(lo, hi int) error {
		return m.predictRange(ctx, results[T]{labels, probabilities, nil}, rows, lo, hi)
	})
}

// ValueBatch sets values[i] to the prediction for row i, as [Model.PredictBatch] sets labels.
func (m *Model[T]) ValueBatch(values []float64, rows blas.Matrix[T]) error {
	if err := m.checkValueRoom(values, rows); err != nil {
		return err
	}
	return m.predictRange(context.Background(), results[T]{values: values}, rows, 0, rows.Rows)
}

// ValueAll is [Model.ValueBatch] on a number of goroutines, as [Model.PredictAll] is.
func (m *Model[T]) ValueAll(ctx context.Context, values []float64, rows blas.Matrix[T], workers int) error {
	if err := m.checkValueRoom(values, rows); err != nil {
		return err
	}
	return parallel.For(ctx, rows.Rows, m.batch.rows, workers, func(lo, hi int) error {
		return m.predictRange(ctx, results[T]{values: values}, rows, lo, hi)
	})
}

// results are where a batch's predictions go: labels and any probabilities, or else values.
type results[T kernel.Float] struct {
	labels        []string
	probabilities blas.Matrix[T]
	values        []float64
}

// predictRange sets the results for rows lo to hi−1, a block at a time, and stops at a bad row.
func (m *Model[T]) predictRange(ctx context.Context, dst results[T], rows blas.Matrix[T], lo, hi int) error {
	p := m.batch.get()
	defer m.batch.put(p)
	for ; lo < hi; lo += m.batch.rows {
		scores, err := p.ScoreBlock(ctx, rows.Slice(lo, min(lo+m.batch.rows, hi)))
		for i := range scores.Rows {
			if m.Regresses() {
				dst.values[lo+i] = m.parts.Value(float64(scores.Row(i)[0]))
				continue
			}
			dst.labels[lo+i] = m.parts.Labels[llsvm.Best(scores.Row(i))]
			if dst.probabilities.Cols != 0 {
				m.first().Head.Probabilities(dst.probabilities.Row(lo+i), scores.Row(i))
			}
		}
		if err != nil {
			return check.OffsetRow(err, lo)
		}
	}
	return nil
}

func (m *Model[T]) checkLabelRoom(labels []string, probabilities, rows blas.Matrix[T]) error {
	switch p, classes := probabilities, len(m.parts.Labels); {
	case classes == 0:
		return ErrNoClassifier
	case len(labels) < rows.Rows:
		return wrongRoom(len(labels), rows.Rows, "labels")
	case p.Cols != 0 && (!p.Valid() || p.Rows < rows.Rows || p.Cols != classes):
		return fmt.Errorf("%w: room for %d×%d probabilities, want %d×%d",
			lpc.ErrShape, p.Rows, p.Cols, rows.Rows, classes)
	}
	return check.Shape(rows, m.dim)
}

func (m *Model[T]) checkValueRoom(values []float64, rows blas.Matrix[T]) error {
	switch {
	case !m.Regresses():
		return ErrNoRegression
	case len(values) < rows.Rows:
		return wrongRoom(len(values), rows.Rows, "values")
	}
	return check.Shape(rows, m.dim)
}
