package blas

import (
	"gonum.org/v1/gonum/blas"

	"github.com/localcode/localcode/kernel"
)

// This file chooses the fastest way for each shape, at measured crossovers.
//
// Gonum's loops call a vector routine for each dot product, or else for each
// element of A. They start sooner than ours, and so win while the calls are few
// and short. They also beat our portable kernels.

var portable = kernel.Active() == kernel.Portable

func gonumWinsGemm(tA, tB blas.Transpose, m, n, k int, alphaIsOne bool) bool {
	switch {
	case portable:
		return true
	case max(m, n) > 192: // from this size gonum starts goroutines, whatever the work
		return false
	case tA == blas.NoTrans && tB != blas.NoTrans:
		return m*n < 32 && m*n*k < 1024
	case tA == blas.NoTrans && alphaIsOne && n <= stripRows:
		return m*k < 8
	}
	return m*k < 32 && m*n*k < 2048 || n*k == 1
}

func gonumWinsSyrk(tA blas.Transpose, n, k int) bool {
	if tA == blas.NoTrans {
		return portable || n < 9 && n*k < 1024
	}
	return portable || n*k < 64 || k <= 2 && n < 256
}

func gonumWinsSyr2k(tA blas.Transpose, n, k int) bool {
	if tA == blas.NoTrans {
		return portable || n*(k+8) < 288 || n <= 4 && k < 128
	}
	return portable || n*k < 128
}

func gonumWinsSymm(s blas.Side, m, n int) bool {
	if s == blas.Left {
		return portable || m < 6 && m*n < 256
	}
	return portable || n < 2 || m*n < 32
}

func gonumWinsTrmm(s blas.Side, m, n int) bool {
	if s == blas.Left {
		return portable || m < 4 || m < 8 && m*n < 384
	}
	return portable || min(m, n) < 2 || m*n < 32 || n == 2 && m < 32
}

func gonumWinsTrsm(s blas.Side, m, n int) bool {
	if s == blas.Left {
		return portable || m < 2 || m < 7 && m*n < 192
	}
	return portable || n < 2 || m*n < 32
}

func gonumWinsSgemv(m, n int) bool { return portable || m < 12 && m*n < 768 }

// In float64 gonum has one kernel for the whole of Gemv.
func gonumWinsDgemv(tA blas.Transpose, m, n, incX, incY int) bool {
	if tA != blas.NoTrans && n < 64 {
		return true
	}
	if incX != 1 || incY != 1 {
		return portable || min(m, n) < 32 || m*n < 4096
	}
	return portable || n < 16 || m*n < 1024
}

func gonumWinsTrsv(d blas.Diag, n int) bool { return portable || n < 16 || n < 24 && d == blas.Unit }

// Gonum's assembly for Ger is wrong for negative increments, so it never wins those.
func gonumWinsGer(m, n, incX, incY int) bool {
	return min(incX, incY) > 0 && (portable || n < 64 || m*n < 2048)
}

// The least lengths at which our kernels win in level 1.
const (
	leastLength = 64
	leastNorm   = 8 // gonum scales the elements one by one
)

// suitsKernel reports whether a vector of level 1 is well formed, has no gaps, and has the least length.
func suitsKernel[T kernel.Float](n int, x []T, inc, least int) bool {
	return n >= least && inc == 1 && n <= len(x) && !portable
}

// byColumns reports whether to solve for each column of B alone.
func (t *triangular[T]) byColumns() bool {
	order, cols := t.a.cols(), t.b.cols()
	return order <= vectorBlock && (cols == 1 || cols <= 3 && order >= 96*cols)
}

// A method is a way to compute a product.
type method int

const (
	byBlocks method = iota
	byRows
	byColumns
)

// method depends on the whole product, so that all its regions agree.
func (p *product[T]) method() method {
	m, n, k := p.c.Rows, p.c.Cols, p.a.cols()
	thin := min(m, n) == 1 || min(m, n) == 2 && k >= 32 || min(m, n) <= 4 && k >= 256
	// Products by vectors must not move alpha from where gonum applies it.
	thin = thin && (p.isDotProducts() || p.alpha == 1 || p.alpha == -1)
	switch {
	case thin && m > n:
		return byColumns
	case thin && p.b.transposed,
		p.isDotProducts() && max(m, n) <= min(12, k/24),
		!p.b.transposed && m <= 2 && n >= 128:
		return byRows
	}
	return byBlocks
}

// worthPacking reports whether to pack a block of B, of a depth and stride, for
// a product with so many rows. Rows of B that lie far apart evict each other.
func worthPacking[T kernel.Float](rows, depth, stride int) bool {
	return rows > 128 || depth > 16 && stride > 1024/(kernel.Bits[T]()/8)
}
