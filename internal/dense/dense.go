// Package dense lets the packages that lie under blas take its matrices. It also
// has the expansion of squared distances that knn and the coders share.
package dense

import (
	"math/bits"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
)

// A Matrix has the fields of blas.Matrix, so each is assignable to the other.
type Matrix[T fp.Float] = struct {
	Rows, Cols, Stride int
	Data               []T
}

// Valid is the method of blas.Matrix.
func Valid[T fp.Float](m Matrix[T]) bool {
	if m.Rows < 0 || m.Cols < 0 || m.Stride < m.Cols {
		return false
	}
	high, lastRow := bits.Mul(uint(m.Rows-1), uint(m.Stride))
	return m.Rows == 0 || len(m.Data) >= m.Cols && high == 0 && lastRow <= uint(len(m.Data)-m.Cols)
}

// Row returns a view of row i of a valid matrix.
func Row[T fp.Float](m Matrix[T], i int) []T { return m.Data[i*m.Stride:][:m.Cols] }

// NextTile returns the memory that is worth prefetching during the work on the
// first [simd.Lanes] rows: the next as many, unless much padding lies between them.
func NextTile[T fp.Float](m Matrix[T]) []T {
	if lanes := simd.Lanes[T](); m.Rows > lanes && m.Stride <= 2*m.Cols {
		return m.Data[lanes*m.Stride : (min(2*lanes, m.Rows)-1)*m.Stride+m.Cols]
	}
	return nil
}
