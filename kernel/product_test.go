package kernel

import (
	"math"
	"slices"
	"testing"

	"github.com/localcode/localcode/internal/kerneltest"
	"github.com/localcode/localcode/internal/simd"
)

// columnCounts lie around the edges of a vector, a panel, a tile and a chunk.
func columnCounts[T Float]() []int {
	g := Lanes[T]()
	return []int{1, 3, g/2 - 1, g / 2, g/2 + 1, g - 1, g, g + 1, 2*g - 1, 2 * g, 3*g + 2, 256 + g/2 + 1}
}

func TestMulPanels(t *testing.T) { kerneltest.Both(t, testMulPanels[float32], testMulPanels[float64]) }

func testMulPanels[T Float](t *testing.T) {
	const most = 290
	lanes := Lanes[T]()
	as, bs := kerneltest.NewArena[T](t, 103*most), kerneltest.NewArena[T](t, most*most)
	ps, cs := kerneltest.NewArena[T](t, most*most), kerneltest.NewArena[T](t, 103*most)
	trial := 0
	for _, cols := range columnCounts[T]() {
		for _, rows := range []int{1, 2, 5, 6, 9, 103} {
			for _, depth := range []int{1, 4, 7, 64, 65, 259} {
				trial++
				if kerneltest.Trimmed(rows*cols*depth > 90000) {
					continue
				}
				placement, alpha, add := []int{kerneltest.AtEnd, trial % 16}[trial/7%2], T(trial%5)-1.5, trial/5%2 == 0
				aStride, bStride, cStride := depth+trial%3, cols+trial/3%3, cols+trial/11%2
				a, b := as.Random((rows-1)*aStride+depth, placement), bs.Random((depth-1)*bStride+cols, placement)
				panels := ps.Random((cols+lanes-1)/lanes*lanes*depth, placement)
				PackColumns(panels, b, bStride, depth, cols)
				c := cs.Random((rows-1)*cStride+cols, placement)
				before := slices.Clone(c)
				for i := 0; i < rows && !add; i++ {
					c[i*cStride+cols-1] = T(math.NaN())
				}
				twin, packed := slices.Clone(c), slices.Clone(c)
				MulMatrix(c, cStride, a, aStride, b, bStride, rows, cols, depth, alpha, add)
				MulPanels(packed, cStride, a, aStride, panels, rows, cols, depth, alpha, add)
				mulPanelsGo(twin, cStride, a, aStride, b, bStride, lanes, rows, cols, depth, alpha, add)
				cs.CheckUntouched(t)
				kerneltest.CheckClose(t, "packed against not", packed, c, 0)

				for j := range cStride {
					column := kerneltest.Every(b, j, bStride)
					for i := 0; i*cStride+j < len(c); i++ {
						want, tol := float64(before[i*cStride+j]), 0.0
						if j < cols {
							if !add {
								want = 0
							}
							sum, magnitude := kerneltest.ExactDot(column, a[i*aStride:])
							tol = (math.Abs(want) + 3*magnitude) * (simd.MulError[T](depth+2) + float64(depth)*0x1p-53)
							want += float64(alpha) * sum
						}
						kerneltest.CheckClose(t, "MulMatrix, twin", []T{c[i*cStride+j], twin[i*cStride+j]},
							[]float64{want, want}, tol)
					}
				}

				got, one := make([]T, rows*cols), make([]T, rows*lanes)
				MulPanels(got, cols, a, aStride, panels, rows, cols, depth, 1, false)
				MulPanel(one, lanes, a, aStride, panels, rows, depth, nil)
				for i := range rows {
					kerneltest.CheckClose(t, "against MulPanel", got[i*cols:], one[i*lanes:][:min(lanes, cols)], 0)
				}
			}
		}
	}
}

func TestMulPanelsOfNoDepth(t *testing.T) {
	c := []float32{1, 2, 3}
	MulPanels(c, 2, nil, 0, nil, 2, 1, 0, 1, true)
	kerneltest.CheckClose(t, "added to", c, []float32{1, 2, 3}, 0)
	MulPanels(c, 2, nil, 0, nil, 2, 1, 0, 1, false)
	kerneltest.CheckClose(t, "replaced", c, []float32{0, 2, 0}, 0)
}
