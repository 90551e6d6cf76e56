package transform

import (
	"cmp"
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/kernel"
)

// outlierWidths is how far an outlier lies from the bulk of its column, in widths of
// that bulk. One such value would decide the column's mean and variance alone.
const outlierWidths = 1000

// A fence replaces outliers by values next to the others. Each row of its values is a column, a
// limit, and the replacement for any finite value on the far side of that limit.
type fence[T kernel.Float] struct{ parameters[T] }

func restoreFence[T kernel.Float](p parameters[T], dim int) (_ fence[T], ok bool) {
	ok = p.values.Cols == 3
	for i := 0; ok && i < p.values.Rows; i++ {
		column := p.values.Row(i)[0]
		ok = 0 <= column && column < T(dim)
	}
	return fence[T]{p}, ok
}

func (f fence[T]) Apply(dst, x []T) {
	copy(dst, x)
	for i := range f.values.Rows {
		rule := f.values.Row(i)
		j, limit, replacement := int(rule[0]), rule[1], rule[2]
		if (x[j] < limit) == (limit < replacement) && math.Abs(float64(x[j])) <= check.MaxMagnitude {
			dst[j] = replacement
		}
	}
}

// Fence returns a stage that replaces outliers by values next to the others, if the rows have any, and
// the rows after it. An outlier lies over 1000 widths from the shortest interval with 98% of its column.
func Fence[T kernel.Float](rows blas.Matrix[T]) ([]Stage[T], blas.Matrix[T]) {
	const few = 200 // rows which, with the extremes, are enough to clear most columns
	low, high := Extremes(rows)
	some, rules := sample.Indices(rows.Rows, few), []T(nil)
	for j := range rows.Cols {
		values := []float64{float64(low[j]), float64(high[j])}
		for _, i := range some {
			values = append(values, float64(rows.Row(i)[j]))
		}
		if rows.Rows > few && fenceRules[T](j, values) == nil {
			continue
		}
		values = values[:0]
		for i := range rows.Rows {
			values = append(values, float64(rows.Row(i)[j]))
		}
		rules = append(rules, fenceRules[T](j, values)...)
	}
	if rules == nil {
		return nil, rows
	}
	f := newStage("fence", blas.Matrix[T]{Rows: len(rules) / 3, Cols: 3, Stride: 3, Data: rules}, rows.Cols)
	replaced := blas.NewMatrix[T](rows.Rows, rows.Cols)
	for i := range rows.Rows {
		f.Apply(replaced.Row(i), rows.Row(i))
	}
	return []Stage[T]{f}, replaced
}

// fenceRules returns a rule for each side of a column that has outliers. Only rare
// values can be outliers: common ones are levels of the column, however far out they lie.
func fenceRules[T kernel.Float](column int, v []float64) (rules []T) {
	slices.Sort(v)
	// The bulk is the shortest interval that leaves out only a few of the values.
	few := min(max(2, len(v)/50), len(v)/4)
	low, high := math.Inf(-1), math.Inf(1)
	for i := range few + 1 {
		if end := v[len(v)-1-few+i]; end-v[i] < high-low {
			low, high = v[i], end
		}
	}
	margin := outlierWidths * (high - low)
	if high-low <= 1e-12*math.Abs(high) { // a nearly constant column has no scale, so only absurd values are outliers
		margin = 1e18 * max(1, math.Abs(high))
	}
	low, high = low-margin, high+margin
	if low <= v[0] && v[len(v)-1] <= high {
		return nil
	}
	// A replacement lies beyond the other values, so that it can be told from them. It is
	// a whole number of deviations from their mean, so that columns that move together still do.
	inliers := slices.DeleteFunc(slices.Clone(v), func(x float64) bool { return x < low || x > high })
	means, deviations := moments(blas.Matrix[float64]{Rows: len(inliers), Cols: 1, Stride: 1, Data: inliers})
	mean, deviation := means[0], cmp.Or(deviations[0], max(1, math.Abs(means[0])))
	reach := deviation * (math.Floor(max(mean-inliers[0], inliers[len(inliers)-1]-mean)/deviation) + 2)
	if v[0] < low {
		rules = append(rules, T(column), T(low), T(max(mean-reach, (low+mean)/2)))
	}
	if v[len(v)-1] > high {
		rules = append(rules, T(column), T(high), T(min(mean+reach, (high+mean)/2)))
	}
	return rules
}
