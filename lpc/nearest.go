package lpc

import (
	"context"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/knn"
)

// A nearest is LPC-S. It takes a tile of rows at a time: it finds their
// nearest anchors, solves their systems side by side, and gives any row whose
// weights are in doubt a more careful solution.
type nearest[T kernel.Float] struct {
	objective[T]
	index knn.Index[T]
	s     int
	pairs *pairs[T] // nil if s is too large for the lanes
}

func newNearest[T kernel.Float](ctx context.Context, o objective[T], index knn.Index[T], s int) (n *nearest[T], err error) {
	n = &nearest[T]{objective: o, index: index, s: s}
	if s <= kernel.MaxOrder {
		n.pairs, err = newPairs(ctx, o)
	}
	return n, err
}

// A nearestWeigher is the scratch space of LPC-S.
type nearestWeigher[T kernel.Float] struct {
	*nearest[T]
	found   *knn.Tile[T]
	lanes   *lanes[T]
	precise *system[T]

	doubtful kernel.LaneSet // the rows of the latest tile that needed float64
}

func (n *nearest[T]) newEncoder() Encoder[T] {
	found, err := knn.NewTile(n.index, n.s)
	if err != nil {
		panic(err) // New has checked s
	}
	w := &nearestWeigher[T]{nearest: n, found: found, precise: newSystem[T](n.s, n.anchors.Cols)}
	switch {
	case n.pairs == nil:
	case n.pairs.table == nil:
		w.lanes = newLanes(n.pairs, newMeasurer(n.pairs, n.s), n.s)
	default:
		w.lanes = newLanes(n.pairs, nil, n.s)
	}
	return NewTileEncoder(found, w.weigh)
}

// weigh writes the weights of a tile, whose neighbours are in w.found, to dst
// from row first on.
func (w *nearestWeigher[T]) weigh(dst *Codes[T], first int, tile blas.Matrix[T]) error {
	w.doubtful = kernel.FirstLanes(tile.Rows)
	if w.lanes != nil {
		index, _ := dst.span(first, first+tile.Rows)
		w.lanes.assemble(w.found, index)
		if w.doubtful &= w.lanes.solve(w.found); w.doubtful != 0 {
			// Distances from a product lose accuracy far from the middle of the
			// anchors. Sums of differences do not.
			for l := range w.doubtful.All {
				w.found.Remeasure(l, tile.Row(l), w.anchors)
			}
			w.doubtful &= w.lanes.solve(w.found)
		}
		dst.SetWeights(first, tile.Rows, w.lanes.code)
	}
	for l := range w.doubtful.All {
		index, weight := dst.Row(first + l)
		if err := w.precise.encode(dst.Context(), weight, &w.objective, index, tile.Row(l), first+l); err != nil {
			return err
		}
	}
	return nil
}
