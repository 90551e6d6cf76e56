package knn

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// Matches holds the result of [Index.Within], nearest first, and its scratch space. The zero
// value is ready for use. It grows as needed, and allocates nothing once it is large enough,
// unless it goes from one index to another.
type Matches[T kernel.Float] struct {
	Index  []int32   // rows of the points
	SqDist []float64 // their exact distances, as in [Neighbors]

	candidates []neighbor
	limit      float64
	exactLimit float64   // the greatest exact distance that the limit admits
	batch      *batch[T] // for a scan
	rng        rand.PCG
}

func (b *indexBase[T]) Within(dst *Matches[T], query []T, limit float64) error {
	if dst == nil {
		return fmt.Errorf("%w: the Matches are nil", ErrShape)
	}
	dst.Index, dst.SqDist, dst.candidates = dst.Index[:0], dst.SqDist[:0], dst.candidates[:0]
	if math.IsNaN(limit) {
		return check.Setting("the limit", limit, "a number")
	}
	if err := cmp.Or(check.Length(query, b.points.Cols), check.Row(query, 0)); err != nil {
		return err
	}
	dst.limit, dst.exactLimit = limit, limit
	b.index.rangeSearch(dst, query)
	dst.candidates = slices.DeleteFunc(dst.candidates, func(c neighbor) bool { return c.distance > dst.exactLimit })
	quicksort(dst.candidates, &dst.rng)
	for _, c := range dst.candidates {
		dst.Index, dst.SqDist = append(dst.Index, b.original(c.index)), append(dst.SqDist, c.distance)
	}
	return nil
}

// add appends a point with its exact Euclidean distance, given its distance as a search rounds it.
func (m *Matches[T]) add(query []T, points blas.Matrix[T], point int32, rounded T) {
	exact := kernel.SqDist64(query, points.Row(int(point)))
	m.candidates = append(m.candidates, neighbor{distance: exact, index: point})
	m.raiseLimit(exact, rounded)
}

// raiseLimit raises the exact limit to a point whose distance, as a search rounds it, is within the limit.
func (m *Matches[T]) raiseLimit(exact float64, rounded T) {
	if exact > m.exactLimit && float64(rounded) <= m.limit {
		m.exactLimit = exact
	}
}

// widenLimit bounds the distance, exact or measured, of a point that the limit may admit.
func widenLimit[T kernel.Float](dim int, limit float64) float64 {
	if threshold := measuredError[T](dim).nearTieLimit(max(limit, 0)); threshold < fp.Huge[T]()/2 {
		return threshold
	}
	return infinity
}

func (f *flat[T]) rangeSearch(dst *Matches[T], query []T) {
	var estimates [64]T
	threshold := T(widenLimit[T](len(query), dst.limit))
	for first := 0; first < f.points.Rows; first += len(estimates) {
		part := estimates[:min(len(estimates), f.points.Rows-first)]
		kernel.SqDistRows(part, query, f.points.Data[first*f.points.Stride:], f.points.Stride)
		for near := special.MaskAtMost(part, threshold); near != 0; near &= near - 1 {
			i := bits.TrailingZeros64(near)
			point, estimate := int32(first+i), part[i]
			if float64(estimate) > dst.limit { // a batch, or a search by lower bounds, sums in another order
				estimate = sqDistPicked(query, f.points, point)
			}
			dst.add(query, f.points, point, estimate)
		}
	}
}

func (t *vpTree[T]) rangeSearch(dst *Matches[T], query []T) {
	t.rangeSearchLeaves(dst, query, widenLimit[T](len(query), dst.limit), 0, len(t.shells))
}

// rangeSearchLeaves searches the subtree over the leaves [lo, hi), for estimates up to the threshold.
func (t *vpTree[T]) rangeSearchLeaves(dst *Matches[T], query []T, threshold float64, lo, hi int) {
	if hi-lo == 1 {
		var estimates [leafSize]T
		leaf := t.measureLeaf(&estimates, query, lo)
		for near := special.MaskAtMost(leaf, T(threshold)); near != 0; near &= near - 1 {
			i := bits.TrailingZeros64(near)
			dst.add(query, t.points, t.order[lo*leafSize+i], leaf[i])
		}
		return
	}
	mid := (lo + hi) / 2
	d, shell := math.Sqrt(safeSqDist(query, t.vantages[mid*len(query):][:len(query)])), t.shells[mid]
	radius := math.Sqrt(threshold) + t.bound.relative*(d+shell.outer) + underflowRadius
	if d-shell.inner <= radius {
		t.rangeSearchLeaves(dst, query, threshold, lo, mid)
	}
	if shell.outer-d <= radius {
		t.rangeSearchLeaves(dst, query, threshold, mid, hi)
	}
}

func (sc *scan[T]) rangeSearch(dst *Matches[T], query []T) {
	if dst.batch == nil || dst.batch.scan != sc {
		dst.batch = sc.newBatch(unlimitedK, 1)
	}
	b := dst.batch
	_ = b.load(blas.RowVector(query)) // the query has been checked
	list := &b.lists[0]
	list.candidates, list.threshold = dst.candidates, sc.widenLimit(dst.limit)
	b.setLimits(list)
	_ = b.visitAll(context.Background())
	sc.setExact(list.candidates, query, list.norm, b.query64)
	dst.candidates, *list = list.candidates, candidateList[T]{}
	for _, c := range dst.candidates {
		dst.raiseLimit(c.distance, T(c.distance))
		if sc.metric == euclidean && c.distance > dst.exactLimit {
			dst.raiseLimit(c.distance, kernel.SqDist(query, sc.points.Row(int(c.index))))
		}
	}
}

// widenLimit bounds the distance of a point that the limit may admit. A search finds a cosine
// or an inner product exactly, and then rounds it to T.
func (sc *scan[T]) widenLimit(limit float64) float64 {
	if sc.metric == euclidean {
		return widenLimit[T](sc.points.Cols, limit)
	}
	limit = max(limit, -fp.Huge[T]())
	return limit + 2*fp.Roundoff[T]()*math.Abs(limit) + fp.Tiny[T]()
}
