// Package kmeans finds centres, such as a coder's anchors, by k-means++ seeding and Lloyd's iteration.
//
// [Fit] returns only the centres. [Cluster] also gives each row's centre, the
// inertia and whether the iteration converged, and [ClusterFrom] does so from
// given centres.
//
// Where the rows are many for each centre, the seeds are first refined on a small part of them.
//
// The iteration sees only a sample of a large input. A pass over all the rows
// then looks for outliers that the sample lacked, and gives them a centre
// wherever merging two other clusters costs less than that saves.
//
// Rows go to their exactly nearest centres and means are summed in a fixed
// order, so on one machine a seed gives the same bytes for any number of
// workers. Short rows are measured against every centre, in SIMD lanes. For long
// rows, the triangle inequality spares most of the searches. Neither changes any
// result. Errors are those of package knn.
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
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/kernel"
)

// Options tune k-means. The zero value gives the defaults.
type Options struct {
	// Seed selects the random choices.
	Seed uint64
	// Iterations limits Lloyd's iterations, apart from those that refine the seeds. The default is 25.
	Iterations int
	// MaxRows is the size of the random sample that stands for a larger input in
	// the iterations. The default is 256 for each centre, and at least 32768.
	MaxRows int
	// Workers is the number of goroutines. The default is GOMAXPROCS.
	Workers int
	// Progress, if not nil, is called on the caller's goroutine as seeding and
	// the iterations go by. Convergence ends the work before done reaches total.
	Progress func(done, total int)
}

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

// Fit returns k centres for the rows, or one for each distinct row if those
// are fewer. If ctx ends first, it returns ctx's error.
func Fit[T kernel.Float](ctx context.Context, rows blas.Matrix[T], k int, opt Options) (blas.Matrix[T], error) {
	result, err := fit(ctx, rows, k, opt, true)
	return result.Centers, err
}

// Cluster finds the same centres as [Fit], and the nearest to every row.
func Cluster[T kernel.Float](ctx context.Context, rows blas.Matrix[T], k int, opt Options) (Result[T], error) {
	return fit(ctx, rows, k, opt, false)
}

// fit seeds the centres and iterates. For the centres only, it skips the last pass unless that could move them.
func fit[T kernel.Float](ctx context.Context, rows blas.Matrix[T], k int, opt Options,
	centersOnly bool) (Result[T], error) {
	if err := cmp.Or(opt.check(k), check.Spread(rows)); err != nil {
		return Result[T]{}, err
	}
	k = min(k, rows.Rows)
	opt = opt.withDefaults(k)

	rng := rand.New(rand.NewPCG(opt.Seed, 0))
	training := sampleRows(rows, opt.MaxRows, rng)
	centers, err := initialCenters(ctx, training, k, rng, opt)
	if err == nil && centers.Rows < k && training.Rows < rows.Rows {
		// The sample holds too few distinct rows, but the input may hold more.
		training = rows
		centers, err = seed(ctx, rows, k, rng, Options{Workers: opt.Workers}) // its progress has been reported
	}
	if err != nil {
		return Result[T]{}, err
	}
	c := newClustering(training, centers, opt)
	converged, err := c.settle(ctx, opt)
	if err != nil {
		return Result[T]{}, err
	}
	sampled := training.Rows < rows.Rows
	if sampled {
		c = newClustering(rows, centers, opt)
	} else if centersOnly {
		return Result[T]{Centers: centers}, nil
	}
	return c.finish(ctx, converged, sampled)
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
	centers := start.Clone()
	c := newClustering(training, centers, opt)
	converged, err := c.settle(ctx, opt)
	if err != nil {
		return Result[T]{}, err
	}
	sampled := rows.Rows > opt.MaxRows
	if sampled {
		c = newClustering(rows, centers, opt)
	}
	return c.finish(ctx, converged, sampled)
}

// sampleEveryCluster returns a sample, and after it the rows of any centre that has none there.
func sampleEveryCluster[T kernel.Float](ctx context.Context, rows, centers blas.Matrix[T],
	opt Options) (blas.Matrix[T], error) {
	some := sampleRows(rows, opt.MaxRows, rand.New(rand.NewPCG(opt.Seed, 0)))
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

func (opt Options) withDefaults(k int) Options {
	opt.Iterations = cmp.Or(opt.Iterations, 25)
	opt.MaxRows = cmp.Or(opt.MaxRows, max(256*k, 1<<15))
	return opt
}

func (opt Options) check(k int) error {
	if opt.MaxRows != 0 && opt.MaxRows < k {
		return check.Setting("MaxRows", opt.MaxRows, "0 or at least the number of centres")
	}
	return cmp.Or(check.AtLeast("the number of centres", k, 1), check.AtLeast("Iterations", opt.Iterations, 0))
}

// seedingSteps is the share of the progress that seeding gets, in iterations.
const seedingSteps = 10

func (opt Options) report(steps int) {
	if opt.Progress != nil {
		opt.Progress(steps, seedingSteps+min(opt.Iterations, math.MaxInt-seedingSteps))
	}
}

// sampleRows returns a sample of n rows, or all the rows if there are no more.
func sampleRows[T kernel.Float](rows blas.Matrix[T], n int, rng *rand.Rand) blas.Matrix[T] {
	if rows.Rows <= n {
		return rows
	}
	chosen, shift := sample.Indices(rows.Rows, n), rng.IntN(rows.Rows) // so that each seed has its own
	for j, i := range chosen {
		chosen[j] = (i - shift + rows.Rows) % rows.Rows
	}
	return rows.Select(chosen)
}
