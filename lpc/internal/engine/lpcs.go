package engine

import (
	"context"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn"
)

// An Objective is everything in eq. 10 but the row.
type Objective[T kernel.Float] struct {
	Anchors     blas.Matrix[T]
	Links       Links
	Lambda      float64
	FullDegrees bool
}

// NewLPC returns the coder of LPC-S on the s nearest anchors, or of full LPC if s is
// 0. It copies the anchors, which must have passed [check.Spread].
func NewLPC[T kernel.Float](ctx context.Context, o Objective[T], s int) (*Coder[T], error) {
	if s == 0 {
		o.Anchors = o.Anchors.Clone()
		return newAffine(ctx, o)
	}
	index, err := knn.New(o.Anchors, s)
	if err != nil {
		return nil, err
	}
	c, err := NewLPCS(ctx, o, index, s)
	return &Coder[T]{Anchors: c.Anchors, Nearest: s, NewEncoder: c.newEncoder}, err
}

// LPCS is what the encoders of LPC-S share: the part of each system that depends only on the anchors.
// With d the squared distances from the row to its anchors, and E those among
// the anchors, Σγ = 1 gives ‖x − Vγ‖² = dᵀγ − ½·γᵀEγ. Twice eq. 10 is thus
//
//	½·γᵀAγ + dᵀγ,  A = 4λL − E,
//
// and needs no second pass over the row. An error that all of d share, as [Search] allows, only adds a constant.
type LPCS[T kernel.Float] struct {
	Objective[T]
	index knn.Index[T]
	s     int
	table []T // A on the first anchors, for special.GatherLanes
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

	doubtful simd.LaneSet // the rows that needed float64 in the latest call of weigh
}

func (c *LPCS[T]) newEncoder() Encoder[T] {
	e := &lpcsEncoder[T]{s: c.s, search: NewSearch(c.index, c.s), system64: newSystem64(c.Objective, c.s)}
	if c.s <= simd.MaxOrder {
		e.systems = newSystems(c, e.system64.laplacian)
	}
	if c.s <= special.MaxRowOrder {
		e.rowWork = make([]T, special.RowWork)
	}
	return e
}
