package transform

import (
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// curves is a learned metric: the sum over some columns of a vector that depends on
// the column's value. That vector is linear between knots, and constant beyond them.
// Each row of the values is a column, a knot, and the vector there.
type curves[T kernel.Float] struct {
	parameters[T]
	knots   []special.Knots[T] // of a group of curves each
	vectors blas.Matrix[T]     // at every knot, and then one of zeros
	zeros   []T
}

func restoreCurves[T kernel.Float](p parameters[T], dim int) (_ *curves[T], ok bool) {
	values := p.values
	if values.Cols < 3 || values.Rows > math.MaxInt32/64 {
		return nil, false
	}
	width := values.Cols - 2
	stride := (width + 7) &^ 7 // aligns the vectors, unless that doubles their size
	if stride >= 2*width {
		stride = width
	}
	c := &curves[T]{parameters: p, vectors: blas.NewMatrix[T](values.Rows+1, stride), zeros: make([]T, dim)}
	var knots []T // of the current curve
	for i, count := 0, 0; i < values.Rows; i++ {
		column, knot := values.Row(i)[0], values.Row(i)[1]
		descends := len(knots) > 0 && knot < knots[len(knots)-1] // rounding to float32 may have made them equal
		if column < 0 || column >= T(dim) || math.Abs(float64(knot)) > check.MaxMagnitude || descends {
			return nil, false
		}
		knots = append(knots, knot)
		copy(c.vectors.Row(i), values.Row(i)[2:])
		if last := i+1 == values.Rows || values.Row(i + 1)[0] != column; last {
			if count%special.MaxCurves == 0 {
				c.knots = append(c.knots, special.Knots[T]{})
			}
			c.knots[len(c.knots)-1].Add(int(column), knots, i+1-len(knots))
			knots, count = knots[:0], count+1
		}
	}
	return c, true
}

func (c *curves[T]) Width(int) int { return c.values.Cols - 2 }

func (c *curves[T]) Apply(dst, x []T) {
	var index [2 * special.MaxCurves]int32
	var weight [2 * special.MaxCurves]T
	clear(dst)
	for g := range c.knots {
		n := c.knots[g].Locate(&index, &weight, x)
		kernel.AddRows(dst, weight[:n], c.vectors.Data, c.vectors.Stride, index[:n])
	}
	if nan := kernel.Dot(x, c.zeros); nan != 0 { // unless all of x is finite
		dst[0] = nan
	}
}
