package model

import (
	"context"
	"errors"
	"fmt"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/lpc"
)

// ErrNoRegression is the error from asking for a value from a model that was not trained on targets.
var ErrNoRegression = errors.New("the model predicts no numbers: it was not trained for regression")

// Regresses reports whether the model was trained on targets, and so has values.
func (m *Model[T]) Regresses() bool { return m.parts.Regresses }

// Value returns the prediction for x: the mean of the targets there, or their [Settings].Quantile.
// It is a float64 in either precision, so that a large offset in the targets costs no accuracy.
func (m *Model[T]) Value(x []T) (float64, error) {
	if !m.Regresses() {
		return 0, ErrNoRegression
	}
	w := m.single.get(m.newSingle)
	defer m.single.put(w)
	if err := m.scoreOne(x, w); err != nil {
		return 0, err
	}
	return m.value(w.scores.Data[0]), nil
}

func (m *Model[T]) value(score T) float64 { return m.parts.Value(float64(score)) }

// ValueBatch sets values[i] to the prediction for row i, working on the calling goroutine.
// After a bad row, the error is an [lpc.RowError] that names the lowest one, and the
// values before it are valid.
func (m *Model[T]) ValueBatch(values []float64, rows blas.Matrix[T]) error {
	if err := m.checkValues(values, rows); err != nil {
		return err
	}
	return m.scoreBatch(rows, func(i int, scores []T) { values[i] = m.value(scores[0]) })
}

// ValueAll is [Model.ValueBatch] on a number of goroutines, as [Model.PredictAll] is.
func (m *Model[T]) ValueAll(ctx context.Context, values []float64, rows blas.Matrix[T], workers int) error {
	if err := m.checkValues(values, rows); err != nil {
		return err
	}
	return m.scoreAll(ctx, rows, workers, func(i int, scores []T) { values[i] = m.value(scores[0]) })
}

func (m *Model[T]) checkValues(values []float64, rows blas.Matrix[T]) error {
	switch {
	case !m.Regresses():
		return ErrNoRegression
	case len(values) < rows.Rows:
		return fmt.Errorf("%w: %d rows, but room for %d values", lpc.ErrShape, rows.Rows, len(values))
	}
	return check.Shape(rows, m.Dim())
}
