package engine

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/kernel"
)

// Tolerance is the promised error of a weight, relative to max(1, ‖γ‖∞).
func Tolerance[T kernel.Float]() float64 {
	if kernel.Bits[T]() == 32 {
		return 1e-4
	}
	return 1e-9
}

// A Row64 measures one row against the anchors in float64, for a scheme that
// cannot meet the [Tolerance] in T.
type Row64[T kernel.Float] struct {
	Anchors blas.Matrix[float64]
	X       []float64
	values  []float64 // one for each anchor
}

// NewRow64 returns scratch space for anchors that it shares.
func NewRow64[T kernel.Float](anchors blas.Matrix[float64]) *Row64[T] {
	return &Row64[T]{Anchors: anchors, X: make([]float64, anchors.Cols), values: make([]float64, anchors.Rows)}
}

// Load checks row i and widens it.
func (p *Row64[T]) Load(x []T, i int) error {
	Widen(p.X, x)
	return check.Row(x, i)
}

// SqDists returns the squared distances from the row to all the anchors.
func (p *Row64[T]) SqDists() []float64 {
	kernel.SqDistRows(p.values, p.X, p.Anchors.Data, p.Anchors.Stride)
	return p.values
}

// Dots returns the dot products of the row with all the anchors.
func (p *Row64[T]) Dots() []float64 {
	kernel.DotRows(p.values, p.X, p.Anchors.Data, p.Anchors.Stride)
	return p.values
}

// Widen copies x to dst.
func Widen[T kernel.Float](dst []float64, x []T) {
	for j, v := range x {
		dst[j] = float64(v)
	}
}

// Narrow rounds the code of a row to T. If a weight is NaN or does not fit, it
// returns an error that names the row.
func Narrow[T kernel.Float](weight []T, code []float64, row int) error {
	for i, w := range code {
		if !(math.Abs(w) <= fp.Huge[T]()) {
			return check.InRow(row, fmt.Errorf("its code is %w: the row lies too far from the anchors", check.ErrRange))
		}
		weight[i] = T(w)
	}
	return nil
}

// ByRow is the encoder of a scheme that gains nothing from taking rows together.
// It loads each row into Row, and then asks Code for the weights.
type ByRow[T kernel.Float] struct {
	Row  *Row64[T]
	Code func() ([]float64, error)
}

// Encode implements [Encoder].
func (e ByRow[T]) Encode(ctx context.Context, _ []int32, weight, x []T) error {
	return e.EncodeTile(ctx, nil, weight, blas.RowVector(x), 0)
}

// EncodeTile implements [Encoder].
func (e ByRow[T]) EncodeTile(ctx context.Context, _ []int32, weight []T, rows blas.Matrix[T], first int) error {
	for l := range min(kernel.Lanes[T](), rows.Rows-first) {
		if err := cmp.Or(ctx.Err(), e.Row.Load(rows.Row(first+l), l)); err != nil {
			return err
		}
		code, err := e.Code()
		if err != nil {
			return check.InRow(l, err)
		}
		if err := Narrow(weight[l*len(code):], code, l); err != nil {
			return err
		}
	}
	return nil
}
