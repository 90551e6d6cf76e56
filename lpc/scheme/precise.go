package scheme

import (
	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/kernel"
)

// A precise measures one row against the anchors in float64.
type precise[T kernel.Float] struct {
	anchors blas.Matrix[float64]
	x       []float64
	values  []float64 // one for each anchor
}

func newPrecise[T kernel.Float](anchors blas.Matrix[float64]) precise[T] {
	return precise[T]{anchors: anchors, x: make([]float64, anchors.Cols), values: make([]float64, anchors.Rows)}
}

// load checks row i and widens it.
func (p *precise[T]) load(x []T, i int) error {
	widen(p.x, x)
	return check.Row(x, i)
}

// sqDists returns the squared distances from the row to all the anchors.
func (p *precise[T]) sqDists() []float64 {
	kernel.SqDistRows(p.values, p.x, p.anchors.Data, p.anchors.Stride)
	return p.values
}

func widen[T kernel.Float](dst []float64, x []T) {
	for j, v := range x {
		dst[j] = float64(v)
	}
}
