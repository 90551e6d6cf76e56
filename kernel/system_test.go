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
		table, a := tables.random(2*m*m, placement), as.random(n*n*lanes, placement)
		for i := range m {
			for j := range i {
				copy(table[2*(j*m+i):], table[2*(i*m+j):][:2])
			}
		}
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
			pair := func(i, j int) []T { return table[2*(index[i*lanes+l]*m+index[j*lanes+l]):] }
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
		for l := range lanes {
			x := append([]T{1}, lane(b, l)...)
			for _, v := range x[1:] {
				x[0] -= v
			}
			gradient := mulLower(lane(a, l), x)
			for i := range gradient {
				gradient[i] += float64(group(g, i)[l] - shift[l]*x[i])
			}
			checkClose(t, "gradient", gradient[1:], gradient[:n-1], float64(64*n*n)*Roundoff[T]())
		}
	}
}
