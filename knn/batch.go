package knn

import (
	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// rankByProduct answers the open lanes of a tile from the expansion. It returns those
// that it could not answer: they are not finite, might overflow, or lie where
// the error swamps the distances.
func (f *flat[T]) rankByProduct(t *searcher[T], queries blas.Matrix[T], open simd.LaneSet) (missed simd.LaneSet) {
	e, rows := &f.expansion, min(queries.Rows, len(t.Slack))
	sqNorms := t.panel.sqNorms()[:rows]
	if t.apart = 0; f.few(t, rows) {
		t.apart = len(t.scores) / len(t.Slack)
	}
	if t.apart == 0 {
		t.panel.load(queries)
	}
	for l := 0; l < rows && t.apart > 0; l++ {
		special.ExtendRow(t.row, queries.Row(l), e.origin)
		sqNorms[l] = t.row[len(t.row)-1]
	}
	if allSmall := kernel.Dot(sqNorms, sqNorms) <= e.maxSqNorm; !allSmall {
		for l, sqNorm := range sqNorms {
			if inRange := sqNorm <= e.maxSqNorm; !inRange {
				missed |= 1 << l
			}
		}
	}

	open &^= missed
	// One key beyond the K-th shows that nothing else comes close.
	for s := range t.selections(1) {
		if open == 0 {
			break
		}
		f.selectLeast(t, queries, s, open)
		if s.size == f.points.Rows {
			e.slacks(t.Slack, t.panel.sqNorms(), t.SqDist[(s.keys-1)*len(t.Slack):s.keys*len(t.Slack)])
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

// selectLeast sets the scores of the open lanes for a chunk of the points, and takes the least of them.
func (f *flat[T]) selectLeast(t *searcher[T], queries blas.Matrix[T], s selection, open simd.LaneSet) {
	index, least := t.Index[:cap(t.Index)], t.SqDist[:cap(t.SqDist)]
	if t.apart == 0 {
		t.panel.mulAndSelect(index, least, t.scores, f.expansion.terms.Slice(s.start, s.start+s.size), s.keys)
		return
	}
	for l := range open.All {
		special.ExtendRow(t.row, queries.Row(l), f.expansion.origin)
		kernel.MulRow(t.scoresOf(l, s), t.row, f.columns.Data[s.start:], f.columns.Stride)
		kernel.Smallest(index[l:], least[l:], t.scoresOf(l, s), s.keys)
	}
}

// rankClearly is rankByProduct for one query and one chunk, without its loops. It reports
// whether the gaps are so wide that rankByProduct would have accepted the same order.
func (f *flat[T]) rankClearly(t *searcher[T], lane int, query []T) bool {
	e, n, lanes := &f.expansion, f.points.Rows, len(t.Slack)
	if n > simd.MaxSelect {
		return false
	}
	special.ExtendRow(t.row, query, e.origin)
	sqNorm, scores, keys := t.row[len(t.row)-1], t.scores[:padded(n)], min(n, t.K+1)
	if inRange := sqNorm <= e.maxSqNorm; !inRange {
		return false
	}
	kernel.MulRow(scores, t.row, f.columns.Data, f.columns.Stride)
	least := t.SqDist[lane : keys*lanes]
	kernel.Smallest(t.Index[lane:keys*lanes], least, scores, keys)
	last := least[(keys-1)*lanes]
	t.Slack[lane] = e.slack(sqNorm, last)
	gap, wide := 2*t.Slack[lane]+e.keyError*last+T(2*fp.Tiny[T]()), true
	for at := lanes; at < len(least); at += lanes {
		wide = wide && least[at]-least[at-lanes] > gap
	}
	return wide
}
