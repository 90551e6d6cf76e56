package train

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/internal/descent"
	"github.com/localcode/localcode/lpc/internal/pipeline"
	"github.com/localcode/localcode/lpc/model/spec"
	"github.com/localcode/localcode/lpc/transform"
)

// isTable reports whether rows need a stage before they are finite numbers.
func isTable(s column.Schema) bool {
	notNumber := func(t column.Type) bool { return t.Kind != column.Number }
	return s.Missing || s.Len() > s.Dim || slices.ContainsFunc(s.Types, notNumber)
}

// A view is rows of finite features, and any stage that made them of a table.
type view[T kernel.Float] struct {
	rows          blas.Matrix[T]
	stages        []transform.Stage[T]
	categorySizes []int // as [transform.Table] gives them
}

// features is data whose rows are finite numbers, as all but a learned metric needs them.
type features[T kernel.Float] struct {
	spec.Data[T]
	known       int                  // the first rows, which alone may set any statistic
	tableStages []transform.Stage[T] // that made the rows
	words       view[T]              // the same rows with one feature for each category, if there are any
}

func (f features[T]) hasWords() bool { return f.words.categorySizes != nil }

func (f features[T]) knownRows() blas.Matrix[T] { return f.Rows.Slice(0, f.known) }

// newFeatures checks the data, completes its schema, and makes features of any table. Unless the
// task is nil, it takes the season only of dates along which that repeats.
func newFeatures[T kernel.Float](
	ctx context.Context, d spec.Data[T], known int, t *task[T], workers int,
) (f features[T], err error) {
	s := d.Schema.Clone()
	s.Dim, s.Label, s.Density = d.Rows.Cols-len(s.Offsets()), cmp.Or(d.LabelColumn, s.Label), nil
	if d.Columns != nil {
		s.Names = slices.Clone(d.Columns)
	}
	if err := cmp.Or(check.Size(d.Rows), s.Check()); err != nil {
		return f, err
	}
	s.Density = density(d.Rows.Slice(0, known), s.Dim)
	f.Data, f.Schema, f.known = d, s, known
	if isTable(s) {
		if err := f.encodeTable(ctx, t, workers); err != nil {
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

// encodeTable replaces the rows and the anchors of a table by their features.
func (f *features[T]) encodeTable(ctx context.Context, t *task[T], workers int) (err error) {
	checkAll := func(rows blas.Matrix[T]) error {
		err := check.Shape(rows, f.Schema.Len())
		for i := 0; i < rows.Rows && err == nil; i++ {
			err = pipeline.CheckRow(f.Schema, rows.Row(i), i)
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
		case kind == column.Date && (t == nil || descent.Seasonal(f.knownRows(), j, t.loss(f.known, 0))):
			seasonal = append(seasonal, j)
		}
	}
	encode := func(indicators int) (v view[T], err error) {
		stage, sizes := transform.Table(f.knownRows(), f.Schema, indicators, seasonal...)
		v.stages, v.categorySizes = []transform.Stage[T]{stage}, sizes
		v.rows, err = applyStages(ctx, v.stages, f.Rows, false, workers)
		return v, err
	}
	if categories > 0 {
		if f.words, err = encode(0); err != nil {
			return err
		}
	}
	// The indicators are bounded, so that the width does not grow with the words.
	const inAll, leastEach, mostEach = 256, 3, 32
	flat, err := encode(min(max(leastEach, inAll/max(categories, 1)), mostEach))
	if err != nil {
		return err
	}
	f.Rows, f.tableStages, f.Disposable = flat.rows, flat.stages, true
	f.Anchors, err = applyStages(ctx, f.tableStages, f.Anchors, false, 1)
	return err
}

// density returns the share of some rows in which each of dim columns is not 0. If the
// first never is, a sparse file shows its own base, and the result is nil.
func density[T kernel.Float](rows blas.Matrix[T], dim int) []float32 {
	const enough = 1024
	shares, sampled := make([]float32, dim), float32(min(rows.Rows, enough))
	for _, i := range sample.Indices(rows.Rows, enough) {
		for j, v := range rows.Row(i)[:dim] {
			if v != 0 {
				shares[j]++
			}
		}
	}
	if shares[0] == sampled {
		return nil
	}
	for j := range shares {
		shares[j] /= sampled
	}
	return shares
}
