package engine

import (
	"context"
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// Encode is LPC-S on one row. From the same distances, solveRow gives the same bits as a lane would.
// A row that is in any doubt goes to the lanes.
func (e *lpcsEncoder[T]) Encode(ctx context.Context, index []int32, weight, x []T) error {
	if err := e.search.Rank(x); err != nil {
		return err
	}
	index, lanes := index[:e.s], kernel.Lanes[T]() // CopyIndex, without the call of a kernel
	for j := range index {
		index[j] = e.search.Index[j*lanes]
	}
	if e.rowWork != nil && e.solveRow(weight[:e.s], 0) {
		return nil
	}
	return e.weigh(ctx, index, weight, blas.RowVector(x))
}

// solveOneByOne solves a tile's rows without the lanes, if they are so few that this is
// quicker, and reports whether it has solved them all.
func (e *lpcsEncoder[T]) solveOneByOne(weight []T, rows int) bool {
	solved := e.rowWork != nil && lanesPerRow*rows <= kernel.Lanes[T]()
	for l := 0; l < rows && solved; l++ {
		solved = e.solveRow(weight[l*e.s:][:e.s], l)
	}
	return solved
}

const (
	// lanesPerRow is about how many lanes are solved in the time that solveRow takes.
	lanesPerRow = 4
	// normMargin covers the rounding of a sum of weights.
	normMargin = 1.001
	// usualNorm bounds ‖γ‖₁ for most rows.
	usualNorm = 1.5
	// rowMargin covers the rounding of the factorisations, so that the lanes would accept what solveRow does.
	rowMargin = 1.03
)

// solveRow sets the weights of one lane, and reports whether they are safe by the rule of [systems.solve].
// That needs their norm, so it first tries a guess.
func (e *lpcsEncoder[T]) solveRow(weight []T, lane int) bool {
	t, found := e.systems, e.search.Results
	index, sqDist, m := found.Index[lane:], found.SqDist[lane:], min(t.Anchors.Rows, maxTabled)
	baseShift, perLargest := rowMargin*t.perSlack*found.Slack[lane], rowMargin*t.perLargest
	if special.SolveRow(weight, e.rowWork, t.table, m, index, sqDist, t.FullDegrees, baseShift, perLargest, usualNorm) {
		return true
	}
	norm, peak := T(0), T(1)
	for _, w := range weight {
		size := T(math.Abs(float64(w)))
		if norm += size; size > peak { // max would be slower, to care for NaNs; the norm does that
			peak = size
		}
	}
	baseShift, perLargest, norm = baseShift/peak, perLargest/peak, normMargin*norm
	return special.SolveRow(weight, e.rowWork, t.table, m, index, sqDist, t.FullDegrees, baseShift, perLargest, norm)
}
