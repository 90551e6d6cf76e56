package transform

import (
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// Clamp takes a value beyond its column's range in the rows for the nearer end of that
// range, so that whatever follows is flat there.
func Clamp[T kernel.Float](rows blas.Matrix[T]) []Stage[T] {
	low, high := Extremes(rows)
	values := blas.Matrix[T]{Rows: 2, Cols: rows.Cols, Stride: rows.Cols, Data: append(low, high...)}
	return []Stage[T]{newStage("clamp", values, rows.Cols)}
}

// A clamp has the least and the greatest value of each column as the two rows of its values.
type clamp[T kernel.Float] struct{ parameters[T] }

func (c clamp[T]) Apply(dst, x []T) { special.Clamp(dst, x, c.values.Row(0), c.values.Row(1)) }

// Extremes returns the least and the greatest value of each column.
func Extremes[T kernel.Float](rows blas.Matrix[T]) (low, high []T) {
	low, high = slices.Clone(rows.Row(0)), slices.Clone(rows.Row(0))
	for i := range rows.Rows {
		for j, v := range rows.Row(i) {
			if v < low[j] || v > high[j] {
				low[j], high[j] = min(low[j], v), max(high[j], v)
			}
		}
	}
	return low, high
}
