package lpc

import (
	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/kernel"
)

// An Encoder is the part of a coding scheme that does the work. It holds the
// scratch space of one goroutine. Its methods are those of [Coder], and may
// assume that the shapes are right.
type Encoder[T kernel.Float] interface {
	Encode(dst *Codes[T], x []T) error
	EncodeBatch(dst *Codes[T], rows blas.Matrix[T]) error
}

// A Layout describes the codes of a scheme.
type Layout struct {
	Width     int  // the number of weights in a code
	Sparse    bool // the codes have an Index
	SumsToOne bool
}

// A Frame is the [Coder] of any scheme. It checks the shapes, and keeps an
// [Encoder] in each [Codes].
type Frame[T kernel.Float] struct {
	points     blas.Matrix[T]
	layout     Layout
	newEncoder func() Encoder[T]
}

// NewFrame returns a coder on the anchors, which must not change afterwards.
func NewFrame[T kernel.Float](anchors blas.Matrix[T], layout Layout, newEncoder func() Encoder[T]) *Frame[T] {
	return &Frame[T]{points: anchors, layout: layout, newEncoder: newEncoder}
}

// Dim implements [Coder].
func (f *Frame[T]) Dim() int { return f.points.Cols }

// Anchors implements [Coder].
func (f *Frame[T]) Anchors() blas.Matrix[T] { return f.points }

// Width returns the number of weights in a code.
func (f *Frame[T]) Width() int { return f.layout.Width }

// SumsToOne implements [Coder].
func (f *Frame[T]) SumsToOne() bool { return f.layout.SumsToOne }

// NewCodes implements [Coder].
func (f *Frame[T]) NewCodes(rows int) *Codes[T] {
	codes := &Codes[T]{Width: f.layout.Width, Weight: make([]T, max(rows, 0)*f.layout.Width)}
	if f.layout.Sparse {
		codes.Index = make([]int32, len(codes.Weight))
	}
	f.equip(codes)
	return codes
}

func (f *Frame[T]) equip(c *Codes[T]) {
	c.owner, c.encoder, c.input = f, f.newEncoder(), make([]T, f.Dim())
}

// Encode implements [Coder].
func (f *Frame[T]) Encode(dst *Codes[T], x []T) error {
	if err := f.prepare(dst, blas.RowVector(x)); err != nil {
		return err
	}
	copy(dst.input, x) // passing x itself would move it to the heap
	return dst.encoder.Encode(dst, dst.input)
}

// EncodeBatch implements [Coder].
func (f *Frame[T]) EncodeBatch(dst *Codes[T], rows blas.Matrix[T]) error {
	if err := f.prepare(dst, rows); err != nil {
		return err
	}
	return dst.encoder.EncodeBatch(dst, rows)
}

// prepare checks the shapes, and equips Codes that did not come from NewCodes.
func (f *Frame[T]) prepare(dst *Codes[T], rows blas.Matrix[T]) error {
	if err := check.Shape(rows, f.Dim()); err != nil {
		return err
	}
	if err := dst.check(rows.Rows, f.layout.Width, f.layout.Sparse); err != nil {
		return err
	}
	if dst.owner != f {
		f.equip(dst)
	}
	return nil
}
