package special

import "github.com/localcode/localcode/internal/simd"

// EliminationStep is the number of elements that [Eliminate] takes at a time.
const EliminationStep = 8

// Eliminate takes step j of an LU factorisation, on the columns of a panel, which are the rows of c.
// It exchanges elements j and p of each, and then sets
//
//	c[j][i] *= factor,  c[k][i] −= c[k][j]·c[j][i],  j < i < cols, j < k < rows.
//
// The number of columns is a multiple of [EliminationStep]. If c[k][j] is not finite, the elements
// before it may become NaN.
func Eliminate(c []float64, stride, rows, cols, j, p int, factor float64) {
	simd.CheckRows(len(c), rows, cols, stride)
	if cols%EliminationStep != 0 || j < 0 || j >= rows || p < j || p >= cols {
		panic(simd.BadShape)
	}
	const chunk = simd.Chunk / 16
	for lo := j + 1; lo == j+1 || lo < cols; lo, p = lo&^(chunk-1)+chunk, j {
		eliminate(c, stride, rows, j, p, lo, min(lo&^(chunk-1)+chunk, cols), factor)
	}
}

// eliminateGo updates the elements from lo up to hi.
func eliminateGo(c []float64, stride, rows, j, p, lo, hi int, factor float64) {
	for k := range rows {
		c[k*stride+j], c[k*stride+p] = c[k*stride+p], c[k*stride+j]
	}
	l := c[j*stride:][lo:hi]
	for i := range l {
		l[i] *= factor
	}
	for k := j + 1; k < rows; k++ {
		u, row := c[k*stride+j], c[k*stride:][lo:hi]
		for i, v := range l {
			row[i] -= u * v
		}
	}
}
