package special

import (
	"slices"
	"testing"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/kerneltest"
	"github.com/localcode/localcode/internal/property"
	"github.com/localcode/localcode/internal/simd"
)

// This property belongs with those of package fuzz, but only here can it reach the twins.
var kernels = property.Property{Single: kernelsAreAccurate[float32], Double: kernelsAreAccurate[float64], Cases: 900}

func TestKernels(t *testing.T)        { kernels.Check(t) }
func FuzzSpecialKernels(f *testing.F) { kernels.Fuzz(f) }

// A trial has a method for each family of kernels.
type trial[T fp.Float] struct{ kerneltest.Trial[T] }

// The active path and the portable twin both lie within a rounding bound of a
// double-double reference, and so within twice that of each other.
func kernelsAreAccurate[T fp.Float](c *property.Case) {
	t := trial[T]{kerneltest.NewTrial[T](c)}
	property.Pick(c, "kernel", t.vectors, t.int16Products, t.int8Products, t.quantizedPanel, t.nearTies, t.weights,
		t.gather, t.constraint, t.extendedRow, t.rowSystem, t.curves, t.blockScores, t.boxes, t.nearest, t.offsets,
		t.rotations, t.rankTwo, t.reflection,
		t.substitution, t.cholesky, t.elimination, t.magnitudes)()
}

// vectors checks the kernels on plain slices.
func (t trial[T]) vectors() {
	n := t.Size("length", 0, 1100)
	x, y := t.Values(n), t.Values(n)
	low, high := t.Values(n), t.Values(n)
	t.Compare("Clamp", y, kerneltest.Each(n, func(j int) kerneltest.Claim { return kerneltest.Exactly(min(max(x[j], low[j]), high[j])) }),
		func(dst []T) { Clamp(dst, x, low, high) }, func(dst []T) { clampGo(dst, x, low, high) })
	t.Compare("SqNorm", kerneltest.NaNs[T](1), map[int]kerneltest.Claim{0: kerneltest.Rounded[T](kerneltest.Products(x, x, 0, 1), n+1)},
		func(dst []T) { dst[0] = SqNorm(x) }, func(dst []T) { dst[0] = sqNormGo(x) })

	// Decay has no twin of its own, but must agree with that of DecayLanes.
	origin, lanes := t.Values(1)[0], simd.Lanes[T]()
	t.Compare("Decay", x, kerneltest.Each(n, func(j int) kerneltest.Claim { return decayed(min(x[j]-origin, 0)) }),
		func(x []T) { Decay(x, origin) },
		func(x []T) {
			padded := slices.Concat(x, make([]T, lanes))
			decayLanesGo(padded, slices.Repeat([]T{origin}, lanes), slices.Repeat([]T{1}, lanes), len(padded)/lanes)
			copy(x, padded)
		})
}
