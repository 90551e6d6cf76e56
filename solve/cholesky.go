package solve

import (
	"context"
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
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
	mustHaveShape(a, a.Rows, a.Rows)
	// A band of rows stays in cache while the rows above it stream past once.
	const band = 16
	var dots [band]T
	for top := 0; top < a.Rows; top += band {
		if err := ctx.Err(); err != nil {
			return err
		}
		end := min(top+band, a.Rows)
		for j := range end {
			first, rowJ := max(top, j), a.Row(j)
			kernel.DotRows(dots[:end-first], rowJ[:j], a.Data[first*a.Stride:], a.Stride)
			for i, dot := range dots[:end-first] {
				element := &a.Data[(first+i)*a.Stride+j]
				switch rest := *element - dot; {
				case first+i > j:
					*element = rest / rowJ[j]
				case rest > fp.LeastPivot(*element, a.Rows):
					*element = T(math.Sqrt(float64(rest)))
				default:
					return NotDefinite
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
