package knn

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/kernel"
)

// Matches holds the result of [Index.Within], nearest first, and its scratch space. The zero
// value is ready for use. It grows as needed, and allocates nothing once it is large enough,
// unless it goes from one index to another.
type Matches[T kernel.Float] struct {
	Index  []int32   // rows of the points
	SqDist []float64 // their exact distances, as in [Neighbors]

	members []member
	limit   float64
	edge    float64   // the greatest exact distance that the limit admits
	block   *block[T] // for a scan
	rng     rand.PCG
}

func (s *searches[T]) Within(dst *Matches[T], query []T, limit float64) error {
	if dst == nil {
		return fmt.Errorf("%w: the Matches are nil", ErrShape)
	}
	dst.Index, dst.SqDist, dst.members = dst.Index[:0], dst.SqDist[:0], dst.members[:0]
	if math.IsNaN(limit) {
		return check.Setting("the limit", limit, "a number")
	}
	if err := cmp.Or(check.Length(query, s.points.Cols), check.Row(query, 0)); err != nil {
		return err
	}
	dst.limit, dst.edge = limit, limit
	s.index.gather(dst, query)
	dst.members = slices.DeleteFunc(dst.members, func(m member) bool { return m.distance > dst.edge })
	quicksort(dst.members, &dst.rng)
	for _, m := range dst.members {
		dst.Index, dst.SqDist = append(dst.Index, m.index), append(dst.SqDist, m.distance)
	}
	return nil
}

// add measures a point in Euclid's metric, given its distance as a search sums it.
func (m *Matches[T]) add(query []T, points blas.Matrix[T], point int32, rounded T) {
	exact := kernel.SqDist64(query, points.Row(int(point)))
	m.members = append(m.members, member{distance: exact, index: point})
	m.admit(exact, rounded)
}

// admit moves the edge out to a point whose distance, as a search rounds it, is within the limit.
func (m *Matches[T]) admit(exact float64, rounded T) {
	if exact > m.edge && float64(rounded) <= m.limit {
		m.edge = exact
	}
}

// reach bounds the distance, exact or summed from differences, of a point that the limit may admit.
func reach[T kernel.Float](dim int, limit float64) float64 {
	if most := differenceBound[T](dim).above(max(limit, 0)); most < fp.Huge[T]()/2 {
		return most
	}
	return infinity
}

// nextAtMost returns the first position from i on whose estimate does not exceed most, or else their number.
// Its loop is fast for making no call.
func nextAtMost[T kernel.Float](estimates []T, i int, most float64) int {
	for limit := T(most); i < len(estimates) && estimates[i] > limit; {
		i++
	}
	return i
}

func (f *flat[T]) gather(dst *Matches[T], query []T) {
	var estimates [256]T
	most := reach[T](len(query), dst.limit)
	for first := 0; first < f.points.Rows; first += len(estimates) {
		part := estimates[:min(len(estimates), f.points.Rows-first)]
		kernel.SqDistRows(part, query, f.points.Data[first*f.points.Stride:], f.points.Stride)
		for i := nextAtMost(part, 0, most); i < len(part); i = nextAtMost(part, i+1, most) {
			point, estimate := int32(first+i), part[i]
			if float64(estimate) > dst.limit { // a batch or a screen sums in another order
				estimate = sqDistPicked(query, f.points, point)
			}
			dst.add(query, f.points, point, estimate)
		}
	}
}

func (t *vpTree[T]) gather(dst *Matches[T], query []T) {
	t.gatherLeaves(dst, query, reach[T](len(query), dst.limit), 0, len(t.shells))
}

// gatherLeaves searches the subtree over the leaves [lo, hi), for estimates up to the given one.
func (t *vpTree[T]) gatherLeaves(dst *Matches[T], query []T, most float64, lo, hi int) {
	if hi-lo == 1 {
		var estimates [leafSize]T
		leaf := t.estimateLeaf(&estimates, query, lo)
		for i := nextAtMost(leaf, 0, most); i < len(leaf); i = nextAtMost(leaf, i+1, most) {
			dst.add(query, t.points, t.order[lo*leafSize+i], leaf[i])
		}
		return
	}
	mid := (lo + hi) / 2
	d, shell := math.Sqrt(measure(query, t.vantages[mid*len(query):][:len(query)])), t.shells[mid]
	radius := math.Sqrt(most) + t.bound.relative*(d+shell.outer) + 1e-150
	if d-shell.inner <= radius {
		t.gatherLeaves(dst, query, most, lo, mid)
	}
	if shell.outer-d <= radius {
		t.gatherLeaves(dst, query, most, mid, hi)
	}
}

// everyPoint, as the k of a block, makes its lists grow and keep their limit.
const everyPoint = 0

func (s *scan[T]) gather(dst *Matches[T], query []T) {
	if dst.block == nil || dst.block.scan != s {
		dst.block = s.newBlock(everyPoint, 1)
	}
	b := dst.block
	_ = b.load(blas.RowVector(query)) // the query has been checked
	list := &b.lists[0]
	list.members, list.limit = dst.members, s.reach(dst.limit)
	_ = b.sweep(context.Background())
	s.measure(list.members, query, b.wide)
	dst.members, *list = list.members, shortlist[T]{}
	for _, m := range dst.members {
		dst.admit(m.distance, T(m.distance))
		if s.metric == euclidean && m.distance > dst.edge {
			dst.admit(m.distance, kernel.SqDist(query, s.points.Row(int(m.index))))
		}
	}
}

// reach bounds the distance of a point that the limit may admit. A search finds a cosine
// or an inner product exactly, and then rounds it to T.
func (s *scan[T]) reach(limit float64) float64 {
	if s.metric == euclidean {
		return reach[T](s.points.Cols, limit)
	}
	limit = max(limit, -fp.Huge[T]())
	return limit + 2*fp.Roundoff[T]()*math.Abs(limit) + fp.Tiny[T]()
}
