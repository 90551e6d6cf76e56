package kmeans

import (
	"context"
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/kernel"
)

// A sample can lack a few outliers that hold most of the inertia. The last pass
// gives them centres by local search on all the rows: it merges two clusters
// to free a centre, wherever that costs less than the centre then saves.

// finish assigns the rows afresh, because the iteration may have seen only a sample, or
// ended with a move of the centres. After a sample it swaps centres, and does so again if
// that halved the inertia, since the worst outliers may have hidden others.
func (c *clustering[T]) finish(ctx context.Context, converged, sampled bool) (Result[T], error) {
	for before := math.Inf(1); ; {
		if err := c.assign(ctx); err != nil {
			return Result[T]{}, err
		}
		inertia, blockMax, err := c.inertia(ctx)
		swapped := false
		if err == nil && sampled && inertia < before/2 {
			swapped, err = c.swapCenters(ctx, inertia, blockMax)
		}
		if err != nil {
			return Result[T]{}, err
		}
		if !swapped {
			return Result[T]{Centers: c.centers, Nearest: c.cluster, Inertia: inertia, Converged: converged}, nil
		}
		if err := c.updateCenters(ctx); err != nil {
			return Result[T]{}, err
		}
		before = inertia
	}
}

// blockRows is a fixed size of block, so that the workers do not affect the rounding of a sum.
const blockRows = 256

// inertia returns the sum of the rows' squared distances from their centres, and the greatest in each block.
func (c *clustering[T]) inertia(ctx context.Context) (inertia float64, blockMax []float64, err error) {
	blocks := (c.rows.Rows-1)/blockRows + 1
	sums, blockMax := make([]float64, blocks), make([]float64, blocks)
	err = parallel.For(ctx, c.rows.Rows, blockRows, c.workers, func(lo, hi int) error {
		var sum, most float64
		for i := lo; i < hi; i++ {
			sqDist := kernel.SqDist64(c.rows.Row(i), c.centers.Row(int(c.cluster[i]))) // c.sqDist costs a call
			if sum += sqDist; sqDist > most {
				most = sqDist
			}
		}
		sums[lo/blockRows], blockMax[lo/blockRows] = sum, most
		return nil
	})
	return fp.Sum(sums), blockMax, err
}

// outlierFactor is the squared distance, over the mean one, from which a row is an outlier.
// A group of nearer rows holds at most that factor times its share of the inertia,
// and its share is small if a sample missed it.
const outlierFactor = 16

// spareTrials is the number of outliers that a search tries, beyond one for each centre.
const spareTrials = 32

// swapCenters tries the outliers as centres, the worst served first. It puts the rows of
// each one that pays in the cluster that a merge has freed, and reports whether any
// did. Once the centres move to their means, the inertia is lower.
func (c *clustering[T]) swapCenters(ctx context.Context, inertia float64, blockMax []float64) (bool, error) {
	outliers, before := c.findOutliers(outlierFactor*(inertia/float64(c.rows.Rows)), blockMax)
	if len(outliers) == 0 {
		return false, nil
	}
	w, err := newWard(ctx, c.centers, c.sizes())
	if err != nil {
		return false, err
	}
	rows, after, swapped := c.rows.Select(outliers), slices.Clone(before), false
	for range c.centers.Rows + spareTrials {
		keep, free, cost := w.cheapest()
		if fp.Sum(after) <= cost {
			break
		}
		copy(before, after)
		trial := rows.Row(fp.ArgMax(before))
		if err := updateMinSqDists(ctx, after, rows, blas.RowVector(trial), c.workers); err != nil {
			return false, err
		}
		var (
			gain  float64
			taken []int
		)
		for n, i := range outliers {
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
			c.cluster[i] = int32(free)
		}
		swapped = true
		w.replace(keep, free, trial, len(taken))
	}
	return swapped, nil
}

// findOutliers returns the rows whose squared distances exceed a limit, and those, given the greatest in each block.
func (c *clustering[T]) findOutliers(limit float64, blockMax []float64) (rows []int, sqDists []float64) {
	for block, most := range blockMax {
		if most <= limit {
			continue
		}
		for i := block * blockRows; i < min((block+1)*blockRows, c.rows.Rows); i++ {
			if sqDist := c.sqDist(i); sqDist > limit {
				rows, sqDists = append(rows, i), append(sqDists, sqDist)
			}
		}
	}
	return rows, sqDists
}
