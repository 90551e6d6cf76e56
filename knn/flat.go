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
	return newNeighbors[T](f, queries, k)
}

// Search implements [Index].
func (f *Flat[T]) Search(dst *Neighbors[T], query []T) error { return dst.search(f, query) }

// SearchBatch implements [Index].
func (f *Flat[T]) SearchBatch(dst *Neighbors[T], queries blas.Matrix[T]) error {
	return dst.rank(f, queries, true)
}

// Rank implements [Index].
func (f *Flat[T]) Rank(dst *Neighbors[T], queries blas.Matrix[T]) error {
	return dst.rank(f, queries, false)
}

func (f *Flat[T]) equip(t *Tile[T]) {
	t.addRankings(kernel.Lanes[T]())
	t.panel = blas.NewPanel(f.expansion.origin)
	t.order = make([]int32, t.K+1)
	t.scores = make([]T, min(f.points.Rows, kernel.MaxSelect)*kernel.Lanes[T]())
}

func (f *Flat[T]) rankTile(t *Tile[T], queries blas.Matrix[T]) error {
	for l := range f.rankByProduct(t, queries).All {
		if err := f.searchLane(t, l, queries.Row(l)); err != nil {
			return err
		}
	}
	return nil
}

// searchLane answers a query from its differences with every point.
func (f *Flat[T]) searchLane(t *Tile[T], lane int, query []T) error {
	if err := CheckRow(query, lane); err != nil {
		return err
	}
	r, b := &t.rankings[lane], differenceBound[T](len(query))
	r.reset(query, b)
	for first := 0; first < f.points.Rows; first += len(t.scores) {
		estimates := t.scores[:min(len(t.scores), f.points.Rows-first)]
		kernel.SqDistRows(estimates, query, f.points.Data[first*f.points.Stride:], f.points.Stride)
		if f.points.Rows <= kernel.MaxSelect && t.acceptLeast(lane, f.points.Rows, b) {
			return nil
		}
		for j, estimate := range estimates {
			if float64(estimate) <= r.limit {
				r.offer(int32(first+j), float64(estimate))
			}
		}
	}
	t.store(lane, r)
	return nil
}
