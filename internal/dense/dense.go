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
func Valid[T fp.Float](m Matrix[T]) bool { return Fits(m.Rows, m.Cols, m.Stride, len(m.Data)) }

// Fits is [Valid] for the sizes of a matrix and the length of its data.
func Fits(rows, cols, stride, length int) bool {
	if rows < 0 || cols < 0 || stride < cols {
		return false
	}
	high, lastRow := bits.Mul(uint(rows-1), uint(stride))
	return rows == 0 || length >= cols && high == 0 && lastRow <= uint(length-cols)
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
