package kernel

import (
	"math"
	"math/bits"
	"unsafe"

	"golang.org/x/exp/constraints"
)

// Float is the constraint on element types throughout localcode.
type Float = constraints.Float

// Bits returns the size of T in bits: 32 or 64.
func Bits[T Float]() int { return 8 * int(unsafe.Sizeof(T(0))) }

// is32 is a constant in each instantiation, so branching on it costs nothing.
func is32[T Float]() bool { return unsafe.Sizeof(T(0)) == 4 }

// Roundoff returns the unit roundoff of T: the greatest relative error of one
// operation.
func Roundoff[T Float]() float64 {
	if is32[T]() {
		return 0x1p-24
	}
	return 0x1p-53
}

// Tiny returns the least normal number of T. Results below it lose precision.
func Tiny[T Float]() float64 {
	if is32[T]() {
		return 0x1p-126
	}
	return 0x1p-1022
}

// Huge returns the greatest finite number of T.
func Huge[T Float]() float64 {
	if is32[T]() {
		return math.MaxFloat32
	}
	return math.MaxFloat64
}

// pointer returns the address of x's elements, as an assembly stub declares it.
func pointer[To, From any](x []From) *To { return (*To)(unsafe.Pointer(unsafe.SliceData(x))) }

// reinterpret returns the same memory as elements of another type.
func reinterpret[To, From any](x []From) []To {
	return unsafe.Slice(pointer[To](x), uintptr(len(x))*unsafe.Sizeof(x[0])/unsafe.Sizeof(*new(To)))
}

// Messages of the panics on misuse.
const (
	badLength = "kernel: slice has the wrong length"
	badShape  = "kernel: size or stride out of range"
	badIndex  = "kernel: index out of range"
)

// checkRows panics unless a slice of length n holds rows×cols elements at the
// stride. No step can overflow.
func checkRows(n, rows, cols, stride int) {
	if rows < 0 || cols < 0 || stride < cols {
		panic(badShape)
	}
	if rows == 0 || cols == 0 {
		return
	}
	if high, low := bits.Mul(uint(rows-1), uint(stride)); n < cols || high != 0 || low > uint(n-cols) {
		panic(badLength)
	}
}
