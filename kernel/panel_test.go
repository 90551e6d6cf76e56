package kernel

import (
	"slices"
	"testing"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/kerneltest"
	"github.com/localcode/localcode/internal/simd"
)

var depths = []int{0, 1, 2, 3, 4, 5, 7, 8, 9, 17, 63, 64, 65, 127, 128, 131, 300, depthChunk, depthChunk + 67}

const maxDepth = depthChunk + 70

func TestSqDistPanel(t *testing.T) {
	kerneltest.Both(t, testSqDistPanel[float32], testSqDistPanel[float64])
}

func testSqDistPanel[T Float](t *testing.T) {
	lanes := Lanes[T]()
	xs, panels := kerneltest.NewArena[T](t, 300), kerneltest.NewArena[T](t, lanes*300)
	dsts := kerneltest.NewArena[T](t, lanes)
	for depth := range 301 {
		if kerneltest.Trimmed(depth > 40) {
			continue
		}
		for _, placement := range []int{kerneltest.AtEnd, 0, depth % 16} {
			x, panel := xs.Random(depth, placement), panels.Random(depth*lanes, placement)
			dst, twin := dsts.Random(lanes, placement), make([]T, lanes)
			SqDistPanel(dst, x, panel)
			sqDistPanelGo(twin, x, panel)
			dsts.CheckUntouched(t)
			for l := range lanes {
				d := SqDist64(x, kerneltest.Lane(panel, l))
				tol := d * (simd.SqDistError[T](depth) + float64(depth)*0x1p-53)
				kerneltest.CheckClose(t, "SqDistPanel, twin", []T{dst[l], twin[l]}, []float64{d, d}, tol)
			}
		}
	}
}

func TestMulPanel(t *testing.T) { kerneltest.Both(t, testMulPanel[float32], testMulPanel[float64]) }

func testMulPanel[T Float](t *testing.T) {
	lanes := Lanes[T]()
	as, panels := kerneltest.NewArena[T](t, 131*maxDepth), kerneltest.NewArena[T](t, lanes*maxDepth)
	cs := kerneltest.NewArena[T](t, 131*(lanes+2))
	for _, depth := range depths {
		for i, rows := range []int{1, 2, 3, 4, 5, 6, 7, 9, 10, 11, 12, 13, 17, 23, 131} {
			if kerneltest.Trimmed(rows*depth > 2500) {
				continue
			}
			for _, placement := range []int{kerneltest.AtEnd, i} {
				aStride, cStride := depth+i%3, lanes+i%2
				a, panel := as.Random((rows-1)*aStride+depth, placement), panels.Random(depth*lanes, placement)
				c := cs.Random((rows-1)*cStride+lanes, placement)
				before, twin := slices.Clone(c), slices.Clone(c)
				MulPanel(c, cStride, a, aStride, panel, rows, depth, a[:len(a)*(i%3)/2])
				mulPanelGo(twin, cStride, a, aStride, panel, rows, depth, false, nil, 0)
				cs.CheckUntouched(t)

				alone := make([]T, lanes)
				for r := range rows {
					MulPanel(alone, lanes, a[r*aStride:], aStride, panel, 1, depth, nil)
					kerneltest.CheckClose(t, "a row alone", alone, c[r*cStride:][:lanes], 0)
					if gap := r*cStride + lanes; r < rows-1 {
						kerneltest.CheckClose(t, "the padding of c", c[gap:], before[gap:(r+1)*cStride], 0)
					}
				}
				for l := range lanes {
					column := kerneltest.Lane(panel, l)
					for r := range rows {
						sum, magnitude := kerneltest.ExactDot(column, a[r*aStride:])
						tol := magnitude * (simd.MulError[T](depth) + float64(depth)*0x1p-53)
						kerneltest.CheckClose(t, "MulPanel, twin", []T{c[r*cStride+l], twin[r*cStride+l]},
							[]float64{sum, sum}, tol)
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
	terms, c := kerneltest.NewArena[float32](t, lanes).Random(lanes, 0), make([]float32, lanes)
	MulPanel(c, lanes, a, depth, slices.Repeat(terms, depth), 1, depth, nil)
	for l, v := range terms {
		kerneltest.CheckClose(t, "sum / exact", []float64{float64(c[l]) / (depth * float64(v))}, []float64{1},
			simd.MulError[float32](depth))
	}
}

// A row gets the bits of a lane.
func TestMulRow(t *testing.T) { kerneltest.Both(t, testMulRow[float32], testMulRow[float64]) }

func testMulRow[T Float](t *testing.T) {
	const deepest, widest = 2*simd.SumBlock + 11, 11 * simd.MaxLanes
	lanes := Lanes[T]()
	xs, as := kerneltest.NewArena[T](t, deepest), kerneltest.NewArena[T](t, deepest*widest)
	dsts := kerneltest.NewArena[T](t, widest)
	for _, depth := range []int{1, 2, 3, 4, 5, 6, 7, 9, 18, simd.SumBlock, simd.SumBlock + 1, deepest} {
		placement, n := kerneltest.Placements[(depth+1)%3], simd.MaxLanes*(1+(depth+9)%11)
		x, a, dst := xs.Random(depth, placement), as.Random(depth*n, placement), dsts.Random(n, placement)
		MulRow(dst, x, a, n)
		dsts.CheckUntouched(t)

		panel, transposed, want := make([]T, depth*lanes), make([]T, len(a)), make([]T, n*lanes)
		PackPanel(panel, x, 1, depth, make([]T, depth))
		Transpose(transposed, depth, a, n, depth, n)
		MulPanel(want, lanes, transposed, depth, panel, n, depth, nil)
		kerneltest.CheckClose(t, "MulRow", dst, kerneltest.Lane(want, 0), 0)

		twin := make([]T, n)
		mulRowGo(twin, x, a, n, false)
		kerneltest.CheckClose(t, "twin", twin, dst, float64(64*depth*depth)*fp.Roundoff[T]())
	}
}
