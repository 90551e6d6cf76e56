package knn

import (
	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/kernel"
)

// rankByProduct answers a tile of queries from the expansion. It returns those
// that it could not answer: they are not finite, might overflow, or lie where
// the error swamps the distances.
func (f *flat[T]) rankByProduct(t *Tile[T], queries blas.Matrix[T]) (missed kernel.LaneSet) {
	e, rows := &f.expansion, min(queries.Rows, len(t.Slack))
	t.panel.Load(queries)
	sqNorms := t.panel.SqNorms()[:rows]
	if allSmall := kernel.Dot(sqNorms, sqNorms) <= e.maxSqNorm; !allSmall {
		for l, sqNorm := range sqNorms {
			if inRange := sqNorm <= e.maxSqNorm; !inRange {
				missed |= 1 << l
			}
		}
	}

	open := kernel.FirstLanes(rows) &^ missed
	// One key beyond the K-th shows that nothing else comes close.
	for s := range t.selections(1) {
		if open == 0 {
			break
		}
		t.panel.Mul(t.scores, e.terms.Slice(s.start, s.start+s.size))
		t.selectLeast(s)
		if s.size == f.points.Rows {
			margin, lanes := e.base.margin(kernel.KeyError[T](s.size)), len(t.Slack)
			kernel.Rescale(t.Slack, t.panel.SqNorms(), T(-e.base.absolute/e.perSqNorm), T(margin*e.perSqNorm))
			kernel.Axpy(t.Slack, T(margin*e.base.relative), t.SqDist[(s.keys-1)*lanes:s.keys*lanes])
			open &= t.crowded(s)
		}
		for l := range open.All {
			if s.start == 0 {
				t.rankings[l].reset(queries.Row(l), e.bound(sqNorms[l]))
			}
			if !t.offerChunk(l, s) {
				open, missed = open&^(1<<l), missed|1<<l
			}
		}
	}
	for l := range open.All {
		t.store(l, &t.rankings[l])
	}
	return missed
}

// rankByScreen is rankByProduct through the screen.
func (f *flat[T]) rankByScreen(t *Tile[T], queries blas.Matrix[T]) (missed kernel.LaneSet) {
	missed, b := t.screening.load(queries), differenceBound[T](queries.Cols)
	open := kernel.FirstLanes(min(queries.Rows, len(t.Slack))) &^ missed
	// Spare keys save a search through all the scores, if those are many.
	for s := range t.selections(min(1+f.points.Rows/512, spareKeys)) {
		t.screening.bounds(t.scores, s.start, s.size)
		t.selectLeast(s)
		if s.size == f.points.Rows {
			for l := range open.All {
				kernel.SqDistPicked(t.SqDist[l:], queries.Row(l), f.points.Data, f.points.Stride, t.Index[l:], t.K)
			}
			kernel.Rescale(t.Slack, t.SqDist[(t.K-1)*len(t.Slack):], T(-b.absolute/b.relative), T(b.relative*b.margin(kernel.Roundoff[T]())))
			open &= t.crowded(s)
		}
		for l := range open.All {
			if s.start == 0 {
				t.rankings[l].reset(queries.Row(l), b)
			}
			t.offerChunk(l, s)
		}
	}
	for l := range open.All {
		t.store(l, &t.rankings[l])
	}
	return missed
}
