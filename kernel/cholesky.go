package kernel

import (
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
)

// CholeskyLanes factors the symmetric n×n matrix in each lane of a as L·D·Lᵀ, where L has a unit
// diagonal. It reads the lower triangle of a, and writes L to that of l, with the reciprocals of D on
// the diagonal. The slices l and a may be the same, and n is at most 128.
//
// It sets bit i of the result if lane i failed: a pivot was lost in rounding error, because the matrix
// is not finite or not numerically positive definite. What such a lane holds afterwards means nothing.
func CholeskyLanes[T Float](l, a []T, n int) (failed uint64) {
	return ShiftedCholeskyLanes(l, a, simd.Reinterpret[T](noShift[:]), n)
}

// noShift is a zero for each lane, in either precision.
var noShift [simd.MaxLanes]float64

// ShiftedCholeskyLanes is [CholeskyLanes] for A − shift[lane]·(I + 11ᵀ), where 1 is a vector of ones.
//
// It tests the eigenvalues of a constrained problem. Let A be what remains of a matrix of order n+1
// once the constraint Σx = 1 has eliminated x₀. Then a lane succeeds if all the eigenvalues of that
// matrix, on the plane of the constraint, exceed its shift.
func ShiftedCholeskyLanes[T Float](l, a, shift []T, n int) (failed uint64) {
	checkOrder(a, n)
	checkOrder(l, n)
	simd.CheckLanes(shift, 1, 1)
	if n == 0 {
		return 0
	}
	return choleskyLanes(l, a, shift, n, fp.RelativePivot[T](n), T(fp.Tiny[T]()))
}

// choleskyLanesGo fails a lane unless each pivot exceeds relative·(its diagonal element) + absolute.
func choleskyLanesGo[T Float](l, a, shift []T, n int, relative, absolute T) (failed uint64) {
	var elements [simd.MaxLanes]T
	element := elements[:Lanes[T]()]
	for i := range n {
		// Row i holds that of L·D until its pivot is known.
		for j := range i + 1 {
			u := simd.Group(l, i*n+j)
			for lane, v := range simd.Group(a, i*n+j) {
				if u[lane] = v - shift[lane]; j == i {
					u[lane] = v - 2*shift[lane]
				}
			}
			for k := 0; k < j && j < i; k++ {
				subtractProduct(u, simd.Group(l, i*n+k), simd.Group(l, j*n+k))
			}
		}
		pivot := simd.Group(l, i*n+i)
		var diagonal [simd.MaxLanes]T
		copy(diagonal[:], pivot)
		for j := range i {
			u := simd.Group(l, i*n+j)
			copy(element, u)
			simd.Multiply(u, simd.Group(l, j*n+j))
			subtractProduct(pivot, element, u)
		}
		for lane, p := range pivot {
			if definite := p > diagonal[lane]*relative+absolute; !definite {
				failed |= 1 << lane
			}
			pivot[lane] = 1 / p
		}
	}
	return failed
}

// SolveLanes overwrites b[:n] with the solution of L·D·Lᵀ·x = b in each lane,
// where l is the result of [CholeskyLanes].
func SolveLanes[T Float](b, l []T, n int) {
	checkOrder(l, n)
	simd.CheckLanes(b, n, 1)
	if n > 0 {
		solveLanes(b, l, n, 1)
	}
}

// SolveManyLanes is [SolveLanes] for count right-hand sides, one after another in b[:count*n]. It gives
// the same bits, and is faster from four of them on.
func SolveManyLanes[T Float](b, l []T, n, count int) {
	checkOrder(l, n)
	simd.CheckLanes(b, count, n)
	const chunk = 8
	for j := 0; j < count && n > 0; j += chunk {
		solveLanes(b[j*n*Lanes[T]():], l, n, min(chunk, count-j))
	}
}

func solveLanesGo[T Float](b, l []T, n, count int) {
	for j := range count {
		substitute(b[j*n*Lanes[T]():], l, n)
	}
}

// substitute solves for one right-hand side.
func substitute[T Float](b, l []T, n int) {
	for i := range n {
		for k := range i {
			subtractProduct(simd.Group(b, i), simd.Group(l, i*n+k), simd.Group(b, k))
		}
	}
	for i := n - 1; i >= 0; i-- {
		simd.Multiply(simd.Group(b, i), simd.Group(l, i*n+i))
		for k := n - 1; k > i; k-- {
			subtractProduct(simd.Group(b, i), simd.Group(l, k*n+i), simd.Group(b, k))
		}
	}
}

// subtractProduct sets sum −= x·y in every lane.
func subtractProduct[T Float](sum, x, y []T) {
	x, y = x[:len(sum)], y[:len(sum)]
	for l := range sum {
		sum[l] -= x[l] * y[l]
	}
}

// checkOrder panics unless a holds an n×n matrix in each lane, of an order that can be factored.
func checkOrder[T Float](a []T, n int) {
	if n > simd.MaxFactorOrder {
		panic(simd.BadShape)
	}
	simd.CheckLanes(a, n, n)
}
