package kernel

// MaxOrder is the greatest order of a matrix in the lane kernels.
const MaxOrder = 64

// CholeskyLanes is documented in the public package.
func CholeskyLanes[T Float](l, a []T, n int) (failed LaneSet) {
	return ShiftedCholeskyLanes(l, a, reinterpret[T](noShift[:]), n)
}

var noShift [MaxLanes]float64

// ShiftedCholeskyLanes is documented in the public package.
func ShiftedCholeskyLanes[T Float](l, a, shift []T, n int) (failed LaneSet) {
	checkOrder(a, n)
	checkOrder(l, n)
	checkLanes(shift, 1, 1)
	return LaneSet(choleskyLanes(l, a, shift, n, relativePivot[T](n), T(Tiny[T]())))
}

// SolveLanes is documented in the public package.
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

func choleskyLanesGo[T Float](l, a, shift []T, n int, relative, absolute T) (failed uint64) {
	var elements [MaxLanes]T
	element := elements[:Lanes[T]()]
	for i := range n {
		// Row i holds that of L·D until its pivot is known.
		for j := range i + 1 {
			u := group(l, i*n+j)
			for lane, v := range group(a, i*n+j) {
				if u[lane] = v - shift[lane]; j == i {
					u[lane] = v - 2*shift[lane]
				}
			}
			for k := 0; k < j && j < i; k++ {
				subtractProduct(u, group(l, i*n+k), group(l, j*n+k))
			}
		}
		pivot := group(l, i*n+i)
		var diagonal [MaxLanes]T
		copy(diagonal[:], pivot)
		for j := range i {
			u := group(l, i*n+j)
			copy(element, u)
			multiply(u, group(l, j*n+j))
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

func solveLanesGo[T Float](b, l []T, n int) {
	for i := range n {
		for k := range i {
			subtractProduct(group(b, i), group(l, i*n+k), group(b, k))
		}
	}
	for i := n - 1; i >= 0; i-- {
		multiply(group(b, i), group(l, i*n+i))
		for k := n - 1; k > i; k-- {
			subtractProduct(group(b, i), group(l, k*n+i), group(b, k))
		}
	}
}
