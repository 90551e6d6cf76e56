package kmeans

import (
	"context"
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn"
)

// tracked is the number of centres that a row keeps a bound for.
const tracked = 12

// rowBounds are the centres that a search found nearest to a row, with
// bounds on its distances. A centre that moves by δ changes a distance by at
// most δ, so for some iterations the bounds prove which centre is the nearest.
// That is Elkan's method, on a few centres only. The zero value proves nothing.
type rowBounds struct {
	center [tracked]int32   // the nearest first
	bound  [tracked]float64 // upper for the nearest, lower for its rivals
	rest   float64          // lower, for all the centres not tracked, where the search found them
	since  int              // the place of the drift that starts there
}

// Factors that round a bound outwards.
const up, down = 1 + 0x1p-51, 1 - 0x1p-51

// update allows for the distance that each centre has moved. Given a bound for those
// not tracked, it reports whether the first centre is still sure to win.
func (b *rowBounds) update(moved []float64, rest float64) bool {
	upper := (b.bound[0] + moved[b.center[0]]) * up
	b.bound[0] = upper
	sure := upper < rest
	for j := 1; j < tracked; j++ {
		lower := (b.bound[j] - moved[b.center[j]]) * down
		if b.bound[j] = lower; lower <= upper {
			sure = false
		}
	}
	return sure
}

// A boundedAssigner assigns rows to moving centres. It finds the same centres as a
// search for every row would, but searches only where the bounds fail.
type boundedAssigner[T kernel.Float] struct {
	rows     blas.Matrix[T]
	centers  blas.Matrix[T] // where they were when the bounds last held
	bounds   []rowBounds    // for each row
	drifts   []drift[T]     // from each of the latest iterations, in a ring
	now      int            // the place of the latest
	rounding rounding
}

// boundsPay reports whether a search costs much more than the upkeep of a row's bounds,
// which then take no more memory than the rows.
func boundsPay[T kernel.Float](rows blas.Matrix[T], centers, iterations int) bool {
	const cache = 1 << 23
	switch bytes := rows.Cols * kernel.Bits[T]() / 8; {
	case bytes < 160 || centers == 1:
		return false
	case bytes >= 1024 && centers > tracked:
		return true
	case iterations < manyIterations:
		return false
	default: // the centres are many, or a search costs little but the reading of a long row
		return centers >= 1<<15/bytes || bytes >= 1024 && rows.Rows > cache/bytes
	}
}

func newBoundedAssigner[T kernel.Float](rows, centers blas.Matrix[T]) *boundedAssigner[T] {
	// Each drift holds a copy of the centres. As a rule, all of them take at most half the rows' memory.
	drifts := min(max(rows.Rows/centers.Rows/2, 4), 32)
	return &boundedAssigner[T]{
		rows:     rows,
		centers:  centers.Clone(),
		bounds:   make([]rowBounds, rows.Rows),
		drifts:   make([]drift[T], drifts),
		rounding: newRounding[T](rows.Cols),
	}
}

// assign sets cluster[i] to the centre that is nearest to row i.
func (a *boundedAssigner[T]) assign(ctx context.Context, cluster []int32, centers blas.Matrix[T], workers int) error {
	index, err := knn.New(centers, tracked+1)
	if err != nil {
		return err
	}
	moved := make([]float64, centers.Rows)
	for c := range moved {
		moved[c] = a.rounding.upper(sqDist(centers.Row(c), a.centers.Row(c)))
	}
	a.centers, a.now = index.Points(), (a.now+1)%len(a.drifts)
	a.drifts[a.now].start = a.centers
	for i := range a.drifts {
		if d := &a.drifts[i]; d.start.Rows > 0 {
			d.follow(centers, a.rounding)
		}
	}

	const size, batch = 2048, 32 // rows that a worker takes, and that it searches for, at a time
	return parallel.EachBlock(ctx, a.rows.Rows, size, workers, func() func(lo, hi int) error {
		found, _ := index.NewNeighbors(batch, tracked+1) // both are positive
		queries := blas.NewMatrix[T](batch, a.rows.Cols)
		unproven := make([]int32, 0, size)
		return func(lo, hi int) error {
			unproven = unproven[:0]
			for i := lo; i < hi; i++ {
				b := &a.bounds[i]
				if b.since == a.now { // its drift has left the ring
					b.rest = 0
				}
				if b.rest == 0 || !b.update(moved, a.drifts[b.since].lower(b.rest, 0)) {
					unproven = append(unproven, int32(i))
				}
			}
			err := a.reassign(unproven, index, queries, found)
			for i := lo; i < hi; i++ {
				cluster[i] = a.bounds[i].center[0]
			}
			return err
		}
	})
}

