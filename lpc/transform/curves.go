package transform

import (
	"math"
	"math/bits"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/kernel"
)

// curves is a learned metric: the sum over some columns of a vector that depends on
// the column's value. That vector is linear between knots, and constant beyond them.
// Each row of the values is a column, a knot, and the vector there.
type curves[T kernel.Float] struct {
	values  blas.Matrix[T]
	vectors blas.Matrix[T] // the last part of each row
	columns []curve        // those with the most knots first
	knots   []float64      // of each column, and then infinities up to a power of 2
	zeros   []T
}

type curve struct {
	column      int
	first, last int  // its first vector, and its last counting from that
	start, size int  // where its knots begin, and how many to search
	counts      bool // the knots are 0, 1, 2, …, as for a category, and need no search
}

func restoreCurves[T kernel.Float](values blas.Matrix[T], dim int) (_ *curves[T], ok bool) {
	if values.Cols < 3 {
		return nil, false
	}
	c := &curves[T]{values: values, vectors: blas.NewMatrix[T](values.Rows, values.Cols-2), zeros: make([]T, dim)}
	for i := range values.Rows {
		column, knot := values.Row(i)[0], float64(values.Row(i)[1])
		copy(c.vectors.Row(i), values.Row(i)[2:])
		if column < 0 || column >= T(dim) || math.Abs(knot) > check.MaxMagnitude {
			return nil, false
		}
		if i == 0 || column != values.Row(i - 1)[0] {
			c.columns = append(c.columns, curve{column: int(column), first: i})
		} else if knot < float64(values.Row(i - 1)[1]) { // rounding to float32 may have made them equal
			return nil, false
		}
		c.columns[len(c.columns)-1].last = i - c.columns[len(c.columns)-1].first
	}
	for i := range c.columns {
		curve := &c.columns[i]
		curve.start, curve.size, curve.counts = len(c.knots), 1<<bits.Len(uint(curve.last)), true
		c.knots = append(c.knots, slices.Repeat([]float64{math.Inf(1)}, curve.size)...)
		for k := range curve.last + 1 {
			c.knots[curve.start+k] = float64(values.Row(curve.first + k)[1])
			curve.counts = curve.counts && c.knots[curve.start+k] == float64(k)
		}
		if curve.counts {
			curve.size = 1
		}
	}
	slices.SortStableFunc(c.columns, func(a, b curve) int { return b.size - a.size })
	return c, true
}

func (c *curves[T]) Width(int) int { return c.vectors.Cols }

func (c *curves[T]) Parameters() (string, blas.Matrix[T]) { return "curves", c.values }

// together is the number of columns whose knots are searched, and whose vectors are added, at once.
const together = 32

func (c *curves[T]) Apply(dst, x []T) {
	clear(dst)
	dst[0] = kernel.Dot(x, c.zeros) // NaN unless all of x is finite
	for group := range slices.Chunk(c.columns, together) {
		c.add(dst, x, group)
	}
}

// add is [kernel.Locate] for some columns in step, so that no search waits on its own last load.
func (c *curves[T]) add(dst, x []T, group []curve) {
	var value [together]float64
	var at [together]int
	for i := range group {
		value[i], at[i] = float64(x[group[i].column])+0, group[i].start
		if group[i].counts && value[i] > 0 {
			at[i] += int(min(value[i], float64(group[i].last)))
		}
	}
	knots, active := c.knots, 0
	for half := group[0].size / 2; half > 0; half /= 2 {
		for active < len(group) && group[active].size > half {
			active++
		}
		for i, k := range at[:active] {
			at[i] = k + half&^int(int64(math.Float64bits(value[i]-knots[k+half]))>>63)
		}
	}
	var index [2 * together]int32
	var weight [2 * together]T
	for i := range group {
		curve, beyond := &group[i], 0.0
		k := min(at[i]-curve.start, curve.last)
		if low := knots[curve.start+k]; k < curve.last && value[i] > low {
			beyond = (value[i] - low) / (knots[curve.start+k+1] - low)
		}
		index[2*i], index[2*i+1] = int32(curve.first+k), int32(curve.first+min(k+1, curve.last))
		weight[2*i], weight[2*i+1] = T(1-beyond), T(beyond)
	}
	kernel.AddRows(dst, weight[:2*len(group)], c.vectors.Data, c.vectors.Stride, index[:2*len(group)])
}
