package model

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/kernel"
)

// Preprocessing names what a model does to a row before it encodes it.
type Preprocessing string

// The kinds of preprocessing. Those that fit the columns turn one that is
// constant in training into 0.
const (
	// None leaves rows as they are.
	None Preprocessing = "none"
	// Center gives each column mean 0, and scales them all alike, so that the
	// mean squared length of a row is 1.
	Center Preprocessing = "center"
	// Standardize gives each of the D columns mean 0 and variance 1/D.
	Standardize Preprocessing = "standardize"
	// Robust is asinh(z)/√D, where z is a value's distance from its column's
	// median in units of the typical such distance. It draws outliers in, but
	// keeps their order.
	Robust Preprocessing = "robust"
	// Whiten is Standardize, and then a linear map that leaves the columns, or
	// the principal components, uncorrelated and of equal variance.
	Whiten Preprocessing = "whiten"
	// CenterL2 takes each row's own mean from it and scales it to unit length,
	// as the paper does with images. A constant row becomes 0.
	CenterL2 Preprocessing = "center-l2"
)

var preprocessings = []Preprocessing{None, Center, Standardize, Robust, Whiten, CenterL2}

func (p Preprocessing) fitsColumns() bool { return p != None && p != CenterL2 }

// A scaler is preprocessing, fitted to training rows.
type scaler[T kernel.Float] struct {
	kind         Preprocessing
	dim          int
	shift, scale []T // if the kind fits the columns
	average      []T // for CenterL2: 1/D in every column
}

func newScaler[T kernel.Float](kind Preprocessing, dim int) scaler[T] {
	s := scaler[T]{kind: kind, dim: dim}
	if kind == CenterL2 {
		s.average = slices.Repeat([]T{1 / T(dim)}, dim)
	}
	return s
}

func fitScaler[T kernel.Float](kind Preprocessing, rows blas.Matrix[T]) scaler[T] {
	s := newScaler[T](kind, rows.Cols)
	if !kind.fitsColumns() {
		return s
	}
	var middle, spread []float64
	if kind == Robust {
		middle, spread = medians(rows)
	} else {
		middle, spread = moments(rows)
	}
	length := math.Sqrt(kernel.Dot(spread, spread))
	s.shift, s.scale = make([]T, s.dim), make([]T, s.dim)
	for j, unit := range spread {
		if s.shift[j] = T(middle[j]); unit == 0 {
			continue
		}
		switch kind {
		case Center:
			unit = length
		case Standardize, Whiten:
			unit *= math.Sqrt(float64(s.dim))
		}
		s.scale[j] = T(min(1/unit, kernel.Huge[T]()))
	}
	return s
}

// moments returns the mean and standard deviation of each column.
func moments[T kernel.Float](rows blas.Matrix[T]) (mean, deviation []float64) {
	// Offsets from the first row make the deviation of a constant column exactly 0.
	first, n := rows.Row(0), float64(rows.Rows)
	mean, deviation = make([]float64, rows.Cols), make([]float64, rows.Cols)
	for i := range rows.Rows {
		for j, v := range rows.Row(i) {
			mean[j] += float64(v) - float64(first[j])
		}
	}
	for j := range mean {
		mean[j] = float64(first[j]) + mean[j]/n
	}
	for i := range rows.Rows {
		for j, v := range rows.Row(i) {
			deviation[j] += (float64(v) - mean[j]) * (float64(v) - mean[j])
		}
	}
	for j := range deviation {
		deviation[j] = math.Sqrt(deviation[j] / n)
	}
	return mean, deviation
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

// apply preprocesses x into dst, which may be x. If x is not finite, neither is dst.
func (s *scaler[T]) apply(dst, x []T) {
	switch s.kind {
	case None:
		copy(dst, x)
	case CenterL2:
		kernel.Rescale(dst, x, x[0], 1) // a constant row must leave no rounding error to magnify
		kernel.Rescale(dst, dst, kernel.Dot(dst, s.average), 1)
		kernel.Normalize(dst)
	default:
		shift, scale, dst := s.shift[:len(x)], s.scale[:len(x)], dst[:len(x)]
		for j, v := range x {
			dst[j] = (v - shift[j]) * scale[j]
		}
	}
	if s.kind == Robust {
		factor := 1 / math.Sqrt(float64(s.dim))
		for j, z := range dst {
			dst[j] = T(math.Asinh(float64(z)) * factor)
		}
	}
}
