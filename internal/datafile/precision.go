package datafile

import (
	"errors"
	"io"
	"math"
)

const (
	aheadRows   = 4096
	aheadValues = 1 << 20
	maxRounding = 1e-4 // of a column's spread
)

// NeedsFloat64 reports whether float32 would damage the next few thousand
// rows: a value is beyond its range, or a column's rounding error exceeds 1e-4
// of that column's spread, as with timestamps. Next still returns those rows.
func (r *Reader) NeedsFloat64() (bool, error) {
	more := true
	for more && len(r.ahead) < min(aheadRows, max(2, aheadValues/r.Dim())) {
		rec, err := r.take(make([]float64, r.Dim()))
		if more = !errors.Is(err, io.EOF); more {
			if err != nil {
				return false, err
			}
			r.ahead = append(r.ahead, rec)
		}
	}
	for j := range r.Dim() {
		low, high, rounding := math.Inf(1), math.Inf(-1), 0.0
		for _, rec := range r.ahead {
			v := rec.row[j]
			low, high = min(low, v), max(high, v)
			rounding = max(rounding, math.Abs(v-float64(float32(v))))
		}
		// A constant column stays constant however it is rounded, but one too large
		// for float32 to count in may be a clock that has yet to move.
		if math.IsInf(rounding, 0) || low < high && rounding > maxRounding*(high-low) || low == high && math.Abs(low) > 1<<24 && more {
			return true, nil
		}
	}
	return false, nil
}
