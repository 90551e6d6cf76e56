package lapack

import (
	"sync"

	"gonum.org/v1/gonum/blas"

	"github.com/localcode/localcode/internal/dense"
	"github.com/localcode/localcode/kernel"
)

// A matrix is a blas.Matrix with the methods that the factorisations need. Only the exported routines check its sizes.
type matrix dense.Matrix[float64]

func (a matrix) valid() bool { return dense.Valid(a) }

func (a matrix) row(i int) []float64 { return dense.Row(a, i) }

// slice returns a view of the rows from i up to k, and the columns from j up to l.
func (a matrix) slice(i, k, j, l int) matrix {
	return matrix{k - i, l - j, a.Stride, a.Data[min(i*a.Stride+j, len(a.Data)):]}
}

// set sets a = b.
func (a matrix) set(b matrix) {
	for i := range a.Rows {
		copy(a.row(i), b.row(i))
	}
}

// setIdentityColumns makes the columns from lo up to hi those of the identity.
func (a matrix) setIdentityColumns(lo, hi int) {
	if hi-lo == a.Stride {
		clear(a.Data[:a.Rows*a.Stride])
	} else if lo < hi {
		for i := range a.Rows {
			clear(a.row(i)[lo:hi])
		}
	}
	for j := lo; j < hi; j++ {
		a.row(j)[j] = 1
	}
}

// setTransposed sets a = bᵀ.
func (a matrix) setTransposed(b matrix) {
	kernel.Transpose(a.Data, a.Stride, b.Data, b.Stride, b.Rows, b.Cols)
}

// half returns about n/2, as a multiple of a unit that is less than n.
func half(n, unit int) int { return (n + 2*unit - 1) / (2 * unit) * unit }

// gemm sets c = alpha·a·b + beta·c.
func gemm(alpha float64, a, b matrix, beta float64, c matrix) {
	fastBLAS.Dgemm(blas.NoTrans, blas.NoTrans, c.Rows, c.Cols, a.Cols,
		alpha, a.Data, a.Stride, b.Data, b.Stride, beta, c.Data, c.Stride)
}

// trsm sets b = a⁻¹·b or b·a⁻¹.
func trsm(s blas.Side, ul blas.Uplo, d blas.Diag, a, b matrix) {
	fastBLAS.Dtrsm(s, ul, blas.NoTrans, d, b.Rows, b.Cols, 1, a.Data, a.Stride, b.Data, b.Stride)
}

// trsv sets x = op(a)⁻¹·x.
func trsv(ul blas.Uplo, tA blas.Transpose, d blas.Diag, a matrix, x []float64) {
	fastBLAS.Dtrsv(ul, tA, d, a.Rows, a.Data, a.Stride, x, 1)
}

var scratches = sync.Pool{New: func() any { return new(matrix) }}

// getScratch returns a matrix of arbitrary contents, from a pool.
func getScratch(rows, cols int) *matrix {
	s, stride := scratches.Get().(*matrix), scratchStride(cols)
	if len(s.Data) < rows*stride {
		s.Data = make([]float64, rows*stride)
	}
	s.Rows, s.Cols, s.Stride = rows, cols, stride
	return s
}

// A shaped is a request for a matrix of scratch space.
type shaped struct {
	dst        *matrix
	rows, cols int
}

// getMatrices cuts several matrices from one scratch, which it returns for the pool.
func getMatrices(requests ...shaped) *matrix {
	size := 0
	for _, r := range requests {
		size += r.rows * scratchStride(r.cols)
	}
	s := getScratch(1, size)
	data := s.Data
	for _, r := range requests {
		stride := scratchStride(r.cols)
		*r.dst, data = matrix{r.rows, r.cols, stride, data[:r.rows*stride]}, data[r.rows*stride:]
	}
	return s
}

// scratchStride is an odd number of cache lines, so that rows do not evict each other.
func scratchStride(cols int) int { return (cols+7)&^7 | 8 }
