package kmeans

import (
	"context"
	"math/rand/v2"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
)

// initialCenters returns k centres to start from, or one for each distinct row if those are fewer.
//
// Where the rows are many for each centre, it improves on k-means++ for a small part of the cost of the
// iterations. It draws spare seeds, fits them all to a sample, merges them down to k, and fits those.
// The merges avoid many poor local optima, and the iterations then move few rows.
func initialCenters[T kernel.Float](ctx context.Context, rows blas.Matrix[T], k int, rng *rand.Rand,
	opt Options) (blas.Matrix[T], error) {
	const (
		sampleRatio  = 8        // the sample is at most one row in so many
		fewest, most = 16, 1024 // rows of it for each centre
		maxWork      = 1 << 28  // the terms of its distances from the centres
	)
	rowsPerCenter := min(most, rows.Rows/sampleRatio/k, maxWork/k/k/rows.Cols)
	if rowsPerCenter < fewest {
		return seed(ctx, rows, k, rng, opt)
	}
	spareSeeds := max(k/2, min(2*k, 20)) // few centres can afford more
	centers, err := seed(ctx, rows, k+spareSeeds, rng, opt)
	if err != nil || centers.Rows <= k {
		return centers, err
	}
	// The seeds join the sample, or it would lack the outliers among them.
	some := sampleRows(rows, rowsPerCenter*k, rng)
	some.Rows, some.Data = some.Rows+centers.Rows, append(some.Data, centers.Data[:centers.Rows*rows.Cols]...)

	c := newClustering(some, centers, opt)
	if _, err := c.lloyd(ctx, Options{Iterations: 1 + opt.Iterations/6}); err != nil {
		return centers, err
	}
	// All the rows give the sizes. In the sample, an outlier would weigh as much as the rows that each stands for.
	c = newClustering(rows, centers, opt)
	if err := c.assign(ctx); err != nil {
		return centers, err
	}
	if centers, err = mergeDown(ctx, centers, c.sizes(), k); err != nil {
		return centers, err
	}
	_, err = newClustering(some, centers, opt).lloyd(ctx, Options{Iterations: 1 + opt.Iterations/2})
	return centers, err
}
