package knn

import (
	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
)

// Flat is an [Index] that compares a query with every point. For a batch it
// gets all the distances from one matrix product. It holds two copies of the
// points.
type Flat[T kernel.Float] struct {
	points    blas.Matrix[T]
	expansion expansion[T]
}

// NewFlat returns a flat index on a copy of the points.
func NewFlat[T kernel.Float](points blas.Matrix[T]) (*Flat[T], error) {
	if err := CheckPoints(points); err != nil {
		return nil, err
	}
	return newFlat(points.Clone()), nil
}

func newFlat[T kernel.Float](points blas.Matrix[T]) *Flat[T] {
	return &Flat[T]{points: points, expansion: newExpansion(points)}
}

// Points implements [Index].
func (f *Flat[T]) Points() blas.Matrix[T] { return f.points }

// NewNeighbors implements [Index].
func (f *Flat[T]) NewNeighbors(queries, k int) (*Neighbors[T], error) {
	lanes, chunk := kernel.Lanes[T](), min(f.points.Rows, kernel.MaxSelect)
	n, err := newNeighbors[T](f, queries, k, lanes)
	if err != nil {
		return nil, err
	}
	n.panel = make([]T, f.expansion.terms.Cols*lanes)
	n.scores = make([]T, chunk*lanes)
	n.keys = make([]T, min(n.K+1, chunk)*lanes)
	return n, nil
}

// Search implements [Index].
func (f *Flat[T]) Search(dst *Neighbors[T], query []T) error {
	if err := dst.check(f, blas.RowVector(query)); err != nil {
		return err
	}
	return f.scan(dst, 0, query)
}

// SearchBatch implements [Index].
func (f *Flat[T]) SearchBatch(dst *Neighbors[T], queries blas.Matrix[T]) error {
	return f.eachTile(dst, queries, true)
}

// Rank implements [Index].
func (f *Flat[T]) Rank(dst *Neighbors[T], queries blas.Matrix[T]) error {
	return f.eachTile(dst, queries, false)
}

func (f *Flat[T]) eachTile(dst *Neighbors[T], queries blas.Matrix[T], remeasure bool) error {
	if err := dst.check(f, queries); err != nil {
		return err
	}
	for first := 0; first < queries.Rows; first += kernel.Lanes[T]() {
		tile := queries.Slice(first, min(first+kernel.Lanes[T](), queries.Rows))
		missed := f.rankTile(dst, first, tile)
		if missed == 0 && !remeasure {
			continue
		}
		for l := range tile.Rows {
			if missed.has(l) {
				if err := f.scan(dst, first+l, tile.Row(l)); err != nil {
					return err
				}
			} else if remeasure {
				f.remeasure(dst, first+l, tile.Row(l))
			}
		}
	}
	return nil
}

// scan answers query i from its differences with every point.
func (f *Flat[T]) scan(dst *Neighbors[T], i int, query []T) error {
	if err := CheckRow(query, i); err != nil {
		return err
	}
	r := &dst.rankings[0]
	r.reset(query, differenceBound[T](len(query)))
	for first := 0; first < f.points.Rows; first += len(dst.scores) {
		estimates := dst.scores[:min(len(dst.scores), f.points.Rows-first)]
		kernel.SqDistRows(estimates, query, f.points.Data[first*f.points.Stride:], f.points.Stride)
		for j, estimate := range estimates {
			if float64(estimate) <= r.limit {
				r.offer(int32(first+j), float64(estimate))
			}
		}
	}
	dst.store(i, r)
	return nil
}

// remeasure replaces the estimates for query i by sums of differences.
func (f *Flat[T]) remeasure(dst *Neighbors[T], i int, query []T) {
	index, sqDist := dst.Row(i)
	for j, point := range index {
		sqDist[j] = kernel.SqDist(query, f.points.Row(int(point)))
	}
	dst.finish(i, differenceBound[T](len(query)))
}
