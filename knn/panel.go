package knn

import (
	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/dense"
	"github.com/localcode/localcode/kernel"
)

// A panel holds a tile of rows, one in each of the [kernel.Lanes], ready to be
// multiplied. It extends a row x to
//
//	(x − o, 1, ‖x − o‖²)
//
// for a fixed origin o, so that one product gives their squared distances from some points,
// by [dense.Expand]. It serves one goroutine.
type panel[T kernel.Float] struct {
	origin, zero []T
	data         []T
	ahead        []T // the rows of the next tile
}

// newPanel returns a panel for rows as long as the origin, which it keeps.
func newPanel[T kernel.Float](origin []T) *panel[T] {
	dim, lanes := len(origin), kernel.Lanes[T]()
	p := &panel[T]{origin: origin, zero: make([]T, dim), data: make([]T, (dim+2)*lanes)}
	for l := range lanes {
		p.data[dim*lanes+l] = 1
	}
	return p
}

// load takes as many of the first rows as there are lanes, and at least one.
// Any lanes left over repeat the last row.
func (p *panel[T]) load(rows blas.Matrix[T]) {
	lanes := kernel.Lanes[T]()
	kernel.PackPanel(p.data, rows.Data, min(rows.Rows, lanes), rows.Stride, p.origin)
	kernel.SqDistPanel(p.sqNorms(), p.zero, p.data)
	p.ahead = dense.NextTile(rows)
}

// sqNorms returns ‖x − o‖² for each lane, within [simd.SqDistError].
func (p *panel[T]) sqNorms() []T { return p.data[(len(p.origin)+1)*kernel.Lanes[T]():] }

// mulAndSelect sets dst[i][lane] to the product of row i of a with the lane's extended row, and takes the k
// least, as [kernel.MulAndSelect] does. The first call after load also prefetches the rows that follow the tile.
func (p *panel[T]) mulAndSelect(index []int32, least, dst []T, a blas.Matrix[T], k int) {
	kernel.MulAndSelect(index, least, dst, a.Data, a.Stride, p.data, k, a.Rows, a.Cols, p.ahead)
	p.ahead = nil
}
