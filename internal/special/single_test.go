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

func TestExtendRow(t *testing.T) { kerneltest.Both(t, testExtendRow[float32], testExtendRow[float64]) }

// A row gets the bits of a lane, on the active path and among the twins.
func testExtendRow[T fp.Float](t *testing.T) {
	const most = 2*simd.SumBlock + 9
	lanes := simd.Lanes[T]()
	xs, origins := kerneltest.NewArena[T](t, most), kerneltest.NewArena[T](t, most)
	rows := kerneltest.NewArena[T](t, most+2)
	for _, dim := range []int{0, 1, 2, 3, 4, 5, 7, 16, simd.SumBlock - 2, simd.SumBlock - 1, most} {
		placement := kerneltest.Placements[dim%3]
		x, origin, row := xs.Random(dim, placement), origins.Random(dim, placement), rows.Random(dim+2, placement)
		ExtendRow(row, x, origin)
		rows.CheckUntouched(t)

		panel := make([]T, (dim+2)*lanes)
		kernel.PackPanel(panel, x, 1, dim, origin)
		kernel.SqDistPanel(simd.Group(panel, dim+1), make([]T, dim), panel)
		panel[dim*lanes] = 1
		kerneltest.CheckClose(t, "ExtendRow", row, kerneltest.Lane(panel, 0), 0)

		twinRow := make([]T, dim+2)
		extendRowGo(twinRow, x, origin)
		tolerance := float64(dim+2) * float64(dim+2) * 16 * fp.Roundoff[T]()
		kerneltest.CheckClose(t, "twin of ExtendRow", twinRow, row, tolerance)
	}
}

// A rowProblem is a system on some of m anchors, in lane 0.
type rowProblem[T fp.Float] struct {
	table, linear []T
	index         []int32
	m, n          int
	diagonal      bool
}

// inLanes returns the solution, and whether the system is definite after a shift of some share of its greatest element.
func (p rowProblem[T]) inLanes(share T) (x []T, definite bool) {
	lanes, n := simd.Lanes[T](), p.n
	a, h, l, x := make([]T, n*n*lanes), make([]T, n*n*lanes), make([]T, n*n*lanes), make([]T, n*lanes)
	largest, shift, index, linear := make([]T, lanes), make([]T, lanes), make([]int32, n*lanes), make([]T, n*lanes)
	copy(index, p.index)
	copy(linear, p.linear)
	GatherLanes(a, largest, p.table, p.m, index, n, p.diagonal)
	EliminateLanes(h, x[lanes:], a, linear, n)
	kernel.CholeskyLanes(l, h, n-1)
	kernel.SolveLanes(x[lanes:], l, n-1)
	RestoreLanes(x, shift, largest, largest, share, 0, n)
	shift[0] = share * largest[0]
	return kerneltest.Lane(x, 0), kernel.ShiftedCholeskyLanes(l, h, shift, n-1)&1 == 0
}

// check holds SolveRow to the bits and the verdict of the lanes, and returns that verdict.
func (p rowProblem[T]) check(t interface{ Fatalf(string, ...any) }, x, work []T, share T) bool {
	want, definite := p.inLanes(0.98 * share)
	_, clearly := p.inLanes(1.02 * share)
	var norm T
	for _, v := range want {
		norm += max(v, -v)
	}
	solve := func(norm T) bool {
		return SolveRow(x, work, p.table, p.m, p.index, p.linear, p.diagonal, 0, share/norm, norm)
	}
	if solve(0.99 * norm) {
		t.Fatalf("order %d: a norm of %v passed for less", p.n, norm)
	}
	ok := solve(1.01 * norm)
	if ok && (!definite || !slices.Equal(x, want)) || !ok && clearly && float64(norm) < fp.Huge[T]()/2 {
		t.Fatalf("order %d: got %v and %v, want %v and %v", p.n, x, ok, want, definite)
	}
	return ok
}

func TestSolveRow(t *testing.T) { kerneltest.Both(t, testSolveRow[float32], testSolveRow[float64]) }

func testSolveRow[T fp.Float](t *testing.T) {
	const m = 23
	lanes, room, verdicts := simd.Lanes[T](), RowWork, map[bool]int{}
	tables, xs := kerneltest.NewArena[T](t, m*(m+1)), kerneltest.NewArena[T](t, MaxRowOrder)
	works, linears := kerneltest.NewArena[T](t, room), kerneltest.NewArena[T](t, MaxRowOrder*lanes)
	indices := kerneltest.NewArena[float32](t, MaxRowOrder*lanes)
	for trial := range 6 * MaxRowOrder {
		n, placement := 1+trial%MaxRowOrder, kerneltest.Placements[trial/MaxRowOrder%2]
		p := rowProblem[T]{table: tables.Random(m*(m+1), placement), linear: linears.Random((n-1)*lanes+1, placement), m: m, n: n, diagonal: trial%3 > 0}
		p.index = simd.Reinterpret[int32](indices.Random((n-1)*lanes+1, placement))
		clear(p.index)
		for i, anchor := range tables.Rand.Perm(m)[:n] {
			p.index[i*lanes] = int32(anchor)
		}
		for i := 1; i < len(p.table); i += 2 {
			p.table[i] += 3
		}
		x, work, share := xs.Random(n, placement), works.Random(room, placement), T(0.1+tables.Rand.Float64())
		ok := p.check(t, x, work, share)
		xs.CheckUntouched(t)
		works.CheckUntouched(t)
		if twin := make([]T, n); ok {
			if !solveRowGo(twin, work, p.table, m, p.index, p.linear, p.diagonal, 0, 0.9*share, 1e9, 0) {
				t.Fatalf("order %d: the twin refuses", n)
			}
			kerneltest.CheckClose(t, "twin", twin, x, 1000*fp.Roundoff[T]())
		}
		verdicts[ok]++
		p.index[trial%n*lanes] = []int32{m, -1, math.MaxInt32}[trial%3]
		if SolveRow(x, work, p.table, m, p.index, p.linear, p.diagonal, 0, 0, 1e9) || solveRowGo(x, work, p.table, m, p.index, p.linear, p.diagonal, 0, 0, 1e9, 0) {
			t.Fatalf("order %d: an anchor outside the table passed", n)
		}
	}
	if min(verdicts[true], verdicts[false]) < 10 {
		t.Errorf("the verdicts were %v", verdicts)
	}
}
