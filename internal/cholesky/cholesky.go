// Package cholesky has the blocked factorisation under solve.Cholesky and the adapter's Dpotrf.
package cholesky

import (
	"sync"

	"github.com/localcode/localcode/internal/dense"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/internal/special"
)

// panelRows is the number of rows of U that are found together. The last panel has up to twice as many.
const panelRows = 192

// strideOf is that of a panel of n columns. Rows that are an odd number of cache lines apart do not evict each other.
func strideOf[T fp.Float](n int) int { return special.Padded(n) | simd.CacheLine/size[T]() }

// WorkLen returns the length of the scratch space for order n.
func WorkLen[T fp.Float](n int) int {
	return (special.Padded(min(n, 2*panelRows)) + 2) * strideOf[T](n)
}

// Factor overwrites a triangle of the square a with U, where A = Uᵀ·U, or with Uᵀ if it is the lower one.
// It reports whether every pivot was positive and, if strict is set, more than [fp.LeastPivot].
//
// It finds a panel of rows [U₁₁ U₁₂] at a time, in a copy. Once that is back in a, it has update set
//
//	A₂₂ −= U₁₂ᵀ·U₁₂,
//
// where A₂₂ is the last u12.Cols rows and columns. It stops if update returns false.
// If work is shorter than [WorkLen], it borrows from a pool.
func Factor[T fp.Float](
	a dense.Matrix[T], upper, strict bool, work []T, update func(u12 dense.Matrix[T]) bool,
) (ok bool) {
	n, stride := a.Rows, strideOf[T](a.Rows)
	if need := WorkLen[T](n); len(work) < need {
		borrowed := getWork[T](need)
		defer pool[T]().Put(borrowed)
		work = *borrowed
	}
	reciprocal, least, u := work[:stride], work[stride:][:n], work[2*stride:]
	if strict {
		for i := range least {
			least[i] = fp.LeastPivot(a.Data[i*a.Stride+i], n)
		}
	} else {
		clear(least)
	}
	for top, rows := 0, panelRows; top < n; top += rows {
		corner, cols := a.Data[top*a.Stride+top:], n-top
		if cols <= 2*panelRows {
			rows = cols
		}
		if upper {
			copyUpper(u, stride, corner, a.Stride, rows, cols)
		} else {
			special.PackLower(u, stride, corner, a.Stride, rows, cols)
		}
		special.Cholesky(u, stride, reciprocal, rows, cols)
		for i, least := range least[top:][:rows] {
			root := u[i*stride+i]
			if positive := root*root > least; !positive { // NaN is not
				return false
			}
		}
		if upper {
			copyUpper(corner, a.Stride, u, stride, rows, cols)
		} else {
			special.UnpackLower(u, stride, corner, a.Stride, rows, cols)
		}
		if rows < cols && !update(dense.Matrix[T]{Rows: rows, Cols: cols - rows, Stride: stride, Data: u[rows:]}) {
			return false
		}
	}
	return true
}

// copyUpper copies an upper trapezoid.
func copyUpper[T fp.Float](dst []T, dstStride int, a []T, stride, rows, cols int) {
	for i := range rows {
		copy(dst[i*dstStride+i:], a[i*stride:][i:cols])
	}
}

var pools [2]sync.Pool

func size[T fp.Float]() int {
	if fp.Is32[T]() {
		return 4
	}
	return 8
}

func pool[T fp.Float]() *sync.Pool { return &pools[size[T]()/8] }

// getWork returns at least n elements of arbitrary contents.
func getWork[T fp.Float](n int) *[]T {
	if work, ok := pool[T]().Get().(*[]T); ok && len(*work) >= n {
		return work
	}
	return new(make([]T, n))
}
