package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/model/spec"
)

// examples are the rows to learn from, and after them any validation rows. Each has a positive weight.
type examples[T kernel.Float] struct {
	spec.Data[T]
	known   int   // the rows to learn from
	given   int   // how many they were before their copies were merged
	origins []int // each row's number in the data or the validation rows
	units   []int // of the known rows: those with the same number are held out together
	holdOut spec.HoldOut
}

// gather returns the examples of some data. It drops the rows that have no weight, and merges the
// copies of a row into one with their total. So a weight of 2 and a row given twice are the same from here on.
//
// Where new rows are likely to equal a given one, its equals are separate observations, and must be free to
// fall on both sides. They stay apart, and a weight that counts them is split.
func gather[T kernel.Float](ctx context.Context, d spec.Data[T], validation spec.Examples) (examples[T], error) {
	ex := examples[T]{Data: d, holdOut: spec.RandomRows}
	rows, weights, err := weighted(d)
	if err != nil {
		return ex, err
	}
	c, err := findCopies(ctx, d, rows)
	if err != nil {
		return ex, err
	}
	n := len(rows)
	ex.given, ex.origins, ex.units, ex.Weights = n, make([]int, 0, n), make([]int, 0, n), make([]float64, 0, n)
	add := func(row, unit int, weight float64) {
		ex.origins, ex.units, ex.Weights = append(ex.origins, row), append(ex.units, unit), append(ex.Weights, weight)
	}
	one, places := c.observation(weights), make([]int, n)
	for i, row := range rows {
		switch places[i] = len(ex.Weights); {
		case c.byChance || c.common(i):
			parts := max(1, math.Round(weights[i]/one))
			for range int(parts) {
				add(row, n+len(ex.units), weights[i]/parts)
			}
		case c.original[i] < i:
			ex.Weights[places[c.original[i]]] += weights[i]
		default:
			add(row, c.equal[i], weights[i])
		}
	}
	ex.known = len(ex.origins)
	normalize(ex.Weights)
	if !slices.Equal(ex.origins, sample.All[int](d.Rows.Rows)) {
		ex.Rows, ex.Disposable = d.Rows.Select(ex.origins), true
		ex.Labels, ex.Targets = pick(d.Labels, ex.origins), pick(d.Targets, ex.origins)
	}
	if d.Groups != nil {
		ex.holdOut = spec.WholeGroups
		numbers := map[string]int{}
		for i, group := range sample.Pick(d.Groups, ex.origins) {
			if i%checkEvery == 0 && ctx.Err() != nil {
				return ex, ctx.Err()
			}
			ex.units[i] = first(numbers, group, i)
		}
	}
	if validation != nil {
		if err := ex.addValidation(validation.Float64()); err != nil {
			return ex, fmt.Errorf("Options.Validation: %w", err)
		}
	}
	return ex, ctx.Err()
}

// weighted checks that the parts of some data fit together, and returns the rows that have weight, and theirs.
func weighted[T kernel.Float](d spec.Data[T]) (rows []int, weights []float64, err error) {
	n := d.Rows.Rows
	switch err := cmp.Or(check.Size(d.Rows), check.Weights(d.Weights, n, 0, check.MaxMagnitude)); {
	case err != nil:
		return nil, nil, err
	case d.Groups != nil && len(d.Groups) != n:
		return nil, nil, fmt.Errorf("%w: %d groups for %d rows", lpc.ErrShape, len(d.Groups), n)
	case d.Targets != nil && d.Labels != nil:
		return nil, nil, fmt.Errorf("%w: regression has no classes, and so no labels", lpc.ErrSetting)
	case d.Targets == nil && len(d.Labels) != n:
		return nil, nil, fmt.Errorf("%w: %d labels for %d rows", lpc.ErrShape, len(d.Labels), n)
	case d.Targets != nil:
		if err := check.Targets(d.Targets, n); err != nil {
			return nil, nil, err
		}
	}
	rows = slices.DeleteFunc(sample.All[int](n), func(i int) bool { return d.Weights != nil && d.Weights[i] == 0 })
	if d.Weights == nil {
		return rows, slices.Repeat([]float64{1}, n), nil
	} else if len(rows) == 0 {
		return nil, nil, fmt.Errorf("%w: every one of Data.Weights is 0", lpc.ErrShape)
	}
	return rows, sample.Pick(d.Weights, rows), nil
}

// normalize makes weights average 1, and keeps each within what the solvers take.
func normalize(weights []float64) {
	mean := fp.Sum(weights) / float64(len(weights))
	for i, w := range weights {
		weights[i] = max(w/mean, 1e-12)
	}
}

func (ex *examples[T]) addValidation(v spec.Data[float64]) error {
	rows, weights, err := weighted(v)
	if err := cmp.Or(err, check.Shape(v.Rows, ex.Rows.Cols)); err != nil {
		return err
	}
	if (v.Targets == nil) != (ex.Targets == nil) {
		return fmt.Errorf("%w: it needs labels if the data has labels, and targets if that has targets", lpc.ErrShape)
	}
	normalize(weights)
	all := blas.NewMatrix[T](ex.known+len(rows), ex.Rows.Cols)
	for i := range ex.known {
		copy(all.Row(i), ex.Rows.Row(i))
	}
	copy(all.Data[ex.known*all.Stride:], blas.Convert[T](v.Rows.Select(rows)).Data)
	ex.Rows, ex.Disposable, ex.holdOut = all, true, spec.ValidationRows
	ex.Labels = slices.Concat(ex.Labels, pick(v.Labels, rows))
	ex.Targets = slices.Concat(ex.Targets, pick(v.Targets, rows))
	ex.Weights, ex.origins = append(ex.Weights, weights...), append(ex.origins, rows...)
	return nil
}

// restate puts an error about one of the examples in terms of the rows that were given.
func (ex examples[T]) restate(err error) error {
	e, ok := err.(*lpc.RowError) //nolint:errorlint // a wrapped one is about the anchors
	if ok && e.Row >= ex.known {
		return fmt.Errorf("Options.Validation: %w", renumber(err, ex.origins))
	} else if ok {
		return renumber(err, ex.origins)
	}
	return err
}

// renumber restates an error about one of some chosen rows in terms of them all.
func renumber(err error, chosen []int) error {
	if e, ok := errors.AsType[*lpc.RowError](err); ok && e.Row < len(chosen) {
		e.Row = chosen[e.Row]
	}
	return err
}

// pick is [sample.Pick] for a list that may be absent.
func pick[E any](all []E, indices []int) []E {
	if all == nil {
		return nil
	}
	return sample.Pick(all, indices)
}

// at returns an element of a list that may be absent.
func at[E any](all []E, i int) (element E) {
	if all != nil {
		element = all[i]
	}
	return element
}
