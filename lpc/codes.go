package lpc

import (
	"context"
	"fmt"
	"math/bits"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/internal/engine"
)

// Codes holds the codes of a number of rows, and the scratch space for
// computing them. Each goroutine that encodes needs its own.
type Codes[T kernel.Float] struct {
	// Width is the number of weights in a code.
	Width int
	// Index holds the anchor of each weight, nearest first. It is nil if the
	// codes are dense, with one weight for each anchor in order.
	Index []int32
	// Weight holds the weights, row after row.
	Weight []T

	scratch[T] // in Codes that did not come from NewCodes, the first call allocates it
}

// scratch is embedded under this name so that users cannot reach it; see [engine.ScratchOf].
type scratch[T kernel.Float] = engine.Scratch[T]

// Watch makes Encode and EncodeBatch into c stop, with ctx's error, within a tile of rows of
// the end of ctx. It holds until Watch is called again; new Codes watch nothing.
// [EncodeAll] heeds only its own context.
func (c *Codes[T]) Watch(ctx context.Context) { c.scratch.Watch(ctx) }

// Rows returns the number of codes.
func (c *Codes[T]) Rows() int {
	if c.Width < 1 {
		return 0
	}
	return len(c.Weight) / c.Width
}

// Row returns views of the anchors and weights of code i. The index is nil if
// the codes are dense.
func (c *Codes[T]) Row(i int) (index []int32, weight []T) { return c.Span(i, i+1) }

// Span is [Codes.Row] for the codes from lo up to, but not including, hi.
func (c *Codes[T]) Span(lo, hi int) (index []int32, weight []T) {
	lo, hi = lo*c.Width, hi*c.Width
	if c.Index != nil {
		index = c.Index[lo:hi:hi]
	}
	return index, c.Weight[lo:hi:hi]
}

// CheckRoom returns an [ErrShape] unless c has room for a number of codes of a width.
// It takes both sparse and dense codes, so a coder must also see whether Index is nil.
func (c *Codes[T]) CheckRoom(rows, width int) error {
	if c == nil || c.Width != width {
		return engine.ErrLayout
	}
	room := len(c.Weight)
	if c.Index != nil {
		room = min(room, len(c.Index))
	}
	if high, need := bits.Mul(uint(max(rows, 0)), uint(width)); high != 0 || uint(room) < need {
		return fmt.Errorf("%w: %d rows, but the Codes have room for %d", ErrShape, rows, room/width)
	}
	return nil
}

// CheckAnchors returns an error unless c holds the codes from lo up to hi, and
// they are codes on the given number of anchors.
func (c *Codes[T]) CheckAnchors(lo, hi, anchors int) error {
	width := anchors
	if c != nil && c.Index != nil {
		width = c.Width
	}
	if lo < 0 || hi < lo || width < 1 || c.CheckRoom(hi, width) != nil {
		return fmt.Errorf("%w: the Codes do not hold rows %d to %d on %d anchors", ErrShape, lo, hi, anchors)
	}
	index, _ := c.Span(lo, hi)
	for n, anchor := range index {
		if anchor < 0 || int(anchor) >= anchors {
			return check.InRow(lo+n/width, fmt.Errorf("anchor %d is %w", anchor, ErrRange))
		}
	}
	return nil
}

// Decode sets each row of dst to Vγ, the point that its code stands for. It
// decodes the first dst.Rows codes.
//
// The points lie among the anchors. For a model that preprocesses its rows, they
// are to be compared with what its Transform gives, and not with the rows.
func Decode[T kernel.Float](dst blas.Matrix[T], codes *Codes[T], anchors blas.Matrix[T]) error {
	if !dst.Valid() || !anchors.Valid() || dst.Cols != anchors.Cols {
		return fmt.Errorf("%w: cannot decode to %d×%d from anchors of %d×%d",
			ErrShape, dst.Rows, dst.Cols, anchors.Rows, anchors.Cols)
	}
	if err := codes.CheckAnchors(0, dst.Rows, anchors.Rows); err != nil {
		return err
	}
	for i := range dst.Rows {
		x := dst.Row(i)
		clear(x)
		index, weight := codes.Row(i)
		for anchor, w := range weight {
			if index != nil {
				anchor = int(index[anchor])
			}
			kernel.Axpy(x, w, anchors.Row(anchor))
		}
	}
	return nil
}
