package knn

import (
	"cmp"
	"context"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/kernel"
)

// SearchAll is [Index.SearchBatch] with the queries shared among a number of goroutines, or among
// GOMAXPROCS of them if workers ≤ 0. It gives the same bits and the same errors. If ctx ends first, it
// stops soon and returns ctx's error. Each worker allocates its scratch space, and none outlives the call.
func SearchAll[T kernel.Float](ctx context.Context, index Index[T], dst *Neighbors[T], queries blas.Matrix[T], workers int) error {
	if err := cmp.Or(dst.check(index.self(), queries.Rows), check.Shape(queries, index.Points().Cols)); err != nil {
		return err
	}
	// The shares are equal, and whole tiles unless the queries are too few for that.
	workers = min(parallel.Workers(workers), max(queries.Rows, 1))
	rounds := 1 + (queries.Rows-1)/workers/maxBlock
	size := 1 + (queries.Rows-1)/(workers*rounds)
	if lanes := kernel.Lanes[T](); size > fewQueries[T]() {
		size = (size + lanes - 1) / lanes * lanes
	}
	return parallel.EachBlock(ctx, queries.Rows, max(size, 1), workers, func() func(lo, hi int) error {
		own := Neighbors[T]{K: dst.K, tile: newSearcher(index.self(), dst.K, size)}
		own.tile.ctx = ctx
		return func(lo, hi int) error {
			own.Index, own.SqDist, own.Slack = dst.Index[lo*dst.K:], dst.SqDist[lo*dst.K:], dst.Slack[lo:]
			return check.OffsetRow(index.SearchBatch(&own, queries.Slice(lo, hi)), lo)
		}
	})
}
