package kernel

import "unsafe"

// PackPanel is documented in the public package.
func PackPanel[T Float](panel, a []T, rows, stride int, origin []T) {
	if rows < 1 || rows > Lanes[T]() {
		panic(badShape)
	}
	checkRows(len(a), rows, len(origin), stride)
	checkLanes(panel, len(origin), 1)
	for k := 0; k < len(origin); k += depthChunk {
		packPanel(panel[k*Lanes[T]():], a[k:], rows, stride, origin[k:min(k+depthChunk, len(origin))])
	}
}

// Transpose is documented in the public package.
func Transpose[E Float | int32](dst []E, dstStride int, a []E, stride, rows, cols int) {
	checkRows(len(a), rows, cols, stride)
	checkRows(len(dst), cols, rows, dstStride)
	const side = 256 // of a square that stays in cache
	for i := 0; i < rows; i += side {
		for j := 0; j < cols; j += side {
			dst, a, rows, cols := dst[j*dstStride+i:], a[i*stride+j:], min(side, rows-i), min(side, cols-j)
			if unsafe.Sizeof(a[0]) == 4 {
				transpose(reinterpret[float32](dst), dstStride, reinterpret[float32](a), stride, rows, cols)
			} else {
				transpose(reinterpret[float64](dst), dstStride, reinterpret[float64](a), stride, rows, cols)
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
