package transform

import (
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/kernel"
)

// Center gives each column mean 0, and scales them all alike, so that the mean
// squared length of a row is 1. A constant column becomes 0. Outliers, such as
// the least float32 standing for a gap, are first brought next to the others.
func Center[T kernel.Float](rows blas.Matrix[T]) []Stage[T] {
	stages, rows := Fence(rows)
	return append(stages, centering(rows))
}

func centering[T kernel.Float](rows blas.Matrix[T]) scale[T] {
	mean, deviation := moments(rows)
	length := math.Sqrt(kernel.Dot(deviation, deviation))
	return newScale[T](mean, deviation, func(float64) float64 { return length })
}

// Standardize is [Center], but gives each of the D columns the variance 1/D.
func Standardize[T kernel.Float](rows blas.Matrix[T]) []Stage[T] {
	stages, rows := Fence(rows)
	mean, deviation := moments(rows)
	unit := func(d float64) float64 { return d * math.Sqrt(float64(rows.Cols)) }
	return append(stages, newScale[T](mean, deviation, unit))
}

// A scale is (x − shift)·factor. Those are the two rows of its values.
type scale[T kernel.Float] struct{ parameters[T] }

// newScale divides each column by the unit for its spread, and drops one that has none.
func newScale[T kernel.Float](middle, spread []float64, unit func(spread float64) float64) scale[T] {
	values := blas.NewMatrix[T](2, len(middle))
	for j, s := range spread {
		values.Row(0)[j] = T(middle[j])
		if s > 0 {
			values.Row(1)[j] = T(min(1/unit(s), fp.Huge[T]()))
		}
	}
	return scale[T]{parameters[T]{"scale", values}}
}

func (s scale[T]) Apply(dst, x []T) {
	shift, factor, dst := s.values.Row(0)[:len(x)], s.values.Row(1)[:len(x)], dst[:len(x)]
	for j, v := range x {
		dst[j] = (v - shift[j]) * factor[j]
	}
}

// moments returns the mean and standard deviation of each column.
func moments[T kernel.Float](rows blas.Matrix[T]) (mean, deviation []float64) {
	// Offsets from the first row make the deviation of a constant column exactly 0.
	first, n := rows.Row(0), float64(rows.Rows)
	mean, deviation = make([]float64, rows.Cols), make([]float64, rows.Cols)
	for i := range rows.Rows {
		for j, v := range rows.Row(i) {
			mean[j] += float64(v) - float64(first[j])
		}
	}
	for j := range mean {
		mean[j] = float64(first[j]) + mean[j]/n
	}
	for i := range rows.Rows {
		for j, v := range rows.Row(i) {
			deviation[j] += (float64(v) - mean[j]) * (float64(v) - mean[j])
		}
	}
	for j := range deviation {
		deviation[j] = math.Sqrt(deviation[j] / n)
	}
	return mean, deviation
}
