package kernel

import (
	"math"
	"slices"
	"testing"
)

func TestRowProducts(t *testing.T) { both(t, testRowProducts[float32], testRowProducts[float64]) }

// A row gets the bits of a lane, on the active path and among the twins.
func testRowProducts[T Float](t *testing.T) {
	const most, widest = 2*SumBlock + 9, 11 * MaxLanes
	lanes := Lanes[T]()
	xs, origins, rows := newArena[T](t, most), newArena[T](t, most), newArena[T](t, most+2)
	as, dsts := newArena[T](t, (most+2)*widest), newArena[T](t, widest)
	for _, dim := range []int{0, 1, 2, 3, 4, 5, 7, 16, SumBlock - 2, SumBlock - 1, most} {
		placement, n := placements[dim%3], MaxLanes*(1+dim%11)
		x, origin, row := xs.random(dim, placement), origins.random(dim, placement), rows.random(dim+2, placement)
		a, dst := as.random((dim+2)*n, placement), dsts.random(n, placement)
		ExtendRow(row, x, origin)
		MulRow(dst, row, a, n)
		rows.checkUntouched(t)
		dsts.checkUntouched(t)

		panel, transposed, want := make([]T, (dim+2)*lanes), make([]T, len(a)), make([]T, n*lanes)
		PackPanel(panel, x, 1, dim, origin)
		SqDistPanel(group(panel, dim+1), make([]T, dim), panel)
		panel[dim*lanes] = 1
		Transpose(transposed, dim+2, a, n, dim+2, n)
		MulPanel(want, lanes, transposed, dim+2, panel, n, dim+2, nil)
		checkClose(t, "ExtendRow", row, lane(panel, 0), 0)
		checkClose(t, "MulRow", dst, lane(want, 0), 0)

		twinRow, twin := make([]T, dim+2), make([]T, n)
		extendRowGo(twinRow, x, origin)
		mulRowGo(twin, row, a, n, false)
		tolerance := float64(dim+2) * float64(dim+2) * 16 * Roundoff[T]()
		checkClose(t, "twin of ExtendRow", twinRow, row, tolerance)
		checkClose(t, "twin of MulRow", twin, dst, 4*tolerance)
	}
}

// A rowProblem is a system on some of m anchors, in lane 0.
type rowProblem[T Float] struct {
	table, linear []T
	index         []int32
	m, n          int
	diagonal      bool
}

// inLanes returns the solution, and whether the system is definite after a shift of some share of its greatest element.
func (p rowProblem[T]) inLanes(share T) (x []T, definite bool) {
	lanes, n := Lanes[T](), p.n
	a, h, l, x := make([]T, n*n*lanes), make([]T, n*n*lanes), make([]T, n*n*lanes), make([]T, n*lanes)
	largest, shift, index, linear := make([]T, lanes), make([]T, lanes), make([]int32, n*lanes), make([]T, n*lanes)
	copy(index, p.index)
	copy(linear, p.linear)
	GatherLanes(a, largest, p.table, p.m, index, n, p.diagonal)
	EliminateLanes(h, x[lanes:], a, linear, n)
	CholeskyLanes(l, h, n-1)
	SolveLanes(x[lanes:], l, n-1)
	RestoreLanes(x, shift, largest, largest, share, 0, n)
	shift[0] = share * largest[0]
	return lane(x, 0), !ShiftedCholeskyLanes(l, h, shift, n-1).Has(0)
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
	if ok && (!definite || !slices.Equal(x, want)) || !ok && clearly && float64(norm) < Huge[T]()/2 {
		t.Fatalf("order %d: got %v and %v, want %v and %v", p.n, x, ok, want, definite)
	}
	return ok
}

func TestSolveRow(t *testing.T) { both(t, testSolveRow[float32], testSolveRow[float64]) }

