package check

import (
	"errors"
	"fmt"
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/kernel"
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
func Points[T kernel.Float](points blas.Matrix[T]) error {
	if err := Size(points); err != nil {
		return err
	}
	for i := range points.Rows {
		if err := Row(points.Row(i), i); err != nil {
			return err
		}
	}
	return nil
}

// Size is [Points] without a look at the values.
func Size[T kernel.Float](points blas.Matrix[T]) error {
	if points.Rows < 1 || points.Rows > math.MaxInt32 || points.Cols < 1 || points.Cols > MaxDim {
		return fmt.Errorf("%w: %d×%d, want 1 to %d rows and 1 to %d columns",
			ErrShape, points.Rows, points.Cols, math.MaxInt32, MaxDim)
	}
	return Shape(points, points.Cols)
}

// Shape returns an error unless rows is a well-formed matrix that is
// empty or has dim columns.
func Shape[T kernel.Float](rows blas.Matrix[T], dim int) error {
	switch {
	case !rows.Valid():
		return fmt.Errorf("%w: %d values do not hold a %d×%d matrix with stride %d",
			ErrShape, len(rows.Data), rows.Rows, rows.Cols, rows.Stride)
	case rows.Rows > 0 && rows.Cols != dim:
		return &RowError{Col: -1, Err: fmt.Errorf("%w: dimension %d, want %d", ErrShape, rows.Cols, dim)}
	}
	return nil
}

// Length is [Shape] for a single row.
func Length[T kernel.Float](x []T, dim int) error {
	if len(x) == dim {
		return nil
	}
	return Shape(blas.RowVector(x), dim)
}

// Row returns a [RowError] for the given row if a value of x is NaN,
// infinite or beyond [MaxMagnitude].
func Row[T kernel.Float](x []T, row int) error {
	if float64(kernel.Dot(x, x)) < MaxMagnitude*MaxMagnitude {
		return nil
	}
	for col, v := range x {
		switch v := float64(v); {
		case math.IsNaN(v) || math.IsInf(v, 0):
			return &RowError{Row: row, Col: col, Err: fmt.Errorf("%v is %w", v, ErrNotFinite)}
		case math.Abs(v) > MaxMagnitude:
			return &RowError{Row: row, Col: col, Err: fmt.Errorf("%v is %w: the limit is ±%v", v, ErrRange, MaxMagnitude)}
		}
	}
	return nil
}

// Spread is [Points], but also refuses points so close together that their
// squared distances underflow in float64, which would make them look like duplicates.
func Spread[T kernel.Float](points blas.Matrix[T]) error {
	if err := Points(points); err != nil {
		return err
	}
	const least = 1 / MaxMagnitude
	spread, first := 0.0, points.Row(0)
	for i := 1; i < points.Rows && spread < least; i++ {
		for j, v := range points.Row(i) {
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
