package knn

import (
	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/dense"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
)

// An expansion is the result of dense.Expand with a bound on its error. It raises all
// the estimates for a query alike, by enough that none is negative.
type expansion[T kernel.Float] struct {
	terms     blas.Matrix[T]
	origin    []T
	longest   float64
	maxSqNorm T       // of a query that is sure not to overflow; −1 if none is
	perSqNorm float64 // the absolute error for each unit of ‖x‖²
	base      bound

	// For a selection from all the points at once.
	floor, perNorm, perScore T // of its slack
	keyError                 T // more than a key and a few roundings can be off by
}

func newExpansion[T kernel.Float](points blas.Matrix[T]) expansion[T] {
	e, dim := expansion[T]{maxSqNorm: -1}, points.Cols
	e.terms, e.origin, e.longest = dense.Expand(points)
	if limit := min(fp.Huge[T](), MaxMagnitude*MaxMagnitude) / 64; e.longest*e.longest <= limit {
		e.maxSqNorm = T(limit)
	}

	// Let R = ‖x‖ + ‖v‖. The first dim terms sum to at most R²/2 in magnitude.
	// Centring, rounding ‖v‖² and adding the last two terms lose under 6u·R².
	// The error of ‖x‖² is shared by all points and cannot change their order.
	epsilon := simd.MulError[T](dim+2)/2 + 6*fp.Roundoff[T]() + 2*exactError(dim)
	// At squared distance d, R ≤ 2‖x‖ + √d, so R² ≤ 6‖x‖² + 3d: a distant point
	// widens no bound but its own. A sixteenth more covers second-order terms.
	epsilon *= 17.0 / 16
	e.perSqNorm, e.base = 6*epsilon, bound{absolute: underflow[T](dim), relative: 3 * epsilon}

	keyError := simd.KeyError[T](min(points.Rows, simd.MaxSelect))
	margin := e.base.margin(keyError)
	e.floor, e.perNorm, e.perScore = T(e.base.absolute/e.perSqNorm), T(margin*e.perSqNorm), T(margin*e.base.relative)
	e.keyError = T(keyError + 8*fp.Roundoff[T]())

	for i := range e.terms.Rows {
		e.terms.Row(i)[dim] += T(2 * e.base.absolute)
		e.terms.Row(i)[dim+1] += T(1.25 * (e.perSqNorm + simd.SqDistError[T](dim)))
	}
	return e
}

// slack bounds the error of a query's scores, up to the last that a selection takes. The
// conversions forbid a fused multiply-add, so that slacks has the same bits.
func (e *expansion[T]) slack(sqNorm, last T) T {
	return T((sqNorm+e.floor)*e.perNorm) + T(last*e.perScore) //nolint:unconvert // see above
}

// slacks is slack for every lane.
func (e *expansion[T]) slacks(dst, sqNorms, last []T) {
	var part [simd.MaxLanes]T
	kernel.Rescale(part[:len(dst)], last, 0, e.perScore)
	kernel.Rescale(dst, sqNorms, -e.floor, e.perNorm)
	kernel.Axpy(dst, 1, part[:len(dst)])
}

// columns returns the transpose of the terms, padded with points that are infinitely far.
func (e *expansion[T]) columns() blas.Matrix[T] {
	c := blas.NewMatrix[T](e.terms.Cols, padded(e.terms.Rows))
	kernel.Transpose(c.Data, c.Stride, e.terms.Data, e.terms.Stride, e.terms.Rows, e.terms.Cols)
	pad(c.Row(len(e.origin)), e.terms.Rows)
	return c
}

// bound returns the bound on the estimates for a query.
func (e *expansion[T]) bound(sqNorm T) bound {
	return bound{absolute: e.base.absolute + e.perSqNorm*float64(sqNorm), relative: e.base.relative}
}
