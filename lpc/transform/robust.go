package transform

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
)

// Robust is asinh(z)/√D, where z is a value less its column's median, over 1.4826 times
// the median of the absolute deviations that are not 0. It draws outliers in, but keeps their order.
func Robust[T kernel.Float](rows blas.Matrix[T]) []Stage[T] {
	const (
		enough    = 1001   // values to settle a median
		normalMAD = 1.4826 // turns a median absolute deviation into a normal standard deviation
	)
	middle, spread := make([]float64, rows.Cols), make([]float64, rows.Cols)
	order := rand.New(rand.NewPCG(0, 0)).Perm(rows.Rows)
	var values []float64
	for j := range rows.Cols {
		values = values[:0]
		for _, i := range order[:min(enough, rows.Rows)] {
			values = append(values, float64(rows.Row(i)[j]))
		}
		middle[j], values = median(values), values[:0]
		for n := 0; n < rows.Rows && len(values) < enough; n++ {
			if v := float64(rows.Row(order[n])[j]); v != middle[j] {
				values = append(values, math.Abs(v-middle[j]))
			}
		}
		spread[j] = normalMAD * median(values)
	}
	s := newScale[T](middle, spread, func(s float64) float64 { return s })
	return []Stage[T]{newStage("asinh", s.values, rows.Cols)}
}

// median sorts the values, and returns the middle one, or 0 if there are none.
func median[T kernel.Float](values []T) T {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[len(values)/2]
}

// An asinh is a scale, and then asinh(z)/√D.
type asinh[T kernel.Float] scale[T]

func (a asinh[T]) Apply(dst, x []T) {
	scale[T](a).Apply(dst, x)
	factor := 1 / math.Sqrt(float64(len(x)))
	for j, v := range x {
		z := float64(dst[j])
		if math.IsInf(z, 0) { // z may overflow float32, though its asinh is small
			z = (float64(v) - float64(a.values.Row(0)[j])) * float64(a.values.Row(1)[j])
		}
		dst[j] = T(math.Asinh(z) * factor)
	}
}
