package lpcsolve

import (
	"context"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/encode"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/knn"
)

// Nearest is LPC-S. It is immutable.
type Nearest[T kernel.Float] struct {
	pairs[T]
	index knn.Index[T]
	s     int
}

// NewNearest returns LPC-S on the s nearest anchors, which are the points of the index.
func NewNearest[T kernel.Float](ctx context.Context, o Objective[T], index knn.Index[T], s int) (*Nearest[T], error) {
	n := &Nearest[T]{s: s}
	return n, n.Move(ctx, o, index)
}

// Move gives the coder another objective and as many other anchors, in the same memory. Nothing may be using it.
func (n *Nearest[T]) Move(ctx context.Context, o Objective[T], index knn.Index[T]) (err error) {
	o.Anchors = index.Points()
	n.Objective, n.index = o, index
	if n.s <= kernel.MaxOrder {
		n.table, err = newTable(ctx, o, n.table)
	}
	return err
}

func (n *Nearest[T]) newWeigher() *nearestWeigher[T] {
	w := &nearestWeigher[T]{found: encode.NewTile(n.index, n.s), precise: newSystem(n.Objective, n.s)}
	if n.s <= kernel.MaxOrder {
		w.lanes = newLanes(n.pairs, w.precise.laplacian, n.s)
	}
	return w
}

// A nearestWeigher solves the systems of a tile of rows side by side, and gives
// any row whose weights are in doubt a more careful solution.
type nearestWeigher[T kernel.Float] struct {
	found   *knn.Tile[T]
	lanes   *lanes[T] // nil if s is too large for them
	precise *system[T]

	doubtful kernel.LaneSet // the rows of the latest tile that needed float64
}

// weigh writes the weights of a tile, whose neighbours are in w.found, to dst
// from row first on.
func (w *nearestWeigher[T]) weigh(dst *encode.Codes[T], first int, tile blas.Matrix[T]) error {
	w.doubtful = kernel.FirstLanes(tile.Rows)
	if w.lanes != nil {
		index, _ := dst.Span(first, first+tile.Rows)
		w.lanes.assemble(w.found, index)
		w.doubtful &= w.lanes.solve(w.found)
		if w.doubtful != 0 {
			// Distances from a product lose accuracy far from the middle of the
			// anchors. Sums of differences do not.
			for l := range w.doubtful.All {
				w.found.Remeasure(l, tile.Row(l), w.lanes.Anchors)
			}
			w.doubtful &= w.lanes.solve(w.found)
		}
		dst.SetWeights(first, tile.Rows, w.lanes.code)
	}
	for l := range w.doubtful.All {
		index, weight := dst.Row(first + l)
		if err := w.precise.encode(dst.Context(), weight, index, tile.Row(l), first+l); err != nil {
			return err
		}
	}
	return nil
}
