package engine

import (
	"slices"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/lanesearch"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// systems holds the LPC-S systems of a tile, one in each SIMD lane.
type systems[T kernel.Float] struct {
	*LPCS[T]
	a       []T // A of the objective ½·γᵀAγ + dᵀγ; see [LPCS]
	h       []T // H, which is A with the constraint eliminated
	factor  []T // the Cholesky factor of H
	code    []T // γ
	largest []T // max |Aᵢⱼ|
	shift   []T // what the least eigenvalue must exceed for the code to be safe; see solve

	perSlack, perLargest T // the shift for each unit of d's slack, and of largest

	// For measuring the pairs that the table lacks.
	laplacian  *Laplacian
	sorted     []int32 // a row's anchors, with those in the table first
	places     []int   // where each of those stands in the code
	sortedLane []int32 // sorted again, in lane 0, as kernel.SqDistPicked takes it
	tableRows  []int32 // in lanes, each anchor's row of the table: its own, or the blank one
}

func newSystems[T kernel.Float](c *LPCS[T], laplacian *Laplacian) *systems[T] {
	s := c.s
	each := func(n int) []T { return make([]T, n*kernel.Lanes[T]()) }
	matrixError := solveRoundoffs*fp.Roundoff[T]() + boundShare*c.sqDistError()
	return &systems[T]{
		perSlack: T(boundShare / Tolerance[T]()), perLargest: T(matrixError / Tolerance[T]()),
		LPCS: c, a: each(s * s), h: each((s - 1) * (s - 1)), code: each(s),
		factor: each((s - 1) * (s - 1)), largest: each(1), shift: each(1),
		laplacian: laplacian, sorted: make([]int32, s), places: make([]int, s),
		sortedLane: make([]int32, s*kernel.Lanes[T]()), tableRows: make([]int32, s*kernel.Lanes[T]()),
	}
}

// Rounding errors are never all at their bounds and all aligned. These factors
// turn the bounds into an estimate, which TestErrorEstimate checks.
const (
	boundShare     = 0.5 // of the worst-case error of a distance
	solveRoundoffs = 12  // from forming and factoring H, relative to A
)

// solve sets t.code, and returns the lanes whose weights may miss the tolerance.
//
// Rounding disturbs the gradient Aγ + d by about ε, and so the code by ε/μ,
// where μ is the least eigenvalue of A on the plane Σγ = 1. A row is safe if μ
// exceeds ε/tolerance: if A, less that multiple of I, is still definite on the plane.
// A shifted Cholesky factorisation of H tests that.
func (t *systems[T]) solve(found *lanesearch.Results[T]) (doubtful simd.LaneSet) {
	s, rest := t.s, t.code[kernel.Lanes[T]():] // γ₁, γ₂, …, from which γ₀ follows
	special.EliminateLanes(t.h, rest, t.a, found.SqDist, s)
	doubtful = simd.LaneSet(kernel.CholeskyLanes(t.factor, t.h, s-1))
	kernel.SolveLanes(rest, t.factor, s-1)

	// A weight that is not finite makes the shift NaN, which fails the lane.
	special.RestoreLanes(t.code, t.shift, found.Slack, t.largest, t.perSlack, t.perLargest, s)
	return doubtful | simd.LaneSet(kernel.ShiftedCholeskyLanes(t.h, t.h, t.shift, s-1))
}

// solveAdjoint solves the systems of the latest solve again, for the right-hand sides −g. It sets
// a row of u, which sums to 0, for each row of g. The codes in the lanes are lost.
func (t *systems[T]) solveAdjoint(u, g []T) {
	lanes, rows := kernel.Lanes[T](), len(g)/t.s
	first, rest := t.code[:lanes], t.code[lanes:]
	kernel.Transpose(t.code, lanes, g, t.s, rows, t.s)
	for others := range slices.Chunk(rest, lanes) {
		kernel.Axpy(others, -1, first)
	}
	kernel.Rescale(rest, rest, 0, -2) // A is twice the matrix of eq. 10
	kernel.SolveLanes(rest, t.factor, t.s-1)
	clear(first)
	for others := range slices.Chunk(rest, lanes) {
		kernel.Axpy(first, -1, others)
	}
	FromLanes(u, t.code, rows, t.s)
}
