package engine

import (
	"context"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/dense"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
)

// A Weigher is the particular part of a scheme whose dense codes follow from
// one product; see [NewProductEncoder].
type Weigher[T kernel.Float] interface {
	// Weigh turns the products in each lane into its weights, and returns the
	// lanes whose weights are in doubt. It gets ‖x − o‖² for each lane, and a
	// bound on the error of a product as a fraction of the size of its terms.
	Weigh(products, sqNorms []T, relative float64) (doubtful simd.LaneSet)

	// Redo checks or replaces the weights of a doubtful lane, which holds x. Its
	// errors name the lane as the row.
	Redo(weight, x []T, lane int) error
}

// NewProductEncoder returns an encoder that takes the dot products of each row
// x, extended to (x − o, 1, ‖x − o‖²), with a vector for each anchor. Vectors may
// omit the last two elements. They and the origin o must not change afterwards.
func NewProductEncoder[T kernel.Float](vectors blas.Matrix[T], origin []T, w Weigher[T]) Encoder[T] {
	dim, lanes := len(origin), kernel.Lanes[T]()
	panel := slices.Repeat([]T{1}, (dim+2)*lanes)
	return &productEncoder[T]{
		Weigher: w, vectors: vectors, origin: origin, zero: make([]T, dim),
		panel: panel, sqNorms: panel[(dim+1)*lanes:], extended: make([]T, dim+2),
		products: make([]T, vectors.Rows*lanes),
	}
}

type productEncoder[T kernel.Float] struct {
	Weigher[T]
	vectors         blas.Matrix[T]
	origin, zero    []T
	panel, extended []T // the extended rows of a tile, in lanes, and one such row
	sqNorms         []T // the last elements of the panel
	products        []T // in lanes
}

func (e *productEncoder[T]) Encode(_ context.Context, _ []int32, weight, x []T) error {
	weight, centered := weight[:e.vectors.Rows], e.extended[:len(x)]
	copy(centered, x)
	kernel.Axpy(centered, -1, e.origin)
	e.sqNorms[0] = kernel.Dot(centered, centered)
	e.extended[len(x)], e.extended[len(x)+1] = 1, e.sqNorms[0]
	kernel.DotRows(weight, e.extended[:e.vectors.Cols], e.vectors.Data, e.vectors.Stride)
	for i, product := range weight {
		e.products[i*len(e.sqNorms)] = product
	}
	return e.weigh(weight, blas.RowVector(x), simd.SqDistError[T](e.vectors.Cols))
}

func (e *productEncoder[T]) EncodeTile(_ context.Context, _ []int32, weight []T, rows blas.Matrix[T], first int) error {
	v, lanes := e.vectors, kernel.Lanes[T]()
	tile, ahead := rows.Slice(first, min(first+lanes, rows.Rows)), dense.NextTile(rows.Slice(first, rows.Rows))
	kernel.PackPanel(e.panel, tile.Data, tile.Rows, tile.Stride, e.origin)
	kernel.SqDistPanel(e.sqNorms, e.zero, e.panel)
	kernel.MulPanel(e.products, lanes, v.Data, v.Stride, e.panel, v.Rows, v.Cols, ahead)
	return e.weigh(weight, tile, simd.MulError[T](v.Cols))
}

// weigh turns the products of a tile into its codes.
func (e *productEncoder[T]) weigh(weight []T, tile blas.Matrix[T], relative float64) error {
	doubtful := e.Weigh(e.products, e.sqNorms, relative) & simd.FirstLanes(tile.Rows)
	if kernel.Bits[T]() == 64 { // float32 cannot pass the limit on values
		for l, sqNorm := range e.sqNorms[:tile.Rows] {
			if float64(sqNorm) > check.MaxMagnitude*check.MaxMagnitude/64 {
				doubtful |= 1 << l
			}
		}
	}
	width := e.vectors.Rows
	FromLanes(weight, e.products, tile.Rows, width)
	for l := range doubtful.All {
		if err := e.Redo(weight[l*width:][:width], tile.Row(l), l); err != nil {
			return err
		}
	}
	return nil
}
