package lpc

import (
	"math/bits"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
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

func newNearest[T kernel.Float](o objective[T], index knn.Index[T], s int) *nearest[T] {
	n := &nearest[T]{objective: o, index: index, s: s}
	if s <= kernel.MaxOrder {
		n.pairs = newPairs(o)
	}
	return n
}

type nearestEncoder[T kernel.Float] struct {
	*nearest[T]
	found   *knn.Neighbors[T]
	lanes   *lanes[T]
	precise *system[T]

	doubtful uint64 // the rows of the latest tile that needed float64
}

func (n *nearest[T]) newEncoder() Encoder[T] {
	found, err := n.index.NewNeighbors(kernel.Lanes[T](), n.s)
	if err != nil {
		panic(err) // New has checked s
	}
	e := &nearestEncoder[T]{nearest: n, found: found, precise: newSystem[T](n.s, n.anchors.Cols)}
	if n.pairs != nil {
		e.lanes = newLanes(n.pairs, n.s)
	}
	return e
}

func (e *nearestEncoder[T]) Encode(dst *Codes[T], x []T) error {
	if err := e.index.Search(e.found, x); err != nil {
		return err
	}
	return e.weigh(dst, 0, blas.RowVector(x))
}

func (e *nearestEncoder[T]) EncodeBatch(dst *Codes[T], rows blas.Matrix[T]) error {
	return knn.RankTiles(e.index, e.found, rows, func(first int, tile blas.Matrix[T]) error {
		return e.weigh(dst, first, tile)
	})
}

// weigh writes the codes of a tile, whose neighbours are in e.found, to dst
// from row first on.
func (e *nearestEncoder[T]) weigh(dst *Codes[T], first int, tile blas.Matrix[T]) error {
	index, weight := dst.span(first, first+tile.Rows)
	copy(index, e.found.Index)

	doubtful := uint64(1)<<tile.Rows - 1
	if e.lanes != nil {
		e.lanes.assemble(e.found, tile.Rows)
		if doubtful = e.lanes.solve(weight, e.found); doubtful != 0 {
			// Distances from a product lose accuracy far from the middle of the
			// anchors. Sums of differences do not.
			for rest := doubtful; rest != 0; rest &= rest - 1 {
				e.remeasure(bits.TrailingZeros64(rest), tile)
			}
			doubtful = e.lanes.solve(weight, e.found)
		}
	}
	for e.doubtful = doubtful; doubtful != 0; doubtful &= doubtful - 1 {
		l := bits.TrailingZeros64(doubtful)
		index, weight := dst.Row(first + l)
		if err := e.precise.encode(weight, &e.objective, index, tile.Row(l), first+l); err != nil {
			return err
		}
	}
	return nil
}

func (e *nearestEncoder[T]) remeasure(l int, tile blas.Matrix[T]) {
	index, sqDist := e.found.Row(l)
	for j, anchor := range index {
		sqDist[j] = kernel.SqDist(tile.Row(l), e.anchors.Row(int(anchor)))
	}
	e.found.Slack[l] = kernel.SqDistError[T](tile.Cols)*float64(sqDist[e.s-1]) + float64(tile.Cols)*kernel.Tiny[T]()
}
