package check

import (
	"errors"
	"fmt"
	"math"

	"github.com/localcode/localcode/internal/dense"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/special"
)

// Limits on input.
const (
	// MaxDim is the greatest number of columns.
	MaxDim = 1 << 20
	// MaxMagnitude bounds every value, so that squared distances are finite in
	// float64. All of float32 lies within it.
	MaxMagnitude = 1e140
)

// Points returns an error unless points is a well-formed matrix, with at
// least one row and one column, whose values are all usable.
func Points[T fp.Float](points dense.Matrix[T]) error {
	if err := Size(points); err != nil {
		return err
	}
	for i := range points.Rows {
		if err := Row(dense.Row(points, i), i); err != nil {
			return err
		}
	}
	return nil
}

// Size is [Points] without a look at the values.
func Size[T fp.Float](points dense.Matrix[T]) error {
	if points.Rows < 1 || points.Rows > math.MaxInt32 || points.Cols < 1 || points.Cols > MaxDim {
		return fmt.Errorf("%w: %d×%d, want 1 to %d rows and 1 to %d columns",
			ErrShape, points.Rows, points.Cols, math.MaxInt32, MaxDim)
	}
	return Shape(points, points.Cols)
}

// Shape returns an error unless rows is a well-formed matrix that is
// empty or has dim columns.
func Shape[T fp.Float](rows dense.Matrix[T], dim int) error {
	switch {
	case !dense.Valid(rows):
		return fmt.Errorf("%w: %d values do not hold a %d×%d matrix with stride %d",
			ErrShape, len(rows.Data), rows.Rows, rows.Cols, rows.Stride)
	case rows.Rows > 0 && rows.Cols != dim:
		return wrongDim(rows.Cols, dim)
	}
	return nil
}

func wrongDim(got, want int) error {
	return InRow(0, fmt.Errorf("%w: dimension %d, want %d", ErrShape, got, want))
}

// Length is [Shape] for a single row.
func Length[T fp.Float](x []T, dim int) error {
	if len(x) == dim {
		return nil
	}
	return wrongDim(len(x), dim)
}

// Row returns a [RowError] for the given row if a value of x is NaN,
// infinite or beyond [MaxMagnitude].
func Row[T fp.Float](x []T, row int) error {
	if float64(special.SqNorm(x)) < MaxMagnitude*MaxMagnitude {
		return nil
	}
	for col, v := range x {
		switch v := float64(v); {
		case math.IsNaN(v) || math.IsInf(v, 0):
			return &RowError{Row: row, Col: col, Err: fmt.Errorf("%v is %w", v, ErrNotFinite)}
		case math.Abs(v) > MaxMagnitude:
			err := fmt.Errorf("%v is %w: the limit is ±%v", v, ErrRange, MaxMagnitude)
			return &RowError{Row: row, Col: col, Err: err}
		}
	}
	return nil
}

// Spread is [Points], but also refuses points so close together that their
// squared distances underflow in float64, which would make them look like duplicates.
func Spread[T fp.Float](points dense.Matrix[T]) error {
	if err := Points(points); err != nil {
		return err
	}
	const least = 1 / MaxMagnitude
	spread, first := 0.0, dense.Row(points, 0)
	for i := 1; i < points.Rows && spread < least; i++ {
		for j, v := range dense.Row(points, i) {
			spread = max(spread, math.Abs(float64(v)-float64(first[j])))
		}
	}
	if 0 < spread && spread < least {
		return fmt.Errorf("a spread of %g is %w: it must be at least %g", spread, ErrRange, least)
	}
	return nil
}

// Targets returns an error unless there is a usable target for each of a number of rows.
func Targets(targets []float64, rows int) error {
	if len(targets) != rows {
		return fmt.Errorf("%w: %d targets for %d rows", ErrShape, len(targets), rows)
	}
	if e, ok := errors.AsType[*RowError](Row(targets, 0)); ok {
		return InRow(e.Col, fmt.Errorf("its target: %w", e.Err))
	}
	return nil
}

// Weights returns an error unless there are none, or one between two limits for each row.
func Weights(weights []float64, rows int, least, most float64) error {
	if weights != nil && len(weights) != rows {
		return fmt.Errorf("%w: %d weights for %d rows", ErrShape, len(weights), rows)
	}
	for i, w := range weights {
		if math.IsNaN(w) || math.IsInf(w, 0) {
			return InRow(i, fmt.Errorf("its weight %v is %w", w, ErrNotFinite))
		} else if w < least || w > most {
			return InRow(i, fmt.Errorf("its weight %v is %w: it must lie between %g and %g", w, ErrRange, least, most))
		}
	}
	return nil
}
