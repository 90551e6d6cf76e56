package encode

import (
	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/internal/panel"
)

// A Weigher is the particular part of a scheme whose dense codes follow from
// one product; see [NewProductEncoder].
type Weigher[T kernel.Float] interface {
	// Weigh turns the products in each lane into its weights, and returns the
	// lanes whose weights are in doubt. It gets ‖x − o‖² for each lane, and a
	// bound on the error of a product as a fraction of the size of its terms.
	Weigh(products, sqNorms []T, relative float64) (doubtful kernel.LaneSet)

	// Mend checks or replaces the weights of a doubtful lane, which holds x. Its
	// errors name the given row.
	Mend(weight, x []T, lane, row int) error
}

// NewProductEncoder returns an encoder that takes the dot products of each row
// x, extended to (x − o, 1, ‖x − o‖²), with a vector for each anchor. Vectors may
// omit the last two elements. They and the origin o must not change afterwards.
func NewProductEncoder[T kernel.Float](vectors blas.Matrix[T], origin []T, w Weigher[T]) Encoder[T] {
	return &productEncoder[T]{
		Weigher: w, vectors: vectors, origin: origin, panel: panel.New(origin),
		products: make([]T, vectors.Rows*kernel.Lanes[T]()), extended: make([]T, len(origin)+2),
	}
}

type productEncoder[T kernel.Float] struct {
	Weigher[T]
	vectors                    blas.Matrix[T]
	panel                      *panel.Panel[T]
	origin, products, extended []T
}

func (e *productEncoder[T]) Encode(dst *Codes[T], x []T) error {
	_, weight := dst.Row(0)
	centered, sqNorms := e.extended[:len(x)], e.panel.SqNorms()
	copy(centered, x)
	kernel.Axpy(centered, -1, e.origin)
	sqNorms[0] = kernel.Dot(centered, centered)
	e.extended[len(x)], e.extended[len(x)+1] = 1, sqNorms[0]
	kernel.DotRows(weight, e.extended[:e.vectors.Cols], e.vectors.Data, e.vectors.Stride)
	for i, product := range weight {
		e.products[i*len(sqNorms)] = product
	}
	return e.finish(dst, 0, blas.RowVector(x), kernel.SqDistError[T](e.vectors.Cols))
}

func (e *productEncoder[T]) EncodeBatch(dst *Codes[T], rows blas.Matrix[T]) error {
	lanes, relative := kernel.Lanes[T](), kernel.MulError[T](e.vectors.Cols)
	for first := 0; first < rows.Rows; first += lanes {
		e.panel.Load(rows.Slice(first, rows.Rows))
		e.panel.Mul(e.products, e.vectors)
		if err := e.finish(dst, first, rows.Slice(first, min(first+lanes, rows.Rows)), relative); err != nil {
			return err
		}
	}
	return nil
}

// finish writes the codes of a tile to dst, from row first on.
func (e *productEncoder[T]) finish(dst *Codes[T], first int, tile blas.Matrix[T], relative float64) error {
	if err := dst.Context().Err(); err != nil {
		return err
	}
	doubtful := e.Weigh(e.products, e.panel.SqNorms(), relative) & kernel.FirstLanes(tile.Rows)
	if kernel.Bits[T]() == 64 { // float32 cannot pass the limit on values
		for l, sqNorm := range e.panel.SqNorms()[:tile.Rows] {
			if float64(sqNorm) > check.MaxMagnitude*check.MaxMagnitude/64 {
				doubtful |= 1 << l
			}
		}
	}
	dst.SetWeights(first, tile.Rows, e.products)
	for l := range doubtful.All {
		_, weight := dst.Row(first + l)
		if err := e.Mend(weight, tile.Row(l), l, first+l); err != nil {
			return err
		}
	}
	return nil
}
