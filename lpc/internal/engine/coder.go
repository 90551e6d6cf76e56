package engine

import (
	"cmp"
	"context"
	"fmt"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/kernel"
)

// An Encoder is the part of a coding scheme that does the work, with the scratch space
// of one goroutine. It writes codes to the start of index, which is nil if they are
// dense, and of weight. It may assume that the shapes are right.
type Encoder[T kernel.Float] interface {
	// Encode encodes one row.
	Encode(ctx context.Context, index []int32, weight, x []T) error

	// EncodeTile encodes the rows from row first on, up to one for each lane. A batch goes through
	// its tiles in order from row 0. An error counts its row from first, and the codes before it are valid.
	EncodeTile(ctx context.Context, index []int32, weight []T, rows blas.Matrix[T], first int) error
}

// A Coder encodes by any scheme. Its fields must not change once it is in use.
type Coder[T kernel.Float] struct {
	Anchors    blas.Matrix[T]
	Nearest    int // the number of anchors in a code, or 0 if codes are dense
	NewEncoder func() Encoder[T]
}

// Scratch is what a coder keeps between calls. Each lpc.Codes embeds one, and so has its own [Encoder].
type Scratch[T kernel.Float] struct {
	ctx     context.Context
	owner   *Coder[T] // for which the encoder works
	encoder Encoder[T]
	input   []T // a copy of the row given to Encode
}

// Watch makes encoding stop when ctx ends.
func (s *Scratch[T]) Watch(ctx context.Context) { s.ctx = ctx }

func (s *Scratch[T]) self() *Scratch[T] { return s }

// ScratchOf returns the Scratch that an lpc.Codes embeds, which users cannot reach.
func ScratchOf[T kernel.Float](codes interface{ self() *Scratch[T] }) *Scratch[T] {
	return codes.self()
}

// EncoderOf returns the encoder of an lpc.Codes from NewCodes, for a caller that has seen to the shapes.
func EncoderOf[T kernel.Float](codes interface{ self() *Scratch[T] }) Encoder[T] {
	return codes.self().encoder
}

// Width returns the number of weights in a code.
func (c *Coder[T]) Width() int { return cmp.Or(c.Nearest, c.Anchors.Rows) }

// Allocate equips s, and returns room for the codes of a number of rows.
func (c *Coder[T]) Allocate(s *Scratch[T], rows int) (index []int32, weight []T) {
	c.equip(s)
	weight = make([]T, max(rows, 0)*c.Width())
	if c.Nearest > 0 {
		index = make([]int32, len(weight))
	}
	return index, weight
}

func (c *Coder[T]) equip(s *Scratch[T]) {
	s.owner, s.encoder, s.input = c, c.NewEncoder(), make([]T, c.Anchors.Cols)
}

// ErrLayout is the error for codes that another kind of coder has made.
var ErrLayout = fmt.Errorf("%w: the Codes are not laid out as this coder's NewCodes makes them", check.ErrShape)

// prepare checks that the codes are sparse or dense as they should be, and equips an s that Allocate has not.
func (c *Coder[T]) prepare(s *Scratch[T], index []int32) error {
	if (index != nil) != (c.Nearest > 0) {
		return ErrLayout
	}
	if s.owner != c {
		c.equip(s)
	}
	if s.ctx == nil {
		s.ctx = context.Background()
	}
	return nil
}

// Encode writes the code of x to index and weight, which have room for it.
func (c *Coder[T]) Encode(s *Scratch[T], index []int32, weight, x []T) error {
	if err := check.Length(x, c.Anchors.Cols); err != nil {
		return err
	}
	if err := c.prepare(s, index); err != nil {
		return err
	}
	if err := s.ctx.Err(); err != nil {
		return err
	}
	copy(s.input, x) // passing x itself would move it to the heap
	return s.encoder.Encode(s.ctx, index, weight, s.input)
}
