package knn

import (
	"math"

	"github.com/localcode/localcode/blas"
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
// points whose bound is low enough are then measured, so results stay exact. A coarse screen
// rounds v to 8 bits, which halves the bytes again.
//
// With x̃ and ṽ the rounded vectors, |x·v − x̃·ṽ| ≤ ‖x − x̃‖·‖ṽ‖ + ‖x‖·‖v − ṽ‖.
type screen[T kernel.Float] struct {
	origin  []T
	coarse  bool
	rounded []int32 // ṽ/step for each point, in pairs, or as kernel.RoundCoarse lays them out
	sqNorms []T     // ‖v‖² for each point, and then infinities as padding
	pairs   int     // in a rounded query; a coarse point takes half as many words
	length  float64 // that queries are scaled to
	step    float64
	longest float64 // the greatest ‖v‖
	perNorm float64 // the error from rounding to integers, for each unit of ‖x‖
	perSpan float64 // that from floating point, for each unit of (‖x‖ + longest)²
}

// newScreen returns the screen for an expansion, or nil if its points are out of range. A
// coarse one is for single queries, which wait for the points to arrive from the cache.
func newScreen[T kernel.Float](e *expansion[T], coarse bool) *screen[T] {
	dim := len(e.origin)
	if dim > kernel.MaxScreen || !screenable[T](e.longest) {
		return nil
	}
	s := &screen[T]{coarse: coarse, origin: e.origin, sqNorms: make([]T, padded(e.terms.Rows)), longest: e.longest}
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

	round := s.roundFine
	if coarse {
		round = s.roundCoarse
	}
	residual := round(e.terms, float64(largest)/2) // the greatest ‖v − ṽ‖
	// Each element of x is rounded by half a step. A hundredth more covers the
	// rounding of these figures, and the error of ‖x‖ itself.
	s.perNorm = 1.01 * 2 * (math.Sqrt(float64(dim))/2/s.length*(e.longest+residual) + residual)
	s.perSpan = spanError[T](dim)
	return s
}

// roundFine rounds the points, given their greatest element, and returns the farthest that one moves.
func (s *screen[T]) roundFine(terms blas.Matrix[T], largest float64) float64 {
	dim := len(s.origin)
	s.pairs, s.length, s.step = (dim+1)/2, queryLength, max(s.longest/pointLength, largest/math.MaxInt16)
	s.rounded = make([]int32, terms.Rows*s.pairs+kernel.QuantizeRoom(1))
	zero, most := make([]T, dim), 0.0
	for i := range terms.Rows {
		row, rounded, sum := terms.Row(i)[:dim], s.rounded[i*s.pairs:], 0.0
		kernel.Quantize(rounded, row, zero, T(-0.5/s.step))
		for j, term := range row {
			nearest, second := kernel.Unpair(rounded[j/2])
			if j%2 == 1 {
				nearest = second
			}
			miss := float64(term)*(-0.5/s.step) - float64(nearest)
			sum += miss * miss
		}
		most = max(most, sum)
	}
	return math.Sqrt(most) * s.step
}

// roundCoarse is roundFine for 8 bits. The points need all their range, so the queries leave room for the sums.
func (s *screen[T]) roundCoarse(terms blas.Matrix[T], largest float64) float64 {
	dim, most := len(s.origin), 0.0
	s.pairs, s.step = (dim+3)/4*2, largest/kernel.CoarseLimit
	s.rounded = make([]int32, kernel.CoarseRoom(terms.Rows, dim))
	for i := range terms.Rows {
		most = max(most, kernel.RoundCoarse(s.rounded, i, terms.Row(i)[:dim], -0.5/s.step))
	}
	// By Cauchy–Schwarz a sum is at most (length + √dim/2)·(longest/step + √most), which must fit in 32 bits.
	s.length = min(queryLength, 0.99*math.MaxInt32/(s.longest/s.step+math.Sqrt(most))-math.Sqrt(float64(dim))/2)
	return math.Sqrt(most) * s.step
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

// addScreens gives the index the screens that tell near points apart. Around most of a few points,
// the slack of such a screen is less than the gap from the 8th neighbour to one some way after it.
func (f *flat[T]) addScreens() {
	const probes, near, fineEnd = 16, 8, 12
	// A coarse screen saves more among more points, and so may leave more to measure.
	coarseEnd := fineEnd + min(f.points.Rows/128, 60)
	fine := newScreen(&f.expansion, false)
	if fine == nil || f.points.Rows <= coarseEnd {
		return
	}
	t := newTile[T](f, 1+coarseEnd, 1) // a probe finds itself
	var norms, fineGaps, coarseGaps [probes]float64
	for i := range probes {
		x, lanes := f.points.Row(probeAt(i, probes, f.points.Rows)), len(t.Slack)
		if t.Search(x) != nil {
			return
		}
		norms[i] = math.Sqrt(kernel.SqDist64(x, fine.origin))
		fineGaps[i], coarseGaps[i] = float64(t.SqDist[fineEnd*lanes]-t.SqDist[near*lanes]), float64(t.SqDist[coarseEnd*lanes]-t.SqDist[near*lanes])
	}
	blurred := func(s *screen[T], gaps [probes]float64) (n int) {
		for i, gap := range gaps {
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
	if coarse := newScreen(&f.expansion, true); blurred(coarse, coarseGaps) <= probes/16 {
		f.coarse = coarse
	}
}
