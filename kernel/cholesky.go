package kernel

import "math"

// MaxOrder is the greatest order of a matrix in the lane kernels.
const MaxOrder = 64

// CholeskyLanes factors the symmetric n×n matrix in each lane of a as L·Lᵀ.
// It reads only the lower triangle, and overwrites it with L, keeping the
// reciprocals of L's diagonal.
//
// It returns the lanes that failed: some pivot did not exceed its [LeastPivot],
// because the matrix is not finite or not numerically positive definite. What
// such a lane holds afterwards means nothing.
func CholeskyLanes[T Float](a []T, n int) (failed LaneSet) {
	checkOrder(a, n)
	return LaneSet(choleskyLanes(a, n, relativePivot[T](n), T(Tiny[T]())))
}

// SolveLanes overwrites b[:n] with the solution of L·Lᵀ·x = b in each lane,
// where l is the result of [CholeskyLanes].
func SolveLanes[T Float](b, l []T, n int) {
	checkOrder(l, n)
	checkLanes(b, n, 1)
	solveLanes(b, l, n)
}

// LeastPivot returns the value that a pivot must exceed in a Cholesky
// factorisation of order n, given the diagonal element that it comes from.
// Anything less could be rounding error alone.
func LeastPivot[T Float](diagonal T, n int) T {
	return diagonal*relativePivot[T](n) + T(Tiny[T]())
}

func relativePivot[T Float](n int) T { return T(4 * float64(n) * Roundoff[T]()) }

func checkOrder[T Float](a []T, n int) {
	if n > MaxOrder {
		panic(badShape)
	}
	checkLanes(a, n, n)
}

// subtractProduct sets sum −= x·y in every lane.
func subtractProduct[T Float](sum, x, y []T) {
	x, y = x[:len(sum)], y[:len(sum)]
	for l := range sum {
		sum[l] -= x[l] * y[l]
	}
}

// multiply sets x *= y in every lane.
func multiply[T Float](x, y []T) {
	for l := range x {
		x[l] *= y[l]
	}
}

func choleskyLanesGo[T Float](a []T, n int, relative, absolute T) (failed uint64) {
	for j := range n {
		pivot := group(a, j*n+j)
		var diagonal [MaxLanes]T
		copy(diagonal[:], pivot)
		for i := j; i < n; i++ {
			for k := range j {
				subtractProduct(group(a, i*n+j), group(a, i*n+k), group(a, j*n+k))
			}
		}
		for l, p := range pivot {
			if definite := p > diagonal[l]*relative+absolute; !definite {
				failed |= 1 << l
			}
			pivot[l] = 1 / T(math.Sqrt(float64(p)))
		}
		for i := j + 1; i < n; i++ {
			multiply(group(a, i*n+j), pivot)
		}
	}
	return failed
}

func solveLanesGo[T Float](b, l []T, n int) {
	for i := range n {
		for k := range i {
			subtractProduct(group(b, i), group(l, i*n+k), group(b, k))
		}
		multiply(group(b, i), group(l, i*n+i))
	}
	for i := n - 1; i >= 0; i-- {
		multiply(group(b, i), group(l, i*n+i))
		for k := range i {
			subtractProduct(group(b, k), group(l, i*n+k), group(b, i))
		}
	}
}
