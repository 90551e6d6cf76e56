// Package transform has the stages that a row passes through before a coder.
//
// [Center], [Standardize], [Robust], [L2], [CenterL2], [Clamp] and [Project] each fit a few
// stages to training rows, which must be finite and at least one. [Table] makes
// such rows of a table with words, dates or gaps. Package lpc/model does all that for
// you, and applies the stages in order. It also learns a metric, which is a projection
// or a stage of curves. Misuse panics.
package transform

import (
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
)

// A Stage maps rows to other rows. It is immutable, so goroutines may share it.
type Stage[T kernel.Float] interface {
	// Width returns the number of columns that the stage makes of dim columns.
	Width(dim int) int

	// Apply sets dst to the image of x, which it must not overlap. If x is not
	// finite, neither is dst, but for what the schema of a [Table] allows.
	Apply(dst, x []T)

	// Parameters returns the kind of the stage and the values that were fitted,
	// which must not be changed. [Restore] makes the same stage from them.
	Parameters() (kind string, values blas.Matrix[T])
}

// Restore returns a stage for rows of dim columns from its parameters, and reports
// whether they are valid. It keeps the values, which must be finite.
func Restore[T kernel.Float](kind string, values blas.Matrix[T], dim int) (_ Stage[T], ok bool) {
	p := parameters[T]{kind, values}
	switch kind {
	case "table":
		return restoreTable(p, dim)
	case "clamp":
		return clamp[T]{p}, values.Rows == 2 && values.Cols == dim
	case "fence":
		return restoreFence(p, dim)
	case "scale":
		return scale[T]{p}, values.Rows == 2 && values.Cols == dim
	case "asinh":
		return asinh[T]{p}, values.Rows == 2 && values.Cols == dim
	case "l2":
		return l2[T]{p}, values.Rows == 0
	case "center-l2":
		return centerL2[T]{p, slices.Repeat([]T{1 / T(dim)}, dim)}, values.Rows == 0
	case "shift":
		return shift[T]{p}, values.Rows == 1 && values.Cols == dim
	case "curves":
		return restoreCurves(p, dim)
	case "project":
		return projection[T]{p, blas.PackTransposed(values)}, values.Cols == dim
	}
	return nil, false
}

// newStage is Restore for values that have just been fitted.
func newStage[T kernel.Float](kind string, values blas.Matrix[T], dim int) Stage[T] {
	stage, _ := Restore(kind, values, dim)
	return stage
}

// parameters are embedded in every stage. One that changes the number of columns has its own Width.
type parameters[T kernel.Float] struct {
	kind   string
	values blas.Matrix[T]
}

func (p parameters[T]) Parameters() (string, blas.Matrix[T]) { return p.kind, p.values }

func (parameters[T]) Width(dim int) int { return dim }
