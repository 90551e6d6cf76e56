package knn

import (
	"github.com/localcode/localcode/internal/dense"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
)

// unlimitedK, as the k of a batch, makes its lists grow and keep their threshold.
const unlimitedK = 0

// A candidateList holds, in no order, the points that may be among a query's k nearest. It is
// partitioned whenever it has grown by a share of k, so a point costs the same for any k.
type candidateList[T kernel.Float] struct {
	query      []T
	norm       scaledNorm // except in Euclid's metric
	candidates []neighbor // each with its measured distance
	threshold  float64    // k points lie within it
	pruneAt    int        // the number of candidates at which to prune

	firstBlocks  []int32
	ruledOutMost bool // even in those

	// The query's side of the bounds. It has none if it is out of range.
	bounded bool
	rounded rounded
	terms
	record   []int32 // its integers and terms, for the kernel
	short    corner
	boxError float64
	boxLimit float32 // a box whose bound exceeds it has no point within the threshold
}

// measure returns the distance to a row from a sum in T. Where that might overflow or underflow, it is the exact one.
func (b *batch[T]) measure(list *candidateList[T], row int32) float64 {
	point := dense.Row(b.points, int(row))
	if b.metric == euclidean {
		return safeSqDist(list.query, point)
	}
	norm := b.norms[row]
	if norm.scale != 1 || list.norm.scale != 1 || !quantizable[T](norm.scaled) || !quantizable[T](list.norm.scaled) {
		exact := [1]neighbor{{index: row}}
		b.setExact(exact[:], list.query, list.norm, b.query64)
		return exact[0].distance
	}
	dot := float64(kernel.Dot(list.query, point))
	if b.metric == cosine {
		return 1 - dot/(list.norm.scaled*norm.scaled)
	}
	return -dot
}

// slack bounds the error of a measured distance. By Cauchy–Schwarz, that of a dot product is a share of ‖x‖·‖v‖.
func (b *batch[T]) slack(list *candidateList[T], c neighbor) float64 {
	switch b.metric {
	case euclidean:
		return b.measuredError.at(c.distance)
	case cosine:
		return b.dotError
	}
	return b.dotError * list.norm.value() * b.norms[c.index].value()
}

// dotError bounds the error of a measured cosine.
func dotError[T kernel.Float](dim int) float64 {
	relative := simd.PairError[T](dim) + 4*exactError(dim)
	return relative * (1 + 2*relative)
}

// consider measures the point in a slot, and adds it to a list unless it surely lies beyond the threshold.
// No more than k of its rows can be among the nearest.
func (b *batch[T]) consider(list *candidateList[T], slot int32) {
	c := neighbor{index: b.rows[slot]}
	if c.distance = b.measure(list, c.index); c.distance-b.slack(list, c) > list.threshold {
		return
	}
	b.add(list, c)
	for i, row := range b.copiesOf(int(slot)) {
		if i+1 == b.k {
			break
		}
		b.add(list, neighbor{c.distance, row})
	}
}

func (b *batch[T]) add(list *candidateList[T], c neighbor) {
	list.candidates = append(list.candidates, c)
	if len(list.candidates) < list.pruneAt || b.k == unlimitedK {
		return
	}
	// Where the measured distances cannot make room, the exact ones can.
	if b.prune(list); len(list.candidates)-b.k > (cap(list.candidates)-b.k)/2 {
		list.threshold = b.sortTies(list, list.candidates)
		list.candidates = list.candidates[:b.k]
	}
	list.pruneAt = min(len(list.candidates)+1+len(list.candidates)/3, cap(list.candidates))
	b.setLimits(list)
}

// prune lowers the threshold, and drops the candidates that surely lie beyond it.
func (b *batch[T]) prune(list *candidateList[T]) {
	quickselect(list.candidates, b.k-1, &b.rng)
	farthest := list.candidates[b.k-1]
	threshold := farthest.distance + b.slack(list, farthest)
	if b.metric == innerProduct { // only there can a nearer point have more slack
		for _, c := range list.candidates[:b.k-1] {
			threshold = max(threshold, c.distance+b.slack(list, c))
		}
	}
	list.threshold = min(list.threshold, threshold)
	kept := list.candidates[:b.k]
	for _, c := range list.candidates[b.k:] {
		if c.distance-b.slack(list, c) <= list.threshold {
			kept = append(kept, c)
		}
	}
	list.candidates = kept
}

// sortTies puts some candidates in their exact order, and returns the exact distance of the k-th or the
// last. It measures them again, so that no distance depends on what else was listed.
func (b *batch[T]) sortTies(list *candidateList[T], tied []neighbor) (kth float64) {
	b.setExact(tied, list.query, list.norm, b.query64)
	quicksort(tied, &b.rng)
	tied = tied[:min(b.k, len(tied))]
	kth = tied[len(tied)-1].distance
	for i, c := range tied {
		tied[i].distance = b.measure(list, c.index)
	}
	return kth
}

// finish leaves the k nearest in order, and returns a bound on the error of their distances in T.
func (b *batch[T]) finish(list *candidateList[T]) (slack float64) {
	b.prune(list)
	candidates := list.candidates
	list.candidates = candidates[:b.k]
	if b.metric != euclidean {
		b.setExact(candidates, list.query, list.norm, b.query64)
		b.sorter.sort(candidates, &b.rng)
		return fp.Roundoff[T]()*max(-candidates[0].distance, candidates[b.k-1].distance) + fp.Tiny[T]()
	}
	bound := b.measuredError
	b.sorter.sort(candidates, &b.rng)
	for lo, hi := 0, 1; lo < b.k; lo, hi = hi, hi+1 {
		for hi < len(candidates) && candidates[hi].distance <= bound.nearTieLimit(candidates[hi-1].distance) {
			hi++
		}
		if hi-lo > 1 {
			b.sortTies(list, candidates[lo:hi])
		}
	}
	return bound.at(bound.nearTieLimit(candidates[b.k-1].distance))
}
