package lpcsolve

import (
	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/encode"
	"github.com/localcode/localcode/internal/kernel"
)

// An encoder is LPC-S for one goroutine. It solves a few rows one by one, and more in lanes. A
// row gets the same bits either way, since one that is in any doubt goes to the lanes.
type encoder[T kernel.Float] struct {
	encode.Encoder[T] // for batches
	*nearestWeigher[T]
	work                 []T // nil if a row cannot be solved alone
	perSlack, perLargest T   // those of the lanes, with a margin
}

func (n *Nearest[T]) newEncoder() encode.Encoder[T] {
	e := &encoder[T]{nearestWeigher: n.newWeigher()}
	e.Encoder = encode.NewTileEncoder(e.found, e.weighAny)
	if n.s <= kernel.MaxRowOrder {
		// With a margin for the rounding of the factorisations, the lanes would accept what these do.
		const margin = 1.03
		e.work = make([]T, kernel.RowWork)
		e.perSlack, e.perLargest = margin*e.lanes.perSlack, margin*e.lanes.perLargest
	}
	return e
}

func (e *encoder[T]) Encode(dst *encode.Codes[T], x []T) error {
	if err := e.found.Rank(x); err != nil {
		return err
	}
	if err := dst.Context().Err(); err != nil {
		return err
	}
	lanes, index := len(e.found.Slack), dst.Index[:dst.Width]
	for j := range index {
		index[j] = e.found.Index[j*lanes]
	}
	if e.work != nil && e.solve(dst.Weight[:dst.Width], 0) {
		return nil
	}
	return e.weigh(dst, 0, blas.RowVector(x))
}

func (e *encoder[T]) weighAny(dst *encode.Codes[T], first int, tile blas.Matrix[T]) error {
	solved := e.work != nil && 4*tile.Rows <= len(e.found.Slack)
	for l := 0; l < tile.Rows && solved; l++ {
		_, weight := dst.Row(first + l)
		solved = e.solve(weight, l)
	}
	if solved {
		return nil
	}
	return e.weigh(dst, first, tile)
}

// usualNorm bounds ‖γ‖₁ for most rows.
const usualNorm = 1.5

// solve sets the weights of one lane, and reports whether they are safe by the rule of [lanes.solve].
// That needs their norm, so it first tries a guess.
func (e *encoder[T]) solve(weight []T, lane int) bool {
	t, f := e.lanes, e.found
	index, sqDist, slack, tabled := f.Index[lane:], f.SqDist[lane:], e.perSlack*f.Slack[lane], min(t.Anchors.Rows, maxTabled)
	if kernel.SolveRow(weight, e.work, t.table, tabled, index, sqDist, t.FullDegrees, slack, e.perLargest, usualNorm) {
		return true
	}
	norm, peak := T(0), T(1)
	for _, w := range weight {
		norm, peak = norm+max(w, -w), max(peak, w, -w)
	}
	return kernel.SolveRow(weight, e.work, t.table, tabled, index, sqDist, t.FullDegrees, slack/peak, e.perLargest/peak, 1.001*norm)
}
