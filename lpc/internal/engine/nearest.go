package engine

import (
	"cmp"
	"context"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/lanesearch"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn"
)

// A Search finds the nearest anchors to a tile of rows, and holds them in lanes.
type Search[T kernel.Float] struct {
	lanesearch.Searcher[T]
	*lanesearch.Results[T]
}

// NewSearch returns a search for the s nearest anchors, which are the points of the index.
func NewSearch[T kernel.Float](anchors knn.Index[T], s int) Search[T] {
	searcher, results := anchors.(lanesearch.Index[T]).NewSearcher(s)
	return Search[T]{searcher, results}
}

// A WeighFunc sets the weights of a tile's codes, given their index. An error counts its row within the tile.
type WeighFunc[T kernel.Float] func(index []int32, weight []T, tile blas.Matrix[T]) error

// NewNearestEncoder returns the encoder of a scheme, other than LPC-S, that weighs the nearest anchors. It
// finds those of a tile of rows, leaves them in the search and in index, and calls weigh for the weights.
func NewNearestEncoder[T kernel.Float](search Search[T], weigh WeighFunc[T]) Encoder[T] {
	return &nearestEncoder[T]{search, weigh}
}

type nearestEncoder[T kernel.Float] struct {
	search Search[T]
	weigh  WeighFunc[T]
}

func (e *nearestEncoder[T]) Encode(_ context.Context, index []int32, weight, x []T) error {
	if err := e.search.Search(x); err != nil {
		return err
	}
	e.search.CopyIndex(index[:e.search.K])
	return e.weigh(index, weight, blas.RowVector(x))
}

func (e *nearestEncoder[T]) EncodeTile(
	_ context.Context, index []int32, weight []T, rows blas.Matrix[T], first int,
) error {
	n, badRow := e.search.findTile(index, weight, rows, first)
	if n == 0 {
		return badRow
	}
	return cmp.Or(e.weigh(index, weight, rows.Slice(first, first+n)), badRow)
}
