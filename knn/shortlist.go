package knn

import (
	"math"

	"github.com/localcode/localcode/internal/kernel"
)

// A shortlist holds, in no order, the points that may be among a query's k nearest. It has room for
// twice as many, and is partitioned when it is full, so a point costs the same for any k.
type shortlist[T kernel.Float] struct {
	query   []T
	norm    float64  // from roundQuery
	members []member // each with the farthest that it may be
	limit   float64  // k of them lie within it
}

// offer adds a point, and reports whether that may have lowered the limit.
func (b *block[T]) offer(list *shortlist[T], point int, farthest float64) bool {
	list.members = append(list.members, member{distance: farthest, index: int32(point)})
	if len(list.members) < cap(list.members) || b.k == everyPoint {
		return false
	}
	// Where the estimates cannot make room, as among duplicates, the distances can.
	if b.prune(list); len(list.members)-b.k > (cap(list.members)-b.k)/4*3 {
		b.settle(list)
	}
	return true
}

// offerAll offers a whole chunk, for a query that has no estimates.
func (b *block[T]) offerAll(list *shortlist[T], chunk int) {
	for point, hi := b.chunk(chunk); point < hi; point++ {
		b.offer(list, point, math.Inf(1))
	}
}

// prune lowers the limit, and drops the members that surely lie beyond it.
func (b *block[T]) prune(list *shortlist[T]) {
	quickselect(list.members, b.k-1, &b.rng)
	list.limit = min(list.limit, list.members[b.k-1].distance)
	if list.norm == 0 {
		return
	}
	kept := list.members[:b.k]
	for _, m := range list.members[b.k:] {
		if m.distance-2*b.slack(list.norm, int(m.index)>>b.shift) <= list.limit {
			kept = append(kept, m)
		}
	}
	list.members = kept
}

// settle measures the members, and keeps the k nearest.
func (b *block[T]) settle(list *shortlist[T]) {
	b.prune(list)
	vague := 0
	for i, m := range list.members {
		if !m.exact {
			list.members[i], list.members[vague] = list.members[vague], m
			vague++
		}
	}
	b.measure(list.members[:vague], list.query, b.wide)
	b.measured += vague
	quickselect(list.members, b.k-1, &b.rng)
	list.members, list.limit = list.members[:b.k], list.members[b.k-1].distance
}
