package knn

import (
	"math"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// The lengths that queries and points are scaled to. Every element fits in 16
// bits, and by Cauchy–Schwarz every dot product in 32, rounding included.
const (
	queryLength = 32700
	pointLength = 65000
)

// A screen bounds squared distances from below, by the expansion of [dense.Expand] with
// x and v rounded to 16-bit integers. That halves the cost of the product. Only
// points whose bound is low enough are then measured, so results stay exact. A coarse screen
// rounds v to 8 bits, which halves the bytes again.
//
// With x̃ and ṽ the rounded vectors, |x·v − x̃·ṽ| ≤ ‖x − x̃‖·‖ṽ‖ + ‖x‖·‖v − ṽ‖.
type screen[T kernel.Float] struct {
	origin  []T
	coarse  bool
	rounded []int32 // ṽ/step for each point, in pairs, or as special.RoundCoarse lays them out
	sqNorms []T     // ‖v‖² for each point, and then infinities as padding
	pairs   int     // in a rounded query; a coarse point takes half as many words
	length  float64 // that queries are scaled to
	step    float64
	largest float64 // the greatest magnitude of an element of a v
	longest float64 // the greatest ‖v‖
	perNorm float64 // the error from rounding to integers, for each unit of ‖x‖
	perSpan float64 // that from floating point, for each unit of (‖x‖ + longest)²
}

// newScreen returns the screen for an expansion, or nil if its points are out of range.
func newScreen[T kernel.Float](e *expansion[T]) *screen[T] {
	dim := len(e.origin)
	if dim > special.MaxScreen || !screenable[T](e.longest) {
		return nil
	}
	s := &screen[T]{
		origin: e.origin, sqNorms: make([]T, padded(e.terms.Rows)), pairs: (dim + 1) / 2,
		length: queryLength, longest: e.longest, perSpan: spanError[T](dim),
	}
	var largest T // of the terms, which are −2v
	for i := range e.terms.Rows {
		s.sqNorms[i] = e.terms.Row(i)[dim]
		for _, term := range e.terms.Row(i)[:dim] {
			if term > largest || -term > largest {
				largest = max(term, -term)
			}
		}
	}
	pad(s.sqNorms, e.terms.Rows)
	s.largest = float64(largest) / 2
	s.step = max(s.longest/pointLength, s.largest/math.MaxInt16)

	s.rounded = make([]int32, e.terms.Rows*s.pairs+special.QuantizeRoom(1))
	zero, most := make([]T, dim), 0.0
	for i := range e.terms.Rows {
		terms, rounded, sum := e.terms.Row(i)[:dim], s.rounded[i*s.pairs:], 0.0
		special.Quantize(rounded, terms, zero, T(-0.5/s.step))
		for j, term := range terms {
			nearest, second := special.Unpair(rounded[j/2])
			if j%2 == 1 {
				nearest = second
			}
			miss := float64(term)*(-0.5/s.step) - float64(nearest)
			sum += miss * miss
		}
		most = max(most, sum)
	}
	s.allowForRounding(most)
	return s
}

// coarsened returns the coarse screen for the same expansion. It is for single queries, which wait for the
// points to arrive from the cache. The points need all their range, so the queries leave room for the sums.
func (s *screen[T]) coarsened(e *expansion[T]) *screen[T] {
	c, dim, most := *s, len(s.origin), 0.0
	c.coarse, c.pairs, c.step = true, (dim+3)/4*2, s.largest/special.CoarseLimit
	c.rounded = make([]int32, special.CoarseRoom(e.terms.Rows, dim))
	for i := range e.terms.Rows {
		most = max(most, special.RoundCoarse(c.rounded, i, e.terms.Row(i)[:dim], -0.5/c.step))
	}
	// By Cauchy–Schwarz a sum is at most (length + √dim/2)·(longest/step + √most), which must fit in 32 bits.
	c.length = min(queryLength, 0.99*math.MaxInt32/(c.longest/c.step+math.Sqrt(most))-math.Sqrt(float64(dim))/2)
	c.allowForRounding(most)
	return &c
}

// allowForRounding sets perNorm, given the greatest ‖v − ṽ‖²/step².
func (s *screen[T]) allowForRounding(most float64) {
	// Each element of x is rounded by half a step. A hundredth more covers the
	// rounding of these figures, and the error of ‖x‖ itself.
	residual := math.Sqrt(most) * s.step
	s.perNorm = 1.01 * 2 * (math.Sqrt(float64(len(s.origin)))/2/s.length*(s.longest+residual) + residual)
}

// spanError bounds what floating point adds to the error of a screened distance, for each unit of (‖x‖ + ‖v‖)².
func spanError[T kernel.Float](dim int) float64 {
	return simd.SqDistError[T](dim) + 2*exactError(dim) + 16*fp.Roundoff[T]()
}

// screenable reports whether a length is so far from underflow and overflow
// that the screen's bound need not allow for them.
func screenable[T kernel.Float](length float64) bool {
	margin := fp.Roundoff[T]() * fp.Roundoff[T]()
	return length*length*margin > fp.Tiny[T]() && length*length < fp.Huge[T]()*margin
}

// slack returns the greatest error of a distance from a query of the given norm.
func (s *screen[T]) slack(norm float64) float64 {
	return s.perNorm*norm + s.perSpan*(norm+s.longest)*(norm+s.longest)
}

// addScreens gives the index the screens that tell near points apart. Around most of a few points,
// the slack of such a screen is less than the gap from the 8th neighbour to one some way after it.
func (f *flat[T]) addScreens() {
	const probes, near, fineEnd = 16, 8, 12
	// A coarse screen saves more among more points, and so may leave more to measure.
	coarseEnd := fineEnd + min(f.points.Rows/128, 60)
	fine := newScreen(&f.expansion)
	if fine == nil || f.points.Rows <= coarseEnd {
		return
	}
	t := newSearcher[T](f, 1+coarseEnd, 1) // a probe finds itself
	var norms, fineGaps, coarseGaps [probes]float64
	points := sample.Indices(f.points.Rows, probes)
	for i, point := range points {
		x, lanes := f.points.Row(point), len(t.Slack)
		if t.Search(x) != nil {
			return
		}
		norms[i] = math.Sqrt(kernel.SqDist64(x, fine.origin))
		fineGaps[i], coarseGaps[i] = float64(t.SqDist[fineEnd*lanes]-t.SqDist[near*lanes]), float64(t.SqDist[coarseEnd*lanes]-t.SqDist[near*lanes])
	}
	blurred := func(s *screen[T], gaps [probes]float64) (n int) {
		for i, gap := range gaps[:len(points)] {
			if gap < s.slack(norms[i]) {
				n++
			}
		}
		return n
	}
	if blurred(fine, fineGaps) > probes/4 {
		return
	}
	f.screen = fine
	// Where a coarse screen is blurred, the fine one might have served, so it has less leeway.
	if coarse := fine.coarsened(&f.expansion); blurred(coarse, coarseGaps) <= probes/16 {
		f.coarse = coarse
	}
}
