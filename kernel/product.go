package kernel

import "github.com/localcode/localcode/internal/simd"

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
			packColumns(panels[j*depth+k*lanes:], depth*lanes, b[k*stride+j:], stride, min(rowChunk, depth-k), min(colChunk, cols-j))
		}
	}
}

// MulPanels multiplies a rows×depth matrix by the first cols lanes of
// consecutive panels, as [PackColumns] leaves them:
//
//	c[i*cStride+j] += alpha·Σₖ a[i*aStride+k]·panels[j/Lanes][k][j%Lanes],  i < rows, j < cols.
//
// Unless add is set, it takes c as zero and does not read it. It sums the blocks
// of 64 products that [MulPanel] does, and applies alpha to each. So an
// element's bits depend only on its own row and column, and with alpha = 1 and
// without add it equals that of MulPanel.
func MulPanels[T Float](c []T, cStride int, a []T, aStride int, panels []T, rows, cols, depth int, alpha T, add bool) {
	checkPanels(panels, depth, cols)
	mulChunks(c, cStride, a, aStride, panels, Lanes[T](), depth, rows, cols, depth, alpha, add)
}

// MulMatrix is [MulPanels], to the same bits, for a depth×cols matrix b that is
// not packed. It is the faster while b is small or the rows are few.
func MulMatrix[T Float](c []T, cStride int, a []T, aStride int, b []T, bStride, rows, cols, depth int, alpha T, add bool) {
	simd.CheckRows(len(b), depth, cols, bStride)
	mulChunks(c, cStride, a, aStride, b, bStride, 1, rows, cols, depth, alpha, add)
}

// mulChunks multiplies by a matrix whose panel at column j begins at b[j*spread].
func mulChunks[T Float](c []T, cStride int, a []T, aStride int, b []T, bStride, spread, rows, cols, depth int, alpha T, add bool) {
	simd.CheckRows(len(c), rows, cols, cStride)
	simd.CheckRows(len(a), rows, depth, aStride)
	if depth == 0 && cols > 0 && !add {
		for i := range rows {
			clear(c[i*cStride:][:cols])
		}
	}
	// A square of b stays in the second cache while the rows pass.
	const side, rowChunk = 4 * simd.SumBlock, 96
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
	simd.CheckRows(len(x), depth, whole, whole)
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

func mulPanelsGo[T Float](c []T, cStride int, a []T, aStride int, b []T, bStride, panelStride, rows, cols, depth int, alpha T, add bool) {
	lanes := Lanes[T]()
	var narrow [simd.SumBlock * 8]T
	for j := 0; j < cols; j += 8 {
		n := min(8, cols-j)
		for k := 0; k < depth; k += simd.SumBlock {
			steps, block, stride := min(simd.SumBlock, depth-k), b[j/lanes*panelStride+k*bStride+j%lanes:], bStride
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
