package blas

import (
	"math"

	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
)

// updateVectors computes a region a row at a time, as cᵢ = alpha·Bᵀaᵢ + beta·cᵢ. If transposed, it
// does so for Cᵀ = Bᵀ·Aᵀ, and so goes a column at a time. C must then be a rectangle.
func (p *product[T]) updateVectors(w *workspace[T], r region, transposed bool) {
	var bT, c, block operand[T]
	bT.setTranspose(&p.b)
	c.stored, c.transposed = p.c, transposed
	left, right := &p.a, &bT
	if transposed {
		left, right, r = right, left, region{r.cols, r.rows}
	}
	var x, y vector[T]
	for i, depth := r.rows.lo, (span{0, left.cols()}); i < r.rows.hi; i++ {
		if cols := p.updatedCols(span{i, i + 1}, r.cols); cols.len() > 0 {
			block.setBlock(right, cols, depth)
			x.setRow(left, i, depth)
			y.setRow(&c, i, cols)
			w.mulVector(&y, p.alpha, &block, &x, p.beta)
		}
	}
}

// mulVector sets y = alpha·a·x + beta·y. Like gonum, it applies alpha to x if
// a is transposed, and otherwise to the sums.
func (w *workspace[T]) mulVector(y *vector[T], alpha T, a *operand[T], x *vector[T], beta T) {
	for i := 0; i < y.n; i += vectorBlock {
		rows := span{i, min(i+vectorBlock, y.n)}
		yi := y.gather(rows, w.y[:])
		scale(yi, beta)
		for j := 0; j < x.n; j += vectorBlock {
			if xj := x.gather(span{j, min(j+vectorBlock, x.n)}, w.x[:]); a.transposed {
				addRows(yi, a.at(i, j), a.stored.Stride, w.scaled(xj, alpha))
			} else {
				w.addDots(yi, alpha, a.at(i, j), a.stored.Stride, xj)
			}
		}
		y.scatter(rows, yi)
	}
}

// scaled returns alpha·x, in x itself or in w.x.
func (w *workspace[T]) scaled(x []T, alpha T) []T {
	if alpha == 1 {
		return x
	}
	kernel.Rescale(w.x[:len(x)], x, 0, alpha)
	return w.x[:len(x)]
}

// consecutive holds the indices 0, 1, 2 and so on.
var consecutive = func() (index [256]int32) {
	for i := range index {
		index[i] = int32(i)
	}
	return index
}()

// addRows adds aᵀ·x to y.
func addRows[T kernel.Float](y, a []T, stride int, x []T) {
	step := len(consecutive)
	if len(y) > 4*kernel.Lanes[T]() {
		step = 8 // long rows, of which the prefetcher can follow only a few
	}
	for i := 0; i < len(x); i += step {
		n := min(step, len(x)-i)
		kernel.AddRows(y, x[i:i+n], a[i*stride:], stride, consecutive[:n])
	}
}

// addOuter adds (alpha·x)·yᵀ to a.
func (w *workspace[T]) addOuter(a *Matrix[T], alpha T, x, y *vector[T]) {
	for j := 0; j < y.n; j += vectorBlock {
		yj := y.gather(span{j, min(j+vectorBlock, y.n)}, w.y[:])
		for i := 0; i < x.n; i += vectorBlock {
			xi := w.scaled(x.gather(span{i, min(i+vectorBlock, x.n)}, w.x[:]), alpha)
			if len(yj) <= blockCols {
				kernel.MulMatrix(a.Data[i*a.Stride+j:], a.Stride, xi, 1, yj, len(yj), len(xi), len(yj), 1, 1, true)
				continue
			}
			for k, v := range xi { // long rows come from memory fastest one by one
				kernel.Axpy(a.Data[(i+k)*a.Stride+j:][:len(yj)], v, yj)
			}
		}
	}
}

// addDots adds alpha·(a·x) to y.
func (w *workspace[T]) addDots(y []T, alpha T, a []T, stride int, x []T) {
	dots := w.dots[:len(y)]
	kernel.DotRows(dots, x, a, stride)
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
			y[i] += alpha * kernel.Dot(a[i*stride:][k:end], x[k:end])
		}
	}
}

func finite[T kernel.Float](x T) bool { return math.Abs(float64(x)) <= math.MaxFloat64 }
