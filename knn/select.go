package knn

import (
	"iter"
	"math"

	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/internal/panel"
)

// spareKeys is the most estimates that a selection takes beyond the K-th.
const spareKeys = 3

// scratch is what a flat index adds to a [Tile].
type scratch[T kernel.Float] struct {
	panel  *panel.Panel[T]
	scores []T // estimates for a chunk of points
	row    []T // one query, extended
	// The scores of a few queries lie one query after another, with this stride. It is 0 if they lie in lanes.
	apart     int
	screening *screening[T] // nil unless the scores come from a screen
}

// A selection is the least estimates of each lane for a chunk of the points.
// They lie in the Tile's Index and SqDist, and all the estimates in its scores.
type selection struct {
	start, size int // of the chunk
	keys        int // how many were taken
}

// selections yields the chunks of the points. It takes some spare keys beyond the
// K-th from the first. Of the n-th, only about K/n will beat those already seen.
func (t *Tile[T]) selections(spare int) iter.Seq[selection] {
	return func(yield func(selection) bool) {
		for n, start := 1, 0; start < t.points.Rows; n, start = n+1, start+kernel.MaxSelect {
			size := min(kernel.MaxSelect, t.points.Rows-start)
			if !yield(selection{start, size, min(size, t.K+spare, 1+spare+3*t.K/n)}) {
				return
			}
		}
	}
}

// padded returns n scores rounded up to what the kernels for one query take.
func padded(n int) int { return (n + kernel.MaxLanes - 1) &^ (kernel.MaxLanes - 1) }

// scoresOf returns those of one of a few queries, with their padding.
func (t *Tile[T]) scoresOf(lane int, s selection) []T {
	return t.scores[lane*t.apart:][:padded(s.size)]
}

func (t *Tile[T]) score(lane, point int) float64 {
	if t.apart > 0 {
		return float64(t.scores[lane*t.apart+point])
	}
	return float64(t.scores[point*len(t.Slack)+lane])
}

func (t *Tile[T]) selectLeast(s selection, open kernel.LaneSet) {
	index, least := t.Index[:cap(t.Index)], t.SqDist[:cap(t.SqDist)]
	if t.apart == 0 {
		kernel.SmallestLanes(index, least, t.scores, s.keys, s.size)
		return
	}
	for l := range open.All {
		kernel.Smallest(index[l:], least[l:], t.scoresOf(l, s), s.keys)
	}
}

// pad makes the scores from n on infinite.
func pad[T kernel.Float](scores []T, n int) {
	for i := n; i < len(scores); i++ {
		scores[i] = T(math.Inf(1))
	}
}

// crowded returns the lanes whose gaps, in a selection from all the points, do not
// prove its order right. They are few.
func (t *Tile[T]) crowded(s selection) kernel.LaneSet {
	lanes, n := len(t.Slack), min(s.keys, t.K+1)
	if n > t.K { // the next stands for all that were not taken
		next := t.SqDist[t.K*lanes : n*lanes]
		kernel.Rescale(next, next, T(kernel.Tiny[T]()), T(1-kernel.KeyError[T](s.size)-4*kernel.Roundoff[T]()))
	}
	return kernel.CrowdedLanes(t.SqDist[:n*lanes], t.Slack, n)
}

// acceptLeast takes the least of the scores of all the points, for the query of r,
// as the result of a lane, and reports whether the gaps between them prove that right.
func (t *Tile[T]) acceptLeast(lane int, r *ranking[T]) bool {
	n, lanes := t.points.Rows, len(t.Slack)
	scores, least := t.scores[:padded(n)], t.SqDist[:cap(t.SqDist)]
	pad(scores, n)
	kernel.Smallest(t.Index[lane:cap(t.Index)], least[lane:], scores, min(t.K+1, n))
	if t.screening != nil {
		kernel.SqDistPicked(t.SqDist[lane:], r.query, t.points.Data, t.points.Stride, t.Index[lane:], t.K)
	}

	keyError, last := kernel.KeyError[T](len(scores)), float64(t.SqDist[(t.K-1)*lanes+lane])
	slack := r.bound.at(last) * r.bound.margin(keyError)
	for at := lanes + lane; at < len(t.SqDist); at += lanes {
		if apart := float64(t.SqDist[at]-t.SqDist[at-lanes]) > 2*slack; !apart {
			return false
		}
	}
	t.Slack[lane] = roundUp[T](slack)
	// The next stands for all that were not taken.
	return last < kernel.Huge[T]()/4 && (n == t.K || float64(least[t.K*lanes+lane])*(1-keyError)-kernel.Tiny[T]()-last > 2*slack)
}

// offerChunk offers a lane's ranking every point of the chunk that might enter
// it. It gives up, returning false, where the estimates say too little.
func (t *Tile[T]) offerChunk(lane int, s selection) bool {
	lanes, r, index := len(t.Slack), &t.rankings[lane], t.Index[:cap(t.Index)]
	shrink, lowest := 1-kernel.KeyError[T](s.size), math.Inf(-1) // of the estimates not yet offered
	for j := range s.keys {
		point := int(index[j*lanes+lane])
		estimate := t.score(lane, point)
		if lowest = shrink*estimate - kernel.Tiny[T](); lowest > r.limit {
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

	var offered [kernel.MaxSelect]bool
	for j := range s.keys {
		offered[index[j*lanes+lane]] = true
	}
	for point := range s.size {
		if estimate := t.score(lane, point); estimate <= r.limit && !offered[point] {
			t.offer(r, s.start+point, estimate)
		}
	}
	return true
}

// offer offers a point by its score, or by its distance if that is only a bound.
func (t *Tile[T]) offer(r *ranking[T], point int, score float64) {
	if t.screening != nil {
		score = float64(kernel.SqDist(r.query, t.points.Row(point)))
	}
	r.offer(int32(point), score)
}
