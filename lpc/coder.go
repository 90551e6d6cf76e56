package lpc

import (
	"cmp"
	"context"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/internal/engine"
)

// A Coder writes rows as weights on its anchors. It is immutable, so
// goroutines may share it, each with its own [Codes].
type Coder[T kernel.Float] interface {
	// Dim returns the number of values in a row.
	Dim() int

	// Width returns the number of weights in a code.
	Width() int

	// Anchors returns the coder's own anchors, one to a row. They must not be changed.
	Anchors() blas.Matrix[T]

	// SumsToOne reports whether the weights of every code sum to 1.
	SumsToOne() bool

	// NewCodes returns room for the codes of a number of rows.
	NewCodes(rows int) *Codes[T]

	// Encode puts the code of x in row 0 of dst.
	Encode(dst *Codes[T], x []T) error

	// EncodeBatch puts the code of each row in the same row of dst, working on
	// the calling goroutine. After a bad row, the error is a [RowError] that
	// names the lowest one, and the codes before it are valid.
	EncodeBatch(dst *Codes[T], rows blas.Matrix[T]) error
}

// EncodeAll is [Coder.EncodeBatch] on a number of goroutines, or on GOMAXPROCS
// of them if workers ≤ 0. It gives the same bits and the same errors. If ctx
// ends first, it stops within a tile of rows and returns ctx's error. No
// goroutine outlives the call.
func EncodeAll[T kernel.Float](
	ctx context.Context, coder Coder[T], dst *Codes[T], rows blas.Matrix[T], workers int,
) error {
	if err := cmp.Or(check.Shape(rows, coder.Dim()), dst.CheckRoom(rows.Rows, coder.Width())); err != nil {
		return err
	}
	if sparse := coder.NewCodes(0).Index != nil; sparse != (dst.Index != nil) {
		return engine.ErrLayout
	}
	anchors := coder.Anchors()
	// A block is whole tiles, and about 100 µs of products where that is more than one.
	size := simd.MaxLanes * min(max(1, (1<<19)/(anchors.Rows*anchors.Cols)), 32)
	return parallel.EachBlock(ctx, rows.Rows, size, workers, func() func(lo, hi int) error {
		block := coder.NewCodes(0)
		block.Watch(ctx)
		return func(lo, hi int) error {
			block.Index, block.Weight = dst.Span(lo, hi)
			return check.OffsetRow(coder.EncodeBatch(block, rows.Slice(lo, hi)), lo)
		}
	})
}
