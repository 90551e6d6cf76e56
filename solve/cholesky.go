package solve

import (
	"context"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/cholesky"
	"github.com/localcode/localcode/internal/dense"
	"github.com/localcode/localcode/kernel"
)

// Cholesky factors the symmetric matrix a as L·Lᵀ. It reads only the lower
// triangle, and overwrites it with L.
//
// It returns false, leaving a partly overwritten, if a is not finite or some
// pivot is so small that it could be rounding error alone. That includes
// every subnormal pivot.
func Cholesky[T kernel.Float](a blas.Matrix[T]) (ok bool) {
	return CholeskyContext(context.Background(), a) == nil
}

// CholeskyContext is [Cholesky], but reports failure as [NotDefinite]. If ctx
// ends first, it returns ctx's error within O(n²).
func CholeskyContext[T kernel.Float](ctx context.Context, a blas.Matrix[T]) error {
	return Workspace[T]{}.Cholesky(ctx, a)
}

// A Workspace is scratch space for one goroutine's factorisations, so that they never allocate. Without one
// they borrow from a pool, which the garbage collector may empty.
type Workspace[T kernel.Float] struct{ work []T }

// NewWorkspace returns one for orders up to n.
func NewWorkspace[T kernel.Float](n int) Workspace[T] {
	return Workspace[T]{make([]T, cholesky.WorkLen[T](n))}
}

// Cholesky is [CholeskyContext] in this space.
func (w Workspace[T]) Cholesky(ctx context.Context, a blas.Matrix[T]) error {
	mustHaveShape(a, a.Rows, a.Rows)
	err := ctx.Err()
	update := func(u12 dense.Matrix[T]) bool {
		err = updateTrailing(ctx, a, u12)
		return err == nil
	}
	if err == nil && !cholesky.Factor(a, false, true, w.work, update) && err == nil {
		return NotDefinite
	}
	return err
}

// updateTrailing sets the lower triangle of A₂₂ −= L₂₁·U₁₂, a band of rows at a time.
// A₂₂ is the last rows and columns of a, and L₂₁ = U₁₂ᵀ lies just left of it.
func updateTrailing[T kernel.Float](ctx context.Context, a, u12 blas.Matrix[T]) error {
	const band, strip = 48, 240
	var square [band * band]T
	first, depth := a.Rows-u12.Cols, u12.Rows
	for lo := 0; lo < u12.Cols; lo += strip { // which stays in cache
		if err := ctx.Err(); err != nil {
			return err
		}
		for top := lo; top < u12.Cols; top += band {
			l, rows := a.Data[(first+top)*a.Stride+first-depth:], min(band, u12.Cols-top)
			kernel.MulMatrix(l[depth+lo:], a.Stride, l, a.Stride, u12.Data[lo:], u12.Stride,
				rows, min(strip, top-lo), depth, -1, true)
			if top < lo+strip { // the kernel would write above the diagonal
				kernel.MulMatrix(square[:], band, l, a.Stride, u12.Data[top:], u12.Stride, rows, rows, depth, 1, false)
				for i := range rows {
					kernel.Axpy(l[i*a.Stride+depth+top:][:i+1], -1, square[i*band:][:i+1])
				}
			}
		}
	}
	return nil
}

// CholeskySolve overwrites b with the solution of L·Lᵀ·x = b, where l holds
// the result of [Cholesky].
func CholeskySolve[T kernel.Float](b []T, l blas.Matrix[T]) {
	mustHaveShape(l, len(b), len(b))
	for i := range b {
		row := l.Row(i)
		b[i] = (b[i] - kernel.Dot(row[:i], b[:i])) / row[i]
	}
	for i := len(b) - 1; i >= 0; i-- {
		row := l.Row(i)
		b[i] /= row[i]
		kernel.Axpy(b[:i], -b[i], row[:i])
	}
}
