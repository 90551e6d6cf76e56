package dense

import (
	"math"
	"slices"

	"github.com/localcode/localcode/internal/fp"
)

// Expand turns squared distances from the points into one product:
//
//	‖x − v‖² = (−2v, ‖v‖², 1)·(x, 1, ‖x‖²).
//
// Its error grows with the norms, so x and v are measured from an origin at the
// [TrimmedMean] of the points. It returns the first factor for each point, that
// origin, and the greatest ‖v‖.
func Expand[T fp.Float](points Matrix[T]) (terms Matrix[T], origin []T, longest float64) {
	dim := points.Cols
	terms = Matrix[T]{Rows: points.Rows, Cols: dim + 2, Stride: dim + 2, Data: make([]T, points.Rows*(dim+2))}
	origin = TrimmedMean(points)
	for i := range points.Rows {
		row, sqNorm := Row(terms, i), 0.0
		for j, v := range Row(points, i) {
			v -= origin[j]
			row[j] = -2 * v
			sqNorm += float64(float64(v) * float64(v)) // the conversion forbids a fused multiply-add
		}
		row[dim], row[dim+1] = T(sqNorm), 1
		longest = max(longest, math.Sqrt(sqNorm))
	}
	return terms, origin, longest
}

// TrimmedMean returns the mean of the points, leaving out those so far off that they
// would drag it away from the rest. There must be at least one point.
func TrimmedMean[T fp.Float](points Matrix[T]) []T {
	centroid := mean(points, func(int) bool { return true })
	sqDist := make([]float64, points.Rows)
	for i := range sqDist {
		sqDist[i] = fp.SqDist64(Row(points, i), centroid)
	}
	median := slices.Sorted(slices.Values(sqDist))[points.Rows/2]
	const outlierFactor = 16 // an outlier lies over four times the median distance away
	return mean(points, func(i int) bool { return !(sqDist[i] > outlierFactor*median) })
}

// mean sums differences from one of the points, so that its error follows their
// spread and not their offset.
func mean[T fp.Float](points Matrix[T], include func(row int) bool) []T {
	var first []T
	sum, count := make([]float64, points.Cols), 0.0
	for i := range points.Rows {
		if include(i) {
			if count++; first == nil {
				first = Row(points, i)
			}
			for j, v := range Row(points, i) {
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
