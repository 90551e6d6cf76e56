package transform

import (
	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
)

// L2 scales each row to unit length, however huge or tiny it is, so that distances
// depend only on the cosines between rows. A row of zeros stays as it is.
func L2[T kernel.Float](blas.Matrix[T]) []Stage[T] {
	return []Stage[T]{l2[T]{parameters[T]{kind: "l2"}}}
}

type l2[T kernel.Float] struct{ parameters[T] }

func (l2[T]) Apply(dst, x []T) {
	copy(dst, x)
	kernel.Normalize(dst)
}

// CenterL2 takes each row's own mean from it and scales it to unit length, as the
// paper does with images. A constant row becomes 0.
func CenterL2[T kernel.Float](rows blas.Matrix[T]) []Stage[T] {
	return []Stage[T]{newStage("center-l2", blas.Matrix[T]{}, rows.Cols)}
}

type centerL2[T kernel.Float] struct {
	parameters[T]
	average []T // 1/D in every column
}

func (c centerL2[T]) Apply(dst, x []T) {
	kernel.Rescale(dst, x, x[0], 1) // a constant row must leave no rounding error to magnify
	kernel.Rescale(dst, dst, kernel.Dot(dst, c.average), 1)
	kernel.Normalize(dst)
}
