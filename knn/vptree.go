package knn

import (
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
)

// leafSize is the number of points in a leaf: a whole number of panels.
const leafSize = 32

// VPTree is an [Index] that skips points by the triangle inequality. It beats
// [Flat] where the points are many and lie near a surface of few dimensions.
// It holds two copies of the points.
//
// The tree is balanced and implicit. The node over the leaves [lo, hi) splits
// them at mid = (lo+hi)/2 and is stored at mid, which no other node shares.
// Every point lives in a leaf, so duplicates keep their identities.
type VPTree[T kernel.Float] struct {
	points   blas.Matrix[T]
	order    []int32        // the points, leaf by leaf
	panels   []T            // their coordinates, in that order
	vantages blas.Matrix[T] // for each node, a copy of one of its points
	shells   []shell        // for each node
	bound    bound
}

// A shell is the empty space between the two halves of a node, as distances
// from its vantage point. They are not squared, because squares are no metric.
type shell struct{ inner, outer float64 }

// NewVPTree returns a vantage-point tree on a copy of the points. It takes
// O(n log n) distances to build.
func NewVPTree[T kernel.Float](points blas.Matrix[T]) (*VPTree[T], error) {
	if err := CheckPoints(points); err != nil {
		return nil, err
	}
	return newVPTree(points.Clone()), nil
}

// Points implements [Index].
func (t *VPTree[T]) Points() blas.Matrix[T] { return t.points }

// NewNeighbors implements [Index].
func (t *VPTree[T]) NewNeighbors(queries, k int) (*Neighbors[T], error) {
	return newNeighbors[T](t, queries, k)
}

// Search implements [Index].
func (t *VPTree[T]) Search(dst *Neighbors[T], query []T) error {
	return dst.search(t, query)
}

// Rank implements [Index]. A tree has no quicker way than SearchBatch.
func (t *VPTree[T]) Rank(dst *Neighbors[T], queries blas.Matrix[T]) error {
	return t.SearchBatch(dst, queries)
}

// SearchBatch implements [Index].
func (t *VPTree[T]) SearchBatch(dst *Neighbors[T], queries blas.Matrix[T]) error {
	return dst.rank(t, queries, false)
}

func (t *VPTree[T]) equip(tile *Tile[T]) { tile.addRankings(1) }

func (t *VPTree[T]) rankTile(tile *Tile[T], queries blas.Matrix[T]) error {
	for l := range min(queries.Rows, kernel.Lanes[T]()) {
		if err := t.searchLane(tile, l, queries.Row(l)); err != nil {
			return err
		}
	}
	return nil
}

func (t *VPTree[T]) searchLane(tile *Tile[T], lane int, query []T) error {
	if err := CheckRow(query, lane); err != nil {
		return err
	}
	t.search(&tile.rankings[0], query)
	tile.store(lane, &tile.rankings[0])
	return nil
}

// search ranks the points for one query and returns the leaves that it read.
func (t *VPTree[T]) search(r *ranking[T], query []T) (leaves int) {
	r.reset(query, t.bound)
	return t.visit(r, 0, len(t.shells))
}

func (t *VPTree[T]) visit(r *ranking[T], lo, hi int) (leaves int) {
	if hi-lo == 1 {
		t.scanLeaf(r, lo)
		return 1
	}
	mid := (lo + hi) / 2
	d, s := math.Sqrt(kernel.SqDist64(r.query, t.vantages.Row(mid))), t.shells[mid]
	// No point of a half is nearer to the query than its gap.
	rounding := exactError(len(r.query))*(d+s.outer) + 1e-150
	halves := [2]struct {
		lo, hi int
		gap    float64
	}{{lo, mid, d - s.inner - rounding}, {mid, hi, s.outer - d - rounding}}
	if halves[1].gap < halves[0].gap {
		halves[0], halves[1] = halves[1], halves[0]
	}
	for _, half := range halves {
		if half.gap <= 0 || half.gap*half.gap <= r.limit {
			leaves += t.visit(r, half.lo, half.hi)
		}
	}
	return leaves
}

func (t *VPTree[T]) scanLeaf(r *ranking[T], leaf int) {
	var estimates [leafSize]T
	first := leaf * leafSize
	members := t.order[first:min(first+leafSize, len(t.order))]
	for i := 0; i < len(members); i += kernel.Lanes[T]() {
		kernel.SqDistPanel(estimates[i:], r.query, t.panels[(first+i)*len(r.query):])
	}
	for i, point := range members {
		if estimate := float64(estimates[i]); estimate <= r.limit {
			r.offer(point, estimate)
		}
	}
}
