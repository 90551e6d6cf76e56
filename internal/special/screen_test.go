package special

import (
	"math"
	"slices"
	"testing"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/kerneltest"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
)

func TestQuantize(t *testing.T) { kerneltest.Both(t, testQuantize[float32], testQuantize[float64]) }

func testQuantize[T fp.Float](t *testing.T) {
	xs, origins, dsts := kerneltest.NewArena[T](t, 300), kerneltest.NewArena[T](t, 301), kerneltest.NewArena[float32](t, 160)
	for n := range 301 {
		for _, placement := range []int{kerneltest.AtEnd, 0, n % 16} {
			x, origin := xs.Random(n, placement), origins.Random(n, placement)
			dst, twin := simd.Reinterpret[int32](dsts.Random(QuantizeRoom(n), placement)), make([]int32, (n+1)/2)
			Quantize(dst, x, origin, 4000)
			dsts.CheckUntouched(t)
			if quantizeGo(twin, x, origin, 4000); !slices.Equal(dst[:len(twin)], twin) {
				t.Fatalf("length %d: got %v, and %v from the twin", n, dst, twin)
			}
			got, want := unpairAll(twin), make([]float64, 2*len(twin))
			for j, v := range x {
				want[j] = 4000 * (float64(v) - float64(origin[j]))
			}
			kerneltest.CheckClose(t, "Quantize", got, want, 0.5+2*math.MaxInt16*fp.Roundoff[T]())
		}
	}
}

func TestQuantizePanel(t *testing.T) {
	kerneltest.Both(t, testQuantizePanel[float32], testQuantizePanel[float64])
}

func testQuantizePanel[T fp.Float](t *testing.T) {
	const longest = simd.Chunk/simd.MaxLanes + 35
	lanes := simd.Lanes[T]()
	as, origins, scaleArena := kerneltest.NewArena[T](t, lanes*(longest+2)), kerneltest.NewArena[T](t, longest), kerneltest.NewArena[T](t, lanes)
	panels := kerneltest.NewArena[float32](t, (longest+1)/2*lanes)
	for _, cols := range []int{1, 2, 31, 32, 33, 34, 47, 48, 63, 64, 98, longest - 30, longest} {
		for trial, rows := range []int{1, 3, lanes / 2, lanes/2 + 1, lanes} {
			placement, stride, pairs := kerneltest.Placements[trial%len(kerneltest.Placements)], cols+trial%3, (cols+1)/2
			a, origin, scales := as.Random((rows-1)*stride+cols, placement), origins.Random(cols, placement), scaleArena.Random(lanes, placement)
			kernel.Rescale(scales, scales, 0, 500)
			panel, twin, want := simd.Reinterpret[int32](panels.Random(pairs*lanes, placement)), make([]int32, pairs*lanes), make([]int32, QuantizeRoom(cols))
			QuantizePanel(panel, a, rows, stride, origin, scales)
			quantizePanelGo(twin, a, rows, stride, origin, scales)
			panels.CheckUntouched(t)
			for l := range rows {
				Quantize(want, a[l*stride:][:cols], origin, scales[l])
				if !slices.Equal(kerneltest.Every(panel, l, lanes), want[:pairs]) || !slices.Equal(kerneltest.Every(twin, l, lanes), want[:pairs]) {
					t.Fatalf("%d×%d: lane %d differs from its row alone", rows, cols, l)
				}
			}
		}
	}
}

func unpairAll(pairs []int32) (x []float64) {
	for _, pair := range pairs {
		first, second := Unpair(pair)
		x = append(x, float64(first), float64(second))
	}
	return x
}

func TestScreenPanel(t *testing.T) {
	kerneltest.Both(t, testScreenPanel[float32], testScreenPanel[float64])
}

func testScreenPanel[T fp.Float](t *testing.T) {
	const mostPairs, mostRows = 1400, 170
	lanes := simd.Lanes[T]()
	qs, as := kerneltest.NewArena[float32](t, mostPairs*lanes), kerneltest.NewArena[float32](t, mostRows*mostPairs)
	cs, offsetArena, bases, factors := kerneltest.NewArena[T](t, mostRows*lanes), kerneltest.NewArena[T](t, mostRows), kerneltest.NewArena[T](t, lanes), kerneltest.NewArena[T](t, lanes)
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
			offsets, base, factor := offsetArena.Random(rows, placement), bases.Random(lanes, placement), factors.Random(lanes, placement)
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
					kerneltest.CheckClose(t, "ScreenPanel, twin", []T{simd.Group(c, row)[l], simd.Group(twin, row)[l]}, []float64{want, want}, 6*fp.Roundoff[T]()*size)
				}
			}
		}
	}
}