// reassign brings the bounds of some rows up to date. Where tightening them fails, it
// gathers the rows in queries and searches. It overwrites the list of rows.
func (a *boundedAssigner[T]) reassign(rows []int32, index knn.Index[T], queries blas.Matrix[T],
	found *knn.Neighbors[T]) error {
	for len(rows) > 0 {
		gathered := rows[:0]
		for ; len(rows) > 0 && len(gathered) < queries.Rows; rows = rows[1:] {
			prefetch(a.rows, rows)
			if row := a.rows.Row(int(rows[0])); !a.tighten(&a.bounds[rows[0]], row) {
				copy(queries.Row(len(gathered)), row)
				gathered = append(gathered, rows[0])
			}
		}
		if err := index.Rank(found, queries.Slice(0, len(gathered))); err != nil {
			return err
		}
		for q, i := range gathered {
			a.reset(&a.bounds[i], queries.Row(q), found, q)
		}
	}
	return nil
}

func (a *boundedAssigner[T]) sqDist(row []T, center int32) float64 {
	return float64(kernel.SqDist(row, a.centers.Row(int(center))))
}

// tighten measures the distances that are in doubt and puts the nearest centre
// first. It returns false if that may be an untracked one, or at a near tie.
func (a *boundedAssigner[T]) tighten(b *rowBounds, row []T) bool {
	if b.rest <= 0 {
		return false
	}
	nearest := a.sqDist(row, b.center[0])
	b.bound[0] = a.rounding.upper(nearest)
	d := &a.drifts[b.since]
	if d.lower(b.rest, len(d.movers)-1) <= b.bound[0] {
		return false
	}
	for j := 1; j < tracked; j++ {
		if b.bound[j] > b.bound[0] {
			continue
		}
		rival := a.sqDist(row, b.center[j])
		if rival < nearest {
			nearest, rival = rival, nearest
			b.center[0], b.center[j] = b.center[j], b.center[0]
			b.bound[0] = a.rounding.upper(nearest)
		}
		if b.bound[j] = a.rounding.lower(rival); b.bound[j] <= b.bound[0] {
			return false
		}
	}
	return a.beatsMovers(b, row)
}

// beatsMovers reports whether a row's first centre is nearer than the untracked ones
// that have strayed too far for its bound. The last of the movers must not have.
func (a *boundedAssigner[T]) beatsMovers(b *rowBounds, row []T) bool {
	d, n := &a.drifts[b.since], 0
	for d.lower(b.rest, n) <= b.bound[0] {
		n++
	}
	if n == 0 {
		return true
	}
	var sqDists [maxMovers]T
	kernel.SqDistRows(sqDists[:n], row, d.positions.Data, d.positions.Stride)
	for rank, sqDist := range sqDists[:n] {
		if a.rounding.lower(float64(sqDist)) <= b.bound[0] && !slices.Contains(b.center[:], d.movers[rank]) {
			return false
		}
	}
	return true
}

// reset fills a row's bounds from the ranking of query q. The estimates may share an
// error, so only their differences are used, beside one measured distance.
func (a *boundedAssigner[T]) reset(b *rowBounds, row []T, found *knn.Neighbors[T], q int) {
	centers, estimates := found.Row(q)
	nearest := a.sqDist(row, centers[0])
	least := a.rounding.lower(nearest)
	lower := func(j int) float64 {
		if j >= len(centers) {
			return math.MaxFloat64 // no such centre; infinity less an infinite drift would be NaN
		}
		return a.rounding.lower(least*least + (float64(estimates[j]) - float64(estimates[0]) - 2*found.Slack[q]))
	}
	copy(b.center[:], centers)
	b.bound[0], b.rest, b.since = a.rounding.upper(nearest), lower(tracked), a.now
	for j := 1; j < tracked; j++ {
		b.bound[j] = lower(j)
	}
}

// A rounding turns a rounded squared distance into bounds on the distance. It
// covers the error of kernel.SqDist and, twice, that of kernel.SqDist64: if one
// upper bound is less than another lower bound, SqDist64 agrees on the order.
type rounding struct{ relative, absolute, huge float64 }

func newRounding[T kernel.Float](dim int) rounding {
	terms := float64(dim + 2)
	return rounding{
		relative: 2*simd.SqDistError[T](dim) + 4*terms*fp.Roundoff[float64](),
		absolute: 4 * terms * fp.Tiny[T](),
		huge:     fp.Huge[T](),
	}
}

func (r rounding) upper(sqDist float64) float64 {
	return math.Sqrt(sqDist*(1+r.relative) + r.absolute)
}

// lower returns 0 for NaN, and takes +Inf for a sum that has just overflowed.
func (r rounding) lower(sqDist float64) float64 {
	if sqDist > r.huge {
		sqDist = r.huge
	}
	if least := sqDist*(1-r.relative) - r.absolute; least > 0 {
		return math.Sqrt(least)
	}
	return 0
}
