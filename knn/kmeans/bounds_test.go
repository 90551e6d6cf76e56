package kmeans

import (
	"math"
	"slices"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/testkit"
)

// checkAssign assigns the rows, and compares the result and every bound with
// brute force.
func checkAssign[T kernel.Float](t *testing.T, s *boundedAssigner[T], centers blas.Matrix[T]) {
	t.Helper()
	cluster := make([]int32, s.rows.Rows)
	testkit.NoError(t, s.assign(t.Context(), cluster, centers, 1))
	for i, list := range s.bounds {
		nearest, least := 0, math.Inf(1)
		for c := range centers.Rows {
			sqDist := kernel.SqDist64(s.rows.Row(i), centers.Row(c))
			if sqDist < least {
				nearest, least = c, sqDist
			}
			drift := &s.drifts[list.since]
			rank := slices.Index(drift.movers, int32(c))
			if rank < 0 {
				rank = len(drift.movers) - 1
			}
			lower, upper := drift.lower(list.rest, rank), math.Inf(1)
			for j, center := range list.center {
				switch {
				case int(center) != c || j >= centers.Rows:
				case j == 0:
					lower, upper = 0, list.bound[j]
				default:
					lower = list.bound[j]
				}
			}
			if d := math.Sqrt(sqDist); !(lower <= d && d <= upper) {
				t.Fatalf("row %d is %v from centre %d, not in [%v, %v]", i, d, c, lower, upper)
			}
		}
		if int(cluster[i]) != nearest {
			t.Fatalf("row %d went to centre %d, want %d", i, cluster[i], nearest)
		}
	}
}

func TestBoundsFollowTheCenters(t *testing.T) {
	testkit.Both(t, testBoundsFollowTheCenters[float32], testBoundsFollowTheCenters[float64])
}

func testBoundsFollowTheCenters[T kernel.Float](t *testing.T) {
	for _, shape := range testkit.Shapes {
		t.Run(shape.Name, func(t *testing.T) {
			t.Parallel()
			rng := testkit.Rand(1)
			sizes := [][3]int{{100, 2, 2}, {100, 5, tracked}, {200, 1, tracked + 1}, {2100, 3, 18}, {100, 301, 30}}
			for _, size := range sizes {
				rows := testkit.Draw[T](shape, rng, size[0], size[1])
				centers := testkit.Draw[T](shape, rng, size[2], size[1])
				s := newBoundedAssigner(rows, centers)
				// Each centre in three goes a part of the way to some row.
				for _, part := range []T{0, 0, 1e-6, 0.01, 0.01, 0.1, 0.1, 1, 0.01, 0.5, 0} {
					for c := rng.IntN(3); c < centers.Rows; c += 3 {
						for j, v := range rows.Row(rng.IntN(rows.Rows)) {
							centers.Row(c)[j] = (1-part)*centers.Row(c)[j] + part*v
						}
					}
					checkAssign(t, s, centers)
				}
			}
		})
	}
}

// On a line the triangle inequality is an equality, so only the allowance for rounding keeps
// the bounds true. The centres pass through each other, and tie as they go.
func TestBoundsOnALine(t *testing.T) {
	testkit.Both(t, testBoundsOnALine[float32], testBoundsOnALine[float64])
}

func testBoundsOnALine[T kernel.Float](t *testing.T) {
	for _, unit := range []float64{1, 0.1, math.Sqrt(fp.Tiny[T]()) / 1e5, min(1e135, math.Sqrt(fp.Huge[T]())/50)} {
		rows := testkit.Generate[T](320, 3, func(i, _ int) float64 { return unit * float64(i) })
		at := func(step int) blas.Matrix[T] {
			return testkit.Generate[T](16, 3, func(i, _ int) float64 { return unit * float64(20*i+step*(1-i%3)) })
		}
		s := newBoundedAssigner(rows, at(0))
		for step := range 60 {
			checkAssign(t, s, at(step))
		}
	}
}

func TestBoundsSpareSearches(t *testing.T) {
	rng := testkit.Rand(2)
	rows, centers := testkit.Normal[float32](rng, 500, 4), testkit.Normal[float32](rng, 40, 4)
	s := newBoundedAssigner(rows, centers)
	checkAssign(t, s, centers)
	unproven := 0
	for i := range s.bounds {
		if !s.bounds[i].update(make([]float64, centers.Rows), s.bounds[i].rest) {
			unproven++
		}
		if !s.tighten(&s.bounds[i], rows.Row(i)) {
			unproven++
		}
	}
	if unproven > 5 {
		t.Errorf("%d rows are in doubt, though no centre has moved", unproven)
	}
}

// A centre that leaps forces a search for no rows but its own.
func TestBoundsOutlastAMover(t *testing.T) {
	rng := testkit.Rand(2)
	rows, centers := testkit.Normal[float32](rng, 500, 4), testkit.Normal[float32](rng, 40, 4)
	s := newBoundedAssigner(rows, centers)
	checkAssign(t, s, centers)
	before := slices.Clone(s.bounds)
	centers.Row(7)[0] += 100
	checkAssign(t, s, centers)
	searched := 0
	for i, list := range s.bounds {
		if list.since == s.now && before[i].center[0] != 7 {
			searched++
		}
	}
	if searched > 5 {
		t.Errorf("%d rows were searched for again", searched)
	}
}

// Columns of zeros change no distance, but bring the bounds into use.
func TestBoundsChangeNoBit(t *testing.T) {
	testkit.Both(t, testBoundsChangeNoBit[float32], testBoundsChangeNoBit[float64])
}

func testBoundsChangeNoBit[T kernel.Float](t *testing.T) {
	const k, narrow, wide = 20, 4, 256
	if boundsPay(blas.NewMatrix[T](1, narrow), k, 10) || !boundsPay(blas.NewMatrix[T](1, wide), k, 10) {
		t.Fatal("both widths take the same path")
	}
	widen := func(m blas.Matrix[T]) blas.Matrix[T] {
		w := blas.NewMatrix[T](m.Rows, wide)
		for i := range m.Rows {
			copy(w.Row(i), m.Row(i))
		}
		return w
	}
	for _, shape := range testkit.Shapes[:testkit.Size(4, 1)] {
		rows := testkit.Draw[T](shape, testkit.Rand(3), 2200, narrow)
		start := rows.Slice(0, k).Clone()
		copy(start.Row(1), start.Row(0)) // an empty cluster to repair
		want := start.Clone()
		opt := Options{Iterations: 10, Workers: 1}
		testkit.Must(newClustering(rows, want, opt).lloyd(t.Context(), opt))
		for _, opt.Workers = range []int{1, 3} {
			got := widen(start)
			testkit.Must(newClustering(widen(rows), got, opt).lloyd(t.Context(), opt))
			testkit.Close(t, shape.Name, got.Data, widen(want).Data, 0)
		}
	}
}

func TestBoundsRoundOutwards(t *testing.T) {
	const step = 0x1p-60 // lost when added to 1
	list, strayed := rowBounds{bound: [tracked]float64{1, 1}}, drift[float64]{distances: []float64{step}}
	list.update([]float64{step}, 1)
	if list.bound[0] <= 1 || list.bound[1] >= 1 || strayed.lower(1, 0) >= 1 {
		t.Errorf("a small move left %+v", list)
	}
	overflowed := kernel.SqDist([]float32{0}, []float32{0x1p64})
	if lower := newRounding[float32](1).lower(float64(overflowed)); lower > 0x1p64 {
		t.Errorf("a distance of 2⁶⁴ has the lower bound %v", lower)
	}
}
