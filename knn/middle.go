package knn

import (
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
)

// Middle returns the mean of the points, leaving out those so remote that they
// would drag it away from the rest. There must be at least one point.
func Middle[T kernel.Float](points blas.Matrix[T]) []T {
	rough := mean(points, func(int) bool { return true })
	sqDist := make([]float64, points.Rows)
	for i := range sqDist {
		sqDist[i] = kernel.SqDist64(points.Row(i), rough)
	}
	median := slices.Sorted(slices.Values(sqDist))[points.Rows/2]
	return mean(points, func(i int) bool {
		remote := sqDist[i] > 16*median
		return !remote
	})
}

// mean sums differences from one of the points, so that its error follows their
// spread and not their offset.
func mean[T kernel.Float](points blas.Matrix[T], include func(row int) bool) []T {
	var first []T
	sum, count := make([]float64, points.Cols), 0.0
	for i := range points.Rows {
		if include(i) {
			if count++; first == nil {
				first = points.Row(i)
			}
			for j, v := range points.Row(i) {
				sum[j] += float64(v) - float64(first[j])
			}
		}
	}
	mean := make([]T, len(sum))
	for j, s := range sum {
		mean[j] = T(float64(first[j]) + s/count)
	}
	return mean
}
