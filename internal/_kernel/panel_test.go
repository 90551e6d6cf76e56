package kernel

import (
	"slices"
	"testing"
)

var depths = []int{0, 1, 2, 3, 4, 5, 7, 8, 9, 17, 63, 64, 65, 127, 128, 131, 300, depthChunk, depthChunk + 67}

const maxDepth = depthChunk + 70

func TestSqDistPanel(t *testing.T) { both(t, testSqDistPanel[float32], testSqDistPanel[float64]) }

func testSqDistPanel[T Float](t *testing.T) {
	lanes := Lanes[T]()
	xs, panels, dsts := newArena[T](t, 300), newArena[T](t, lanes*300), newArena[T](t, lanes)
	for depth := range 301 {
		if trimmed(depth > 40) {
			continue
		}
		for _, placement := range []int{atEnd, 0, depth % 16} {
			x, panel := xs.random(depth, placement), panels.random(depth*lanes, placement)
			dst, twin := dsts.random(lanes, placement), make([]T, lanes)
			SqDistPanel(dst, x, panel)
			sqDistPanelGo(twin, x, panel)
			dsts.checkUntouched(t)
			for l := range lanes {
				d := SqDist64(x, lane(panel, l))
				tol := d * (SqDistError[T](depth) + float64(depth)*0x1p-53)
				checkClose(t, "SqDistPanel, twin", []T{dst[l], twin[l]}, []float64{d, d}, tol)
			}
		}
	}
}

func TestMulPanel(t *testing.T) { both(t, testMulPanel[float32], testMulPanel[float64]) }

func testMulPanel[T Float](t *testing.T) {
	lanes := Lanes[T]()
	as, panels, cs := newArena[T](t, 131*maxDepth), newArena[T](t, lanes*maxDepth), newArena[T](t, 131*(lanes+2))
	for _, depth := range depths {
		for i, rows := range []int{1, 2, 3, 4, 5, 6, 7, 9, 10, 11, 12, 13, 17, 23, 131} {
			if trimmed(rows*depth > 2500) {
				continue
			}
			for _, placement := range []int{atEnd, i} {
				aStride, cStride := depth+i%3, lanes+i%2
				a, panel := as.random((rows-1)*aStride+depth, placement), panels.random(depth*lanes, placement)
				c := cs.random((rows-1)*cStride+lanes, placement)
				before, twin := slices.Clone(c), slices.Clone(c)
				MulPanel(c, cStride, a, aStride, panel, rows, depth, a[:len(a)*(i%3)/2])
				mulPanelGo(twin, cStride, a, aStride, panel, rows, depth, false, nil, 0)
				cs.checkUntouched(t)

				alone := make([]T, lanes)
				for r := range rows {
					MulPanel(alone, lanes, a[r*aStride:], aStride, panel, 1, depth, nil)
					checkClose(t, "a row alone", alone, c[r*cStride:][:lanes], 0)
					if gap := r*cStride + lanes; r < rows-1 {
						checkClose(t, "the padding of c", c[gap:], before[gap:(r+1)*cStride], 0)
					}
				}
				for l := range lanes {
					column := lane(panel, l)
					for r := range rows {
						sum, magnitude := exactDot(column, a[r*aStride:])
						tol := magnitude * (MulError[T](depth) + float64(depth)*0x1p-53)
						checkClose(t, "MulPanel, twin", []T{c[r*cStride+l], twin[r*cStride+l]}, []float64{sum, sum}, tol)
					}
				}
			}
		}
	}
}

// Equal terms round the same way at every step, so a plain running sum of
// this length would exceed the bound.
func TestMulErrorHoldsForEqualTerms(t *testing.T) {
	const depth = 8192
	a := slices.Repeat([]float32{1}, depth)
	lanes := Lanes[float32]()
	terms, c := newArena[float32](t, lanes).random(lanes, 0), make([]float32, lanes)
	MulPanel(c, lanes, a, depth, slices.Repeat(terms, depth), 1, depth, nil)
	for l, v := range terms {
		checkClose(t, "sum / exact", []float64{float64(c[l]) / (depth * float64(v))}, []float64{1}, MulError[float32](depth))
	}
}
