package knn

import (
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// A candidateList holds, in no order, the points that may be among a query's k nearest. It is
// partitioned whenever it has doubled, so a point costs the same for any k.
type candidateList[T kernel.Float] struct {
	query      []T
	norm       float64    // from quantizeQuery
	candidates []neighbor // each with an upper bound on its distance
	threshold  float64    // k points lie within it
	pruneAt    int        // the number of candidates at which to prune
}

// add appends a candidate, and reports whether that may have lowered the threshold.
func (b *queryBlock[T]) add(list *candidateList[T], point int, upperBound float64) bool {
	list.candidates = append(list.candidates, neighbor{distance: upperBound, index: int32(point)})
	if len(list.candidates) < list.pruneAt || b.k == unlimitedK {
		return false
	}
	// Where the estimates cannot make room, as among duplicates, the distances can.
	if b.prune(list); len(list.candidates)-b.k > (cap(list.candidates)-b.k)/4*3 {
		b.rerank(list)
	}
	list.pruneAt = min(2*len(list.candidates)+2, cap(list.candidates))
	return true
}

// prune lowers the threshold, and drops the candidates that surely lie beyond it.
func (b *queryBlock[T]) prune(list *candidateList[T]) {
	quickselect(list.candidates, b.k-1, &b.rng)
	list.threshold = min(list.threshold, list.candidates[b.k-1].distance)
	if list.norm == 0 {
		return
	}
	kept := list.candidates[:b.k]
	for _, c := range list.candidates[b.k:] {
		if c.distance-2*b.slack(list.norm, int(c.index)>>b.chunkBits) <= list.threshold {
			kept = append(kept, c)
		}
	}
	list.candidates = kept
}

// rerank finds the exact distances of the candidates, and keeps the k nearest in order.
func (b *queryBlock[T]) rerank(list *candidateList[T]) {
	b.prune(list)
	b.setExact(list.candidates, list.query, b.query64)
	b.exactCount += len(list.candidates)
	quicksort(list.candidates, &b.rng)
	list.candidates, list.threshold = list.candidates[:b.k], list.candidates[b.k-1].distance
}

// finalRerank is rerank for the last time. It returns a bound on the error of the distances that it leaves.
func (b *queryBlock[T]) finalRerank(list *candidateList[T]) (slack float64) {
	if b.metric != euclidean || list.norm == 0 {
		b.rerank(list)
		return fp.Roundoff[T]()*max(-list.candidates[0].distance, list.candidates[b.k-1].distance) + fp.Tiny[T]()
	}
	// Measured distances are quicker than exact ones, and put all but near ties in order.
	b.prune(list)
	candidates, bound := list.candidates, measuredError[T](len(list.query))
	b.measure(candidates, list.query)
	quicksort(candidates, &b.rng)
	for lo, hi := 0, 1; lo < b.k; lo, hi = hi, hi+1 {
		for hi < len(candidates) && candidates[hi].distance <= bound.nearTieLimit(candidates[hi-1].distance) {
			hi++
		}
		if tied := candidates[lo:hi]; len(tied) > 1 {
			b.setExact(tied, list.query, b.query64)
			quicksort(tied, &b.rng)
			b.measure(tied, list.query) // so that no distance depends on what else was listed
		}
	}
	list.candidates = candidates[:b.k]
	return bound.at(bound.nearTieLimit(candidates[b.k-1].distance))
}

// measure gives the candidates their distances as sums of differences in T.
func (b *queryBlock[T]) measure(candidates []neighbor, query []T) {
	for i, c := range candidates {
		const ahead = 2
		if i+ahead < len(candidates) {
			special.Prefetch(b.points.Row(int(candidates[i+ahead].index)))
		}
		candidates[i].distance = float64(kernel.SqDist(query, b.points.Row(int(c.index))))
	}
}
