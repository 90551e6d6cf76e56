package blas

import (
	"context"
	"math"
	"runtime"

	"gonum.org/v1/gonum/blas"

	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
)

// A product is the update C = alpha·A·B + beta·C, of all of C or of a triangle.
type product[T kernel.Float] struct {
	a, b        operand[T]
	c           Matrix[T]
	part        blas.Uplo
	alpha, beta T
}

// sumInto returns the product c += alpha·a·b. If c is transposed, that is
// cᵀ += alpha·bᵀ·aᵀ.
func sumInto[T kernel.Float](c operand[T], alpha T, a, b operand[T]) product[T] {
	if c.transposed {
		a, b = b.transpose(), a.transpose()
	}
	return product[T]{a: a, b: b, c: c.stored, part: blas.All, alpha: alpha, beta: 1}
}

// A region is a rectangle of C. It begins at multiples of [simd.MaxLanes].
type region struct{ rows, cols span }

// setResult describes C, and reports whether it is well formed and not empty.
func (p *product[T]) setResult(part blas.Uplo, m, n int, alpha, beta T, c []T, ldc int) bool {
	p.c, p.part, p.alpha, p.beta = Matrix[T]{Rows: m, Cols: n, Stride: ldc, Data: c}, part, alpha, beta
	return m > 0 && n > 0 && p.c.Valid()
}

func (p *product[T]) whole() region { return region{span{0, p.c.Rows}, span{0, p.c.Cols}} }

// updatedCols returns those of the columns that the product updates in any of the rows.
func (p *product[T]) updatedCols(rows, cols span) span {
	switch p.part {
	case blas.Upper:
		cols.lo = min(max(cols.lo, rows.lo), cols.hi)
	case blas.Lower:
		cols.hi = max(min(cols.hi, rows.hi), cols.lo)
	}
	return cols
}

// isDotProducts reports whether the elements are dot products of stored rows. Gonum
// then applies alpha to the sums, and otherwise to A. Either choice overflows
// or underflows on some input where the other does not, so ours is the same.
func (p *product[T]) isDotProducts() bool { return !p.a.transposed && p.b.transposed }

func (p *product[T]) compute() {
	if p.alpha == 0 || p.a.cols() == 0 {
		p.scale(p.whole())
	} else if workers := p.workers(); workers > 1 {
		p.computeParallel(workers)
	} else {
		p.update(p.whole())
	}
}

// update computes a region, to the same bits as any other that overlaps it.
func (p *product[T]) update(r region) {
	w := getWorkspace[T]()
	if method := p.method(); method == byBlocks {
		p.updateBlocks(w, r)
	} else {
		p.updateVectors(w, r, method == byColumns)
	}
	w.release()
}

// scale multiplies a region by beta.
func (p *product[T]) scale(r region) {
	for i := r.rows.lo; i < r.rows.hi && p.beta != 1; i++ {
		cols := p.updatedCols(span{i, i + 1}, r.cols)
		scale(p.c.Data[i*p.c.Stride:][cols.lo:cols.hi], p.beta)
	}
}

// scale multiplies x by beta. A beta of zero overwrites NaN.
func scale[T kernel.Float](x []T, beta T) {
	if beta == 0 {
		clear(x)
	} else if beta != 1 {
		kernel.Rescale(x, x, 0, beta)
	}
}

// workers returns the number of goroutines that the product can keep busy.
func (p *product[T]) workers() int {
	// A thin product takes as long as a wider one, since memory sets its pace.
	const thinnest, leastWork = 16, 1 << 22
	work := float64(max(p.c.Rows, thinnest)) * float64(max(p.c.Cols, thinnest)) * float64(max(p.a.cols(), thinnest))
	if work < 2*leastWork {
		return 1
	}
	return int(min(work/leastWork, float64(runtime.GOMAXPROCS(0))))
}

// computeParallel divides C among workers. Each packs its own operands, which costs least
// when the regions are few and square. The receiver is a copy, so that only
// this path moves a product to the heap.
func (p product[T]) computeParallel(workers int) {
	m, n, regions := p.c.Rows, p.c.Cols, 2*workers
	if p.part != blas.All {
		regions *= 4 // nearly half are empty, and the others unequal
	}
	down := min(max(int(math.Sqrt(float64(regions)*float64(m)/float64(n))), 1), regions)
	height, width := pieceSize(m, down), pieceSize(n, ceilDiv(regions, down))
	across, whole := ceilDiv(n, width), p.whole()
	// Nothing fails, and nothing cancels.
	_ = parallel.For(context.Background(), ceilDiv(m, height)*across, 1, workers, func(i, _ int) error {
		p.update(region{whole.rows.part(i/across*height, height), whole.cols.part(i%across*width, width)})
		return nil
	})
}

// pieceSize returns a side of a region that cuts n into at most so many pieces.
func pieceSize(n, pieces int) int { return ceilDiv(n, pieces*simd.MaxLanes) * simd.MaxLanes }

func ceilDiv(a, b int) int { return (a + b - 1) / b }
