package lpcsolve

import (
	"context"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/encode"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/knn"
)

func newNearest[T kernel.Float](ctx context.Context, o Objective[T], s int) (*encode.Frame[T], error) {
	index, err := knn.New(o.Anchors, s)
	if err != nil {
		return nil, err
	}
	o.Anchors = index.Points()
	p := pairs[T]{Objective: o}
	if s <= kernel.MaxOrder && o.Anchors.Rows <= maxTabled {
		if p.table, err = newTable(ctx, o); err != nil {
			return nil, err
		}
	}
	return &encode.Frame[T]{Anchors: o.Anchors, Nearest: s, NewEncoder: func() encode.Encoder[T] {
		w := &nearestWeigher[T]{found: encode.NewTile(index, s), precise: newSystem(o, s)}
		if s <= kernel.MaxOrder {
			w.lanes = newLanes(p, w.precise.laplacian, s)
		}
		return encode.NewTileEncoder(w.found, w.weigh)
	}}, nil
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
