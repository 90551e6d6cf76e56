package scheme

import (
	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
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
		_, weight := dst.Row(i)
		if err := encode(weight, rows.Row(i), i); err != nil {
			return err
		}
	}
	return nil
}

// byTile is the encoder of a scheme that weighs the nearest anchors.
type byTile[T kernel.Float] struct {
	index knn.Index[T]
	found *knn.Neighbors[T]
	// weigh sets the weights of a tile that begins at row first, given e.found.
	weigh func(dst *lpc.Codes[T], first int, tile blas.Matrix[T]) error
}

func newByTile[T kernel.Float](index knn.Index[T], s int) *byTile[T] {
	found, err := index.NewNeighbors(kernel.Lanes[T](), s)
	if err != nil {
		panic(err) // Check has seen s
	}
	return &byTile[T]{index: index, found: found}
}

func (e *byTile[T]) Encode(dst *lpc.Codes[T], x []T) error {
	if err := e.index.Search(e.found, x); err != nil {
		return err
	}
	return e.finish(dst, 0, blas.RowVector(x))
}

func (e *byTile[T]) EncodeBatch(dst *lpc.Codes[T], rows blas.Matrix[T]) error {
	return knn.RankTiles(e.index, e.found, rows, func(first int, tile blas.Matrix[T]) error {
		return e.finish(dst, first, tile)
	})
}

func (e *byTile[T]) finish(dst *lpc.Codes[T], first int, tile blas.Matrix[T]) error {
	copy(dst.Index[first*dst.Width:], e.found.Index[:tile.Rows*dst.Width])
	return e.weigh(dst, first, tile)
}

// byProduct is the encoder of a scheme whose dense codes follow from the dot
// products of a row, less an origin, with some vectors.
type byProduct[T kernel.Float] struct {
	*product[T]
	centered blas.Matrix[T]
	// weigh turns the products of row i into its weights, given ‖x − origin‖² and
	// a bound on the relative error of the sums.
	weigh func(weight, x []T, i int, sqNorm T, relative float64) error
}

type product[T kernel.Float] struct {
	origin  []T // or nil
	vectors blas.Matrix[T]
	packed  *blas.Packed[T]
}

func newProduct[T kernel.Float](vectors blas.Matrix[T], origin []T) *product[T] {
	return &product[T]{origin: origin, vectors: vectors, packed: blas.PackTransposed(vectors)}
}

const productRows = 12

func (p *product[T]) newEncoder() *byProduct[T] {
	return &byProduct[T]{product: p, centered: blas.NewMatrix[T](productRows, len(p.origin))}
}

func (e *byProduct[T]) center(rows blas.Matrix[T]) blas.Matrix[T] {
	if e.origin == nil {
		return rows
	}
	for i := range rows.Rows {
		copy(e.centered.Row(i), rows.Row(i))
		kernel.Axpy(e.centered.Row(i), -1, e.origin)
	}
	return e.centered.Slice(0, rows.Rows)
}

func (e *byProduct[T]) Encode(dst *lpc.Codes[T], x []T) error {
	_, weight := dst.Row(0)
	c := e.center(blas.RowVector(x)).Row(0)
	kernel.DotRows(weight, c, e.vectors.Data, e.vectors.Stride)
	return e.weigh(weight, x, 0, kernel.Dot(c, c), kernel.SqDistError[T](len(x)))
}

func (e *byProduct[T]) EncodeBatch(dst *lpc.Codes[T], rows blas.Matrix[T]) error {
	weights := blas.Matrix[T]{Rows: rows.Rows, Cols: dst.Width, Stride: dst.Width, Data: dst.Weight}
	for lo := 0; lo < rows.Rows; lo += productRows {
		hi := min(lo+productRows, rows.Rows)
		centered := e.center(rows.Slice(lo, hi))
		blas.Mul(weights.Slice(lo, hi), centered, e.packed)
		for i := lo; i < hi; i++ {
			if i+productRows < rows.Rows {
				kernel.Prefetch(rows.Row(i + productRows))
			}
			c := centered.Row(i - lo)
			if err := e.weigh(weights.Row(i), rows.Row(i), i, kernel.Dot(c, c), kernel.MulError[T](rows.Cols)); err != nil {
				return err
			}
		}
	}
	return nil
}
