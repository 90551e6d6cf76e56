package knn

import (
	"math"
	"math/bits"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
)

const (
	leafSize = 32 // points in a leaf: a whole number of panels
	shortRow = 8  // below this many columns, a loop in Go beats a call to a kernel

	underflowRadius = 1e-150 // more than a distance loses where its square underflows in float64
)

// A vpTree is balanced and implicit. The node over the leaves [lo, hi) splits
// them at mid = (lo+hi)/2 and is stored at mid, which no other node shares.
// Every point lives in a leaf, so duplicates keep their identities.
type vpTree[T kernel.Float] struct {
	indexBase[T]
	order        []int32  // the points, leaf by leaf
	panels       []T      // their coordinates, in that order
	vantages     []T      // for each node, the centre of the sphere that splits it
	shells       []shell  // for each node
	denied       []uint32 // for each leaf, a bit for each point that a filter leaves out; nil without one
	bound        errorBound
	vantageError float64 // twice the relative error of a distance from a vantage point
}

// A shell is the empty space between the two halves of a node, as distances
// from its vantage point. They are not squared, because squares are no metric.
type shell struct{ inner, outer float64 }

// NewVPTree returns a vantage-point tree, which skips points by the triangle
// inequality. It beats a flat index where the points are many and lie near a surface
// of few dimensions. It holds two copies of the points, and takes O(n log n)
// distances to build.
func NewVPTree[T kernel.Float](points blas.Matrix[T]) (Index[T], error) {
	points, err := ownCopy(points)
	if err != nil {
		return nil, err
	}
	return newVPTree(points), nil
}

func (*vpTree[T]) String() string { return "VP-tree" }

func (t *vpTree[T]) allocScratch(s *searcher[T], _ int) { s.buffer = t.newBuffer(s.K) }

func (t *vpTree[T]) newBuffer(k int) *topKBuffer[T] {
	top := newTopK(t.points, k)
	return &topKBuffer[T]{top: &top, order: t.order}
}

func (t *vpTree[T]) rankTile(s *searcher[T], queries blas.Matrix[T]) error {
	return s.searchLanes(queries, simd.FirstLanes(min(queries.Rows, s.lanes())))
}

func (t *vpTree[T]) searchLane(s *searcher[T], lane int, query []T) error {
	if err := check.Row(query, lane); err != nil {
		return err
	}
	t.search(s.buffer, query)
	s.store(lane, s.buffer.top)
	return nil
}

// A subtree is the leaves [lo, hi), whose points all lie at least lowerBound from the query.
type subtree struct {
	lo, hi     int32
	lowerBound float64
}

// search ranks the points for one query and returns the leaves that it read.
// It takes the nearer half of each node first, and leaves the other on a stack.
func (t *vpTree[T]) search(buffer *topKBuffer[T], query []T) (leaves int) {
	buffer.reset(query, t.bound)
	var sqDists [leafSize]T
	var stack [32]subtree // a level for each bit of an index
	stack[0].hi = int32(len(t.shells))
	radius := math.Inf(1)
	for depth, dim := 1, len(query); depth > 0; {
		if depth--; stack[depth].lowerBound > radius {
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
				sqDist = safeSqDist(query, vantage)
			}
			d, shell, far := math.Sqrt(sqDist), t.shells[mid], &stack[depth]
			// Comparing squares, the branch need not wait for the root. A tie goes
			// inside, where the lower indices are.
			var lowerBound float64
			if middle := (shell.inner + shell.outer) * (0.5 + 0x1p-50); sqDist <= middle*middle {
				far.lo, far.hi, hi, lowerBound = mid, hi, mid, shell.outer-d
			} else {
				far.lo, far.hi, lo, lowerBound = lo, mid, mid, d-shell.inner
			}
			far.lowerBound = lowerBound - (t.vantageError*(d+shell.outer) + underflowRadius)
		}
		buffer.add(int(lo)*leafSize, t.measureLeaf(&sqDists, query, int(lo)))
		leaves, radius = leaves+1, math.Sqrt(buffer.top.threshold)
	}
	buffer.flush()
	return leaves
}

// meanLeaves returns the number of leaves that a search reads, on average over
// points from all parts of the tree.
func (t *vpTree[T]) meanLeaves(k int) float64 {
	const probes = 32
	buffer, leaves := t.newBuffer(k+1), 0 // a probe finds itself, which a real query would not
	points := sample.Of(t.order, probes)
	for _, point := range points {
		leaves += t.search(buffer, t.points.Row(int(point)))
	}
	return float64(leaves) / float64(len(points))
}

// measureLeaf returns the squared distances to the points of a leaf. A denied one gets NaN, which is within no limit.
func (t *vpTree[T]) measureLeaf(sqDists *[leafSize]T, query []T, leaf int) []T {
	first := leaf * leafSize
	size := min(leafSize, len(t.order)-first)
	for i := 0; i < size; i += kernel.Lanes[T]() {
		kernel.SqDistPanel(sqDists[i:], query, t.panels[(first+i)*len(query):])
	}
	if t.denied != nil {
		for denied := t.denied[leaf]; denied != 0; denied &= denied - 1 {
			sqDists[bits.TrailingZeros32(denied)] = T(math.NaN())
		}
	}
	return sqDists[:size]
}

// safeSqDist returns a squared distance whose relative error is that of
// [measuredError] even where T would underflow or overflow.
func safeSqDist[T kernel.Float](x, y []T) float64 {
	u := fp.Roundoff[T]()
	if d := float64(kernel.SqDist(x, y)); d >= fp.Tiny[T]()/(u*u) && d <= fp.Huge[T]() {
		return d
	}
	return kernel.SqDist64(x, y)
}
