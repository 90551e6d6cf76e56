package transform

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
)

// Robust is asinh(z)/√D, where z is a value's distance from its column's median in
// units of the typical such distance. It draws outliers in, but keeps their order.
func Robust[T kernel.Float](rows blas.Matrix[T]) []Stage[T] {
	median, spread := medians(rows)
	return []Stage[T]{asinh[T](newScale[T](median, spread, func(s float64) float64 { return s }))}
}

// An asinh is a scale, and then asinh(z)/√D.
type asinh[T kernel.Float] scale[T]

func (a asinh[T]) Parameters() (string, blas.Matrix[T]) { return "asinh", a.values }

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

// medians returns the median of each column, and the median of the distances
// from it that are not 0, scaled to estimate a normal standard deviation.
func medians[T kernel.Float](rows blas.Matrix[T]) (median, spread []float64) {
	median, spread = make([]float64, rows.Cols), make([]float64, rows.Cols)
	const enough = 1001 // values to settle a median
	order := rand.New(rand.NewPCG(0, 0)).Perm(rows.Rows)
	var values []float64
	collect := func(j int, f func(float64) (float64, bool)) float64 {
		values = values[:0]
		for n := 0; n < rows.Rows && len(values) < enough; n++ {
			if v, ok := f(float64(rows.Row(order[n])[j])); ok {
				values = append(values, v)
			}
		}
		if slices.Sort(values); len(values) == 0 {
			return 0
		}
		return values[len(values)/2]
	}
	for j := range rows.Cols {
		median[j] = collect(j, func(v float64) (float64, bool) { return v, true })
		spread[j] = 1.4826 * collect(j, func(v float64) (float64, bool) { return math.Abs(v - median[j]), v != median[j] })
	}
	return median, spread
}
