package knn

import (
	"cmp"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/kernel"
)

// New returns the index that should answer batches of queries for about k
// neighbours the sooner, on a copy of the points.
//
// How well a tree prunes depends on the shape of the data, not on its number of
// columns. So New builds one, first on a sample if the points are many, counts the leaves that it reads for a few of the
// points, and sets their cost against that of a scan. It reads no clock: the
// same points and k always get the same kind of index on the same kernel path.
func New[T kernel.Float](points blas.Matrix[T], k int) (Index[T], error) {
	if err := cmp.Or(check.AtLeast("k", k, 1), check.Points(points)); err != nil {
		return nil, err
	}
	points, k = points.Clone(), min(k, points.Rows)
	exhaustive, cost := newExhaustive(points, k)
	if w := newWorkload[T](points.Rows, points.Cols, k); w.tree(2) < cost && treeMayPay(points, k, cost) {
		if t := newVPTree(points); w.tree(t.meanLeaves(k)) < cost {
			return t, nil
		}
	}
	return exhaustive, nil
}

// newExhaustive returns the better index of those that look at every point, and the cost of a query.
func newExhaustive[T kernel.Float](points blas.Matrix[T], k int) (Index[T], float64) {
	w := newWorkload[T](points.Rows, points.Cols, k)
	if w.scanPays() {
		if s := newScan(points, euclidean); s.resolves(k) {
			return s, w.scan()
		}
	}
	f := newFlat(points)
	if f.screens(k) {
		return f, w.screen()
	}
	return f, w.product() + w.remeasure()
}

// treeMayPay spares many points the building of a useless tree. A tree on a sample, searched for as
// small a share of k, has the same radius. It reads a greater share of its leaves, for which a factor of four allows.
func treeMayPay[T kernel.Float](points blas.Matrix[T], k int, rival float64) bool {
	const share = 16
	w := newWorkload[T](points.Rows, points.Cols, k)
	if !w.large() || points.Rows < 32*leafSize*share {
		return true
	}
	return w.tree(newVPTree(sampleRows(points, points.Rows/share)).meanLeaves(1+k/share)*share/4) < rival
}

// meanLeaves returns the number of leaves that a search reads, on average over
// points from all parts of the tree.
func (t *vpTree[T]) meanLeaves(k int) float64 {
	probes := sample.Of(t.order, 32)
	// A probe finds itself, which a real query would not.
	r := ranking[T]{points: t.points, best: make([]candidate, 0, k+1)}
	leaves := 0
	for _, point := range probes {
		leaves += t.search(&r, t.points.Row(int(point)))
	}
	return float64(leaves) / float64(len(probes))
}
