package kernel

import "unsafe"

// Float is the constraint on element types throughout localcode.
type Float interface{ ~float32 | ~float64 }

// Bits returns the size of T in bits: 32 or 64.
func Bits[T Float]() int { return 8 * int(unsafe.Sizeof(T(0))) }
