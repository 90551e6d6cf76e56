package knn

import (
	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
)

// rankByScreen is rankByProduct through the screen.
func (f *flat[T]) rankByScreen(t *searcher[T], queries blas.Matrix[T]) (missed simd.LaneSet) {
	missed, t.apart = t.screening.load(queries), 0
	rows := min(queries.Rows, len(t.Slack))
	open := simd.FirstLanes(rows) &^ missed
	// Spare keys save a search through all the scores, if those are many.
	for s := range t.selections(min(1+f.points.Rows/512, 3)) {
		t.screening.bounds(t.scores, s.start, s.size)
		kernel.SmallestLanes(t.Index[:cap(t.Index)], t.SqDist[:cap(t.SqDist)], t.scores, s.keys, s.size)
		if s.size == f.points.Rows {
			kernel.SqDistPickedLanes(t.SqDist, queries.Data, queries.Stride, rows, f.points.Data, f.points.Stride, s.size, queries.Cols, t.Index, t.K)
			kernel.Rescale(t.Slack, t.SqDist[(t.K-1)*len(t.Slack):], -f.measured.floor, f.measured.factor)
			open, s.measured = open&t.crowded(s), t.K
		}
		for l := range open.All {
			f.offerScreened(t, l, queries.Row(l), s)
		}
	}
	return missed
}

// screenLane is rankByScreen for one query, and reports whether that is in range. The screen may be
// another, but the results have the same bits, since they are all measured.
func (f *flat[T]) screenLane(t *searcher[T], lane int, query []T) bool {
	if !t.lone.loadOne(query) {
		return false
	}
	t.apart = len(t.scores) / len(t.Slack)
	for s := range t.selections(spareKeys) {
		t.lone.boundsOfOne(t.scoresOf(lane, s), s.start, s.size)
		kernel.Smallest(t.Index[lane:cap(t.Index)], t.SqDist[lane:cap(t.SqDist)], t.scoresOf(lane, s), s.keys)
		if s.size == f.points.Rows {
			kernel.SqDistPicked(t.SqDist[lane:], query, f.points.Data, f.points.Stride, t.Index[lane:], t.K)
			t.Slack[lane], s.measured = f.measured.slack(t.SqDist[(t.K-1)*len(t.Slack)+lane]), t.K
			if t.clear(lane, float64(t.Slack[lane])) {
				return true
			}
		}
		f.offerScreened(t, lane, query, s)
	}
	return true
}

// offerScreened offers a chunk to a lane's ranking, and after the last makes that the result.
func (f *flat[T]) offerScreened(t *searcher[T], lane int, query []T, s selection) {
	r := &t.rankings[lane]
	if s.start == 0 {
		r.reset(query, f.measured.bound)
	}
	t.offerChunk(lane, s)
	if s.start+s.size == f.points.Rows {
		t.store(lane, r)
		t.Slack[lane] = f.measured.slack(t.SqDist[(t.K-1)*len(t.Slack)+lane])
	}
}

// A measuredBound is the bound on distances that are summed from differences.
type measuredBound[T kernel.Float] struct {
	bound
	floor, factor T
}

func newMeasuredBound[T kernel.Float](dim int) measuredBound[T] {
	b := differenceBound[T](dim)
	return measuredBound[T]{b, T(b.absolute / b.relative), T(b.relative * b.margin(b.relative))}
}

// slack bounds the error of a query's distances, given the last. It has the bits of [kernel.Rescale].
func (b *measuredBound[T]) slack(last T) T { return (last + b.floor) * b.factor }
