package knn

import (
	"math"
	"math/rand/v2"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// nodeSample is the number of points that stand for a node, which has more.
const nodeSample = leafSize

// A treeBuilder is a tree with the scratch space for building it.
type treeBuilder[T kernel.Float] struct {
	*vpTree[T]
	rng          *rand.PCG
	sample       blas.Matrix[T] // of a node, less its centre
	center, axis []T
	positions    map[int][]int // of the sample, for each size of node; a level of the tree has few sizes
}

func newVPTree[T kernel.Float](points blas.Matrix[T]) *vpTree[T] {
	leaves, dim := (points.Rows+leafSize-1)/leafSize, points.Cols
	t := &vpTree[T]{
		order:    make([]int32, points.Rows),
		panels:   make([]T, leaves*leafSize*dim),
		vantages: make([]T, leaves*dim),
		shells:   make([]shell, leaves),
		bound:    measuredError[T](dim),
	}
	t.indexBase, t.vantageError = newIndexBase[T](t, points), t.bound.relative
	if dim < shortRow {
		t.vantageError = exactError(dim)
	}
	root := make([]neighbor, points.Rows)
	for i := range root {
		root[i].index = int32(i)
	}
	t.measureFrom(points.Row(0), root)
	b := treeBuilder[T]{
		vpTree: t, rng: rand.NewPCG(1, 1), sample: blas.NewMatrix[T](nodeSample, dim),
		center: make([]T, dim), axis: make([]T, dim), positions: map[int][]int{},
	}
	b.split(root, 0, leaves)
	for i, n := range root {
		t.order[i] = n.index
	}
	t.pack()
	return t
}

// split arranges the points of a node, which fill the leaves [lo, hi), into a subtree.
func (b *treeBuilder[T]) split(node []neighbor, lo, hi int) {
	if hi-lo == 1 {
		return
	}
	mid, dim := (lo+hi)/2, b.points.Cols
	vantage := b.vantages[mid*dim:][:dim]
	b.chooseVantage(vantage, node)
	b.measureFrom(vantage, node)
	cut := (mid - lo) * leafSize
	quickselect(node, cut, b.rng)
	inside, outside := node[:cut], node[cut:]
	b.shells[mid] = shell{inner: math.Sqrt(farthest(inside).distance), outer: math.Sqrt(outside[0].distance)}
	b.split(inside, lo, mid)
	b.split(outside, mid, hi)
}

// chooseVantage sets dst to a vantage point for a node. Any choice gives exact searches, but they
// read fewer leaves if the leaves are compact. So it stands well back along the
// axis of greatest variance, from where a sphere cuts that axis almost flat.
func (b *treeBuilder[T]) chooseVantage(dst []T, node []neighbor) {
	const (
		steps    = 2 // of the power method
		distance = 4 // in radii of the node
	)
	if b.positions[len(node)] == nil {
		b.positions[len(node)] = sample.Indices(len(node), nodeSample)
	}
	clear(b.center)
	for i, position := range b.positions[len(node)] {
		point := b.points.Row(int(node[position].index))
		kernel.Axpy(b.center, 1.0/nodeSample, point)
		copy(b.sample.Row(i), point)
	}
	for i := range nodeSample {
		kernel.Axpy(b.sample.Row(i), -1, b.center)
	}

	// The point farthest from the last vantage point lies at a corner. The power
	// method starts from its direction.
	corner := b.points.Row(int(farthest(node).index))
	radius := T(math.Sqrt(safeSqDist(corner, b.center)))
	copy(b.axis, corner)
	kernel.Axpy(b.axis, -1, b.center)
	kernel.Normalize(b.axis)
	var along [nodeSample]T
	for range steps {
		kernel.DotRows(along[:], b.axis, b.sample.Data, b.sample.Stride)
		kernel.Normalize(along[:])
		clear(b.axis)
		for i, weight := range along {
			kernel.Axpy(b.axis, weight, b.sample.Row(i))
		}
		kernel.Normalize(b.axis)
	}

	copy(dst, b.center)
	kernel.Axpy(dst, distance*radius, b.axis)
	if check.Row(dst, 0) != nil { // it overflowed
		copy(dst, corner)
	}
}

// farthest returns the first point of a node at the greatest distance.
func farthest(node []neighbor) neighbor {
	last := node[0]
	for _, n := range node {
		if n.distance > last.distance {
			last = n
		}
	}
	return last
}

// measureFrom sets the squared distance of each point of a node, as a search would find it.
func (t *vpTree[T]) measureFrom(vantage []T, node []neighbor) {
	if len(vantage) < shortRow {
		for i, n := range node {
			node[i].distance = kernel.SqDist64(vantage, t.points.Row(int(n.index)))
		}
		return
	}
	for i, n := range node {
		const ahead = 4
		if i+ahead < len(node) {
			special.Prefetch(t.points.Row(int(node[i+ahead].index)))
		}
		node[i].distance = safeSqDist(vantage, t.points.Row(int(n.index)))
	}
}

// pack copies the points into the panels.
func (t *vpTree[T]) pack() {
	lanes, dim := kernel.Lanes[T](), t.points.Cols
	tile, origin := blas.NewMatrix[T](lanes, dim), make([]T, dim)
	for first := 0; first < len(t.order); first += lanes {
		points := t.order[first:min(first+lanes, len(t.order))]
		for l, point := range points {
			copy(tile.Row(l), t.points.Row(int(point)))
		}
		kernel.PackPanel(t.panels[first*dim:], tile.Data, len(points), dim, origin)
	}
}
