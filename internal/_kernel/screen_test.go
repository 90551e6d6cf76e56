package kernel

import (
	"math"
	"slices"
	"testing"
)

func TestQuantize(t *testing.T) { both(t, testQuantize[float32], testQuantize[float64]) }

func testQuantize[T Float](t *testing.T) {
	xs, origins, dsts := newArena[T](t, 300), newArena[T](t, 301), newArena[float32](t, 160)
	for n := range 301 {
		for _, placement := range []int{atEnd, 0, n % 16} {
			x, origin := xs.random(n, placement), origins.random(n, placement)
			dst, twin := reinterpret[int32](dsts.random(QuantizeRoom(n), placement)), make([]int32, (n+1)/2)
			Quantize(dst, x, origin, 4000)
			dsts.checkUntouched(t)
			if quantizeGo(twin, x, origin, 4000); !slices.Equal(dst[:len(twin)], twin) {
				t.Fatalf("length %d: got %v, and %v from the twin", n, dst, twin)
			}
			got, want := unpairAll(twin), make([]float64, 2*len(twin))
			for j, v := range x {
				want[j] = 4000 * (float64(v) - float64(origin[j]))
			}
			checkClose(t, "Quantize", got, want, 0.5+2*math.MaxInt16*Roundoff[T]())
		}
	}
}

func TestQuantizePanel(t *testing.T) { both(t, testQuantizePanel[float32], testQuantizePanel[float64]) }