func testSolveRow[T Float](t *testing.T) {
	const m = 23
	lanes, room, verdicts := Lanes[T](), RowWork, map[bool]int{}
	tables, xs, works, linears := newArena[T](t, m*(m+1)), newArena[T](t, MaxRowOrder), newArena[T](t, room), newArena[T](t, MaxRowOrder*lanes)
	indices := newArena[float32](t, MaxRowOrder*lanes)
	for trial := range 6 * MaxRowOrder {
		n, placement := 1+trial%MaxRowOrder, placements[trial/MaxRowOrder%2]
		p := rowProblem[T]{table: tables.random(m*(m+1), placement), linear: linears.random((n-1)*lanes+1, placement), m: m, n: n, diagonal: trial%3 > 0}
		p.index = reinterpret[int32](indices.random((n-1)*lanes+1, placement))
		clear(p.index)
		for i, anchor := range tables.rng.Perm(m)[:n] {
			p.index[i*lanes] = int32(anchor)
		}
		for i := 1; i < len(p.table); i += 2 {
			p.table[i] += 3
		}
		x, work, share := xs.random(n, placement), works.random(room, placement), T(0.1+tables.rng.Float64())
		ok := p.check(t, x, work, share)
		xs.checkUntouched(t)
		works.checkUntouched(t)
		if twin := make([]T, n); ok {
			if !solveRowGo(twin, work, p.table, m, p.index, p.linear, p.diagonal, 0, 0.9*share, 1e9, 0) {
				t.Fatalf("order %d: the twin refuses", n)
			}
			checkClose(t, "twin", twin, x, 1000*Roundoff[T]())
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

// checkLocate holds the search of the curves, and its twin, to the point that it must stand for.
func checkLocate[T Float](t interface{ Fatalf(string, ...any) }, c *Curves[T], curves []Curve[T], x, weight []T, index []int32) {
	for way, run := range []func([]int32, []T, []T, []T, []int32) int{locate[T], locateGo[T]} {
		if n := run(index, weight, x, c.keys, c.plan); n != 2*len(curves) {
			t.Fatalf("way %d: %d vectors for %d curves", way, n, len(curves))
		}
		first := 0
		for j, curve := range curves {
			k, at := int(index[2*j])-first, 0.0
			if k >= 0 && k < len(curve.Knots) {
				at = float64(weight[2*j])*float64(curve.Knots[k]) + float64(weight[2*j+1])*float64(curve.Knots[min(k+1, len(curve.Knots)-1)])
			}
			low, high := float64(curve.Knots[0]), float64(curve.Knots[len(curve.Knots)-1])
			want := min(max(float64(x[curve.Element]), low), high)
			if math.IsNaN(want) {
				want = low
			}
			if k < 0 || k >= len(curve.Knots) || index[2*j+1] != index[2*j]+1 || min(weight[2*j], weight[2*j+1]) < 0 || k == len(curve.Knots)-1 && weight[2*j+1] != 0 ||
				!(math.Abs(at-want) <= 16*Roundoff[T]()*max(-low, high)+4*Tiny[T]()) {
				t.Fatalf("way %d: %v among %d knots gives %v and %v, which is %v", way, x[curve.Element], len(curve.Knots), index[2*j:][:2], weight[2*j:][:2], at)
			}
			first += len(curve.Knots)
		}
	}
}

func TestCurveSearch(t *testing.T) { both(t, testLocate[float32], testLocate[float64]) }

func testLocate[T Float](t *testing.T) {
	sizes := []int{1, 2, 15, 16, 17, 255, 256, 257, 4097}
	xs, weights, indices, keys := newArena[T](t, len(sizes)), newArena[T](t, 2*len(sizes)), newArena[float32](t, 2*len(sizes)), newArena[T](t, 6000)
	var curves []Curve[T]
	for j, size := range sizes {
		knots := slices.Sorted(slices.Values(keys.random(size, 0)))
		knots[size/2] = knots[size/2-min(size/2, 1)] // rounding can make two equal
		curves = append(curves, Curve[T]{len(sizes) - 1 - j, knots})
	}
	curves[1].Knots = []T{T(-0.9 * Huge[T]()), T(0.9 * Huge[T]())}
	c := NewCurves(curves, len(sizes), make([]T, 6000), 1, 1)
	c.keys = append(keys.random(len(c.keys), atEnd)[:0], c.keys...)
	for trial := range 200 {
		x := xs.random(len(sizes), placements[trial%2])
		for _, curve := range curves {
			knot := curve.Knots[xs.rng.IntN(len(curve.Knots))]
			x[curve.Element] = []T{x[curve.Element], knot, 9, -9, T(math.Inf(1)), T(math.Inf(-1)), T(math.NaN())}[trial%7]
		}
		checkLocate(t, c, curves, x, weights.random(2*len(sizes), atEnd), reinterpret[int32](indices.random(2*len(sizes), atEnd)))
		weights.checkUntouched(t)
		indices.checkUntouched(t)
	}
}
