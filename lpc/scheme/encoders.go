package scheme

import (
	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/knn"
	"github.com/localcode/localcode/lpc"
)

// byRow is the encoder of a scheme that gains nothing from taking rows together.
type byRow[T kernel.Float] func(weight, x []T, i int) error

func (encode byRow[T]) Encode(dst *lpc.Codes[T], x []T) error {
	return encode.EncodeBatch(dst, blas.RowVector(x))
}

func (encode byRow[T]) EncodeBatch(dst *lpc.Codes[T], rows blas.Matrix[T]) error {
	for i := range rows.Rows {
		if err := dst.Context().Err(); err != nil {
			return err
		}
		_, weight := dst.Row(i)
		if err := encode(weight, rows.Row(i), i); err != nil {
			return err
		}
	}
	return nil
}

// newTile returns the tile of a scheme that weighs the s nearest anchors.
func newTile[T kernel.Float](index knn.Index[T], s int) *knn.Tile[T] {
	found, err := knn.NewTile(index, s)
	if err != nil {
		panic(err) // Check has seen s
	}
	return found
}
