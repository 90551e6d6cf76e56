package special

import (
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
)

// A Triangle is the part of op(A) on one side of its diagonal, where A is stored by rows.
type Triangle[T fp.Float] struct {
	Data       []T
	Stride     int
	Transposed bool
	Upper      bool // of op(A)
	Reciprocal []T  // of each element of the diagonal, so its length is the order
}

// Substitute solves op(A)·X = B in place, given the first few rows of X: for the others, in turn,
//
//	xᵢ = (xᵢ − Σₖ op(A)ᵢₖ·xₖ)·Reciprocal[i],  k < i.
//
// In an upper triangle it goes from the bottom, so the known rows are the last, and k > i.
// The diagonal and the other triangle are not read.
func (t *Triangle[T]) Substitute(x []T, stride, known, cols int) {
	n := len(t.Reciprocal)
	simd.CheckRows(len(x), n, cols, stride)
	simd.CheckRows(len(t.Data), n, n, t.Stride)
	if known < 0 || known > n {
		panic(simd.BadShape)
	}
	if known == n {
		return
	}
	rowStep, colStep, step, first := t.Stride, 1, 1, 0
	if t.Transposed {
		rowStep, colStep = colStep, rowStep
	}
	if t.Upper {
		step, first = -1, n-1
	}
	const chunk = 384 // whole tiles
	for j := 0; j < cols; j += chunk {
		substituteRows(x, first*stride+j, step*stride, t.Data, first*(t.Stride+1), step*rowStep, step*colStep,
			t.Reciprocal, first, step, known, n, min(chunk, cols-j))
	}
}

// substituteRowsGo takes each operand with the place of its first element, since its steps may be negative.
func substituteRowsGo[T fp.Float](x []T, xAt, xStep int, a []T, aAt, rowStep, colStep int,
	scale []T, scaleAt, scaleStep, known, rows, cols int) {
	for i := known; i < rows; i++ {
		xi, s, j := x[xAt+i*xStep:][:cols], scale[scaleAt+i*scaleStep], 0
		for ; j+4 <= cols; j += 4 {
			out := (*[4]T)(xi[j:])
			s0, s1, s2, s3 := out[0], out[1], out[2], out[3]
			for k, ik, kj := 0, aAt+i*rowStep, xAt+j; k < i; k, ik, kj = k+1, ik+colStep, kj+xStep {
				aik, xk := a[ik], x[kj:kj+4:kj+4]
				s0, s1, s2, s3 = s0-aik*xk[0], s1-aik*xk[1], s2-aik*xk[2], s3-aik*xk[3]
			}
			*out = [4]T{s0 * s, s1 * s, s2 * s, s3 * s}
		}
		for ; j < cols; j++ {
			sum := xi[j]
			for k := range i {
				sum -= a[aAt+i*rowStep+k*colStep] * x[xAt+k*xStep+j]
			}
			xi[j] = sum * s
		}
	}
}
