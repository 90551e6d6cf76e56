package blas

import (
	"context"

	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/kernel"
)

// Packed is the right-hand side of a product, laid out for [Mul]. It is
// immutable, so goroutines may share it.
type Packed[T kernel.Float] struct {
	rows, cols int
	panels     []T // [cols/lanes][rows][lanes]
}

// newPacked returns room for b, or its transpose, as a rows×cols matrix.
func newPacked[T kernel.Float](b Matrix[T], rows, cols int) *Packed[T] {
	if !b.Valid() {
		panic(badShape)
	}
	lanes := kernel.Lanes[T]()
	return &Packed[T]{rows: rows, cols: cols, panels: make([]T, ceilDiv(cols, lanes)*lanes*rows)}
}

// Pack returns a packed copy of b.
func Pack[T kernel.Float](b Matrix[T]) *Packed[T] {
	p := newPacked(b, b.Rows, b.Cols)
	kernel.PackColumns(p.panels, b.Data, b.Stride, b.Rows, b.Cols)
	return p
}

// PackTransposed returns a packed copy of bᵀ. Multiplying by it takes the dot
// products with the rows of b.
func PackTransposed[T kernel.Float](b Matrix[T]) *Packed[T] {
	p := newPacked(b, b.Cols, b.Rows)
	packRows(p.panels, b.Data, b.Stride, b.Rows, make([]T, b.Cols))
	return p
}

// packRows puts each row of b in a lane of the panels. It needs a row of zeros, as long as those.
func packRows[T kernel.Float](panels, b []T, stride, rows int, zeros []T) {
	lanes := kernel.Lanes[T]()
	for j := 0; j < rows; j += lanes {
		kernel.PackPanel(panels[j*len(zeros):], b[j*stride:], min(lanes, rows-j), stride, zeros)
	}
}

// Dims returns the size of the matrix that p stands for.
func (p *Packed[T]) Dims() (rows, cols int) { return p.rows, p.cols }

// Mul sets c = a·b, on the calling goroutine and without allocating. The
// elements of c must not overlap those of a. A row of c has the same bits
// whichever rows are beside it.
func Mul[T kernel.Float](c, a Matrix[T], b *Packed[T]) {
	b.checkProduct(c, a)
	kernel.MulPanels(c.Data, c.Stride, a.Data, a.Stride, b.panels, c.Rows, c.Cols, a.Cols, 1, false)
}

// checkProduct panics unless c can hold a·p.
func (p *Packed[T]) checkProduct(c, a Matrix[T]) {
	if !a.Valid() || !c.Valid() || a.Cols != p.rows || c.Rows != a.Rows || c.Cols != p.cols {
		panic(badShape)
	}
}

// MulAll is [Mul] on a number of goroutines, or on GOMAXPROCS if workers ≤ 0.
// It gives the same bits. If ctx ends first, it returns ctx's error.
func MulAll[T kernel.Float](ctx context.Context, c, a Matrix[T], b *Packed[T], workers int) error {
	b.checkProduct(c, a)
	return parallel.For(ctx, a.Rows, stripRows, workers, func(lo, hi int) error {
		Mul(c.Slice(lo, hi), a.Slice(lo, hi), b)
		return nil
	})
}

// A WorkerPanic is the value of a panic that began on one of the library's own
// goroutines and goes on in the caller's. Its field Value is what recover gave,
// and Stack is the stack of the first goroutine.
type WorkerPanic = parallel.WorkerPanic
