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

// wildness is how far a wild value lies from the bulk of its column, in widths of
// that bulk. One such value would decide the column's mean and variance alone.
const wildness = 1000

// A fence replaces wild values by tame ones. Each row of its values is a column, a
// limit, and the replacement for any finite value on the far side of that limit.
type fence[T kernel.Float] struct {
	sameWidth
	values blas.Matrix[T]
}

func restoreFence[T kernel.Float](values blas.Matrix[T], dim int) (_ fence[T], ok bool) {
	ok = values.Cols == 3
	for i := 0; ok && i < values.Rows; i++ {
		column := values.Row(i)[0]
		ok = 0 <= column && column < T(dim)
	}
	return fence[T]{values: values}, ok
}

func (f fence[T]) Parameters() (string, blas.Matrix[T]) { return "fence", f.values }

func (f fence[T]) Apply(dst, x []T) {
	copy(dst, x)
	for i := range f.values.Rows {
		rule := f.values.Row(i)
		j, limit, tame := int(rule[0]), rule[1], rule[2]
		if (x[j] < limit) == (limit < tame) && math.Abs(float64(x[j])) <= check.MaxMagnitude {
			dst[j] = tame
		}
	}
}

// fenceIn returns a fence, if the rows have wild values, and the rows within it.
func fenceIn[T kernel.Float](rows blas.Matrix[T]) ([]Stage[T], blas.Matrix[T]) {
	low, high := extremes(rows)
	few, all := sample.Indices(rows.Rows, 200), sample.Indices(rows.Rows, rows.Rows)
	f := fence[T]{values: blas.NewMatrix[T](0, 3)}
	for j := range rows.Cols {
		rules := func(chosen []int, values ...float64) []T {
			for _, i := range chosen {
				values = append(values, float64(rows.Row(i)[j]))
			}
			return fenceRules[T](j, values)
		}
		// The extremes and a few other rows are enough to clear most columns.
		if rows.Rows <= 200 || rules(few, float64(low[j]), float64(high[j])) != nil {
			f.values.Data = append(f.values.Data, rules(all)...)
		}
	}
	f.values.Rows = len(f.values.Data) / 3
	if f.values.Rows == 0 {
		return nil, rows
	}
	tamed := blas.NewMatrix[T](rows.Rows, rows.Cols)
	for i := range rows.Rows {
		f.Apply(tamed.Row(i), rows.Row(i))
	}
	return []Stage[T]{f}, tamed
}

// fenceRules returns a rule for each side of a column that has wild values. Only rare
// values can be wild: common ones are levels of the column, however far out they lie.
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
	margin := wildness * (high - low)
	if high-low <= 1e-12*math.Abs(high) { // a nearly constant column has no scale, so only absurd values are wild
		margin = 1e18 * max(1, math.Abs(high))
	}
	low, high = low-margin, high+margin
	if low <= v[0] && v[len(v)-1] <= high {
		return nil
	}
	// A replacement lies beyond the tame values, so that it can be told from them. It is
	// a whole number of deviations from their mean, so that columns that move together still do.
	tame := slices.DeleteFunc(slices.Clone(v), func(x float64) bool { return x < low || x > high })
	means, deviations := moments(blas.Matrix[float64]{Rows: len(tame), Cols: 1, Stride: 1, Data: tame})
	mean, deviation := means[0], cmp.Or(deviations[0], max(1, math.Abs(means[0])))
	reach := deviation * (math.Floor(max(mean-tame[0], tame[len(tame)-1]-mean)/deviation) + 2)
	if v[0] < low {
		rules = append(rules, T(column), T(low), T(max(mean-reach, (low+mean)/2)))
	}
	if v[len(v)-1] > high {
		rules = append(rules, T(column), T(high), T(min(mean+reach, (high+mean)/2)))
	}
	return rules
}
