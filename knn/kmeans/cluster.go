package kmeans

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/internal/parallel"
)

// A Result is some centres and how they serve all the rows.
type Result[T kernel.Float] struct {
	Centers blas.Matrix[T]
	// Nearest has for each row the index of its nearest centre, by the rule of package knn.
	Nearest []int32
	// Inertia is the sum of the squared distances from the rows to those centres.
	Inertia float64
	// Converged says that an iteration moved no row to another cluster. If there are
	// more rows than [Options].MaxRows, it speaks only of the sample.
	Converged bool
}

// Cluster finds the same centres as [Fit], and then the nearest to every row.
func Cluster[T kernel.Float](ctx context.Context, rows blas.Matrix[T], k int, opt Options) (Result[T], error) {
	centers, converged, err := fit(ctx, rows, k, opt)
	if err != nil {
		return Result[T]{}, err
	}
	return newResult(ctx, rows, centers, converged, opt.Workers)
}

// ClusterFrom is [Cluster] from a copy of the given centres, in place of seeding. The
// result keeps their number and order. A centre that no row is nearest to moves to the
// row that is served worst, or stays where it is if no cluster can spare one.
func ClusterFrom[T kernel.Float](ctx context.Context, rows, start blas.Matrix[T], opt Options) (Result[T], error) {
	if err := check.Spread(rows); err != nil {
		return Result[T]{}, err
	}
	if err := cmp.Or(check.Shape(start, rows.Cols), check.Points(start)); err != nil {
		return Result[T]{}, fmt.Errorf("starting centres: %w", err)
	}
	if err := opt.check(start.Rows); err != nil {
		return Result[T]{}, err
	}
	opt = opt.withDefaults(start.Rows)
	centers, training := start.Clone(), sample(rows, opt.MaxRows, rand.New(rand.NewPCG(opt.Seed, 0)))
	converged, err := lloyd(ctx, centers, training, opt)
	if err != nil {
		return Result[T]{}, err
	}
	return newResult(ctx, rows, centers, converged, opt.Workers)
}

// newResult assigns the rows afresh, because the iteration may have seen only a
// sample, or ended with a move of the centres.
func newResult[T kernel.Float](ctx context.Context, rows, centers blas.Matrix[T], converged bool, workers int) (Result[T], error) {
	c := clustering[T]{rows: rows, centers: centers, cluster: make([]int32, rows.Rows), workers: parallel.Workers(workers)}
	if err := c.assign(ctx); err != nil {
		return Result[T]{}, err
	}
	inertia, err := c.inertia(ctx)
	if err != nil {
		return Result[T]{}, err
	}
	return Result[T]{Centers: centers, Nearest: c.cluster, Inertia: inertia, Converged: converged}, nil
}

// inertia sums blocks of a fixed size, so that the workers do not affect the rounding.
func (c *clustering[T]) inertia(ctx context.Context) (float64, error) {
	const size = 256
	sums := make([]float64, (c.rows.Rows-1)/size+1)
	err := parallel.For(ctx, c.rows.Rows, size, c.workers, func(lo, hi int) error {
		var sum float64
		for i := lo; i < hi; i++ {
			sum += kernel.SqDist64(c.rows.Row(i), c.centers.Row(int(c.cluster[i])))
		}
		sums[lo/size] = sum
		return nil
	})
	return kernel.Sum(sums), err
}
