package knn

import (
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
)

// A bound limits how far an estimate of a squared distance lies from
// kernel.SqDist64, apart from an error that all estimates for the query share.
// No estimate is negative.
type bound struct{ absolute, relative float64 }

// at returns the greatest error of an estimate.
func (b bound) at(estimate float64) float64 { return b.absolute + b.relative*estimate }

// above returns a value beyond which every estimate belongs to a farther point
// than the given estimate does. It holds for relative errors up to a half.
func (b bound) above(estimate float64) float64 {
	return estimate + 2*b.at(estimate)*(1+2*b.relative)
}

// margin returns the factor by which a slack from b must grow to hold where it
// comes from the last of estimates that are in order only to a relative error,
// and takes a few roundings of its own.
func (b bound) margin(order float64) float64 { return 1 + 2*b.relative + 8*order }

// differenceBound is the bound for estimates summed from differences in T.
func differenceBound[T kernel.Float](dim int) bound {
	relative := simd.SqDistError[T](dim) + exactError(dim)
	return bound{absolute: underflow[T](dim), relative: relative * (1 + 2*relative)}
}

// exactError bounds the relative error of kernel.SqDist64 itself.
func exactError(dim int) float64 { return float64(dim+2) * fp.Roundoff[float64]() }

// underflow bounds what a sum of dim products loses to underflow.
func underflow[T kernel.Float](dim int) float64 { return float64(dim+2) * fp.Tiny[T]() }

type candidate struct {
	estimate float64
	exact    float64 // kernel.SqDist64, or unknown
	index    int32
}

const unknown = -1

// A ranking keeps the nearest of the points offered to it, in exact order. It
// compares estimates where their bound allows, and exact distances otherwise.
type ranking[T kernel.Float] struct {
	points blas.Matrix[T]
	query  []T
	bound  bound
	best   []candidate // its capacity is k
	limit  float64     // no greater estimate can enter

	gain, offset, ceiling float64 // of above
}

func (r *ranking[T]) reset(query []T, b bound) {
	r.query, r.bound, r.best, r.limit = query, b, r.best[:0], infinity
	r.gain, r.offset, r.ceiling = bound{relative: b.relative}.above(1), b.above(0), fp.Huge[T]()/2
}

// offer considers one point, which must not have been offered before. Callers
// save the call where the estimate exceeds the limit.
func (r *ranking[T]) offer(index int32, estimate float64) {
	c := candidate{estimate: estimate, exact: unknown, index: index}
	farther := r.above(estimate)
	i := len(r.best)
	if i < cap(r.best) {
		r.best = r.best[:i+1]
	} else if i--; r.best[i].estimate <= farther && !r.precedes(&c, &r.best[i]) {
		return
	}
	// The first loop passes the clearly farther points, and is fast for making no
	// call. Only a near-tie needs the second.
	best := r.best
	for ; i > 0 && best[i-1].estimate > farther; i-- {
		best[i] = best[i-1]
	}
	if i > 0 && estimate <= r.above(best[i-1].estimate) {
		for ; i > 0 && (best[i-1].estimate > farther || r.precedes(&c, &best[i-1])); i-- {
			best[i] = best[i-1]
		}
	}
	best[i] = c
	if len(best) == cap(best) {
		r.limit = r.above(best[len(best)-1].estimate)
	}
}

// above is bound.above, except near overflow, where an infinite estimate may
// belong to a nearer point than a finite one.
func (r *ranking[T]) above(estimate float64) float64 {
	if v := estimate*r.gain + r.offset; v < r.ceiling {
		return v
	}
	return infinity
}

var infinity = math.Inf(1)

// precedes reports whether a ranks before b.
func (r *ranking[T]) precedes(a, b *candidate) bool {
	if a.estimate > r.above(b.estimate) {
		return false
	}
	da, db := r.exact(a), r.exact(b)
	return da < db || da == db && a.index < b.index
}

func (r *ranking[T]) exact(c *candidate) float64 {
	if c.exact == unknown {
		c.exact = kernel.SqDist64(r.query, r.points.Row(int(c.index)))
	}
	return c.exact
}
