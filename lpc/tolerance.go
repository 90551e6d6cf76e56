package lpc

import (
	"math"

	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/kernel"
)

// Narrow rounds the code of a row to T, for an [Encoder] that works in float64.
// If a weight is NaN or does not fit, it returns a [RowError] for that row.
func Narrow[T kernel.Float](weight []T, code []float64, row int) error {
	for i, w := range code {
		if !(math.Abs(w) <= kernel.Huge[T]()) {
			return check.InRow(row, errOverflow)
		}
		weight[i] = T(w)
	}
	return nil
}

// Tolerance is the promised error of a weight, relative to max(1, ‖γ‖∞).
func Tolerance[T kernel.Float]() float64 {
	if kernel.Bits[T]() == 32 {
		return 1e-4
	}
	return 1e-9
}
