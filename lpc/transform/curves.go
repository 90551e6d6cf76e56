package transform

import (
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/kernel"
)

// curves is a learned metric: the sum over some columns of a vector that depends on
// the column's value. That vector is linear between knots, and constant beyond them.
// Each row of the values is a column, a knot, and the vector there.
type curves[T kernel.Float] struct {
	values blas.Matrix[T]
	curves *kernel.Curves[T]
	zeros  []T
}

func restoreCurves[T kernel.Float](values blas.Matrix[T], dim int) (_ *curves[T], ok bool) {
	if values.Cols < 3 || values.Rows > math.MaxInt32/64 {
		return nil, false
	}
	var list []kernel.Curve[T]
	for i := range values.Rows {
		column, knot := values.Row(i)[0], values.Row(i)[1]
		if column < 0 || column >= T(dim) || math.Abs(float64(knot)) > check.MaxMagnitude {
			return nil, false
		}
		if i == 0 || column != values.Row(i - 1)[0] {
			list = append(list, kernel.Curve[T]{Element: int(column)})
		} else if knot < values.Row(i - 1)[1] { // rounding to float32 may have made them equal
			return nil, false
		}
		list[len(list)-1].Knots = append(list[len(list)-1].Knots, knot)
	}
	vectors := values.Data[min(2, len(values.Data)):]
	return &curves[T]{values, kernel.NewCurves(list, dim, vectors, values.Stride, values.Cols-2), make([]T, dim)}, true
}

func (c *curves[T]) Width(int) int { return c.values.Cols - 2 }

func (c *curves[T]) Parameters() (string, blas.Matrix[T]) { return "curves", c.values }

func (c *curves[T]) Apply(dst, x []T) {
	c.curves.Sum(dst, x)
	if nan := kernel.Dot(x, c.zeros); nan != 0 { // unless all of x is finite
		dst[0] = nan
	}
}
