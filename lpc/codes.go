package lpc

import (
	"context"
	"fmt"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/encode"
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

	// Scratch belongs to the coder. It may be left empty, and then the first call allocates it.
	Scratch encode.Scratch[T]
}

// Watch makes Encode and EncodeBatch into c stop, with ctx's error, within a tile of rows of
// the end of ctx. It holds until the next call; new Codes watch nothing.
// [EncodeAll] heeds only its own context.
func (c *Codes[T]) Watch(ctx context.Context) { c.internal().Watch(ctx) }

// Rows returns the number of codes.
func (c *Codes[T]) Rows() int { return c.internal().Rows() }

// Row returns views of the anchors and weights of code i. The index is nil if
// the codes are dense.
func (c *Codes[T]) Row(i int) (index []int32, weight []T) { return c.internal().Row(i) }

func (c *Codes[T]) internal() *encode.Codes[T] { return (*encode.Codes[T])(c) }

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
	if err := codes.internal().CheckAnchors(0, dst.Rows, anchors.Rows); err != nil {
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
