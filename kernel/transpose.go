package kernel

import (
	"unsafe"

	"github.com/localcode/localcode/internal/simd"
)

// Transpose copies the transpose of a rows×cols matrix, which dst must not
// overlap. It is the way out of lanes, and for integers the way in too:
//
//	dst[j*dstStride+i] = a[i*stride+j],  i < rows, j < cols.
func Transpose[E Float | int32](dst []E, dstStride int, a []E, stride, rows, cols int) {
	simd.CheckRows(len(a), rows, cols, stride)
	simd.CheckRows(len(dst), cols, rows, dstStride)
	const side = 256 // of a square that stays in cache
	for i := 0; i < rows; i += side {
		for j := 0; j < cols; j += side {
			dst, a, rows, cols := dst[j*dstStride+i:], a[i*stride+j:], min(side, rows-i), min(side, cols-j)
			if unsafe.Sizeof(a[0]) == 4 {
				transpose(simd.Reinterpret[float32](dst), dstStride, simd.Reinterpret[float32](a), stride, rows, cols)
			} else {
				transpose(simd.Reinterpret[float64](dst), dstStride, simd.Reinterpret[float64](a), stride, rows, cols)
			}
		}
	}
}

func transposeGo[T Float](dst []T, dstStride int, a []T, stride, rows, cols int) {
	for i := range rows {
		for j, v := range a[i*stride:][:cols] {
			dst[j*dstStride+i] = v
		}
	}
}
