// Package panel turns distances from a tile of rows, or an affine map of them,
// into one matrix product.
package panel

import (
	"context"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/internal/parallel"
)

// A Panel holds a tile of rows, one in each of the [kernel.Lanes], ready to be
// multiplied. It extends a row x to
//
//	(x − o, 1, ‖x − o‖²)
//
// for a fixed origin o, so that one product gives an affine map of the rows, or
// their squared distances from some points. It serves one goroutine.
type Panel[T kernel.Float] struct {
	origin, zero []T
	data         []T
	ahead        []T // the rows of the next tile
}

// New returns a panel for rows as long as the origin, which it keeps.
func New[T kernel.Float](origin []T) *Panel[T] {
	dim, lanes := len(origin), kernel.Lanes[T]()
	p := &Panel[T]{origin: origin, zero: make([]T, dim), data: make([]T, (dim+2)*lanes)}
	for l := range lanes {
		p.data[dim*lanes+l] = 1
	}
	return p
}

// Load takes as many of the first rows as there are lanes, and at least one.
// Any lanes left over repeat the last row.
func (p *Panel[T]) Load(rows blas.Matrix[T]) {
	if rows.Cols != len(p.origin) {
		panic(check.ErrShape)
	}
	lanes := kernel.Lanes[T]()
	kernel.PackPanel(p.data, rows.Data, min(rows.Rows, lanes), rows.Stride, p.origin)
	kernel.SqDistPanel(p.SqNorms(), p.zero, p.data)
	p.ahead = NextTile(rows)
}

// NextTile returns the memory that is worth prefetching during the work on the
// first [kernel.Lanes] rows: the next as many, unless wide gaps lie between them.
func NextTile[T kernel.Float](rows blas.Matrix[T]) []T {
	if lanes := kernel.Lanes[T](); rows.Rows > lanes && rows.Stride <= 2*rows.Cols {
		return rows.Slice(lanes, min(2*lanes, rows.Rows)).Data
	}
	return nil
}

// SqNorms returns ‖x − o‖² for each lane, within [kernel.SqDistError].
func (p *Panel[T]) SqNorms() []T { return p.data[(len(p.origin)+1)*kernel.Lanes[T]():] }

// Mul sets dst[i][lane] to the dot product of row i of a with the first a.Cols
// elements of the lane's extended row, within [kernel.MulError]. The first
// product after Load also brings the rows that follow the tile into the cache.
func (p *Panel[T]) Mul(dst []T, a blas.Matrix[T]) {
	kernel.MulPanel(dst, kernel.Lanes[T](), a.Data, a.Stride, p.data, a.Rows, a.Cols, p.ahead)
	p.ahead = nil
}

// MulAndSelect is [Panel.Mul], and then [kernel.SmallestLanes] for k of the rows of a.
func (p *Panel[T]) MulAndSelect(index []int32, least, dst []T, a blas.Matrix[T], k int) {
	kernel.MulAndSelect(index, least, dst, a.Data, a.Stride, p.data, k, a.Rows, a.Cols, p.ahead)
	p.ahead = nil
}

// MulAll is [blas.Mul] on a number of goroutines, or on GOMAXPROCS if workers ≤ 0.
// It gives the same bits. If ctx ends first, it returns ctx's error.
func MulAll[T kernel.Float](ctx context.Context, c, a blas.Matrix[T], b *blas.Packed[T], workers int) error {
	const size = 48 // whole tiles
	return parallel.For(ctx, a.Rows, size, workers, func(lo, hi int) error {
		blas.Mul(c.Slice(lo, hi), a.Slice(lo, hi), b)
		return nil
	})
}
