package encode

import (
	"context"
	"fmt"
	"math/bits"

	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/kernel"
)

// Codes has the fields of lpc.Codes, so that a pointer converts freely between
// the two. The methods here are the ones that only a coder needs.
type Codes[T kernel.Float] struct {
	Width   int
	Index   []int32
	Weight  []T
	Scratch Scratch[T]
}

// Scratch is what a coder keeps in Codes between calls.
type Scratch[T kernel.Float] struct {
	ctx     context.Context // or nil
	owner   *Frame[T]       // whom the encoder works for
	encoder Encoder[T]
	input   []T // a copy of the row given to Encode
}

// Watch makes encoding into c stop when ctx ends.
func (c *Codes[T]) Watch(ctx context.Context) { c.Scratch.ctx = ctx }

// Context returns the context that c watches.
func (c *Codes[T]) Context() context.Context {
	if c.Scratch.ctx == nil {
		return context.Background()
	}
	return c.Scratch.ctx
}

// Rows returns the number of codes.
func (c *Codes[T]) Rows() int {
	if c.Width < 1 {
		return 0
	}
	return len(c.Weight) / c.Width
}

// Row returns views of code i.
func (c *Codes[T]) Row(i int) (index []int32, weight []T) { return c.Span(i, i+1) }

// Span returns views of the codes from lo up to, but not including, hi.
func (c *Codes[T]) Span(lo, hi int) (index []int32, weight []T) {
	lo, hi = lo*c.Width, hi*c.Width
	if c.Index != nil {
		index = c.Index[lo:hi:hi]
	}
	return index, c.Weight[lo:hi:hi]
}

// SetWeights copies the weights of a number of codes, from code first on, out of
// the first lanes of a tile.
func (c *Codes[T]) SetWeights(first, rows int, tile []T) {
	kernel.Transpose(c.Weight[first*c.Width:], c.Width, tile, kernel.Lanes[T](), c.Width, rows)
}

// CheckRoom returns an error unless c has room for a number of codes of a width.
// Sparse codes need room for their indices too.
func (c *Codes[T]) CheckRoom(rows, width int, sparse bool) error {
	if c == nil || c.Width != width || (c.Index != nil) != sparse {
		return fmt.Errorf("%w: the Codes are not laid out as this coder's NewCodes makes them", check.ErrShape)
	}
	high, need := bits.Mul(uint(max(rows, 0)), uint(width))
	if high != 0 || uint(len(c.Weight)) < need || sparse && uint(len(c.Index)) < need {
		return fmt.Errorf("%w: %d rows, but the Codes have room for %d", check.ErrShape, rows, c.Rows())
	}
	return nil
}

// CheckAnchors returns an error unless c holds the codes from lo up to hi, and
// they are codes on the given number of anchors.
func (c *Codes[T]) CheckAnchors(lo, hi, anchors int) error {
	width, sparse := anchors, c != nil && c.Index != nil
	if sparse {
		width = c.Width
	}
	if lo < 0 || hi < lo || width < 1 || c.CheckRoom(hi, width, sparse) != nil {
		return fmt.Errorf("%w: the Codes do not hold rows %d to %d on %d anchors", check.ErrShape, lo, hi, anchors)
	}
	index, _ := c.Span(lo, hi)
	for n, anchor := range index {
		if anchor < 0 || int(anchor) >= anchors {
			return check.InRow(lo+n/width, fmt.Errorf("anchor %d is %w", anchor, check.ErrRange))
		}
	}
	return nil
}

// Sequence returns 0, 1, …, n−1, which is the index of a dense code.
func Sequence(n int) []int32 {
	numbers := make([]int32, n)
	for i := range numbers {
		numbers[i] = int32(i)
	}
	return numbers
}
