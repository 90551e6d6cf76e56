package knn

import (
	"math"

	"github.com/localcode/localcode/internal/kernel"
)

// The lengths that queries and points are scaled to. Every element fits in 16
// bits, and by Cauchy–Schwarz every dot product in 32, rounding included.
const (
	queryLength = 32700
	pointLength = 65000
)

// A screen bounds squared distances from below, by the expansion of [panel.Expand] with
// x and v rounded to 16-bit integers. That halves the cost of the product. Only
// points whose bound is low enough are then measured, so results stay exact.
//
// With x̃ and ṽ the rounded vectors, |x·v − x̃·ṽ| ≤ ‖x − x̃‖·‖ṽ‖ + ‖x‖·‖v − ṽ‖.
type screen[T kernel.Float] struct {
	origin  []T
	rounded []int32 // ṽ/step for each point, in pairs
	sqNorms []T     // ‖v‖² for each point
	pairs   int
	step    float64
	longest float64 // the greatest ‖v‖
	perNorm float64 // the error from rounding to integers, for each unit of ‖x‖
	perSpan float64 // that from floating point, for each unit of (‖x‖ + longest)²
}

// newScreen returns the screen for an expansion, or nil if its points are out of range.
func newScreen[T kernel.Float](e *expansion[T]) *screen[T] {
	dim := len(e.origin)
	if dim > kernel.MaxScreen || !screenable[T](e.longest) {
		return nil
	}
	s := &screen[T]{origin: e.origin, pairs: (dim + 1) / 2, sqNorms: make([]T, e.terms.Rows), longest: e.longest}
	var largest T // of the terms, which are −2v
	for i := range s.sqNorms {
		s.sqNorms[i] = e.terms.Row(i)[dim]
		for _, term := range e.terms.Row(i)[:dim] {
			if term > largest || -term > largest {
				largest = max(term, -term)
			}
		}
	}
	s.step = max(e.longest/pointLength, float64(largest)/2/math.MaxInt16)

	s.rounded = make([]int32, len(s.sqNorms)*s.pairs+kernel.QuantizeRoom(1))
	zero, residual := make([]T, dim), 0.0 // the greatest ‖v − ṽ‖²/step²
	for i := range s.sqNorms {
		terms, rounded, sum := e.terms.Row(i)[:dim], s.rounded[i*s.pairs:], 0.0
		kernel.Quantize(rounded, terms, zero, T(-0.5/s.step))
		for j, term := range terms {
			nearest, second := kernel.Unpair(rounded[j/2])
			if j%2 == 1 {
				nearest = second
			}
			miss := float64(term)*(-0.5/s.step) - float64(nearest)
			sum += miss * miss
		}
		residual = max(residual, sum)
	}
	// Each element of x is rounded by half a step. A hundredth more covers the
	// rounding of these figures, and the error of ‖x‖ itself.
	residual = math.Sqrt(residual) * s.step
	s.perNorm = 1.01 * 2 * (math.Sqrt(float64(dim))/2/queryLength*(e.longest+residual) + residual)
	s.perSpan = spanError[T](dim)
	return s
}

// spanError bounds what floating point adds to the error of a screened distance, for each unit of (‖x‖ + ‖v‖)².
func spanError[T kernel.Float](dim int) float64 {
	return kernel.SqDistError[T](dim) + 2*exactError(dim) + 16*kernel.Roundoff[T]()
}

// screenable reports whether a length is so far from underflow and overflow
// that the screen's bound need not allow for them.
func screenable[T kernel.Float](length float64) bool {
	margin := kernel.Roundoff[T]() * kernel.Roundoff[T]()
	return length*length*margin > kernel.Tiny[T]() && length*length < kernel.Huge[T]()*margin
}

// slack returns the greatest error of a distance from a query of the given norm.
func (s *screen[T]) slack(norm float64) float64 {
	return s.perNorm*norm + s.perSpan*(norm+s.longest)*(norm+s.longest)
}

// resolves reports whether a screen tells near points apart: whether, around most
// of a few points, it would pass under four more than the eight nearest.
func (f *flat[T]) resolves(s *screen[T]) bool {
	const probes, near, more = 16, 8, 4
	t, err := NewTile(f, 1+near+more) // a probe finds itself
	if err != nil || t.K < 1+near+more {
		return false
	}
	blurred, lanes := 0, len(t.Slack)
	for i := range probes {
		x := f.points.Row(probeAt(i, probes, f.points.Rows))
		if t.Search(x) != nil || float64(t.SqDist[(near+more)*lanes]-t.SqDist[near*lanes]) < s.slack(math.Sqrt(kernel.SqDist64(x, s.origin))) {
			blurred++
		}
	}
	return blurred <= probes/4
}
