// Package encode holds what all coding schemes share: the checks of shape, the
// scratch space, and the ways of taking rows a tile at a time.
package encode

import (
	"cmp"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/kernel"
)

// An Encoder is the part of a coding scheme that does the work. It holds the
// scratch space of one goroutine. Its methods are those of lpc.Coder, and may
// assume that the shapes are right.
type Encoder[T kernel.Float] interface {
	Encode(dst *Codes[T], x []T) error
	EncodeBatch(dst *Codes[T], rows blas.Matrix[T]) error
}

// A Frame is the coder of any scheme. It checks the shapes, and keeps an
// [Encoder] in each [Codes]. Its fields must not change once it is in use.
type Frame[T kernel.Float] struct {
	Anchors    blas.Matrix[T]
	Nearest    int // the number of anchors in a code, or 0 if codes are dense
	NewEncoder func() Encoder[T]
}

// Width returns the number of weights in a code.
func (f *Frame[T]) Width() int { return cmp.Or(f.Nearest, f.Anchors.Rows) }

// NewCodes returns room for the codes of a number of rows.
func (f *Frame[T]) NewCodes(rows int) *Codes[T] {
	codes := &Codes[T]{Width: f.Width(), Weight: make([]T, max(rows, 0)*f.Width())}
	if f.Nearest > 0 {
		codes.Index = make([]int32, len(codes.Weight))
	}
	f.equip(&codes.Scratch)
	return codes
}

func (f *Frame[T]) equip(s *Scratch[T]) {
	s.owner, s.encoder, s.input = f, f.NewEncoder(), make([]T, f.Anchors.Cols)
}

// Encode puts the code of x in row 0 of dst.
func (f *Frame[T]) Encode(dst *Codes[T], x []T) error {
	if err := check.Length(x, f.Anchors.Cols); err != nil {
		return err
	}
	if err := f.prepare(dst, 1); err != nil {
		return err
	}
	copy(dst.Scratch.input, x) // passing x itself would move it to the heap
	return dst.Scratch.encoder.Encode(dst, dst.Scratch.input)
}

// EncodeBatch puts the code of each row in the same row of dst.
func (f *Frame[T]) EncodeBatch(dst *Codes[T], rows blas.Matrix[T]) error {
	if err := check.Shape(rows, f.Anchors.Cols); err != nil {
		return err
	}
	if err := f.prepare(dst, rows.Rows); err != nil {
		return err
	}
	return dst.Scratch.encoder.EncodeBatch(dst, rows)
}

// prepare checks the room, and equips Codes that did not come from NewCodes.
func (f *Frame[T]) prepare(dst *Codes[T], rows int) error {
	if err := dst.CheckRoom(rows, f.Width(), f.Nearest > 0); err != nil {
		return err
	}
	if dst.Scratch.owner != f {
		f.equip(&dst.Scratch)
	}
	return nil
}
