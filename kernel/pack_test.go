package kernel

import (
	"slices"
	"testing"

	"github.com/localcode/localcode/internal/kerneltest"
	"github.com/localcode/localcode/internal/simd"
)

func TestPackPanel(t *testing.T) { kerneltest.Both(t, testPackPanel[float32], testPackPanel[float64]) }

func testPackPanel[T Float](t *testing.T) {
	lanes := Lanes[T]()
	as, origins := kerneltest.NewArena[T](t, lanes*maxDepth), kerneltest.NewArena[T](t, maxDepth)
	panels := kerneltest.NewArena[T](t, lanes*maxDepth+1)
	for _, depth := range depths {
		for i, placement := range kerneltest.Placements {
			if kerneltest.Trimmed(depth > 100 && i > 1) {
				continue
			}
			for _, rows := range []int{1 + i%lanes, lanes - i%lanes, lanes} {
				stride := depth + i%3
				a, origin := as.Random((rows-1)*stride+depth, placement), origins.Random(depth, placement)
				want := make([]T, depth*lanes)
				for l := range lanes {
					for k := range depth {
						want[k*lanes+l] = a[min(l, rows-1)*stride+k] - origin[k]
					}
				}
				panel := panels.Random(depth*lanes, placement)
				PackPanel(panel, a, rows, stride, origin)
				kerneltest.CheckClose(t, "PackPanel", panel, want, 0)
				panels.CheckUntouched(t)
				clear(panel)
				packPanelGo(panel, a, rows, stride, origin)
				kerneltest.CheckClose(t, "twin", panel, want, 0)
			}
		}
	}
}

func TestPackColumns(t *testing.T) {
	kerneltest.Both(t, testPackColumns[float32], testPackColumns[float64])
}

func testPackColumns[T Float](t *testing.T) {
	const capacity = 17 * (simd.Chunk/8 + 2*simd.MaxLanes)
	lanes, bs, panels := Lanes[T](), kerneltest.NewArena[T](t, capacity), kerneltest.NewArena[T](t, capacity)
	for i, cols := range append(columnCounts[T](), simd.Chunk/8+3) {
		for _, depth := range []int{1, 7, 8, 17} {
			if kerneltest.Trimmed(cols*depth > simd.Chunk/4) {
				continue
			}
			for _, placement := range []int{kerneltest.AtEnd, i} {
				stride, size := cols+i%3, (cols+lanes-1)/lanes*lanes*depth
				b, got := bs.Random((depth-1)*stride+cols, placement), panels.Random(size, placement)
				want, twin := make([]T, size), slices.Clone(got)
				for k := range depth {
					for j := range cols {
						want[(j/lanes*depth+k)*lanes+j%lanes] = b[k*stride+j]
					}
				}
				PackColumns(got, b, stride, depth, cols)
				packColumnsGo(twin, depth*lanes, b, stride, depth, cols)
				panels.CheckUntouched(t)
				kerneltest.CheckClose(t, "PackColumns", got, want, 0)
				kerneltest.CheckClose(t, "twin", twin, want, 0)
			}
		}
	}
}
