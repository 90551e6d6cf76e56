package knn

import (
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
)

// A laneSet has one bit for each lane.
type laneSet uint32

func (s laneSet) has(lane int) bool { return s>>lane&1 != 0 }

// rankTile answers up to kernel.Lanes queries, the first of which is row first
// of dst, from the expansion. It returns those that it could not answer: they
// are not finite, might overflow, or lie where the error swamps the distances.
func (f *Flat[T]) rankTile(dst *Neighbors[T], first int, tile blas.Matrix[T]) (missed laneSet) {
	e, lanes := &f.expansion, kernel.Lanes[T]()
	sqNorms := e.pack(dst.panel, tile)
	for l := range tile.Rows {
		if !(float64(sqNorms[l]) <= e.maxSqNorm) {
			missed |= 1 << l
		}
	}

	var answered laneSet
	for chunk, start := 0, 0; start < f.points.Rows; chunk, start = chunk+1, start+kernel.MaxSelect {
		size := min(kernel.MaxSelect, f.points.Rows-start)
		// One key beyond the k-th shows that nothing else comes close. Of a later
		// chunk, only about k/chunk points will beat those already seen.
		keys := min(size, dst.K+1)
		if chunk > 0 {
			keys = min(keys, 3+3*dst.K/chunk)
		}
		kernel.MulPanel(dst.scores, lanes, e.terms.Data[start*e.terms.Stride:], e.terms.Stride, dst.panel, size, e.terms.Cols)
		kernel.SmallestLanes(dst.keys, dst.scores, keys, size)

		for l := range tile.Rows {
			if missed.has(l) {
				continue
			}
			if size == f.points.Rows && dst.acceptKeys(first+l, l, keys, e.bound(sqNorms[l])) {
				answered |= 1 << l
				continue
			}
			if chunk == 0 {
				dst.rankings[l].reset(tile.Row(l), e.bound(sqNorms[l]))
			}
			if !dst.offerChunk(l, keys, start, size) {
				missed |= 1 << l
			}
		}
	}
	for l := range tile.Rows {
		if !(answered | missed).has(l) {
			dst.store(first+l, &dst.rankings[l])
		}
	}
	return missed
}

// acceptKeys takes the order of a lane's keys as the result of query i, and
// reports whether the gaps between them prove it right. They nearly always do.
func (n *Neighbors[T]) acceptKeys(i, lane, keys int, b bound) bool {
	lanes := kernel.Lanes[T]()
	index, sqDist := n.Row(i)
	last := float64(n.keys[(keys-1)*lanes+lane])
	slack := b.at(last) * (1 + 2*b.relative + 2*kernel.KeyError[T]())
	n.Slack[i] = slack

	previous := math.Inf(-1)
	for j := range index {
		point := kernel.Position(n.keys[j*lanes+lane])
		estimate := n.scores[point*lanes+lane]
		if float64(estimate)-previous <= 2*slack {
			return false
		}
		index[j], sqDist[j], previous = int32(point), estimate, float64(estimate)
	}
	return keys == n.K || lowestOf[T](last)-previous > 2*slack
}

// offerChunk offers a lane's ranking every point of the chunk that might enter
// it. It gives up, returning false, where the estimates say too little.
func (n *Neighbors[T]) offerChunk(lane, keys, start, size int) bool {
	lanes, r := kernel.Lanes[T](), &n.rankings[lane]
	var key T
	for j := range keys {
		key = n.keys[j*lanes+lane]
		if lowestOf[T](float64(key)) > r.limit {
			return true
		}
		point := kernel.Position(key)
		r.offer(int32(start+point), float64(n.scores[point*lanes+lane]))
	}
	if keys == size || lowestOf[T](float64(key)) > r.limit {
		return true
	}
	if 64*r.bound.absolute > float64(key) {
		return false
	}

	var offered [kernel.MaxSelect]bool
	for j := range keys {
		offered[kernel.Position(n.keys[j*lanes+lane])] = true
	}
	for point := range size {
		if estimate := float64(n.scores[point*lanes+lane]); estimate <= r.limit && !offered[point] {
			r.offer(int32(start+point), estimate)
		}
	}
	return true
}

// lowestOf returns a lower bound on the estimates behind a key and all greater keys.
func lowestOf[T kernel.Float](key float64) float64 {
	return key - kernel.KeyError[T]()*math.Abs(key) - kernel.Tiny[T]()
}
