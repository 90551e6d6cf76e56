package kerneltest

import (
	"math"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/property"
	"github.com/localcode/localcode/internal/simd"
)

// A Trial draws the operands of one case of a property.
type Trial[T fp.Float] struct {
	*property.Case
	Mean   float64 // of the values, before they are scaled
	Power  int     // the greatest power of two that scales a value
	Spread int     // how far below Power the others may be
}

// NewTrial chooses the distribution of a case's values.
func NewTrial[T fp.Float](c *property.Case) Trial[T] {
	t := Trial[T]{Case: c, Mean: property.Pick(c, "mean", 0.0, 4, 1e6), Spread: property.Pick(c, "spread", 0, 0, 30)}
	if half := math.Ilogb(fp.Huge[T]()) / 2; c.OneIn("rescale", 2) {
		// From denormal values, through denormal products, to sums near overflow.
		power := property.Pick(c, "edge", -2*half, -half, half) + c.Between("off the edge", -30, 10)
		t.Power = min(power, half-10-math.Ilogb(t.Mean+8))
	}
	return t
}

// Values returns n of them, at any alignment and with NaNs on both sides.
func (t Trial[T]) Values(n int) []T {
	x := NaNs[T](n + 32)[t.Rand.IntN(16):][:n]
	for i := range x {
		x[i] = T(math.Ldexp(t.Mean+t.Rand.NormFloat64(), t.Power-t.Rand.IntN(t.Spread+1)))
	}
	return x
}

// Matrix returns rows×cols values, with any NaNs between the rows.
func (t Trial[T]) Matrix(rows, cols int) (a []T, stride int) {
	stride = cols + t.Rand.IntN(4)
	a = t.Values(max(0, (rows-1)*stride+cols))
	for i := range a {
		if i%stride >= cols {
			a[i] = T(math.NaN())
		}
	}
	return a, stride
}

// Indices returns n random integers from 0 up to a limit.
func (t Trial[T]) Indices(n, below int) []int32 {
	index := make([]int32, n)
	for i := range index {
		index[i] = t.Rand.Int32N(int32(below))
	}
	return index
}

// NaNs returns n of them.
func NaNs[T fp.Float](n int) []T {
	x := make([]T, n)
	for i := range x {
		x[i] = T(math.NaN())
	}
	return x
}

// Ways names the two runs of a kernel in a message.
var Ways = [2]string{"on the active path", "in the portable twin"}

// Compare runs a kernel both ways on copies of dst. The elements that have no
// Claim, and those around dst, must stay as they were.
func (t Trial[T]) Compare(name string, dst []T, claims map[int]Claim, active, twin func(dst []T)) {
	t.Helper()
	margin := simd.MaxLanes + t.Rand.IntN(16)
	before := append(append(NaNs[T](margin), dst...), NaNs[T](margin)...)
	for way, run := range [2]func([]T){active, twin} {
		after := append([]T(nil), before...)
		run(after[margin:][:len(dst)])
		for i, got := range after {
			switch c, claimed := claims[i-margin]; {
			case claimed && !(c.Exact.Miss(float64(got)) <= c.Tol):
				t.Fatalf("%s %s: element %d is %v, want %v ± %.2g",
					name, Ways[way], i-margin, got, c.Exact.Value(), c.Tol)
			case !claimed && math.Float64bits(float64(got)) != math.Float64bits(float64(before[i])):
				t.Fatalf("%s %s: element %d was overwritten", name, Ways[way], i-margin)
			}
		}
	}
}
