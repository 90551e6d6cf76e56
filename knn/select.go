package knn

import (
	"iter"
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// spareKeys is the most estimates that a selection takes beyond the K-th.
const spareKeys = 5

// scratch is what a flat index adds to a [searcher].
type scratch[T kernel.Float] struct {
	panel  *panel[T]
	scores []T // estimates for a chunk of points
	row    []T // one query, extended
	// The scores of a few queries lie one query after another, with this stride. It is 0 if they lie in lanes.
	apart     int
	screening *screening[T] // nil unless the scores come from a screen
	lone      *screening[T] // the same for one query
}

// A selection is the least estimates of each lane for a chunk of the points.
// They lie in the searcher's Index and SqDist, and all the estimates in its scores.
type selection struct {
	start, size int // of the chunk
	keys        int // how many were taken
	measured    int // how many of those have their distance in place of their estimate
}

// selections yields the chunks of the points. It takes some spare keys beyond the
// K-th from the first. Of the n-th, only about K/n will beat those already seen.
func (t *searcher[T]) selections(spare int) iter.Seq[selection] {
	return func(yield func(selection) bool) {
		for n, start := 1, 0; start < t.points.Rows; n, start = n+1, start+simd.MaxSelect {
			size := min(simd.MaxSelect, t.points.Rows-start)
			if !yield(selection{start: start, size: size, keys: min(size, t.K+spare, 1+spare+3*t.K/n)}) {
				return
			}
		}
	}
}

// padded returns n scores rounded up to what the kernels for one query take.
func padded(n int) int { return (n + simd.MaxLanes - 1) &^ (simd.MaxLanes - 1) }

// scoresOf returns those of one of a few queries, with their padding.
func (t *searcher[T]) scoresOf(lane int, s selection) []T {
	return t.scores[lane*t.apart:][:padded(s.size)]
}

// estimates returns the scores of a lane, and the stride between them.
func (t *searcher[T]) estimates(lane int) (scores []T, stride int) {
	if t.apart > 0 {
		return t.scores[lane*t.apart:], 1
	}
	return t.scores[lane:], len(t.Slack)
}

// pad makes the scores from n on infinite.
func pad[T kernel.Float](scores []T, n int) {
	for i := n; i < len(scores); i++ {
		scores[i] = T(math.Inf(1))
	}
}

// crowded returns the lanes whose gaps, in a selection from all the points, do not
// prove its order right. They are few.
func (t *searcher[T]) crowded(s selection) simd.LaneSet {
	lanes, n := len(t.Slack), min(s.keys, t.K+1)
	if n > t.K { // the next stands for all that were not taken
		next := t.SqDist[t.K*lanes : n*lanes]
		kernel.Rescale(next, next, T(fp.Tiny[T]()), T(1-simd.KeyError[T](s.size)-4*fp.Roundoff[T]()))
	}
	return special.NearTieLanes(t.SqDist[:n*lanes], t.Slack, n)
}

// acceptLeast takes the least of the scores of all the points, for the query of r,
// as the result of a lane, and reports whether the gaps between them prove that right.
func (t *searcher[T]) acceptLeast(lane int, r *ranking[T]) bool {
	n, lanes := t.points.Rows, len(t.Slack)
	scores, least := t.scores[:padded(n)], t.SqDist[:cap(t.SqDist)]
	pad(scores, n)
	kernel.Smallest(t.Index[lane:cap(t.Index)], least[lane:], scores, min(t.K+1, n))
	slack := r.bound.at(float64(t.SqDist[(t.K-1)*lanes+lane])) * r.bound.margin(simd.KeyError[T](n))
	t.Slack[lane] = roundUp[T](slack)
	return t.clear(lane, slack)
}

// clear reports whether the gaps in one lane, in a selection from all the points, prove its order right.
func (t *searcher[T]) clear(lane int, slack float64) bool {
	n, lanes := t.points.Rows, len(t.Slack)
	for at := lanes + lane; at < len(t.SqDist); at += lanes {
		if apart := float64(t.SqDist[at]-t.SqDist[at-lanes]) > 2*slack; !apart {
			return false
		}
	}
	// The next stands for all that were not taken.
	last, next := float64(t.SqDist[(t.K-1)*lanes+lane]), float64(t.SqDist[:cap(t.SqDist)][t.K*lanes+lane])
	return last < fp.Huge[T]()/4 && (n == t.K || next*(1-simd.KeyError[T](n))-fp.Tiny[T]()-last > 2*slack)
}

// offerChunk offers a lane's ranking every point of the chunk that might enter
// it. It gives up, returning false, where the estimates say too little.
func (t *searcher[T]) offerChunk(lane int, s selection) bool {
	lanes, r, index := len(t.Slack), &t.rankings[lane], t.Index[:cap(t.Index)]
	scores, stride := t.estimates(lane)
	shrink, lowest := 1-simd.KeyError[T](s.size), math.Inf(-1) // of the estimates not yet offered
	for j := range s.measured {
		r.offer(index[j*lanes+lane], float64(t.SqDist[j*lanes+lane]))
	}
	for j := s.measured; j < s.keys; j++ {
		point := int(index[j*lanes+lane])
		estimate := float64(scores[point*stride])
		if lowest = shrink*estimate - fp.Tiny[T](); lowest > r.limit {
			return true
		}
		t.offer(r, s.start+point, estimate)
	}
	if s.keys == s.size || lowest > r.limit {
		return true
	}
	if t.screening == nil && 64*r.bound.absolute > lowest {
		return false
	}

	var offered [simd.MaxSelect / 64]uint64
	for j := range s.keys {
		point := index[j*lanes+lane]
		offered[point/64] |= 1 << (point % 64)
	}
	for point := range s.size {
		if estimate := float64(scores[point*stride]); estimate <= r.limit && offered[point/64]>>(point%64)&1 == 0 {
			t.offer(r, s.start+point, estimate)
		}
	}
	return true
}

// offer offers a point by its score, or by its distance if that is only a bound.
func (t *searcher[T]) offer(r *ranking[T], point int, score float64) {
	if t.screening != nil {
		score = float64(sqDistPicked(r.query, t.points, int32(point)))
	}
	r.offer(int32(point), score)
}

// sqDistPicked is [kernel.SqDistPicked] for one point.
func sqDistPicked[T kernel.Float](query []T, points blas.Matrix[T], point int32) T {
	var sqDist [1]T
	kernel.SqDistPicked(sqDist[:], query, points.Data, points.Stride, []int32{point}, 1)
	return sqDist[0]
}
