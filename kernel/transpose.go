package kernel

import (
	"unsafe"

	"github.com/localcode/localcode/internal/simd"
)

// PackPanel puts each of 1 to [Lanes] rows of a, less the origin, in a lane:
//
//	panel[k][l] = a[l*stride+k] − origin[k],  k < len(origin), l < rows.
//
// The remaining lanes repeat the last row.
func PackPanel[T Float](panel, a []T, rows, stride int, origin []T) {
	if rows < 1 || rows > Lanes[T]() {
		panic(simd.BadShape)
	}
	simd.CheckRows(len(a), rows, len(origin), stride)
	simd.CheckLanes(panel, len(origin), 1)
	for k := 0; k < len(origin); k += depthChunk {
		packPanel(panel[k*Lanes[T]():], a[k:], rows, stride, origin[k:min(k+depthChunk, len(origin))])
	}
}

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

func packPanelGo[T Float](panel, a []T, rows, stride int, origin []T) {
	lanes := Lanes[T]()
	for l := range lanes {
		row := a[min(l, rows-1)*stride:][:len(origin)]
		for k, o := range origin {
			panel[k*lanes+l] = row[k] - o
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
