package simd

import "unsafe"

// Chunk bounds the elements that one assembly call reads. The runtime cannot
// preempt assembly, so long work returns to Go between chunks.
const Chunk = 1 << 17

// CacheLine is the bytes that one prefetch brings.
const CacheLine = 64

// Pointer returns the address of x's elements, as an assembly stub declares it.
func Pointer[To, From any](x []From) *To { return (*To)(unsafe.Pointer(unsafe.SliceData(x))) }

// Reinterpret returns the same memory as elements of another type.
func Reinterpret[To, From any](x []From) []To {
	return unsafe.Slice(Pointer[To](x), uintptr(len(x))*unsafe.Sizeof(x[0])/unsafe.Sizeof(*new(To)))
}
