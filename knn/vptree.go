package knn

import (
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/kernel"
)

const (
	leafSize = 32 // points in a leaf: a whole number of panels
	shortRow = 8  // below this many columns, a loop in Go beats a call to a kernel
)

// A vpTree is balanced and implicit. The node over the leaves [lo, hi) splits
// them at mid = (lo+hi)/2 and is stored at mid, which no other node shares.
// Every point lives in a leaf, so duplicates keep their identities.
type vpTree[T kernel.Float] struct {
	searches[T]
	order    []int32 // the points, leaf by leaf
	panels   []T     // their coordinates, in that order
	vantages []T     // for each node, the centre of the sphere that splits it
	shells   []shell // for each node
	bound    bound
	rounding float64 // twice the relative error of a distance from a vantage point
}

// A shell is the empty space between the two halves of a node, as distances
// from its vantage point. They are not squared, because squares are no metric.
type shell struct{ inner, outer float64 }

// NewVPTree returns a vantage-point tree, which skips points by the triangle
// inequality. It beats a flat index where the points are many and lie near a surface
// of few dimensions. It holds two copies of the points, and takes O(n log n)
// distances to build.
func NewVPTree[T kernel.Float](points blas.Matrix[T]) (Index[T], error) {
	if err := check.Points(points); err != nil {
		return nil, err
	}
	return newVPTree(points.Clone()), nil
}

func (*vpTree[T]) String() string { return "VP-tree" }

func (t *vpTree[T]) equip(tile *searcher[T], _ int) { tile.addRankings(1) }

func (t *vpTree[T]) rankTile(tile *searcher[T], queries blas.Matrix[T]) error {
	for l := range min(queries.Rows, kernel.Lanes[T]()) {
		if err := t.searchLane(tile, l, queries.Row(l)); err != nil {
			return err
		}
	}
	return nil
}

func (t *vpTree[T]) searchLane(tile *searcher[T], lane int, query []T) error {
	if err := check.Row(query, lane); err != nil {
		return err
	}
	t.search(&tile.rankings[0], query)
	tile.store(lane, &tile.rankings[0])
	return nil
}

// A subtree is the leaves [lo, hi), whose points all lie at least the gap away
// from the query.
type subtree struct {
	lo, hi int32
	gap    float64
}

// search ranks the points for one query and returns the leaves that it read.
// It takes the nearer half of each node first, and leaves the other on a stack.
func (t *vpTree[T]) search(r *ranking[T], query []T) (leaves int) {
	s := sieve[T]{ranking: r, order: t.order}
	s.reset(query, t.bound)
	var stack [32]subtree
	stack[0].hi = int32(len(t.shells))
	radius := math.Inf(1)
	for depth, dim := 1, len(query); depth > 0; {
		if depth--; stack[depth].gap > radius {
			continue
		}
		lo, hi := stack[depth].lo, stack[depth].hi
		for ; hi-lo > 1; depth++ {
			mid := (lo + hi) >> 1
			vantage := t.vantages[int(mid)*dim:][:dim]
			var sqDist float64
			if dim < shortRow {
				sqDist = kernel.SqDist64(query, vantage)
			} else {
				sqDist = measure(query, vantage)
			}
			d, shell, far := math.Sqrt(sqDist), t.shells[mid], &stack[depth]
			// Comparing squares, the branch need not wait for the root. A tie goes
			// inside, where the lower indices are.
			var gap float64
			if middle := (shell.inner + shell.outer) * (0.5 + 0x1p-50); sqDist <= middle*middle {
				far.lo, far.hi, hi, gap = mid, hi, mid, shell.outer-d
			} else {
				far.lo, far.hi, lo, gap = lo, mid, mid, d-shell.inner
			}
			far.gap = gap - (t.rounding*(d+shell.outer) + 1e-150)
		}
		t.scanLeaf(&s, int(lo))
		leaves, radius = leaves+1, math.Sqrt(r.limit)
	}
	s.drain()
	return leaves
}

func (t *vpTree[T]) scanLeaf(s *sieve[T], leaf int) {
	var estimates [leafSize]T
	s.pour(leaf*leafSize, t.estimateLeaf(&estimates, s.ranking.query, leaf))
}

func (t *vpTree[T]) estimateLeaf(estimates *[leafSize]T, query []T, leaf int) []T {
	first := leaf * leafSize
	size := min(leafSize, len(t.order)-first)
	for i := 0; i < size; i += kernel.Lanes[T]() {
		kernel.SqDistPanel(estimates[i:], query, t.panels[(first+i)*len(query):])
	}
	return estimates[:size]
}

// measure returns a squared distance whose relative error is that of
// [differenceBound] even where T would underflow or overflow.
func measure[T kernel.Float](x, y []T) float64 {
	u := fp.Roundoff[T]()
	if d := float64(kernel.SqDist(x, y)); d >= fp.Tiny[T]()/(u*u) && d <= fp.Huge[T]() {
		return d
	}
	return kernel.SqDist64(x, y)
}

func (t *vpTree[T]) rankOne(tile *searcher[T], query []T) error { return t.searchLane(tile, 0, query) }
