package kernel

import "github.com/localcode/localcode/internal/simd"

// MulMatrix multiplies a rows×depth matrix by a depth×cols one:
//
//	c[i*cStride+j] += alpha·Σₖ a[i*aStride+k]·b[k*bStride+j],  i < rows, j < cols.
//
// Unless add is set, it takes c as zero and does not read it. It gives the same bits as [MulPanels],
// and needs no packing, so it is the faster while b is small or the rows are few.
func MulMatrix[T Float](
	c []T, cStride int, a []T, aStride int, b []T, bStride, rows, cols, depth int, alpha T, add bool,
) {
	simd.CheckRows(len(b), depth, cols, bStride)
	mulChunks(c, cStride, a, aStride, b, bStride, 1, rows, cols, depth, alpha, add)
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

// mulChunks splits a product into assembly calls. The panel at column j of b begins at b[j*perColumn].
func mulChunks[T Float](
	c []T, cStride int, a []T, aStride int, b []T, bStride, perColumn, rows, cols, depth int, alpha T, add bool,
) {
	simd.CheckRows(len(c), rows, cols, cStride)
	simd.CheckRows(len(a), rows, depth, aStride)
	if depth == 0 && cols > 0 && !add {
		for i := range rows {
			clear(c[i*cStride:][:cols])
		}
	}
	// A square of b stays in the L2 cache while the rows pass.
	const side, rowChunk = 4 * simd.SumBlock, 96
	for j := 0; j < cols; j += side {
		for k := 0; k < depth; k += side {
			for i := 0; i < rows; i += rowChunk {
				mulPanels(c[i*cStride+j:], cStride, a[i*aStride+k:], aStride,
					b[j*perColumn+k*bStride:], bStride, perColumn*Lanes[T](),
					min(rowChunk, rows-i), min(side, cols-j), min(side, depth-k), alpha, add || k > 0)
			}
		}
	}
}

func mulPanelsGo[T Float](
	c []T, cStride int, a []T, aStride int, b []T, bStride, panelStride, rows, cols, depth int, alpha T, add bool,
) {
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
