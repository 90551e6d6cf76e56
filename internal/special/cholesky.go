package special

import (
	"math"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
)

// blockOrder is that of the blocks on the diagonal, which are factorised in registers.
const blockOrder = 4

// Padded rounds a size up to whole vectors of every path.
func Padded(n int) int { return (n + simd.Padding - 1) &^ (simd.Padding - 1) }

// checkPadded panics unless u holds a trapezoid of that size, with both sizes padded.
func checkPadded[T fp.Float](u []T, stride, rows, cols int) {
	if rows < 1 || cols < rows || cols > rows && rows != Padded(rows) {
		panic(simd.BadShape)
	}
	simd.CheckRows(len(u), Padded(rows), Padded(cols), stride)
}

// Cholesky replaces the first rows of the upper triangle of A = Uᵀ·U with those of U, and sets the
// reciprocals of their diagonal. A pivot that is not positive leaves a diagonal that is not either.
//
// Both u and reciprocal are [Padded], and so is the number of rows unless it equals that of the columns.
// The padding, and the elements below the diagonal, enter no result and may be overwritten.
func Cholesky[T fp.Float](u []T, stride int, reciprocal []T, rows, cols int) {
	checkPadded(u, stride, rows, cols)
	simd.CheckRows(len(reciprocal), 1, Padded(rows), Padded(rows))
	// solve finds some rows of U from the rows above them, in the columns from lo up to hi.
	solve := func(known, rows, lo, hi int) {
		if known < rows && lo < hi {
			substituteRows(u, lo, stride, u, 0, 1, stride, reciprocal, 0, 1, known, rows, hi-lo)
		}
	}
	// A strip of columns stays in the first cache while the bands of rows pass.
	width := 6 * simd.Lanes[T]()
	for lo, hi := 0, 0; lo < cols; lo = hi {
		if hi += width; hi+width > cols { // a narrow last strip would be slow
			hi = (cols + blockOrder - 1) &^ (blockOrder - 1)
		}
		solve(0, min(lo, rows), lo, hi)
		for i := lo; i < min(hi, rows); i += blockOrder {
			factorBlock(u[i:], stride, reciprocal[i:], i)
			solve(i, i+blockOrder, i+blockOrder, hi)
		}
	}
}

// factorBlockGo factorises the block of order 4 that lies below depth finished rows of U, a multiple of 4.
// Each pivot waits for one division by the last, and not for its square root.
func factorBlockGo[T fp.Float](u []T, stride int, reciprocal []T, depth int) {
	row := func(i int) *[blockOrder]T { return (*[blockOrder]T)(u[i*stride:]) }
	for i := range blockOrder {
		sum := *row(depth + i)
		for k := range depth {
			uk := row(k)
			sum = [blockOrder]T{sum[0] - uk[i]*uk[0], sum[1] - uk[i]*uk[1], sum[2] - uk[i]*uk[2], sum[3] - uk[i]*uk[3]}
		}
		*row(depth + i) = sum
	}
	for p := range blockOrder {
		up := row(depth + p)
		root := T(math.Sqrt(float64(up[p])))
		reciprocal[p] = 1 / root
		for j := blockOrder - 1; j > p; j-- {
			quotient := up[j] / up[p]
			for i := p + 1; i <= j; i++ {
				row(depth + i)[j] -= up[i] * quotient
			}
			up[j] *= reciprocal[p]
		}
		up[p] = root
	}
}

// PackLower sets the upper trapezoid u, which is padded as for [Cholesky], to the transpose of the lower one l:
//
//	u[i*uStride+j] = l[j*lStride+i],  i < rows, i ≤ j < cols.
//
// It reads nothing else of l.
func PackLower[T fp.Float](u []T, uStride int, l []T, lStride, rows, cols int) {
	checkPadded(u, uStride, rows, cols)
	simd.CheckRows(len(l), cols, rows, lStride)
	for j := 0; j < cols; j += transposeChunk {
		packLower(u[j:], uStride, l[j*lStride:], lStride, rows, j, min(j+transposeChunk, cols))
	}
}

// UnpackLower copies the same elements back, and writes nothing else of l.
func UnpackLower[T fp.Float](u []T, uStride int, l []T, lStride, rows, cols int) {
	checkPadded(u, uStride, rows, cols)
	simd.CheckRows(len(l), cols, rows, lStride)
	for j := 0; j < cols; j += transposeChunk {
		unpackLower(u[j:], uStride, l[j*lStride:], lStride, rows, j, min(j+transposeChunk, cols))
	}
}

// transposeChunk is the most rows of l that one assembly call takes.
const transposeChunk = 512

// packLowerGo takes the columns of u from lo up to hi. Both u and l begin at the first of them.
func packLowerGo[T fp.Float](u []T, uStride int, l []T, lStride, rows, lo, hi int) {
	for j := range hi - lo {
		for i, v := range l[j*lStride:][:min(lo+j+1, rows)] {
			u[i*uStride+j] = v
		}
	}
}

func unpackLowerGo[T fp.Float](u []T, uStride int, l []T, lStride, rows, lo, hi int) {
	for j := range hi - lo {
		for i := range min(lo+j+1, rows) {
			l[j*lStride+i] = u[i*uStride+j]
		}
	}
}
