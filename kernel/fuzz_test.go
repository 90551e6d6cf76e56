package kernel

import (
	"testing"

	"github.com/localcode/localcode/internal/kerneltest"
	"github.com/localcode/localcode/internal/property"
)

// This property belongs with those of package fuzz, but only here can it reach the twins.
var kernels = property.Property{Single: kernelsAreAccurate[float32], Double: kernelsAreAccurate[float64], Cases: 550}

func TestKernels(t *testing.T) { kernels.Check(t) }
func FuzzKernels(f *testing.F) { kernels.Fuzz(f) }

// A trial has a method for each family of kernels.
type trial[T Float] struct{ kerneltest.Trial[T] }

// The active path and the portable twin both lie within a rounding bound of a
// double-double reference, and so within twice that of each other.
func kernelsAreAccurate[T Float](c *property.Case) {
	t := trial[T]{kerneltest.NewTrial[T](c)}
	property.Pick(c, "kernel", t.vectors, t.rows, t.panels, t.rowProduct, t.matrixProducts, t.copies,
		t.selections, t.productSelection, t.cholesky)()
}
