package kmeans

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/kernel"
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

// Cluster finds the same centres as [Fit], and the nearest to every row.
func Cluster[T kernel.Float](ctx context.Context, rows blas.Matrix[T], k int, opt Options) (Result[T], error) {
	f, err := fit(ctx, rows, k, opt)
	if err != nil {
		return Result[T]{}, err
	}
	return f.result(ctx, rows, opt)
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
	training, err := sampleEveryCluster(ctx, rows, start, opt)
	if err != nil {
		return Result[T]{}, err
	}
	f := fitted[T]{centers: start.Clone(), sampled: rows.Rows > opt.MaxRows}
	if f.converged, err = lloyd(ctx, f.centers, training, opt); err != nil {
		return Result[T]{}, err
	}
	return f.result(ctx, rows, opt)
}

// sampleEveryCluster returns a sample, and after it the rows of any centre that has none there.
func sampleEveryCluster[T kernel.Float](ctx context.Context, rows, centers blas.Matrix[T], opt Options) (blas.Matrix[T], error) {
	some := sample(rows, opt.MaxRows, rand.New(rand.NewPCG(opt.Seed, 0)))
	if some.Rows == rows.Rows {
		return rows, nil
	}
	c := newClustering(some, centers, opt)
	if err := c.assign(ctx); err != nil {
		return some, err
	}
	sizes := c.sizes()
	if !slices.Contains(sizes, 0) {
		return some, nil
	}
	c = newClustering(rows, centers, opt)
	if err := c.assign(ctx); err != nil {
		return some, err
	}
	for i, cluster := range c.cluster {
		if sizes[cluster] == 0 {
			some.Rows, some.Data = some.Rows+1, append(some.Data, rows.Row(i)...)
		}
	}
	return some, nil
}

// fitted holds the centres that Lloyd's iteration left.
type fitted[T kernel.Float] struct {
	centers   blas.Matrix[T]
	converged bool
	sampled   bool // the iteration saw only some of the rows
}

// result assigns the rows afresh, because the iteration may have seen only a sample, or
// ended with a move of the centres. After a sample it swaps centres, and does so again if
// that halved the inertia, since the worst rows may have hidden other remote ones.
func (f fitted[T]) result(ctx context.Context, rows blas.Matrix[T], opt Options) (Result[T], error) {
	c := newClustering(rows, f.centers, opt)
	for before := math.Inf(1); ; {
		if err := c.assign(ctx); err != nil {
			return Result[T]{}, err
		}
		inertia, widest, err := c.inertia(ctx)
		var changed []bool
		if err == nil && f.sampled && inertia < before/2 {
			changed, err = c.swap(ctx, inertia, widest)
		}
		if err != nil {
			return Result[T]{}, err
		}
		if !slices.Contains(changed, true) {
			return Result[T]{Centers: f.centers, Nearest: c.cluster, Inertia: inertia, Converged: f.converged}, nil
		}
		if err := c.move(ctx, changed); err != nil {
			return Result[T]{}, err
		}
		before = inertia
	}
}

// blockRows is a fixed size of block, so that the workers do not affect the rounding of a sum.
const blockRows = 256

// inertia returns the sum of the rows' gaps, and the widest gap in each block.
func (c *clustering[T]) inertia(ctx context.Context) (inertia float64, widest []float64, err error) {
	blocks := (c.rows.Rows-1)/blockRows + 1
	sums, widest := make([]float64, blocks), make([]float64, blocks)
	err = parallel.For(ctx, c.rows.Rows, blockRows, c.workers, func(lo, hi int) error {
		var sum, most float64
		for i := lo; i < hi; i++ {
			gap := kernel.SqDist64(c.rows.Row(i), c.centers.Row(int(c.cluster[i]))) // c.gap would not be inlined
			if sum += gap; gap > most {
				most = gap
			}
		}
		sums[lo/blockRows], widest[lo/blockRows] = sum, most
		return nil
	})
	return fp.Sum(sums), widest, err
}
