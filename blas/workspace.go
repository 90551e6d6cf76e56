package blas

import (
	"sync"

	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
)

// Sizes of the blocks of a product.
const (
	// A block of B stays in the second cache.
	blockDepth = 4 * simd.SumBlock
	blockCols  = 256

	// A strip of A passes over it. Its rows are whole tiles of every kernel,
	// and their stride spreads them over the sets of the first cache.
	stripRows   = 48
	stripStride = blockDepth + 16

	// diagonalOrder is that of the blocks on the diagonal of a triangular or
	// symmetric operand, which no general product can take.
	diagonalOrder = 64

	// vectorBlock is the number of elements that a vector is taken in.
	vectorBlock = 4096
)

// A workspace is the scratch space of one goroutine. It is large enough that
// Go aligns it to a page, and so each array to a cache line.
type workspace[T kernel.Float] struct {
	panels     [blockDepth * blockCols]T
	strip      [stripRows * stripStride]T
	square     [simd.MaxLanes * simd.MaxLanes]T // on the diagonal of a triangle
	diagonal   [diagonalOrder * diagonalOrder]T
	zeros      [blockDepth]T
	x, y, dots [vectorBlock]T
}

// workspaces has a pool for float32 and one for float64.
var workspaces [2]sync.Pool

func getWorkspace[T kernel.Float]() *workspace[T] {
	if w, ok := workspaces[kernel.Bits[T]()/64].Get().(*workspace[T]); ok {
		return w
	}
	return new(workspace[T])
}

func (w *workspace[T]) release() { workspaces[kernel.Bits[T]()/64].Put(w) }
