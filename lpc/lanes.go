package lpc

import (
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn"
)

// lanes solves the LPC-S systems of a tile, one in each SIMD lane.
type lanes[T kernel.Float] struct {
	pairs   *pairs[T]
	s       int
	index   []int32
	a, d    []T // the objective ½·γᵀAγ + dᵀγ
	h, b    []T // the same without the constraint
	shifted []T // H less a shift
	largest []T // the greatest magnitude in A
	shift   []T

	// For measuring without a table.
	near   blas.Matrix[T]
	sqDist []T
	slot   []uint8 // for each anchor, 1 + its place in the row's index, or 0
}

func newLanes[T kernel.Float](p *pairs[T], s int) *lanes[T] {
	each := func(n int) []T { return make([]T, n*kernel.Lanes[T]()) }
	t := &lanes[T]{
		pairs: p, s: s, index: make([]int32, s*kernel.Lanes[T]()),
		a: each(s * s), d: each(s), h: each((s - 1) * (s - 1)), b: each(s - 1),
		shifted: each((s - 1) * (s - 1)), largest: each(1), shift: each(1),
	}
	if p.table == nil {
		t.near, t.sqDist, t.slot = blas.NewMatrix[T](s, p.anchors.Cols), make([]T, s), make([]uint8, p.anchors.Rows)
	}
	return t
}

// assemble builds A for a number of rows.
func (t *lanes[T]) assemble(found *knn.Neighbors[T], rows int) {
	if t.pairs.table == nil {
		for l := range rows {
			t.largest[l] = t.measure(l, found.Index[l*t.s:][:t.s])
		}
		return
	}
	interleave(t.index, found.Index[:rows*t.s], t.s)
	kernel.GatherLanes(t.a, t.largest, t.pairs.table, t.pairs.anchors.Rows, t.index, t.s)
}

// interleave moves rows of n elements to the lanes of dst, which they fill.
func interleave[E int32 | kernel.Float](dst, rows []E, n int) {
	lanes := len(dst) / n
	for l := 0; len(rows) >= n; l, rows = l+1, rows[n:] {
		for j, v := range rows[:n] {
			dst[j*lanes+l] = v
		}
	}
}

// Rounding errors are never all at their bounds and all aligned. These factors
// turn the bounds into an estimate, which TestErrorEstimate keeps honest.
const (
	boundShare     = 0.5 // of the worst-case error of a distance
	solveRoundoffs = 12  // from forming and factoring H, relative to A
)

// solve fills weight with the codes of as many rows as it holds, and returns a
// bit for each row whose weights may miss the tolerance.
//
// Rounding disturbs the gradient Aγ + d by about ε, and so the code by ε/μ,
// where μ is the least eigenvalue of A on the plane Σγ = 1. A row is safe if μ
// exceeds ε/tolerance: if A, less that multiple of I, still has a Cholesky factor.
func (t *lanes[T]) solve(weight []T, found *knn.Neighbors[T]) (doubtful uint64) {
	s, lanes, rows := t.s, kernel.Lanes[T](), len(weight)/t.s
	interleave(t.d, found.SqDist[:len(weight)], s)
	clear(t.shift)
	kernel.EliminateLanes(t.h, t.b, t.a, t.d, t.shift, s)
	doubtful = kernel.CholeskyLanes(t.h, s-1)
	kernel.SolveLanes(t.b, t.h, s-1)

	matrixError := solveRoundoffs*kernel.Roundoff[T]() + boundShare*t.pairs.sqDistError()
	for l := range rows {
		code := weight[l*s:][:s]
		first, sum, peak := 1.0, 0.0, 1.0
		for j := range code[1:] {
			code[j+1] = t.b[j*lanes+l]
			w := float64(code[j+1])
			first, w = first-w, math.Abs(w)
			sum += w
			if w > peak {
				peak = w
			}
		}
		code[0] = T(first)
		first = math.Abs(float64(code[0]))
		if first > peak {
			peak = first
		}
		// A weight that is not finite makes the shift NaN, which fails the lane.
		epsilon := boundShare*found.Slack[l] + matrixError*float64(t.largest[l])*(sum+first)
		t.shift[l] = T(epsilon / (Tolerance[T]() * peak))
	}
	kernel.EliminateLanes(t.shifted, t.b, t.a, t.d, t.shift, s)
	doubtful |= kernel.CholeskyLanes(t.shifted, s-1)
	return doubtful & (1<<rows - 1)
}

// respond solves the systems of the latest solve again, for right-hand sides g.
func (t *lanes[T]) respond(g []T) {
	lanes := kernel.Lanes[T]()
	for l := range len(g) / t.s {
		row := g[l*t.s:][:t.s]
		for j, v := range row[1:] {
			t.b[j*lanes+l] = 2 * (v - row[0]) // A is twice the matrix of eq. 10
		}
	}
	kernel.SolveLanes(t.b, t.h, t.s-1)
}

// response sets u to one lane's solution from respond, which sums to 0.
func (t *lanes[T]) response(u []T, lane int) {
	u[0] = 0
	for j := range u[1:] {
		u[j+1] = t.b[j*kernel.Lanes[T]()+lane]
		u[0] -= u[j+1]
	}
}
