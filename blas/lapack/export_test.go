package lapack

import (
	"math"
	"slices"
	"testing"
)

// Eager sends even the smallest matrices to our routines until the test ends, on
// every kernel path.
func Eager(t *testing.T) {
	order, was := leastOrder, portable
	t.Cleanup(func() { leastOrder, portable = order, was })
	leastOrder, portable = 1, false
}

// Whatever reads scratch space before it writes there gets NaN.
func init() {
	scratches.New = func() any { return &matrix{Data: slices.Repeat([]float64{math.NaN()}, 1<<16)} }
}
