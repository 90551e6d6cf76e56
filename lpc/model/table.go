package model

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/internal/cell"
	"github.com/localcode/localcode/lpc/internal/descent"
	"github.com/localcode/localcode/lpc/transform"
)

// Schema describes the rows that the model takes. Package lpc/dataset reads files by it.
func (m *Model[T]) Schema() column.Schema { return m.parts.Clone() }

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
	if len(x) != m.Dim() {
		return fmt.Errorf("%w: room for %d values, want %d", lpc.ErrShape, len(x), m.Dim())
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

// isTable reports whether rows need a stage before they are finite numbers.
func isTable(s column.Schema) bool {
	return s.Missing || s.Len() > s.Dim || slices.ContainsFunc(s.Types, func(t column.Type) bool { return t.Kind != column.Number })
}

// checkRow returns an error about the first value of a row that does not follow the schema.
func checkRow[T kernel.Float](s column.Schema, x []T, row int) error {
	for j, value := range x {
		var err error
		switch v, kind := float64(value), s.Kind(j); {
		case kind == column.LeftOut, s.Missing && math.IsNaN(v):
		case kind == column.Category && !math.IsNaN(v) && (v != math.Trunc(v) || v < 0 || v > float64(len(s.Types[j].Words))):
			err = fmt.Errorf("%v is %w: the category has the whole values 0 to %d", v, lpc.ErrRange, len(s.Types[j].Words))
		default:
			err = cell.InRange(v)
		}
		if err != nil {
			return &lpc.RowError{Row: row, Col: j, Err: err}
		}
	}
	return nil
}

// A view is rows of finite features, and any stage that made them of a table.
type view[T kernel.Float] struct {
	rows   blas.Matrix[T]
	stages []transform.Stage[T]
	sizes  []int // of the features that are categories; see [transform.Table]
}

// features is data whose rows are finite numbers, as all but a learned metric needs them.
type features[T kernel.Float] struct {
	Data[T]
	front []transform.Stage[T] // that made the rows
	words view[T]              // the same rows with one feature for each category, if there are any
}

// whole returns the rows in the form that tells most of them apart.
func (f features[T]) whole() blas.Matrix[T] {
	if f.words.sizes != nil {
		return f.words.rows
	}
	return f.Rows
}

// prepare checks the data, completes its schema, and makes features of any table. Given the
// loss that is to be learnt, it takes the season only of dates along which that repeats.
func (d Data[T]) prepare(ctx context.Context, loss descent.Loss[T], workers int) (f features[T], err error) {
	s := d.Schema.Clone()
	s.Dim, s.Label, s.Density = d.Rows.Cols-len(s.Offsets()), cmp.Or(d.LabelColumn, s.Label), nil
	if d.Columns != nil {
		s.Names = slices.Clone(d.Columns)
	}
	if err := cmp.Or(check.Size(d.Rows), s.Check()); err != nil {
		return f, err
	}
	s.Density = density(d.Rows, s.Dim)
	f.Data, f.Schema = d, s
	if isTable(s) {
		if err := f.flatten(ctx, loss, workers); err != nil {
			return f, err
		}
	}
	if f.Anchors.Rows != 0 {
		if err := cmp.Or(check.Shape(f.Anchors, f.Rows.Cols), check.Points(f.Anchors)); err != nil {
			return f, fmt.Errorf("anchors: %w", err)
		}
	}
	return f, check.Spread(f.Rows)
}

// flatten replaces the rows and the anchors of a table by their features.
func (f *features[T]) flatten(ctx context.Context, loss descent.Loss[T], workers int) (err error) {
	checkAll := func(rows blas.Matrix[T]) error {
		err := check.Shape(rows, f.Schema.Len())
		for i := 0; i < rows.Rows && err == nil; i++ {
			err = checkRow(f.Schema, rows.Row(i), i)
		}
		return err
	}
	if err := checkAll(f.Rows); err != nil {
		return err
	}
	if err := checkAll(f.Anchors); err != nil {
		return fmt.Errorf("anchors: %w", err)
	}
	categories, seasonal := 0, []int{}
	for j := range f.Schema.Dim {
		switch kind := f.Schema.Kind(j); {
		case kind == column.Category:
			categories++
		case kind == column.Date && (loss == nil || descent.Seasonal(f.Rows, j, loss)):
			seasonal = append(seasonal, j)
		}
	}
	look := func(indicators int) (v view[T], err error) {
		stage, sizes := transform.Table(f.Rows, f.Schema, indicators, seasonal...)
		v.stages, v.sizes = []transform.Stage[T]{stage}, sizes
		v.rows, err = applied(ctx, v.stages, f.Rows, false, workers)
		return v, err
	}
	if categories > 0 {
		if f.words, err = look(0); err != nil {
			return err
		}
	}
	// The indicators are bounded, so that the width does not grow with the words.
	flat, err := look(min(max(3, 256/max(categories, 1)), 32))
	if err != nil {
		return err
	}
	f.Rows, f.front, f.Disposable = flat.rows, flat.stages, true
	f.Anchors, err = applied(ctx, f.front, f.Anchors, false, 1)
	return err
}

// density returns the share of some rows in which each of dim columns is not 0. If the
// first never is, a sparse file shows its own base, and the result is nil.
func density[T kernel.Float](rows blas.Matrix[T], dim int) []float32 {
	shares, sampled := make([]float32, dim), float32(0)
	for _, i := range sample.Indices(rows.Rows, 1024) {
		for j, v := range rows.Row(i)[:dim] {
			if v != 0 {
				shares[j]++
			}
		}
		sampled++
	}
	if shares[0] == sampled {
		return nil
	}
	for j := range shares {
		shares[j] /= sampled
	}
	return shares
}