func testQuantizePanel[T Float](t *testing.T) {
	const longest = chunk/MaxLanes + 35
	lanes := Lanes[T]()
	as, origins, scaleArena := newArena[T](t, lanes*(longest+2)), newArena[T](t, longest), newArena[T](t, lanes)
	panels := newArena[float32](t, (longest+1)/2*lanes)
	for _, cols := range []int{1, 2, 31, 32, 33, 34, 47, 48, 63, 64, 98, longest - 30, longest} {
		for trial, rows := range []int{1, 3, lanes / 2, lanes/2 + 1, lanes} {
			placement, stride, pairs := placements[trial%len(placements)], cols+trial%3, (cols+1)/2
			a, origin, scales := as.random((rows-1)*stride+cols, placement), origins.random(cols, placement), scaleArena.random(lanes, placement)
			Rescale(scales, scales, 0, 500)
			panel, twin, want := reinterpret[int32](panels.random(pairs*lanes, placement)), make([]int32, pairs*lanes), make([]int32, QuantizeRoom(cols))
			QuantizePanel(panel, a, rows, stride, origin, scales)
			quantizePanelGo(twin, a, rows, stride, origin, scales)
			panels.checkUntouched(t)
			for l := range rows {
				Quantize(want, a[l*stride:][:cols], origin, scales[l])
				if !slices.Equal(every(panel, l, lanes), want[:pairs]) || !slices.Equal(every(twin, l, lanes), want[:pairs]) {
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

func TestScreenPanel(t *testing.T) { both(t, testScreenPanel[float32], testScreenPanel[float64]) }

func testScreenPanel[T Float](t *testing.T) {
	const mostPairs, mostRows = 1400, 170
	lanes := Lanes[T]()
	qs, as := newArena[float32](t, mostPairs*lanes), newArena[float32](t, mostRows*mostPairs)
	cs, offsetArena, bases, factors := newArena[T](t, mostRows*lanes), newArena[T](t, mostRows), newArena[T](t, lanes), newArena[T](t, lanes)
	ones, firsts := newArena[T](t, mostRows), newArena[float32](t, mostPairs)
	random := func(a *arena[float32], n, placement int) []int32 {
		shorts := reinterpret[int16](a.random(n, placement))
		for j := range shorts {
			shorts[j] = int16(a.rng.IntN(4000) - 2000)
		}
		return reinterpret[int32](shorts)
	}
	for _, pairs := range []int{1, 2, 3, 4, 5, 8, 11, 23, 64, 119, mostPairs} {
		for i, rows := range []int{1, 3, 4, 5, 6, 7, 11, 12, 13, 17, 23, mostRows} {
			if trimmed(pairs == mostPairs && rows > 1 && rows < mostRows) {
				continue
			}
			placement := placements[i%3]
			a, q := random(as, rows*pairs, placement), random(qs, pairs*lanes, placement)
			offsets, base, factor := offsetArena.random(rows, placement), bases.random(lanes, placement), factors.random(lanes, placement)
			Rescale(factor, factor, 0, 1e-7)
			c, twin := cs.random(rows*lanes, placement), make([]T, rows*lanes)
			ScreenPanel(c, a, q, pairs, offsets, base, factor, twin[:len(twin)*(i%4)/3])
			screenPanelGo(twin, a, q, pairs, offsets, base, factor, base, i)
			cs.checkUntouched(t)
			one, twinOne := ones.random(rows, placement), make([]T, rows)
			first := random(firsts, pairs, placement)
			copy(first, every(q, 0, lanes))
			ScreenRows(one, a, first, offsets, base[0], factor[0])
			screenRowsGo(twinOne, a, first, offsets, base[0], factor[0])
			ones.checkUntouched(t)
			checkClose(t, "ScreenRows", one, lane(c, 0), 0)
			checkClose(t, "its twin", twinOne, lane(twin, 0), 0)
			for row := range rows {
				x := unpairAll(a[row*pairs:][:pairs])
				for l := row % 3; l < lanes; l += 3 {
					sum, _ := exactDot(x, unpairAll(every(q, l, lanes)))
					terms := []float64{float64(offsets[row]), float64(base[l]), float64(factor[l]) * sum}
					want, size := max(0, Sum(terms)), math.Abs(terms[0])+math.Abs(terms[1])+math.Abs(terms[2])
					checkClose(t, "ScreenPanel, twin", []T{group(c, row)[l], group(twin, row)[l]}, []float64{want, want}, 6*Roundoff[T]()*size)
				}
			}
		}
	}
}

func TestSqDistPicked(t *testing.T) { both(t, testSqDistPicked[float32], testSqDistPicked[float64]) }

func testSqDistPicked[T Float](t *testing.T) {
	const rows, most = 7, chunk / 10
	lanes := Lanes[T]()
	xs, as, dsts := newArena[T](t, most), newArena[T](t, rows*(most+2)), newArena[T](t, 13*lanes)
	for _, n := range []int{0, 1, 3, 7, 8, 9, 16, 31, 33, 64, 95, 127, 300, most} {
		for k := 1; k <= 13; k++ {
			placement, stride := placements[k%2], n+k%3
			x, a, dst := xs.random(n, placement), as.random((rows-1)*stride+n, placement), dsts.random((k-1)*lanes+1, placement)
			index, want, twin := slices.Repeat([]int32{-1}, len(dst)), slices.Clone(dst), slices.Clone(dst)
			for j := range k {
				index[j*lanes] = int32((j*5 + n) % rows)
				want[j*lanes] = T(SqDist64(x, a[int(index[j*lanes])*stride:][:n]))
			}
			SqDistPicked(dst, x, a, stride, index, k)
			sqDistPickedGo(twin, x, a, stride, index, k)
			dsts.checkUntouched(t)
			tol := float64(slices.Max(every(want, 0, lanes))) * (SqDistError[T](n) + float64(n)*0x1p-53)
			checkClose(t, "SqDistPicked", dst, want, tol)
			checkClose(t, "twin", twin, want, tol)
		}
	}
}

func TestSqDistPickedLanes(t *testing.T) {
	both(t, testSqDistPickedLanes[float32], testSqDistPickedLanes[float64])
}

func testSqDistPickedLanes[T Float](t *testing.T) {
	const rows, k, longest = 5, 9, longRow + 1
	lanes := Lanes[T]()
	xs, as, dsts := newArena[T](t, lanes*(longest+1)), newArena[T](t, rows*longest), newArena[T](t, k*lanes)
	for _, cols := range []int{1, 33, longRow, longest} {
		for _, used := range []int{1, lanes} {
			x, a, dst := xs.random(used*(cols+1)-1, atEnd), as.random(rows*cols, atEnd), dsts.random(k*lanes, atEnd)
			index, want := make([]int32, k*lanes), slices.Clone(dst)
			for i := range index {
				index[i] = xs.rng.Int32N(rows)
			}
			for l := range used {
				SqDistPicked(want[l:], x[l*(cols+1):][:cols], a, cols, index[l:], k)
			}
			SqDistPickedLanes(dst, x, cols+1, used, a, cols, rows, cols, index, k)
			dsts.checkUntouched(t)
			checkClose(t, "SqDistPickedLanes", dst, want, 0)
		}
	}
}
