package kmeans

import (
	"context"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn"
)

// assign sets cluster[i] to the centre that is nearest to row i.
func assign[T kernel.Float](ctx context.Context, cluster []int32, rows, centers blas.Matrix[T], workers int) error {
	switch {
	case centers.Rows == 1:
		clear(cluster)
		return ctx.Err()
	case lanesPay[T](centers.Rows, rows.Cols):
		return assignInLanes(ctx, cluster, rows, nil, centers, workers)
	}
	index, err := knn.New(centers, 1)
	if err != nil {
		return err
	}
	const size = 128 // rows at a time: whole tiles
	return parallel.EachBlock(ctx, rows.Rows, size, workers, func() func(lo, hi int) error {
		nearest, _ := index.NewNeighbors(size, 1) // both are positive
		return func(lo, hi int) error {
			err := index.Rank(nearest, rows.Slice(lo, hi))
			copy(cluster[lo:hi], nearest.Index)
			return err
		}
	})
}
