package kernel

// PackColumns is documented in the public package.
func PackColumns[T Float](panels, b []T, stride, depth, cols int) {
	checkRows(len(b), depth, cols, stride)
	checkPanels(panels, depth, cols)
	// The processor's prefetcher can follow only so many rows at once.
	const rowChunk, colChunk = 8, chunk / 8
	lanes := Lanes[T]()
	for k := 0; k < depth; k += rowChunk {
		for j := 0; j < cols; j += colChunk {
			packColumns(panels[j*depth+k*lanes:], depth*lanes, b[k*stride+j:], stride, min(rowChunk, depth-k), min(colChunk, cols-j))
		}
	}
}

// MulPanels is documented in the public package.
func MulPanels[T Float](c []T, cStride int, a []T, aStride int, panels []T, rows, cols, depth int, alpha T, add bool) {
	checkPanels(panels, depth, cols)
	mulChunks(c, cStride, a, aStride, panels, Lanes[T](), depth, rows, cols, depth, alpha, add)
}

// MulMatrix is documented in the public package.
func MulMatrix[T Float](c []T, cStride int, a []T, aStride int, b []T, bStride, rows, cols, depth int, alpha T, add bool) {
	checkRows(len(b), depth, cols, bStride)
	mulChunks(c, cStride, a, aStride, b, bStride, 1, rows, cols, depth, alpha, add)
}

// mulChunks multiplies by a matrix whose panel at column j begins at b[j*spread].
func mulChunks[T Float](c []T, cStride int, a []T, aStride int, b []T, bStride, spread, rows, cols, depth int, alpha T, add bool) {
	checkRows(len(c), rows, cols, cStride)
	checkRows(len(a), rows, depth, aStride)
	if depth == 0 && cols > 0 && !add {
		for i := range rows {
			clear(c[i*cStride:][:cols])
		}
	}
	// A square of b stays in the second cache while the rows pass.
	const side, rowChunk = 4 * SumBlock, 96
	for j := 0; j < cols; j += side {
		for k := 0; k < depth; k += side {
			for i := 0; i < rows; i += rowChunk {
				mulPanels(c[i*cStride+j:], cStride, a[i*aStride+k:], aStride, b[j*spread+k*bStride:], bStride, spread*Lanes[T](),
					min(rowChunk, rows-i), min(side, cols-j), min(side, depth-k), alpha, add || k > 0)
			}
		}
	}
}

// checkPanels panics unless x holds enough panels of the depth for cols lanes.
func checkPanels[T Float](x []T, depth, cols int) {
	lanes := Lanes[T]()
	whole := (cols + lanes - 1) &^ (lanes - 1)
	checkRows(len(x), depth, whole, whole)
}

func packColumnsGo[T Float](panels []T, panelStride int, b []T, stride, rows, cols int) {
	lanes := Lanes[T]()
	for j := 0; j < cols; j += lanes {
		for k := range rows {
			dst := group(panels[j/lanes*panelStride:], k)
			clear(dst[copy(dst, b[k*stride:][j:cols]):])
		}
	}
}

func mulPanelsGo[T Float](c []T, cStride int, a []T, aStride int, b []T, bStride, panelStride, rows, cols, depth int, alpha T, add bool) {
	lanes := Lanes[T]()
	var narrow [SumBlock * 8]T
	for j := 0; j < cols; j += 8 {
		n := min(8, cols-j)
		for k := 0; k < depth; k += SumBlock {
			steps, block, stride := min(SumBlock, depth-k), b[j/lanes*panelStride+k*bStride+j%lanes:], bStride
			if n < 8 { // b may end before eight columns do
				for s := range steps {
					copy(narrow[8*s:], block[s*stride:][:n])
				}
				block, stride = narrow[:], 8
			}
			for i := range rows {
				ci := c[i*cStride+j:][:n]
				if !add && k == 0 {
					clear(ci)
				}
				var sums [8]T
				addProducts8(&sums, a[i*aStride+k:][:steps], block, stride)
				axpyGo(ci, alpha, sums[:n])
			}
		}
	}
}
