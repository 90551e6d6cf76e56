package engine

import (
	"context"

	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn"
)

// LPCS is what the encoders of LPC-S share. Only [LPCS.Move] changes it.
type LPCS[T kernel.Float] struct {
	pairs[T]
	index knn.Index[T]
	s     int
}

// NewLPCS returns LPC-S on the s nearest anchors, which are the points of the index.
func NewLPCS[T kernel.Float](ctx context.Context, o Objective[T], index knn.Index[T], s int) (*LPCS[T], error) {
	c := &LPCS[T]{s: s}
	return c, c.Move(ctx, o, index)
}

// Move gives the coder another objective and as many other anchors, in the same memory. Nothing may be using it.
func (c *LPCS[T]) Move(ctx context.Context, o Objective[T], index knn.Index[T]) (err error) {
	o.Anchors = index.Points()
	c.Objective, c.index = o, index
	if c.s <= simd.MaxOrder {
		c.table, err = newTable(ctx, o, c.table)
	}
	return err
}

// An lpcsEncoder is LPC-S for one goroutine. Its route for a batch is in batch.go, and for one row in single.go.
type lpcsEncoder[T kernel.Float] struct {
	s        int
	search   Search[T]
	systems  *systems[T] // nil if s is too large for the lanes
	system64 *system64[T]
	rowWork  []T // nil if s is too large for solveRow

	doubtful simd.LaneSet // the rows of the latest tile that needed float64
}

func (c *LPCS[T]) newEncoder() Encoder[T] {
	e := &lpcsEncoder[T]{s: c.s, search: NewSearch(c.index, c.s), system64: newSystem64(c.Objective, c.s)}
	if c.s <= simd.MaxOrder {
		e.systems = newSystems(c.pairs, e.system64.laplacian, c.s)
	}
	if c.s <= special.MaxRowOrder {
		e.rowWork = make([]T, special.RowWork)
	}
	return e
}
