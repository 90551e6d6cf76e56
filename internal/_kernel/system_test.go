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
		GatherLanes(a, largest, table, m, index, n, n%3 > 0)
		gatherLanesGo(twin, twinLargest, table, m, index, n, n%3 > 0)
		as.checkUntouched(t)
		checkClose(t, "twin", twin, a, 0)
		checkClose(t, "twin's largest", twinLargest, largest, 0)
		first, firstLargest := slices.Clone(before), make([]T, lanes)
		GatherFirstLane(first, firstLargest, table, m, index, n, n%3 > 0)
		checkClose(t, "the first lane's largest", firstLargest, largest[:1], 0)
		checkClose(t, "GatherFirstLane", lane(first, 0), lane(a, 0), 0)

		for l := range lanes {
			pair := func(i, j int) []T { return table[TablePosition(int(index[i*lanes+l]), int(index[j*lanes+l])):] }
			want, most := lane(before, l), 0.0
			for i := range n {
				for j := range i + 1 {
					if want[i*n+j] = pair(i, j)[0]; j == i && n%3 == 0 {
						want[i*n+j] = 0
					}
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
// gradient Ax + g is the same in every coordinate.
func testEliminateLanes[T Float](t *testing.T) {
	const most = 33
	lanes := Lanes[T]()
	as, hs := newArena[T](t, most*most*lanes), newArena[T](t, most*most*lanes+1)
	gs, bs := newArena[T](t, most*lanes), newArena[T](t, most*lanes+1)
	for n := 1; n <= most; n++ {
		placement := placements[n%2]
		a, g := as.random(n*n*lanes, placement), gs.random(n*lanes, placement)
		h, b := hs.random((n-1)*(n-1)*lanes, placement), bs.random((n-1)*lanes, placement)
		makeDefinite(a, n)
		twinH, twinB := slices.Clone(h), slices.Clone(b)
		EliminateLanes(h, b, a, g, n)
		eliminateLanesGo(twinH, twinB, a, g, n)
		hs.checkUntouched(t)
		bs.checkUntouched(t)
		checkClose(t, "twin's H", twinH, h, 0)
		checkClose(t, "twin's b", twinB, b, 0)

		if failed := CholeskyLanes(h, h, n-1); failed != 0 {
			t.Fatalf("order %d: lanes %b failed", n, failed)
		}
		SolveLanes(b, h, n-1)
		code := restore(t, b, n)
		for l := range lanes {
			x := lane(code, l)
			gradient := mulLower(lane(a, l), x)
			for i := range gradient {
				gradient[i] += float64(group(g, i)[l])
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
	twin, risk, twinRisk := slices.Clone(x), make([]T, lanes), make([]T, lanes)
	slack, largest := slices.Repeat([]T{2}, lanes), slices.Repeat([]T{3}, lanes)
	RestoreLanes(x, risk, slack, largest, 5, 7, n)
	restoreLanesGo(twin, twinRisk, slack, largest, 5, 7, n)
	checkClose(t, "twin", twin, x, 0)
	for l := range lanes {
		code := lane(x, l)
		sum, norm := exactDot(code, slices.Repeat([]T{1}, n))
		want, tol := (10+21*norm)/float64(max(1, slices.Max(code), -slices.Min(code))), float64(2*n+4)*Roundoff[T]()
		checkClose(t, "sum", []float64{sum}, []float64{1}, tol*norm)
		checkClose(t, "risk, twin", []T{risk[l], twinRisk[l]}, []float64{want, want}, tol*want)
	}
	return x
}
