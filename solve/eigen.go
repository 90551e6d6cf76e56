package solve

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/blas/lapack"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/kernel"
)

var errOverflow = fmt.Errorf("a matrix is %w: its eigenvalues overflow", check.ErrRange)

// Eigen returns the eigenvalues of the symmetric matrix a in descending order,
// and their orthonormal eigenvectors as the rows of a matrix. It destroys a. The
// error of an eigenvalue is a few roundoffs of the greatest. If a is not finite,
// or its eigenvalues overflow or do not converge, the error matches knn.ErrRange.
//
// It takes O(n³) time on the calling goroutine. If ctx ends, Eigen returns ctx's
// error within O(n²).
func Eigen(ctx context.Context, a blas.Matrix[float64]) (values []float64, vectors blas.Matrix[float64], err error) {
	mustHaveShape(a, a.Rows, a.Rows)
	n := a.Rows
	// The solver reads only the upper triangle. This adds zero to the diagonal, or NaN if a row is not finite.
	for i := range n {
		a.Row(i)[i] += kernel.SqDist(a.Row(i), a.Row(i))
	}
	values = make([]float64, n)
	if err := lapack.Eigen(ctx, values, a); err != nil {
		return nil, vectors, err
	}
	if slices.ContainsFunc(values, func(v float64) bool { return math.IsInf(v, 0) }) {
		return nil, vectors, errOverflow
	}
	slices.Reverse(values)
	for i := range n {
		slices.Reverse(a.Row(i))
	}
	vectors = blas.NewMatrix[float64](n, n)
	kernel.Transpose(vectors.Data, vectors.Stride, a.Data, a.Stride, n, n)
	return values, vectors, nil
}
