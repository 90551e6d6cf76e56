package kmeans

import (
	"math"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
)

// A margin turns a rounded squared distance into bounds on the distance. It
// covers the error of kernel.SqDist and, twice, that of kernel.SqDist64: if one
// upper bound is less than another lower bound, SqDist64 agrees on the order.
type margin struct{ relative, absolute, huge float64 }

func newMargin[T kernel.Float](dim int) margin {
	terms := float64(dim + 2)
	return margin{
		relative: 2*simd.SqDistError[T](dim) + 4*terms*fp.Roundoff[float64](),
		absolute: 4 * terms * fp.Tiny[T](),
		huge:     fp.Huge[T](),
	}
}

func (m margin) upper(sqDist float64) float64 {
	return math.Sqrt(sqDist*(1+m.relative) + m.absolute)
}

// lower returns 0 for NaN, and takes +Inf for a sum that has just overflowed.
func (m margin) lower(sqDist float64) float64 {
	if sqDist > m.huge {
		sqDist = m.huge
	}
	if least := sqDist*(1-m.relative) - m.absolute; least > 0 {
		return math.Sqrt(least)
	}
	return 0
}
