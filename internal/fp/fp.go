// Package fp describes the rounding and the range of float32 and float64, and has the
// reductions that are the same plain Go on every processor.
package fp

import (
	"math"
	"unsafe"
)

// Float is kernel.Float, for the packages that lie under that one.
type Float interface{ ~float32 | ~float64 }

// Is32 reports whether T is float32. It is a constant in each instantiation, so a branch on it costs nothing.
func Is32[T Float]() bool { return unsafe.Sizeof(T(0)) == 4 }

// Roundoff returns the unit roundoff of T: the greatest relative error of one
// operation.
func Roundoff[T Float]() float64 {
	if Is32[T]() {
		return 0x1p-24
	}
	return 0x1p-53
}

// Tiny returns the least normal number of T. Results below it lose precision.
func Tiny[T Float]() float64 {
	if Is32[T]() {
		return 0x1p-126
	}
	return 0x1p-1022
}

// Huge returns the greatest finite number of T.
func Huge[T Float]() float64 {
	if Is32[T]() {
		return math.MaxFloat32
	}
	return math.MaxFloat64
}

// LeastPivot returns the value that a pivot must exceed in a Cholesky
// factorisation of order n, given the diagonal element that it comes from.
// Anything less could be rounding error alone.
func LeastPivot[T Float](diagonal T, n int) T {
	return diagonal*RelativePivot[T](n) + T(Tiny[T]())
}

// RelativePivot is the part of [LeastPivot] that grows with the diagonal element.
func RelativePivot[T Float](n int) T { return T(4 * float64(n) * Roundoff[T]()) }
