package kernel

import (
	"math"
	"slices"
	"testing"
)

func TestGatherLanes(t *testing.T) { both(t, testGatherLanes[float32], testGatherLanes[float64]) }

func testGatherLanes[T Float](t *testing.T) {
	const m = 37
	lanes := Lanes[T]()
	tables, as := newArena[T](t, 2*m*m), newArena[T](t, m*m*lanes)
	for n := range m + 1 {
		placement := placements[n%2]
		table, a := tables.random(TablePosition(m, 0), placement), as.random(n*n*lanes, placement)
		index := make([]int32, n*lanes)
		for l := range lanes {
			for i, v := range tables.rng.Perm(m)[:n] {
				index[i*lanes+l] = int32(v)
			}
		}
		before, twin := slices.Clone(a), slices.Clone(a)
		largest, twinLargest := make([]T, lanes), make([]T, lanes)
		GatherLanes(a, largest, table, m, index, n)
		gatherLanesGo(twin, twinLargest, table, m, index, n)
		as.checkUntouched(t)
		checkClose(t, "twin", twin, a, 0)
		checkClose(t, "twin's largest", twinLargest, largest, 0)

		for l := range lanes {
			pair := func(i, j int) []T { return table[TablePosition(int(index[i*lanes+l]), int(index[j*lanes+l])):] }
			want, most := lane(before, l), 0.0
			for i := range n {
				for j := range i + 1 {
					want[i*n+j] = pair(i, j)[0]
				}
				for j := range n {
					if j != i {
						want[i*n+i] += pair(i, j)[1]
					}
				}
				for _, v := range want[i*n:][:i+1] {
					most = max(most, math.Abs(float64(v)))
				}
			}
			checkClose(t, "GatherLanes", lane(a, l), want, 0)
			checkClose(t, "largest", largest[l:], []float64{most}, 0)
		}
	}
}

func TestEliminateLanes(t *testing.T) {
	both(t, testEliminateLanes[float32], testEliminateLanes[float64])
}

// The reduced system must give the constrained minimiser, at which the
// gradient (A − shift·I)x + g is the same in every coordinate.
func testEliminateLanes[T Float](t *testing.T) {
	const most = 33
	lanes := Lanes[T]()
	as, hs := newArena[T](t, most*most*lanes), newArena[T](t, most*most*lanes+1)
	gs, bs, shifts := newArena[T](t, most*lanes), newArena[T](t, most*lanes+1), newArena[T](t, lanes)
	for n := 1; n <= most; n++ {
		placement := placements[n%2]
		a, g, shift := as.random(n*n*lanes, placement), gs.random(n*lanes, placement), shifts.random(lanes, placement)
		h, b := hs.random((n-1)*(n-1)*lanes, placement), bs.random((n-1)*lanes, placement)
		makeDefinite(a, n)
		twinH, twinB := slices.Clone(h), slices.Clone(b)
		EliminateLanes(h, b, a, g, shift, n)
		eliminateLanesGo(twinH, twinB, a, g, shift, n)
		hs.checkUntouched(t)
		bs.checkUntouched(t)
		checkClose(t, "twin's H", twinH, h, 0)
		checkClose(t, "twin's b", twinB, b, 0)

		if failed := CholeskyLanes(h, n-1); failed != 0 {
			t.Fatalf("order %d: lanes %b failed", n, failed)
		}
		SolveLanes(b, h, n-1)
		code := restore(t, b, n)
		for l := range lanes {
			x := lane(code, l)
			gradient := mulLower(lane(a, l), x)
			for i := range gradient {
				gradient[i] += float64(group(g, i)[l] - shift[l]*x[i])
			}
			checkClose(t, "gradient", gradient[1:], gradient[:n-1], float64(64*n*n)*Roundoff[T]())
		}
	}
}

// restore returns the result of RestoreLanes, having checked it.
func restore[T Float](t *testing.T, rest []T, n int) []T {
	t.Helper()
	lanes := Lanes[T]()
	x := append(make([]T, lanes), rest...)
	twin, sizes, twinSizes := slices.Clone(x), make([]T, 2*lanes), make([]T, 2*lanes)
	RestoreLanes(x, sizes, sizes[lanes:], n)
	restoreLanesGo(twin, twinSizes, twinSizes[lanes:], n)
	checkClose(t, "twin", twin, x, 0)
	checkClose(t, "twin's sizes", twinSizes, sizes, 0)
	for l := range lanes {
		code := lane(x, l)
		sum, norm := exactDot(code, slices.Repeat([]T{1}, n))
		peak := float64(max(1, slices.Max(code), -slices.Min(code)))
		checkClose(t, "sum, norm, peak", []float64{sum, float64(sizes[l]), float64(sizes[lanes+l])}, []float64{1, norm, peak}, float64(2*n)*Roundoff[T]()*norm)
	}
	return x
}
