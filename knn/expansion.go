package knn

import (
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
)

// An expansion turns squared distances into a matrix product:
//
//	‖x − v‖² = (−2v, ‖v‖², 1)·(x, 1, ‖x‖²).
//
// Its error grows with the norms, so x and v are measured from the middle of
// the points.
type expansion[T kernel.Float] struct {
	terms        blas.Matrix[T] // (−2v, ‖v‖², 1) for each point
	origin, zero []T
	maxSqNorm    float64 // of a query that is sure not to overflow; −1 if none is
	perSqNorm    float64 // the absolute error for each unit of ‖x‖²
	base         bound
}

func newExpansion[T kernel.Float](points blas.Matrix[T]) expansion[T] {
	dim := points.Cols
	e := expansion[T]{
		terms:     blas.NewMatrix[T](points.Rows, dim+2),
		origin:    middle(points),
		zero:      make([]T, dim),
		maxSqNorm: min(kernel.Huge[T](), MaxMagnitude*MaxMagnitude) / 64,
	}
	for i := range points.Rows {
		v := e.terms.Row(i)[:dim]
		copy(v, points.Row(i))
		kernel.Axpy(v, -1, e.origin)
		sqNorm := kernel.SqDist64(v, e.zero)
		if sqNorm > e.maxSqNorm {
			e.maxSqNorm = -1
		}
		kernel.Rescale(v, v, 0, -2)
		copy(e.terms.Row(i)[dim:], []T{T(sqNorm), 1})
	}

	// Let R = ‖x‖ + ‖v‖. The first dim terms sum to at most R²/2 in magnitude.
	// Centring, rounding ‖v‖² and adding the last two terms lose under 6u·R².
	// The error of ‖x‖² is shared by all points and cannot change their order.
	epsilon := kernel.MulError[T](dim+2)/2 + 6*kernel.Roundoff[T]() + 2*exactError(dim)
	// At squared distance d, R ≤ 2‖x‖ + √d, so R² ≤ 6‖x‖² + 3d: a distant point
	// widens no bound but its own. A sixteenth more covers second-order terms.
	epsilon *= 17.0 / 16
	e.perSqNorm, e.base = 6*epsilon, bound{absolute: underflow[T](dim), relative: 3 * epsilon}
	return e
}

// pack fills a panel with (x, 1, ‖x‖²) for each row of the tile, and returns
// the squared norms.
func (e *expansion[T]) pack(panel []T, tile blas.Matrix[T]) (sqNorms []T) {
	lanes, dim := kernel.Lanes[T](), len(e.origin)
	kernel.PackPanel(panel, tile.Data, tile.Rows, tile.Stride, e.origin)
	ones, sqNorms := panel[dim*lanes:][:lanes], panel[(dim+1)*lanes:]
	for l := range ones {
		ones[l] = 1
	}
	kernel.SqDistPanel(sqNorms, e.zero, panel)
	return sqNorms
}

// bound returns the bound on the estimates for a query.
func (e *expansion[T]) bound(sqNorm T) bound {
	return bound{absolute: e.base.absolute + e.perSqNorm*float64(sqNorm), relative: e.base.relative}
}

// middle returns the mean of the points, leaving out those so remote that they
// would drag it away from the rest.
func middle[T kernel.Float](points blas.Matrix[T]) []T {
	rough := mean(points, func(int) bool { return true })
	sqDist := make([]float64, points.Rows)
	for i := range sqDist {
		sqDist[i] = kernel.SqDist64(points.Row(i), rough)
	}
	median := slices.Sorted(slices.Values(sqDist))[points.Rows/2]
	return mean(points, func(i int) bool { return sqDist[i] <= 16*median })
}

func mean[T kernel.Float](points blas.Matrix[T], include func(row int) bool) []T {
	sum, count := make([]float64, points.Cols), 0.0
	for i := range points.Rows {
		if include(i) {
			count++
			for j, v := range points.Row(i) {
				sum[j] += float64(v)
			}
		}
	}
	mean := make([]T, len(sum))
	for j, s := range sum {
		mean[j] = T(s / count)
	}
	return mean
}
