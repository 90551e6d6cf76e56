package kernel

import (
	"math"
	"testing"

	"github.com/localcode/localcode/internal/oracle"
	"github.com/localcode/localcode/internal/property"
)

// This property belongs with those of package fuzz, but only here can it reach the twins.
var kernels = property.Property{Single: kernelsAreAccurate[float32], Double: kernelsAreAccurate[float64], Cases: 1000}

func TestKernels(t *testing.T) { kernels.Check(t) }
func FuzzKernels(f *testing.F) { kernels.Fuzz(f) }

// The active path and the portable twin both lie within a rounding bound of a
// double-double reference, and so within twice that of each other.
func kernelsAreAccurate[T Float](c *property.Case) {
	t := trial[T]{Case: c, mean: property.Pick(c, "mean", 0.0, 4, 1e6), spread: property.Pick(c, "spread", 0, 0, 30)}
	if half := math.Ilogb(Huge[T]()) / 2; c.OneIn("rescale", 2) {
		// From denormal values, through denormal products, to sums near overflow.
		t.power = min(property.Pick(c, "edge", -2*half, -half, half)+c.Between("off the edge", -30, 10), half-10-math.Ilogb(t.mean+8))
	}
	property.Pick(c, "kernel", t.vectors, t.rows, t.panels, t.products, t.copies, t.screens, t.coarseScreen, t.quantizedPanel,
		t.selections, t.productSelection, t.weights, t.gather, t.constraint, t.cholesky, t.rowProducts, t.rowSystem, t.curves)()
}

// A trial draws the operands of a case.
type trial[T Float] struct {
	*property.Case
	mean          float64
	power, spread int // of the exponents
}

// values returns n of them, at any alignment and with NaNs on both sides.
func (t trial[T]) values(n int) []T {
	x := blank[T](n + 32)[t.Rand.IntN(16):][:n]
	for i := range x {
		x[i] = T(math.Ldexp(t.mean+t.Rand.NormFloat64(), t.power-t.Rand.IntN(t.spread+1)))
	}
	return x
}

// matrix returns rows×cols values, with any NaNs between the rows.
func (t trial[T]) matrix(rows, cols int) (a []T, stride int) {
	stride = cols + t.Rand.IntN(4)
	a = t.values(max(0, (rows-1)*stride+cols))
	for i := range a {
		if i%stride >= cols {
			a[i] = T(math.NaN())
		}
	}
	return a, stride
}

func (t trial[T]) indices(n, below int) []int32 {
	index := make([]int32, n)
	for i := range index {
		index[i] = t.Rand.Int32N(int32(below))
	}
	return index
}

func blank[T Float](n int) []T {
	x := make([]T, n)
	for i := range x {
		x[i] = T(math.NaN())
	}
	return x
}

// A claim is what one element of a result must be.
type claim struct {
	exact oracle.Sum
	tol   float64
}

// exactly claims a value that takes no rounding, or only the one that made it.
func exactly[T Float](v T) (c claim) {
	c.exact.Add(float64(v))
	return c
}

// within claims a sum to a fraction of the size of its terms. Each of a number of
// operations may also underflow, in the kernel and in the reference.
func within[T Float](s oracle.Sum, relative float64, operations int) claim {
	return claim{s, relative*s.Size + float64(operations)*4*Roundoff[T]()*Tiny[T]()}
}

// rounded claims a sum whose every term passes through at most n roundings.
func rounded[T Float](s oracle.Sum, n int) claim {
	nu := float64(n) * Roundoff[T]()
	return within[T](s, nu/(1-nu), n)
}

var ways = [2]string{"on the active path", "in the portable twin"}

// compare runs a kernel both ways on copies of dst. The elements that have no
// claim, and those around dst, must stay as they were.
func (t trial[T]) compare(name string, dst []T, claims map[int]claim, active, twin func(dst []T)) {
	t.Helper()
	margin := MaxLanes + t.Rand.IntN(16)
	before := append(append(blank[T](margin), dst...), blank[T](margin)...)
	for way, run := range [2]func([]T){active, twin} {
		after := append([]T(nil), before...)
		run(after[margin:][:len(dst)])
		for i, got := range after {
			switch c, claimed := claims[i-margin]; {
			case claimed && !(c.exact.Miss(float64(got)) <= c.tol):
				t.Fatalf("%s %s: element %d is %v, want %v ± %.2g", name, ways[way], i-margin, got, c.exact.Value(), c.tol)
			case !claimed && math.Float64bits(float64(got)) != math.Float64bits(float64(before[i])):
				t.Fatalf("%s %s: element %d was overwritten", name, ways[way], i-margin)
			}
		}
	}
}

// each returns a claim for each of the first n elements.
func each(n int, f func(i int) claim) map[int]claim {
	claims := make(map[int]claim, n)
	for i := range n {
		claims[i] = f(i)
	}
	return claims
}

// sumOf adds terms, and products and sqDiffs pair x with every stride-th element of y.

func sumOf[T Float](terms ...T) (s oracle.Sum) {
	for _, v := range terms {
		s.Add(float64(v))
	}
	return s
}

func products[T Float](x, y []T, first, stride int) (s oracle.Sum) {
	for k, v := range x {
		s.AddProduct(float64(v), float64(y[first+k*stride]))
	}
	return s
}

func sqDiffs[T Float](x, y []T, first, stride int) claim {
	var s oracle.Sum
	for k, v := range x {
		s.AddSqDiff(float64(v), float64(y[first+k*stride]))
	}
	return within[T](s, SqDistError[T](len(x)), len(x))
}
