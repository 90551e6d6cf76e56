package engine

import (
	"context"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
)

// A Tape encodes rows by LPC-S and keeps their systems, so that it can then carry the
// gradient of a loss back through the codes. It serves one goroutine.
type Tape[T kernel.Float] struct {
	encoder lpcsEncoder[T]
	tiles   []*systems[T]  // the systems of the latest rows
	skip    []simd.LaneSet // in each tile, the lanes too ill-conditioned to learn from
	rows    blas.Matrix[T]
	index   []int32
	weight  []T

	u, vu, residual []T // for AddGradient: u of a tile, and the others of a row
}

// NewTape returns a tape for up to a number of rows at a time. The coder's s is at most [simd.MaxOrder].
func NewTape[T kernel.Float](c *LPCS[T], rows int) *Tape[T] {
	s, dim := c.s, c.Anchors.Cols
	t := &Tape[T]{
		index: make([]int32, rows*s), weight: make([]T, rows*s),
		u: make([]T, s*kernel.Lanes[T]()), vu: make([]T, dim), residual: make([]T, dim),
	}
	for first := 0; first < rows; first += kernel.Lanes[T]() {
		t.tiles, t.skip = append(t.tiles, newSystems(c, nil)), append(t.skip, 0)
	}
	t.Use(c)
	return t
}

// Use changes to another coder of the same shape.
func (t *Tape[T]) Use(c *LPCS[T]) {
	// Without rowWork, the encoder solves every row in a lane.
	t.encoder = lpcsEncoder[T]{s: c.s, search: NewSearch(c.index, c.s), system64: newSystem64(c.Objective, c.s)}
	for _, tile := range t.tiles {
		tile.LPCS, tile.laplacian = c, t.encoder.system64.laplacian
	}
}

// Encode encodes the rows, in place of those before.
func (t *Tape[T]) Encode(rows blas.Matrix[T]) error {
	t.rows = rows
	e, lanes := &t.encoder, kernel.Lanes[T]()
	for first := 0; first < rows.Rows; first += lanes {
		e.systems = t.tiles[first/lanes]
		err := e.EncodeTile(context.Background(), t.index[first*e.s:], t.weight[first*e.s:], rows, first)
		if err != nil {
			return check.OffsetRow(err, first)
		}
		t.skip[first/lanes] = e.doubtful
	}
	return nil
}

// Code returns views of the code of row i.
func (t *Tape[T]) Code(i int) (index []int32, weight []T) {
	s := t.encoder.s
	return t.index[i*s:][:s], t.weight[i*s:][:s]
}

// AddGradient takes g, the gradient of a loss with respect to the latest weights and
// laid out like them. It adds the gradients with respect to the rows and the anchors
// to matrices of their shapes. A row whose system needed float64 adds nothing.
//
// At the minimum of eq. 10, Vᵀ(Vγ − x) + 2λLγ is constant across the anchors. Let u
// solve the row's own system for the right-hand side g, with Σu = 0. Differentiating
// gives ∂loss/∂x = Vu and ∂loss/∂vₘ = uₘ·(x − Vγ) − γₘ·Vu.
func (t *Tape[T]) AddGradient(ofRows, ofAnchors blas.Matrix[T], g []T) {
	anchors, s, lanes := t.encoder.system64.Anchors, t.encoder.s, kernel.Lanes[T]()
	for first := 0; first < t.rows.Rows; first += lanes {
		tile, rows := t.tiles[first/lanes], min(lanes, t.rows.Rows-first)
		tile.solveAdjoint(t.u, g[first*s:][:rows*s]) // −u, so that the sums below need no change of sign
		for l := range (simd.FirstLanes(rows) &^ t.skip[first/lanes]).All {
			index, weight := t.Code(first + l)
			u, vu, residual := t.u[l*s:][:s], t.vu, t.residual
			clear(vu)
			kernel.Rescale(residual, t.rows.Row(first+l), 0, -1)
			kernel.AddRows(residual, weight, anchors.Data, anchors.Stride, index) // Vγ − x
			kernel.AddRows(vu, u, anchors.Data, anchors.Stride, index)
			kernel.SpreadRows(ofAnchors.Data, ofAnchors.Stride, index, u, residual)
			kernel.SpreadRows(ofAnchors.Data, ofAnchors.Stride, index, weight, vu)
			kernel.Axpy(ofRows.Row(first+l), -1, vu)
		}
	}
}
