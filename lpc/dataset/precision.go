package dataset

import (
	"errors"
	"io"
	"math"
	"slices"

	"github.com/localcode/localcode/lpc/column"
)

const (
	aheadRows   = 4096
	aheadValues = 1 << 20
	maxRounding = 1e-5 // of a column's spread
)

// NeedsFloat64 reports whether float32 would damage some column of the next few
// thousand rows, which are still there to be read.
func (r *Reader) NeedsFloat64() (bool, error) {
	more := true
	for more && len(r.ahead) < min(aheadRows, max(2, aheadValues/r.dim())) {
		next := row{values: make([]float64, r.dim())}
		err := r.take(&next)
		if more = !errors.Is(err, io.EOF); more {
			if err != nil {
				return false, err
			}
			r.ahead = append(r.ahead, next)
		}
	}
	var values []float64
	for j := range r.data.columns {
		values = values[:0]
		for _, next := range r.ahead {
			if v := next.values[j]; !math.IsNaN(v) {
				values = append(values, v)
			}
		}
		named := slices.ContainsFunc(r.data.keys.named, func(k namedColumn) bool { return k.j == j })
		if named && r.data.schema.Kind(j) == column.Number && identify(values) {
			continue
		}
		if damaged(values, more) {
			return true, nil
		}
	}
	return false, nil
}

// damaged reports whether float32 would damage a column, of which there may be more
// to come. It judges by the densest half of the different values, so that neither a
// few outliers nor a common code for gaps can hide the others.
func damaged(values []float64, more bool) bool {
	rounding := func(v float64) float64 { return math.Abs(v - float64(float32(v))) }
	slices.Sort(values)
	v := slices.CompactFunc(values, func(a, b float64) bool { return math.Abs(a-b) <= 1e-15*math.Abs(a) }) // such as 0.3 and 0.1 + 0.2
	if len(v) == 0 || math.IsInf(rounding(v[0])+rounding(v[len(v)-1]), 0) {
		return len(v) > 0
	}
	if len(v) == 1 {
		// A constant stays constant however it is rounded, but one too large for
		// float32 to count in may be a clock that has yet to move.
		return math.Abs(v[0]) > 1<<24 && more
	}
	half := len(v) / 2
	dense := v[:half+1]
	for i := range v[half:] {
		if v[i+half]-v[i] < dense[half]-dense[0] {
			dense = v[i:][:half+1]
		}
	}
	// Losing whole units matters at any spread: the difference between two columns of
	// timestamps may be seconds, though each spans years.
	limit := min(maxRounding*(dense[half]-dense[0]), 0.5)
	return slices.ContainsFunc(dense, func(x float64) bool { return rounding(x) > limit })
}
