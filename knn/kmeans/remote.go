package kmeans

import (
	"context"
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/kernel"
)

// A sample can lack a few remote rows that hold most of the inertia. This file
// gives them centres by local search on all the rows: it merges two clusters
// to free a centre, wherever that costs less than the centre then saves.

// remoteFactor is the squared distance, over the mean one, from which a row is remote.
// A group of nearer rows holds at most that factor times its share of the inertia,
// and its share is small if a sample missed it.
const remoteFactor = 16

// spareTrials is the number of remote rows that a search tries, beyond one for each centre.
const spareTrials = 32

// swap tries the remote rows as centres, the worst served first. It puts the rows of
// each one that pays in the cluster that a merge has freed, and reports which clusters
// have changed. Once they move to their means, the inertia is lower.
func (c *clustering[T]) swap(ctx context.Context, inertia float64, widest []float64) (changed []bool, err error) {
	remote, before := c.beyond(remoteFactor*(inertia/float64(c.rows.Rows)), widest)
	if len(remote) == 0 {
		return nil, nil
	}
	changed = make([]bool, c.centers.Rows)
	w, err := newWard(ctx, c.centers, c.sizes())
	if err != nil {
		return nil, err
	}
	rows, after := c.rows.Select(remote), slices.Clone(before)
	for range c.centers.Rows + spareTrials {
		keep, free, cost := w.cheapest()
		if fp.Sum(after) <= cost {
			break
		}
		copy(before, after)
		trial := rows.Row(fp.ArgMax(before))
		if err := narrow(ctx, after, rows, trial, c.workers); err != nil {
			return nil, err
		}
		var (
			gain  float64
			taken []int
		)
		for n, i := range remote {
			if after[n] < before[n] {
				gain, taken = gain+(before[n]-after[n]), append(taken, i)
			}
		}
		if gain <= cost {
			continue // and the trials go elsewhere, as its neighbours now seem served
		}
		for i, cluster := range c.cluster {
			if cluster == int32(free) {
				c.cluster[i] = int32(keep)
			}
		}
		for _, i := range taken {
			changed[c.cluster[i]], c.cluster[i] = true, int32(free)
		}
		changed[keep], changed[free] = true, true
		w.replace(keep, free, trial, len(taken))
	}
	return changed, nil
}

// beyond returns the rows whose gaps exceed a limit, and those gaps, given the widest in each block.
func (c *clustering[T]) beyond(limit float64, widest []float64) (rows []int, gaps []float64) {
	for block, most := range widest {
		if most <= limit {
			continue
		}
		for i := block * blockRows; i < min((block+1)*blockRows, c.rows.Rows); i++ {
			if gap := c.gap(i); gap > limit {
				rows, gaps = append(rows, i), append(gaps, gap)
			}
		}
	}
	return rows, gaps
}

// A ward finds the cheapest merge by Ward's criterion. Merging clusters of m and
// n rows, whose means lie d apart, adds d²·mn/(m + n) to the inertia.
type ward[T kernel.Float] struct {
	centers blas.Matrix[T]
	sizes   []int
	partner []int     // of each cluster
	cost    []float64 // of a merge with it
}

func newWard[T kernel.Float](ctx context.Context, centers blas.Matrix[T], sizes []int) (*ward[T], error) {
	k := centers.Rows
	w := &ward[T]{centers.Clone(), sizes, make([]int, k), make([]float64, k)}
	for a := 0; a < k && ctx.Err() == nil; a++ {
		w.findPartner(a)
	}
	return w, ctx.Err()
}

func (w *ward[T]) findPartner(a int) {
	w.cost[a] = math.Inf(1)
	for b := range w.sizes {
		m, n := float64(w.sizes[a]), float64(w.sizes[b])
		cost := kernel.SqDist64(w.centers.Row(a), w.centers.Row(b)) * (m * n / max(m+n, 1))
		if cost < w.cost[a] && b != a {
			w.partner[a], w.cost[a] = b, cost
		}
	}
}

// cheapest returns the pair whose merge costs the least, the larger first. With one cluster the cost is infinite.
func (w *ward[T]) cheapest() (keep, free int, cost float64) {
	cost = slices.Min(w.cost)
	keep = slices.Index(w.cost, cost)
	if free = w.partner[keep]; w.sizes[free] > w.sizes[keep] {
		keep, free = free, keep
	}
	return keep, free, cost
}

// replace merges one cluster into another, and starts it again from a centre.
func (w *ward[T]) replace(keep, free int, center []T, size int) {
	w.sizes[keep] += w.sizes[free]
	share, merged := T(w.sizes[free])/T(max(w.sizes[keep], 1)), w.centers.Row(keep)
	kernel.Rescale(merged, merged, 0, 1-share)
	kernel.Axpy(merged, share, w.centers.Row(free))
	copy(w.centers.Row(free), center)
	w.sizes[free] = size
	for a, b := range w.partner {
		if a == keep || a == free || b == keep || b == free {
			w.findPartner(a)
		}
	}
}
