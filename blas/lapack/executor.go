package lapack

import (
	"context"

	"github.com/localcode/localcode/kernel"
)

// An executor says when a long computation must stop, and whether it may start goroutines.
type executor struct {
	ctx    context.Context
	serial bool
}

// unlimited is the executor of gonum's interface. It never stops a computation.
var unlimited = executor{ctx: context.Background()}

// mul sets c = a·b, or adds that to c.
func (ex executor) mul(c, a, b matrix, add bool) {
	switch {
	case ex.serial || float64(c.Rows)*float64(c.Cols)*float64(a.Cols) < 1<<21:
		mulSerial(c, a, b, add)
	case add:
		gemm(1, a, b, 1, c)
	default:
		gemm(1, a, b, 0, c)
	}
}

// mulSerial is mul on the calling goroutine, and without packing.
func mulSerial(c, a, b matrix, add bool) {
	kernel.MulMatrix(c.Data, c.Stride, a.Data, a.Stride, b.Data, b.Stride, c.Rows, c.Cols, a.Cols, 1, add)
}
