package engine

import (
	"cmp"
	"context"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// EncodeBatch writes the code of each row to index and weight, which have room for them.
func (c *Coder[T]) EncodeBatch(s *Scratch[T], index []int32, weight []T, rows blas.Matrix[T]) error {
	if err := cmp.Or(check.Shape(rows, c.Anchors.Cols), c.prepare(s, index)); err != nil {
		return err
	}
	lanes := kernel.Lanes[T]()
	size := lanes * c.Width() // of a tile's codes
	for first := 0; first < rows.Rows; first += lanes {
		if err := s.ctx.Err(); err != nil {
			return err
		}
		if err := s.encoder.EncodeTile(s.ctx, index, weight, rows, first); err != nil {
			return check.OffsetRow(err, first)
		}
		index, weight = index[min(size, len(index)):], weight[min(size, len(weight)):]
	}
	return nil
}

// EncodeTile is LPC-S on a tile of rows: it finds their nearest anchors, and then their weights.
func (e *lpcsEncoder[T]) EncodeTile(
	ctx context.Context, index []int32, weight []T, rows blas.Matrix[T], first int,
) error {
	n, badRow := e.search.findTile(index, weight, rows, first)
	if n == 0 || e.solveOneByOne(weight, n) {
		return badRow
	}
	return cmp.Or(e.weigh(ctx, index[:n*e.s], weight, rows.Slice(first, first+n)), badRow)
}

// findTile writes the nearest anchors of a tile's rows to index, and returns the number of rows before any bad one.
func (s Search[T]) findTile(index []int32, weight []T, rows blas.Matrix[T], first int) (n int, badRow error) {
	n, badRow = s.RankTile(rows, first)
	// The next tile's output is prefetched after the search, which prefetches that tile's rows.
	size := n * s.K
	end := min(2*size, len(index), len(weight))
	special.Prefetch(index[size:end])
	special.Prefetch(weight[size:end])
	s.CopyIndex(index[:size])
	return n, badRow
}

// weigh sets the weights of a tile whose anchors have been found. It assembles a system for each
// row, solves them side by side, and redoes in float64 those that stay doubtful.
func (e *lpcsEncoder[T]) weigh(ctx context.Context, index []int32, weight []T, tile blas.Matrix[T]) error {
	e.doubtful = simd.FirstLanes(tile.Rows)
	if e.systems != nil {
		e.systems.assemble(e.search.Results, index)
		e.doubtful &= e.systems.solve(e.search.Results)
		if e.doubtful != 0 {
			// If the distances came from a product, they have lost accuracy far from the
			// middle of the anchors. Sums of differences have not.
			for l := range e.doubtful.All {
				e.search.Remeasure(l, tile.Row(l))
			}
			e.doubtful &= e.systems.solve(e.search.Results)
		}
		FromLanes(weight, e.systems.code, tile.Rows, e.s)
	}
	for l := range e.doubtful.All {
		if err := e.system64.encode(ctx, weight[l*e.s:][:e.s], index[l*e.s:][:e.s], tile.Row(l), l); err != nil {
			return err
		}
	}
	return nil
}

// FromLanes copies the codes in the first lanes to the rows of weight.
func FromLanes[T kernel.Float](weight, lanes []T, rows, width int) {
	kernel.Transpose(weight, width, lanes, kernel.Lanes[T](), width, rows)
}
