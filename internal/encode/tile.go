package encode

import (
	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/knn"
)

// NewTile returns the tile of a scheme that weighs the s nearest anchors.
func NewTile[T kernel.Float](index knn.Index[T], s int) *knn.Tile[T] {
	found, err := knn.NewTile(index, s)
	if err != nil {
		panic(err) // making the coder has checked s
	}
	return found
}

// NewTileEncoder returns the encoder of a scheme that weighs the nearest
// anchors. It finds them for a tile of rows at a time, leaves them in found and
// in the Index of dst from row first on, and calls weigh for the weights.
func NewTileEncoder[T kernel.Float](found *knn.Tile[T], weigh func(dst *Codes[T], first int, tile blas.Matrix[T]) error) Encoder[T] {
	return &tileEncoder[T]{found, weigh}
}

type tileEncoder[T kernel.Float] struct {
	found *knn.Tile[T]
	weigh func(dst *Codes[T], first int, tile blas.Matrix[T]) error
}

func (e *tileEncoder[T]) Encode(dst *Codes[T], x []T) error {
	if err := e.found.Search(x); err != nil {
		return err
	}
	return e.finish(dst, 0, blas.RowVector(x))
}

func (e *tileEncoder[T]) EncodeBatch(dst *Codes[T], rows blas.Matrix[T]) error {
	return e.found.RankEach(rows, func(first int, tile blas.Matrix[T]) error { return e.finish(dst, first, tile) })
}

func (e *tileEncoder[T]) finish(dst *Codes[T], first int, tile blas.Matrix[T]) error {
	if err := dst.Context().Err(); err != nil {
		return err
	}
	// Stores that wait for memory would hold up all that follows them.
	if next := (first + tile.Rows) * dst.Width; tile.Rows > 1 {
		size := min(len(dst.Weight), len(dst.Index), next+tile.Rows*dst.Width) - next
		kernel.Prefetch(dst.Index[next:][:size])
		kernel.Prefetch(dst.Weight[next:][:size])
	}
	index, _ := dst.Span(first, first+tile.Rows)
	e.found.CopyIndex(index)
	return e.weigh(dst, first, tile)
}
