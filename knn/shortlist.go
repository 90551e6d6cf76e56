package knn

import (
	"math"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// A shortlist holds, in no order, the points that may be among a query's k nearest. It is
// partitioned whenever it has doubled, so a point costs the same for any k.
type shortlist[T kernel.Float] struct {
	query   []T
	norm    float64  // from roundQuery
	members []member // each with the farthest that it may be
	limit   float64  // k points lie within it
	due     int      // the number of members at which to prune
}

// offer adds a point, and reports whether that may have lowered the limit.
func (b *block[T]) offer(list *shortlist[T], point int, farthest float64) bool {
	list.members = append(list.members, member{distance: farthest, index: int32(point)})
	if len(list.members) < list.due || b.k == everyPoint {
		return false
	}
	// Where the estimates cannot make room, as among duplicates, the distances can.
	if b.prune(list); len(list.members)-b.k > (cap(list.members)-b.k)/4*3 {
		b.settle(list)
	}
	list.due = min(2*len(list.members)+2, cap(list.members))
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

// settle measures the members, and keeps the k nearest in order.
func (b *block[T]) settle(list *shortlist[T]) {
	b.prune(list)
	b.measure(list.members, list.query, b.wide)
	b.measured += len(list.members)
	quicksort(list.members, &b.rng)
	list.members, list.limit = list.members[:b.k], list.members[b.k-1].distance
}

// finish is settle for the last time. It returns a bound on the error of the distances that it leaves.
func (b *block[T]) finish(list *shortlist[T]) (slack float64) {
	if b.metric != euclidean || list.norm == 0 {
		b.settle(list)
		return fp.Roundoff[T]()*max(-list.members[0].distance, list.members[b.k-1].distance) + fp.Tiny[T]()
	}
	// Sums of differences in T are quicker than the exact ones, and put all but near-ties in order.
	b.prune(list)
	members, bound := list.members, differenceBound[T](len(list.query))
	b.estimate(members, list.query)
	quicksort(members, &b.rng)
	for lo, hi := 0, 1; lo < b.k; lo, hi = hi, hi+1 {
		for hi < len(members) && members[hi].distance <= bound.above(members[hi-1].distance) {
			hi++
		}
		if tied := members[lo:hi]; len(tied) > 1 {
			b.measure(tied, list.query, b.wide)
			quicksort(tied, &b.rng)
			b.estimate(tied, list.query) // so that no distance depends on what else was listed
		}
	}
	list.members = members[:b.k]
	return bound.at(bound.above(members[b.k-1].distance))
}

func (b *block[T]) estimate(members []member, query []T) {
	for i, m := range members {
		const ahead = 2
		if i+ahead < len(members) {
			special.Prefetch(b.points.Row(int(members[i+ahead].index)))
		}
		members[i].distance = float64(kernel.SqDist(query, b.points.Row(int(m.index))))
	}
}
