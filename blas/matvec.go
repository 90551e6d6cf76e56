package blas

import (
	"math"

	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
)

// updateVectors computes a region a row at a time, as cᵢ = alpha·Bᵀaᵢ + beta·cᵢ. If transposed, it
// does so for Cᵀ = Bᵀ·Aᵀ, and so goes a column at a time. C must then be a rectangle.
func (p *product[T]) updateVectors(w *workspace[T], r region, transposed bool) {
	a, bT, c := p.a, p.b.transpose(), operand[T]{p.c, transposed}
	if transposed {
		a, bT, r = bT, a, region{r.cols, r.rows}
	}
	for i := r.rows.lo; i < r.rows.hi; i++ {
		if cols := p.updatedCols(span{i, i + 1}, r.cols); cols.len() > 0 {
			part, block := c.block(span{i, i + 1}, cols), bT.block(cols, span{0, a.cols()})
			w.mulVector(part.row(0), p.alpha, &block, a.row(i), p.beta)
		}
	}
}

// mulVector sets y = alpha·a·x + beta·y. Like gonum, it applies alpha to x if
// a is transposed, and otherwise to the sums.
func (w *workspace[T]) mulVector(y vector[T], alpha T, a *operand[T], x vector[T], beta T) {
	for i := 0; i < y.n; i += vectorBlock {
		rows := span{i, min(i+vectorBlock, y.n)}
		yi := y.gather(rows, w.y[:])
		scale(yi, beta)
		for j := 0; j < x.n; j += vectorBlock {
			cols := span{j, min(j+vectorBlock, x.n)}
			if block, xj := a.block(rows, cols), x.gather(cols, w.x[:]); a.transposed {
				w.addRows(yi, alpha, &block.stored, xj)
			} else {
				w.addDots(yi, alpha, &block.stored, xj)
			}
		}
		y.scatter(rows, yi)
	}
}

// consecutive holds the indices 0, 1, 2 and so on.
var consecutive = func() (index [256]int32) {
	for i := range index {
		index[i] = int32(i)
	}
	return index
}()

// addRows adds aᵀ·(alpha·x) to y.
func (w *workspace[T]) addRows(y []T, alpha T, a *Matrix[T], x []T) {
	if alpha != 1 {
		kernel.Rescale(w.x[:len(x)], x, 0, alpha)
		x = w.x[:len(x)]
	}
	step := len(consecutive)
	if len(y) > 4*kernel.Lanes[T]() {
		step = 8 // long rows, of which the prefetcher can follow only a few
	}
	for i := 0; i < len(x); i += step {
		n := min(step, len(x)-i)
		kernel.AddRows(y, x[i:i+n], a.Data[i*a.Stride:], a.Stride, consecutive[:n])
	}
}

// addOuter adds (alpha·x)·yᵀ to a.
func (w *workspace[T]) addOuter(a *Matrix[T], alpha T, x, y vector[T]) {
	for j := 0; j < y.n; j += vectorBlock {
		yj := y.gather(span{j, min(j+vectorBlock, y.n)}, w.y[:])
		for i := range x.n {
			kernel.Axpy(a.Data[i*a.Stride+j:][:len(yj)], alpha*x.at(i), yj)
		}
	}
}

// addDots adds alpha·(a·x) to y.
func (w *workspace[T]) addDots(y []T, alpha T, a *Matrix[T], x []T) {
	dots := w.dots[:len(y)]
	kernel.DotRows(dots, x, a.Data, a.Stride)
	if len(x) <= simd.SumBlock || math.Abs(float64(alpha)) >= 1 || finite(kernel.Dot(dots, dots)) {
		kernel.Axpy(y, alpha, dots)
		return
	}
	// Gonum's Gemm applies alpha to short sums, which need not overflow when
	// the whole one does.
	for i, dot := range dots {
		if finite(dot) {
			kernel.Axpy(y[i:i+1], alpha, dots[i:i+1])
			continue
		}
		for k := 0; k < len(x); k += simd.SumBlock {
			end := min(k+simd.SumBlock, len(x))
			y[i] += alpha * kernel.Dot(a.Row(i)[k:end], x[k:end])
		}
	}
}

func finite[T kernel.Float](x T) bool { return math.Abs(float64(x)) <= math.MaxFloat64 }
