package kmeans

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/kernel"
)

// seed chooses up to k distinct rows by k-means++: each with a probability
// proportional to its squared distance from those already chosen.
func seed[T kernel.Float](ctx context.Context, rows blas.Matrix[T], k int, rng *rand.Rand,
	opt Options) (blas.Matrix[T], error) {
	chosen := []int{rng.IntN(rows.Rows)}
	sqDists := slices.Repeat([]float64{math.Inf(1)}, rows.Rows)
	for len(chosen) < k {
		opt.report(seedingSteps * len(chosen) / k)
		if err := updateMinSqDists(ctx, sqDists, rows, rows.Row(chosen[len(chosen)-1]), opt.Workers); err != nil {
			return blas.Matrix[T]{}, err
		}
		next, ok := weightedChoice(sqDists, rng)
		if !ok {
			break
		}
		chosen = append(chosen, next)
	}
	return rows.Select(chosen), nil
}

// updateMinSqDists lowers each row's squared distance to that from a new centre.
func updateMinSqDists[T kernel.Float](ctx context.Context, sqDists []float64, rows blas.Matrix[T], center []T,
	workers int) error {
	size := max(16, (1<<16)/rows.Cols) // enough work to repay a goroutine
	return parallel.EachBlock(ctx, rows.Rows, size, workers, func() func(lo, hi int) error {
		rounded := make([]T, min(size, rows.Rows))
		return func(lo, hi int) error {
			kernel.SqDistRows(rounded[:hi-lo], center, rows.Slice(lo, hi).Data, rows.Stride)
			for i := lo; i < hi; i++ {
				d := float64(rounded[i-lo])
				if d < fp.Tiny[T]() || d > fp.Huge[T]() {
					d = kernel.SqDist64(center, rows.Row(i))
				}
				if d < sqDists[i] {
					sqDists[i] = d
				}
			}
			return nil
		}
	})
}

// weightedChoice returns an index with a probability proportional to its weight, or
// false if all the weights are zero.
func weightedChoice(weights []float64, rng *rand.Rand) (index int, ok bool) {
	rest := rng.Float64() * fp.Sum(weights)
	for i, w := range weights {
		if w > 0 {
			index, ok = i, true
			if rest -= w; rest < 0 {
				break
			}
		}
	}
	return index, ok
}
