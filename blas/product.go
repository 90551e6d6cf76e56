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

// setRows describes c[rows] = alpha·a·b[depth] + beta·c[rows], where the indices pick rows. If c is
// transposed, the product is the transpose of that.
func (p *product[T]) setRows(c *operand[T], rows span, alpha T, a, b *operand[T], depth span, beta T) {
	left, right, m, n := &p.a, &p.b, rows.len(), b.cols()
	if c.transposed {
		left, right, m, n = right, left, n, m
	}
	left.setBlock(a, span{0, rows.len()}, span{0, depth.len()})
	right.setBlock(b, depth, span{0, b.cols()})
	left.transposed, right.transposed = a.transposed != c.transposed, b.transposed != c.transposed
	p.setResult(blas.All, m, n, alpha, beta, c.at(rows.lo, 0), c.stored.Stride)
}

// A region is a rectangle of C. It begins at multiples of [simd.MaxLanes].
type region struct{ rows, cols span }

// setResult describes C, and reports whether it is well formed and not empty.
func (p *product[T]) setResult(part blas.Uplo, m, n int, alpha, beta T, c []T, ldc int) bool {
	p.part, p.alpha, p.beta = part, alpha, beta
	return m > 0 && n > 0 && p.c.set(m, n, c, ldc)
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
	switch m, n, k := p.c.Rows, p.c.Cols, p.a.cols(); {
	case p.alpha == 0 || k == 0:
		p.scale(p.whole())
	case max(m, n, k) <= stripRows && p.part == blas.All && p.alpha == 1 && !p.a.transposed && !p.b.transposed:
		// The operands need no preparing.
		if p.beta != 0 {
			p.scale(p.whole())
		}
		a, b := &p.a.stored, &p.b.stored
		kernel.MulMatrix(p.c.Data, p.c.Stride, a.Data, a.Stride, b.Data, b.Stride, m, n, k, 1, p.beta != 0)
	case max(m, n, k) > 128 && p.workers() > 1:
		p.computeParallel(p.workers())
	default:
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
