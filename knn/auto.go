package knn

import (
	"cmp"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/kernel"
)

// New returns the index that should answer batches of queries for about k
// neighbours the sooner, on a copy of the points.
//
// How well a tree prunes depends on the shape of the data, not on its number of
// columns. So New builds one, counts the leaves that it reads for a few of the
// points, and sets their cost against that of a scan. It reads no clock: the
// same points and k always get the same kind of index on the same kernel path.
func New[T kernel.Float](points blas.Matrix[T], k int) (Index[T], error) {
	if err := cmp.Or(check.AtLeast("k", k, 1), check.Points(points)); err != nil {
		return nil, err
	}
	points, k = points.Clone(), min(k, points.Rows)
	f, w := newFlat(points), newWorkload[T](points.Rows, points.Cols, k)
	scan := w.product() + w.remeasure()
	if f.screens(k) {
		scan = w.screen()
	}
	if w.tree(2) < scan {
		if t := newVPTree(points); w.tree(t.meanLeaves(k)) < scan {
			return t, nil
		}
	}
	return f, nil
}

// meanLeaves returns the number of leaves that a search reads, on average over
// points from all parts of the tree.
func (t *vpTree[T]) meanLeaves(k int) float64 {
	const probes = 32
	// A probe finds itself, which a real query would not.
	r := ranking[T]{points: t.points, best: make([]candidate, 0, k+1)}
	leaves := 0
	for i := range probes {
		point := t.order[probeAt(i, probes, len(t.order))]
		leaves += t.search(&r, t.points.Row(int(point)))
	}
	return float64(leaves) / probes
}

// probeAt returns the position of the i-th of some probes, spread evenly over n.
func probeAt(i, probes, n int) int { return int((2*int64(i) + 1) * int64(n) / int64(2*probes)) }
