// Package kmeans finds anchors by k-means++ seeding and Lloyd's iteration.
//
// [Fit] returns only the centres. [Cluster] also gives each row's centre, the
// inertia and whether the iteration converged, and [ClusterFrom] does so from
// given centres.
//
// The iteration sees only a sample of a large input. A pass over all the rows
// then looks for remote ones that the sample lacked, and gives them a centre
// wherever merging two other clusters costs less than that saves.
//
// Rows go to their exactly nearest centres and means are summed in a fixed
// order, so on one machine a seed gives the same bytes for any number of
// workers. For long rows, the triangle inequality spares most of the searches
// and changes no result. Errors are those of package knn.
package kmeans

import (
	"cmp"
	"context"
	"math/rand/v2"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/kernel"
)

// Options tune k-means. The zero value gives the defaults.
type Options struct {
	// Seed selects the random choices.
	Seed uint64
	// Iterations limits Lloyd's iterations. The default is 25.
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

// Fit returns k centres for the rows, or one for each distinct row if those
// are fewer. If ctx ends first, it returns ctx's error.
func Fit[T kernel.Float](ctx context.Context, rows blas.Matrix[T], k int, opt Options) (blas.Matrix[T], error) {
	f, err := fit(ctx, rows, k, opt)
	if err != nil || !f.sampled {
		return f.centers, err
	}
	result, err := f.result(ctx, rows, opt)
	return result.Centers, err
}

func fit[T kernel.Float](ctx context.Context, rows blas.Matrix[T], k int, opt Options) (fitted[T], error) {
	if err := cmp.Or(opt.check(k), check.Spread(rows)); err != nil {
		return fitted[T]{}, err
	}
	k = min(k, rows.Rows)
	opt = opt.withDefaults(k)

	rng := rand.New(rand.NewPCG(opt.Seed, 0))
	training := sample(rows, opt.MaxRows, rng)
	// Seeding reads its rows once for each centre, so it gets a budget.
	const seedingBudget = 1 << 29
	pool := sample(training, max(16*k, seedingBudget/k/rows.Cols), rng)
	centers, err := seed(ctx, pool, k, rng, opt)
	if err == nil && centers.Rows < k && pool.Rows < rows.Rows {
		// The sample holds too few distinct rows, but the input may hold more.
		training = rows
		centers, err = seed(ctx, rows, k, rng, opt)
	}
	f := fitted[T]{centers: centers, sampled: training.Rows < rows.Rows}
	if err == nil {
		f.converged, err = lloyd(ctx, centers, training, opt)
	}
	if err != nil {
		return fitted[T]{}, err
	}
	return f, nil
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
		opt.Progress(steps, seedingSteps+opt.Iterations)
	}
}

// sample returns n random rows in their order, or all the rows if there are no more.
func sample[T kernel.Float](rows blas.Matrix[T], n int, rng *rand.Rand) blas.Matrix[T] {
	if rows.Rows <= n {
		return rows
	}
	chosen := make([]int, 0, n)
	for i := 0; len(chosen) < n; i++ {
		if rng.IntN(rows.Rows-i) < n-len(chosen) {
			chosen = append(chosen, i)
		}
	}
	return rows.Select(chosen)
}
