package knn

import (
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
)

// spareKeys is the most estimates that a selection takes beyond the K-th.
const spareKeys = 1

// scratch is what a flat index adds to a [Tile].
type scratch[T kernel.Float] struct {
	panel  *blas.Panel[T]
	scores []T     // estimates for a chunk of points
	order  []int32 // the least of them, for one query
}

// A selection is the least estimates of each lane for a chunk of the points.
// They lie in the Tile's Index and SqDist, and all the estimates in its scores.
type selection struct {
	start, size int // of the chunk
	keys        int // how many were taken
}

// rankByProduct answers a tile of queries from the expansion. It returns those
// that it could not answer: they are not finite, might overflow, or lie where
// the error swamps the distances.
func (f *Flat[T]) rankByProduct(t *Tile[T], queries blas.Matrix[T]) (missed kernel.LaneSet) {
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
	for chunk, start := 0, 0; start < f.points.Rows && open != 0; chunk, start = chunk+1, start+kernel.MaxSelect {
		s := selection{start: start, size: min(kernel.MaxSelect, f.points.Rows-start)}
		// One key beyond the K-th shows that nothing else comes close. Of a later
		// chunk, only about K/chunk points will beat those already seen.
		s.keys = min(s.size, t.K+1)
		if chunk > 0 {
			s.keys = min(s.keys, 3+3*t.K/chunk)
		}
		t.panel.Mul(t.scores, e.terms.Slice(start, start+s.size))
		kernel.SmallestLanes(t.Index[:cap(t.Index)], t.SqDist[:cap(t.SqDist)], t.scores, s.keys, s.size)
		if s.size == f.points.Rows {
			open &= t.crowded(e, s)
		}
		for l := range open.All {
			if chunk == 0 {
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

// crowded sets the slack of a selection from all the points, and returns the
// lanes whose gaps do not prove its order right. They are few.
func (t *Tile[T]) crowded(e *expansion[T], s selection) kernel.LaneSet {
	lanes, sqDist, keyError := len(t.Slack), t.SqDist[:cap(t.SqDist)], kernel.KeyError[T](s.size)
	last := sqDist[(s.keys-1)*lanes:][:lanes]
	margin := 1 + 2*e.base.relative + 2*keyError + 8*kernel.Roundoff[T]()
	kernel.Rescale(t.Slack, t.panel.SqNorms(), T(-e.base.absolute/e.perSqNorm), T(margin*e.perSqNorm))
	kernel.Axpy(t.Slack, T(margin*e.base.relative), last)
	if s.keys > t.K { // the last stands for all that were not taken
		kernel.Rescale(last, last, T(kernel.Tiny[T]()), T(1-keyError-4*kernel.Roundoff[T]()))
	}
	return kernel.CrowdedLanes(sqDist, t.Slack, s.keys)
}

// acceptLeast takes the least of n scores, all for one query, as the result of a
// lane, and reports whether the gaps between them prove that right.
func (t *Tile[T]) acceptLeast(lane, n int, b bound) bool {
	lanes, order := len(t.Slack), t.order[:min(t.K+1, n)]
	scores := t.scores[:(n+lanes-1)&-lanes]
	for i := n; i < len(scores); i++ {
		scores[i] = T(math.Inf(1))
	}
	kernel.Smallest(order, scores)
	last, keyError := float64(scores[order[len(order)-1]]), kernel.KeyError[T](len(scores))
	slack, previous := b.at(last)*(1+2*b.relative+2*keyError), math.Inf(-1)
	for j, point := range order[:t.K] {
		if apart := float64(scores[point])-previous > 2*slack; !apart {
			return false
		}
		t.Index[j*lanes+lane], t.SqDist[j*lanes+lane], previous = point, scores[point], float64(scores[point])
	}
	t.Slack[lane] = roundUp[T](slack)
	return last < kernel.Huge[T]()/2 && (n == t.K || last*(1-keyError)-kernel.Tiny[T]()-previous > 2*slack)
}

// offerChunk offers a lane's ranking every point of the chunk that might enter
// it. It gives up, returning false, where the estimates say too little.
func (t *Tile[T]) offerChunk(lane int, s selection) bool {
	lanes, r, index := len(t.Slack), &t.rankings[lane], t.Index[:cap(t.Index)]
	shrink, lowest := 1-kernel.KeyError[T](s.size), math.Inf(-1) // of the estimates not yet offered
	for j := range s.keys {
		point := int(index[j*lanes+lane])
		estimate := float64(t.scores[point*lanes+lane])
		if lowest = shrink*estimate - kernel.Tiny[T](); lowest > r.limit {
			return true
		}
		r.offer(int32(s.start+point), estimate)
	}
	if s.keys == s.size || lowest > r.limit {
		return true
	}
	if 64*r.bound.absolute > lowest {
		return false
	}

	var offered [kernel.MaxSelect]bool
	for j := range s.keys {
		offered[index[j*lanes+lane]] = true
	}
	for point := range s.size {
		if estimate := float64(t.scores[point*lanes+lane]); estimate <= r.limit && !offered[point] {
			r.offer(int32(s.start+point), estimate)
		}
	}
	return true
}
