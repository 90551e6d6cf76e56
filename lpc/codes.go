package lpc

import (
	"context"
	"fmt"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/kernel"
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

	ctx     context.Context // or nil
	owner   *Frame[T]       // whom the encoder works for
	encoder Encoder[T]
	input   []T // a copy of the row given to Encode
}

// Watch makes Encode and EncodeBatch into c stop, with ctx's error, within a tile of rows of
// the end of ctx. It holds until the next call; new Codes watch nothing.
// [EncodeAll] heeds only its own context.
func (c *Codes[T]) Watch(ctx context.Context) { c.ctx = ctx }

// Context returns the context that c watches, for an [Encoder] to check.
func (c *Codes[T]) Context() context.Context {
	if c.ctx == nil {
		return context.Background()
	}
	return c.ctx
}

// Rows returns the number of codes.
func (c *Codes[T]) Rows() int {
	if c.Width < 1 {
		return 0
	}
	return len(c.Weight) / c.Width
}

// Row returns views of the anchors and weights of code i. The index is nil if
// the codes are dense.
func (c *Codes[T]) Row(i int) (index []int32, weight []T) {
	return c.span(i, i+1)
}

func (c *Codes[T]) span(lo, hi int) (index []int32, weight []T) {
	lo, hi = lo*c.Width, hi*c.Width
	if c.Index != nil {
		index = c.Index[lo:hi:hi]
	}
	return index, c.Weight[lo:hi:hi]
}

// SetWeights copies the weights of a number of codes, from code first on, out of
// the first lanes of a tile. It serves an [Encoder] that works in lanes.
func (c *Codes[T]) SetWeights(first, rows int, tile []T) {
	kernel.Transpose(c.Weight[first*c.Width:], c.Width, tile, kernel.Lanes[T](), c.Width, rows)
}

// EachSlice calls do on successive ranges [lo, hi) of at most size among the
// first n codes, until it fails. During a call, c holds only those codes. It
// lets a [Coder] that wraps another pass on its rows a part at a time.
func (c *Codes[T]) EachSlice(n, size int, do func(lo, hi int) error) error {
	if c == nil {
		return errLayout
	}
	if err := c.check(n, max(c.Width, 1), c.Index != nil); err != nil {
		return err
	}
	whole := Codes[T]{Width: c.Width, Index: c.Index, Weight: c.Weight}
	defer func() { c.Index, c.Weight = whole.Index, whole.Weight }()
	size = max(size, 1)
	for lo := 0; lo < n; lo += size {
		hi := min(lo+size, n)
		c.Index, c.Weight = whole.span(lo, hi)
		if err := do(lo, hi); err != nil {
			return err
		}
	}
	return nil
}

// check returns an error unless c has room for a number of codes laid out as
// the arguments say.
func (c *Codes[T]) check(rows, width int, sparse bool) error {
	if c == nil || c.Width != width || (c.Index != nil) != sparse {
		return errLayout
	}
	if c.Rows() < rows || sparse && len(c.Index)/width < rows {
		return fmt.Errorf("%w: %d rows, but the Codes have room for %d", ErrShape, rows, c.Rows())
	}
	return nil
}

// Decode sets each row of dst to Vγ, the point that its code stands for. It
// decodes the first dst.Rows codes.
func Decode[T kernel.Float](dst blas.Matrix[T], codes *Codes[T], anchors blas.Matrix[T]) error {
	if !dst.Valid() || !anchors.Valid() || dst.Cols != anchors.Cols {
		return fmt.Errorf("%w: cannot decode to %d×%d from anchors of %d×%d",
			ErrShape, dst.Rows, dst.Cols, anchors.Rows, anchors.Cols)
	}
	width, sparse := anchors.Rows, codes != nil && codes.Index != nil
	if sparse {
		width = max(codes.Width, 1)
	}
	if err := codes.check(dst.Rows, width, sparse); err != nil {
		return err
	}
	for i := range dst.Rows {
		x := dst.Row(i)
		clear(x)
		index, weight := codes.Row(i)
		for anchor, w := range weight {
			if sparse {
				anchor = int(index[anchor])
			}
			if anchor < 0 || anchor >= anchors.Rows {
				return check.InRow(i, fmt.Errorf("anchor %d is %w", anchor, ErrRange))
			}
			kernel.Axpy(x, w, anchors.Row(anchor))
		}
	}
	return nil
}
