package special

import (
	"math"
	"testing"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/kerneltest"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
)

func TestScreenPanel(t *testing.T) {
	kerneltest.Both(t, testScreenPanel[float32], testScreenPanel[float64])
}

func testScreenPanel[T fp.Float](t *testing.T) {
	const mostPairs, mostRows = 1400, 170
	lanes := simd.Lanes[T]()
	qs, as := kerneltest.NewArena[float32](t, mostPairs*lanes), kerneltest.NewArena[float32](t, mostRows*mostPairs)
	cs, offsetArena := kerneltest.NewArena[T](t, mostRows*lanes), kerneltest.NewArena[T](t, mostRows)
	bases, factors := kerneltest.NewArena[T](t, lanes), kerneltest.NewArena[T](t, lanes)
	ones, firsts := kerneltest.NewArena[T](t, mostRows), kerneltest.NewArena[float32](t, mostPairs)
	random := func(a *kerneltest.Arena[float32], n, placement int) []int32 {
		shorts := simd.Reinterpret[int16](a.Random(n, placement))
		for j := range shorts {
			shorts[j] = int16(a.Rand.IntN(4000) - 2000)
		}
		return simd.Reinterpret[int32](shorts)
	}
	for _, pairs := range []int{1, 2, 3, 4, 5, 8, 11, 23, 64, 119, mostPairs} {
		for i, rows := range []int{1, 3, 4, 5, 6, 7, 11, 12, 13, 17, 23, mostRows} {
			if kerneltest.Trimmed(pairs == mostPairs && rows > 1 && rows < mostRows) {
				continue
			}
			placement := kerneltest.Placements[i%3]
			a, q := random(as, rows*pairs, placement), random(qs, pairs*lanes, placement)
			offsets, base := offsetArena.Random(rows, placement), bases.Random(lanes, placement)
			factor := factors.Random(lanes, placement)
			kernel.Rescale(factor, factor, 0, 1e-7)
			c, twin := cs.Random(rows*lanes, placement), make([]T, rows*lanes)
			ScreenPanel(c, a, q, pairs, offsets, base, factor, twin[:len(twin)*(i%4)/3])
			screenPanelGo(twin, a, q, pairs, offsets, base, factor, base, i)
			cs.CheckUntouched(t)
			one, twinOne := ones.Random(rows, placement), make([]T, rows)
			first := random(firsts, pairs, placement)
			copy(first, kerneltest.Every(q, 0, lanes))
			ScreenRows(one, a, first, offsets, base[0], factor[0])
			screenRowsGo(twinOne, a, first, offsets, base[0], factor[0])
			ones.CheckUntouched(t)
			kerneltest.CheckClose(t, "ScreenRows", one, kerneltest.Lane(c, 0), 0)
			kerneltest.CheckClose(t, "its twin", twinOne, kerneltest.Lane(twin, 0), 0)
			for row := range rows {
				x := unpairAll(a[row*pairs:][:pairs])
				for l := row % 3; l < lanes; l += 3 {
					sum, _ := kerneltest.ExactDot(x, unpairAll(kerneltest.Every(q, l, lanes)))
					terms := []float64{float64(offsets[row]), float64(base[l]), float64(factor[l]) * sum}
					want, size := max(0, fp.Sum(terms)), math.Abs(terms[0])+math.Abs(terms[1])+math.Abs(terms[2])
					kerneltest.CheckClose(t, "ScreenPanel, twin", []T{simd.Group(c, row)[l], simd.Group(twin, row)[l]},
						[]float64{want, want}, 6*fp.Roundoff[T]()*size)
				}
			}
		}
	}
}
