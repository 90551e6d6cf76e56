package blas

import "github.com/localcode/localcode/kernel"

// Packed is the right-hand side of a product, laid out for [Mul]. It is
// immutable, so goroutines may share it.
type Packed[T kernel.Float] struct {
	rows, cols int
	panels     []T // [cols/lanes][rows][lanes]
}

func newPacked[T kernel.Float](rows, cols int) *Packed[T] {
	lanes := kernel.Lanes[T]()
	return &Packed[T]{rows: rows, cols: cols, panels: make([]T, (cols+lanes-1)/lanes*lanes*rows)}
}

// Pack returns a packed copy of b.
func Pack[T kernel.Float](b Matrix[T]) *Packed[T] {
	if !b.Valid() {
		panic(badShape)
	}
	p, lanes := newPacked[T](b.Rows, b.Cols), kernel.Lanes[T]()
	for k := range b.Rows {
		for j := 0; j < b.Cols; j += lanes {
			copy(p.panel(j)[k*lanes:][:lanes], b.Row(k)[j:])
		}
	}
	return p
}

// PackTransposed returns a packed copy of bᵀ. Multiplying by it takes the dot
// products with the rows of b.
func PackTransposed[T kernel.Float](b Matrix[T]) *Packed[T] {
	if !b.Valid() {
		panic(badShape)
	}
	p, lanes := newPacked[T](b.Cols, b.Rows), kernel.Lanes[T]()
	origin := make([]T, b.Cols)
	for j := 0; j < b.Rows; j += lanes {
		kernel.PackPanel(p.panel(j), b.Data[j*b.Stride:], min(lanes, b.Rows-j), b.Stride, origin)
	}
	return p
}

// Dims returns the size of the matrix that p stands for.
func (p *Packed[T]) Dims() (rows, cols int) { return p.rows, p.cols }

// panel returns the panel that begins at column j.
func (p *Packed[T]) panel(j int) []T { return p.panels[j*p.rows:] }

// mulRows is the number of rows that meet every panel while they are in cache.
const mulRows = 48

// Mul sets c = a·b, on the calling goroutine and without allocating. The
// elements of c must not overlap those of a. A row of c has the same bits
// whichever rows are beside it, and [kernel.MulError] bounds its error.
func Mul[T kernel.Float](c, a Matrix[T], b *Packed[T]) {
	if !a.Valid() || !c.Valid() || a.Cols != b.rows || c.Rows != a.Rows || c.Cols != b.cols {
		panic(badShape)
	}
	lanes := kernel.Lanes[T]()
	whole := b.cols - b.cols%lanes
	var edge [mulRows * kernel.MaxLanes]T
	for i := 0; i < a.Rows; i += mulRows {
		rows, block := min(mulRows, a.Rows-i), a.Data[i*a.Stride:]
		for j := 0; j < whole; j += lanes {
			kernel.MulPanel(c.Data[i*c.Stride+j:], c.Stride, block, a.Stride, b.panel(j), rows, a.Cols, nil)
		}
		if whole < b.cols {
			kernel.MulPanel(edge[:], lanes, block, a.Stride, b.panel(whole), rows, a.Cols, nil)
			for r := range rows {
				copy(c.Row(i + r)[whole:], edge[r*lanes:])
			}
		}
	}
}
