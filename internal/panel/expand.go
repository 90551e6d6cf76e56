package panel

import (
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/kernel"
)

// Expand turns squared distances from the points into a product with a
// [Panel]:
//
//	‖x − v‖² = (−2v, ‖v‖², 1)·(x, 1, ‖x‖²).
//
// Its error grows with the norms, so x and v are measured from an origin in the
// [Middle] of the points. It returns the first factor for each point, that
// origin, and the greatest ‖v‖.
func Expand[T kernel.Float](points blas.Matrix[T]) (terms blas.Matrix[T], origin []T, longest float64) {
	dim := points.Cols
	terms, origin, zero := blas.NewMatrix[T](points.Rows, dim+2), Middle(points), make([]T, dim)
	for i := range points.Rows {
		v := terms.Row(i)[:dim]
		copy(v, points.Row(i))
		kernel.Axpy(v, -1, origin)
		sqNorm := kernel.SqDist64(v, zero)
		longest = max(longest, math.Sqrt(sqNorm))
		kernel.Rescale(v, v, 0, -2)
		copy(terms.Row(i)[dim:], []T{T(sqNorm), 1})
	}
	return terms, origin, longest
}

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
