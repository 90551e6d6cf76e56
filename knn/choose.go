package knn

import (
	"cmp"
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/kernel"
)

// New returns the index that should answer batches of queries for about k
// neighbours the soonest, on a copy of the points.
//
// How much a tree or a lower bound rules out depends on the shape of the data, not on its number of columns.
// So New tries each on a sample, counts the work of a few searches, and compares the costs. It reads
// no clock: the same points and k always get the same kind of index on the same kernel path.
func New[T kernel.Float](points blas.Matrix[T], k int) (Index[T], error) {
	points, err := ownCopy(points)
	if err = cmp.Or(check.AtLeast("k", k, 1), err); err != nil {
		return nil, err
	}
	k = min(k, points.Rows)
	return cheapest(flatOption(points, k), scanOption(points, k), treeOption(points, k)), nil
}

// An option is an index, or a way to one. Until it is built, its cost is a hopeful one, which each step corrects.
type option[T kernel.Float] struct {
	cost  float64 // of a query
	index Index[T]
	next  func() option[T]
}

// cheapest takes the next step of whichever option costs least, until that is an index. So it builds only what may win.
func cheapest[T kernel.Float](options ...option[T]) Index[T] {
	for {
		best := &options[0]
		for i := range options {
			if options[i].cost < best.cost {
				best = &options[i]
			}
		}
		if best.index != nil {
			return best.index
		}
		*best = best.next()
	}
}

func flatOption[T kernel.Float](points blas.Matrix[T], k int) option[T] {
	m := newCostModel(points, k)
	return option[T]{cost: m.flat(m.quantizingPays()), next: func() option[T] {
		f := newFlat(points)
		return option[T]{cost: m.flat(f.quantizes(k)), index: f}
	}}
}

func scanOption[T kernel.Float](points blas.Matrix[T], k int) option[T] {
	return option[T]{cost: newCostModel(points, k).bestScan(), next: func() option[T] {
		sc, cost := planScan(points, euclidean, k)
		return option[T]{cost: cost, next: func() option[T] { return option[T]{cost: cost, index: sc.fill()} }}
	}}
}

// treeOption counts the leaves that a search reads. For many points it first does so in a sample, and in
// a sample of that. The count grows more slowly with each step, so it expects the root of that growth.
func treeOption[T kernel.Float](points blas.Matrix[T], k int) option[T] {
	const ratio, fewestLeaves = 16, 2 // that a search reads, in practice
	m := newCostModel(points, k)
	build := func() option[T] {
		t := newVPTree(points)
		return option[T]{cost: m.tree(t.meanLeaves(k)), index: t}
	}
	if points.Rows < fewestLeaves*leafSize*ratio*ratio {
		return option[T]{cost: m.tree(fewestLeaves), next: build}
	}
	return option[T]{cost: m.tree(fewestLeaves), next: func() option[T] {
		some := points.Select(sample.Indices(points.Rows, points.Rows/ratio))
		few := some.Select(sample.Indices(some.Rows, some.Rows/ratio))
		leaves := newVPTree(some).meanLeaves(k)
		return option[T]{cost: m.tree(leaves * math.Sqrt(leaves/newVPTree(few).meanLeaves(k))), next: build}
	}}
}
