package kernel

import "github.com/localcode/localcode/internal/simd"

// PackPanel puts each row of a in a lane of the panel, and subtracts the origin from it:
//
//	panel[k][l] = a[l*stride+k] − origin[k],  k < len(origin), l < rows.
//
// It needs 1 ≤ rows ≤ [Lanes]. The remaining lanes repeat the last row.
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

func packPanelGo[T Float](panel, a []T, rows, stride int, origin []T) {
	lanes := Lanes[T]()
	for l := range lanes {
		row := a[min(l, rows-1)*stride:][:len(origin)]
		for k, o := range origin {
			panel[k*lanes+l] = row[k] - o
		}
	}
}

// PackColumns puts each column of a depth×cols matrix in a lane, and so fills
// ⌈cols/[Lanes]⌉ panels, one after another:
//
//	panels[j/Lanes][k][j%Lanes] = b[k*stride+j],  k < depth, j < cols.
//
// The lanes left over hold zeros.
func PackColumns[T Float](panels, b []T, stride, depth, cols int) {
	simd.CheckRows(len(b), depth, cols, stride)
	checkPanels(panels, depth, cols)
	// The processor's prefetcher can follow only so many rows at once.
	const rowChunk, colChunk = 8, simd.Chunk / 8
	lanes := Lanes[T]()
	for k := 0; k < depth; k += rowChunk {
		for j := 0; j < cols; j += colChunk {
			rows, cols := min(rowChunk, depth-k), min(colChunk, cols-j)
			packColumns(panels[j*depth+k*lanes:], depth*lanes, b[k*stride+j:], stride, rows, cols)
		}
	}
}

func packColumnsGo[T Float](panels []T, panelStride int, b []T, stride, rows, cols int) {
	lanes := Lanes[T]()
	for j := 0; j < cols; j += lanes {
		for k := range rows {
			dst := simd.Group(panels[j/lanes*panelStride:], k)
			clear(dst[copy(dst, b[k*stride:][j:cols]):])
		}
	}
}

// checkPanels panics unless x holds enough panels of the depth for cols lanes.
func checkPanels[T Float](x []T, depth, cols int) {
	lanes := Lanes[T]()
	whole := (cols + lanes - 1) &^ (lanes - 1)
	simd.CheckRows(len(x), depth, whole, whole)
}
