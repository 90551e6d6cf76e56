package kernel

import (
	"slices"
	"testing"
)

func TestPackPanel(t *testing.T) { both(t, testPackPanel[float32], testPackPanel[float64]) }

func testPackPanel[T Float](t *testing.T) {
	lanes := Lanes[T]()
	as, origins, panels := newArena[T](t, lanes*maxDepth), newArena[T](t, maxDepth), newArena[T](t, lanes*maxDepth+1)
	for _, depth := range depths {
		for i, placement := range placements {
			if trimmed(depth > 100 && i > 1) {
				continue
			}
			for _, rows := range []int{1 + i%lanes, lanes - i%lanes, lanes} {
				stride := depth + i%3
				a, origin := as.random((rows-1)*stride+depth, placement), origins.random(depth, placement)
				want := make([]T, depth*lanes)
				for l := range lanes {
					for k := range depth {
						want[k*lanes+l] = a[min(l, rows-1)*stride+k] - origin[k]
					}
				}
				panel := panels.random(depth*lanes, placement)
				PackPanel(panel, a, rows, stride, origin)
				checkClose(t, "PackPanel", panel, want, 0)
				panels.checkUntouched(t)
				clear(panel)
				packPanelGo(panel, a, rows, stride, origin)
				checkClose(t, "twin", panel, want, 0)
			}
		}
	}
}

func TestTranspose(t *testing.T) { both(t, testTranspose[float32], testTranspose[float64]) }

func testTranspose[T Float](t *testing.T) {
	sizes := []int{1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 257}
	as, dsts := newArena[T](t, 260*260), newArena[T](t, 260*260+1)
	for i, rows := range sizes {
		for j, cols := range sizes {
			for _, placement := range []int{atEnd, (i + j) % 2 * i} {
				stride, dstStride := cols+i%3, rows+j%3
				a, dst := as.random((rows-1)*stride+cols, placement), dsts.random((cols-1)*dstStride+rows, placement)
				want, twin := slices.Clone(dst), slices.Clone(dst)
				for at := range rows * cols {
					want[at%cols*dstStride+at/cols] = a[at/cols*stride+at%cols]
				}
				Transpose(dst, dstStride, a, stride, rows, cols)
				transposeGo(twin, dstStride, a, stride, rows, cols)
				dsts.checkUntouched(t)
				checkClose(t, "Transpose", dst, want, 0)
				checkClose(t, "twin", twin, want, 0)
			}
		}
	}
}

// Some of these have the bits of denormals and of signalling NaNs.
func TestTransposeIntegers(t *testing.T) {
	got := make([]int32, 6)
	Transpose(got, 2, []int32{1, -1, 0x7f800001, 4, -0x7fffff, 0}, 3, 2, 3)
	if want := []int32{1, 4, -1, -0x7fffff, 0x7f800001, 0}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
