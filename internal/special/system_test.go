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

func TestGatherLanes(t *testing.T) {
	kerneltest.Both(t, testGatherLanes[float32], testGatherLanes[float64])
}

func testGatherLanes[T fp.Float](t *testing.T) {
	const m = 37
	lanes := simd.Lanes[T]()
	tables, as := kerneltest.NewArena[T](t, 2*m*m), kerneltest.NewArena[T](t, m*m*lanes)
	for n := range m + 1 {
		placement := kerneltest.Placements[n%2]
		table, a := tables.Random(TablePosition(m, 0), placement), as.Random(n*n*lanes, placement)
		index := make([]int32, n*lanes)
		for l := range lanes {
			for i, v := range tables.Rand.Perm(m)[:n] {
				index[i*lanes+l] = int32(v)
			}
		}
		before, twin := slices.Clone(a), slices.Clone(a)
		largest, twinLargest := make([]T, lanes), make([]T, lanes)
		GatherLanes(a, largest, table, m, index, n, n%3 > 0)
		gatherLanesGo(twin, twinLargest, table, m, index, n, n%3 > 0)
		as.CheckUntouched(t)
		kerneltest.CheckClose(t, "twin", twin, a, 0)
		kerneltest.CheckClose(t, "twin's largest", twinLargest, largest, 0)
		first, firstLargest := slices.Clone(before), make([]T, lanes)
		GatherFirstLane(first, firstLargest, table, m, index, n, n%3 > 0)
		kerneltest.CheckClose(t, "the first lane's largest", firstLargest, largest[:1], 0)
		kerneltest.CheckClose(t, "GatherFirstLane", kerneltest.Lane(first, 0), kerneltest.Lane(a, 0), 0)

		for l := range lanes {
			pair := func(i, j int) []T { return table[TablePosition(int(index[i*lanes+l]), int(index[j*lanes+l])):] }
			want, most := kerneltest.Lane(before, l), 0.0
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
			kerneltest.CheckClose(t, "GatherLanes", kerneltest.Lane(a, l), want, 0)
			kerneltest.CheckClose(t, "largest", largest[l:], []float64{most}, 0)
		}
	}
}

func TestEliminateLanes(t *testing.T) {
	kerneltest.Both(t, testEliminateLanes[float32], testEliminateLanes[float64])
}

// The reduced system must give the constrained minimiser, at which the
// gradient Ax + g is the same in every coordinate.
func testEliminateLanes[T fp.Float](t *testing.T) {
	const most = 33
	lanes := simd.Lanes[T]()
	as, hs := kerneltest.NewArena[T](t, most*most*lanes), kerneltest.NewArena[T](t, most*most*lanes+1)
	gs, bs := kerneltest.NewArena[T](t, most*lanes), kerneltest.NewArena[T](t, most*lanes+1)
	for n := 1; n <= most; n++ {
		placement := kerneltest.Placements[n%2]
		a, g := as.Random(n*n*lanes, placement), gs.Random(n*lanes, placement)
		h, b := hs.Random((n-1)*(n-1)*lanes, placement), bs.Random((n-1)*lanes, placement)
		kerneltest.MakeDefinite(a, n)
		twinH, twinB := slices.Clone(h), slices.Clone(b)
		EliminateLanes(h, b, a, g, n)
		eliminateLanesGo(twinH, twinB, a, g, n)
		hs.CheckUntouched(t)
		bs.CheckUntouched(t)
		kerneltest.CheckClose(t, "twin's H", twinH, h, 0)
		kerneltest.CheckClose(t, "twin's b", twinB, b, 0)

		if failed := kernel.CholeskyLanes(h, h, n-1); failed != 0 {
			t.Fatalf("order %d: lanes %b failed", n, failed)
		}
		kernel.SolveLanes(b, h, n-1)
		code := restore(t, b, n)
		for l := range lanes {
			x := kerneltest.Lane(code, l)
			gradient := kerneltest.MulLower(kerneltest.Lane(a, l), x)
			for i := range gradient {
				gradient[i] += float64(simd.Group(g, i)[l])
			}
			kerneltest.CheckClose(t, "gradient", gradient[1:], gradient[:n-1], float64(64*n*n)*fp.Roundoff[T]())
		}
	}
}

// restore returns the result of RestoreLanes, having checked it.
func restore[T fp.Float](t *testing.T, rest []T, n int) []T {
	t.Helper()
	lanes := simd.Lanes[T]()
	x := append(make([]T, lanes), rest...)
	twin, shift, twinRisk := slices.Clone(x), make([]T, lanes), make([]T, lanes)
	slack, largest := slices.Repeat([]T{2}, lanes), slices.Repeat([]T{3}, lanes)
	RestoreLanes(x, shift, slack, largest, 5, 7, n)
	restoreLanesGo(twin, twinRisk, slack, largest, 5, 7, n)
	kerneltest.CheckClose(t, "twin", twin, x, 0)
	for l := range lanes {
		code := kerneltest.Lane(x, l)
		sum, norm := kerneltest.ExactDot(code, slices.Repeat([]T{1}, n))
		want, tol := (10+21*norm)/float64(max(1, slices.Max(code), -slices.Min(code))), float64(2*n+4)*fp.Roundoff[T]()
		kerneltest.CheckClose(t, "sum", []float64{sum}, []float64{1}, tol*norm)
		kerneltest.CheckClose(t, "shift, twin", []T{shift[l], twinRisk[l]}, []float64{want, want}, tol*want)
	}
	return x
}
