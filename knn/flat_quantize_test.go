package knn

import (
	"math"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/testkit"
)

// tightest checks the bounds of 16 and 8 bits on the distances from a tile of queries, and
// returns the least share of its slack that each had to spare.
func tightest[T kernel.Float](t *testing.T, points, queries blas.Matrix[T]) (spare16, spare8 float64) {
	t.Helper()
	e, lanes := newExpansion(points), kernel.Lanes[T]()
	s := quantize16(&e)
	if s == nil {
		return 1, 1
	}
	check := func(s *quantizedPoints[T], query, bounds []T, stride int, spare *float64) {
		slack := s.slack(math.Sqrt(kernel.SqDist64(query, s.origin)))
		for i := range points.Rows {
			d, bound := kernel.SqDist64(query, points.Row(i)), float64(bounds[i*stride])
			if !(d-2*slack <= bound && bound <= d) {
				t.Fatalf("%d columns, 8 bits %v, point %d: the bound is %v, want at most %g below %v", points.Cols, s.eightBit, i, bound, 2*slack, d)
			}
			if bound > 0 {
				*spare = min(*spare, (d-bound)/slack)
			}
		}
	}
	tile, bounds, one := s.newQueries(lanes), make([]T, points.Rows*lanes), make([]T, padded(points.Rows))
	failed := tile.loadTile(queries)
	tile.tileBounds(bounds, chunk{size: points.Rows}, nil)
	spare16, spare8 = 1, 1
	for row, spare := range map[*quantizedQueries[T]]*float64{s.newQueries(1): &spare16, s.quantize8(&e).newQueries(1): &spare8} {
		for l := range min(queries.Rows, lanes) {
			if row.loadRow(queries.Row(l)) == failed.Has(l) {
				t.Fatalf("query %d is in range alone or in a tile, but not both", l)
			}
			if !failed.Has(l) {
				row.rowBounds(one, 0, points.Rows)
				check(row.quantizedPoints, queries.Row(l), one, 1, spare)
				check(s, queries.Row(l), bounds[l:], lanes, &spare16)
			}
		}
	}
	return spare16, spare8
}

func TestLowerBounds(t *testing.T) {
	testkit.Both(t, testLowerBounds[float32], testLowerBounds[float64])
}

func testLowerBounds[T kernel.Float](t *testing.T) {
	rng := testkit.Rand(1)
	for _, shape := range testkit.Shapes {
		for _, dim := range []int{1, 2, 17, 300} {
			queries := testkit.Draw[T](shape, rng, 8, dim)
			kernel.Rescale(queries.Row(0), queries.Row(0), 0, 1e-6)
			kernel.Rescale(queries.Row(1), queries.Row(1), 0, 1e6)
			tightest(t, testkit.Draw[T](shape, rng, 40, dim), queries)
		}
	}

	// The elements of a vector of signs all round alike. For some lengths both
	// vectors round by nearly half a step, and use up the slack.
	spare := 1.0
	for _, dim := range append(rng.Perm(400), 14499, special.MaxScreen-1) {
		signs := func(i, j int) float64 { return float64(1 - 2*((i+j/3)%2)) }
		spare16, _ := tightest(t, testkit.Generate[T](2, dim+1, signs), testkit.Generate[T](2, dim+1, signs))
		spare = min(spare, spare16)
	}
	if spare > 0.1 {
		t.Errorf("no bound came nearer than %.2f of its slack", spare)
	}

	// One element sets the 8-bit step, and the others lie almost half of it off. The query is along their error.
	points := testkit.Generate[T](2, 400, func(i, j int) float64 { return float64(1-2*i) * []float64{127, 3.49}[min(j, 1)] })
	queries := testkit.Generate[T](2, 400, func(i, j int) float64 { return float64((1 - 2*i) * min(j, 1) * 50) })
	if _, spare8 := tightest(t, points, queries); spare8 > 0.1 {
		t.Errorf("no 8-bit bound came nearer than %.2f of its slack", spare8)
	}
}

func TestQuantizesOnlyWhereItPrunes(t *testing.T) {
	for _, shape := range testkit.Shapes {
		want, known := map[string]bool{"normal": true, "offset": true, "far clusters": false, "outlier": false, "line": false, "huge": false}[shape.Name]
		if !known {
			continue
		}
		f := newFlat(testkit.Draw[float32](shape, testkit.Rand(2), 600, 128))
		if got := f.points16 != nil; got != (want && newCostModel(f.points, 1).quantizingPays()) {
			t.Errorf("%s: quantised = %v", shape.Name, got)
		}
	}
}

func TestEightBitsOnlyWhereTheyPrune(t *testing.T) {
	rng := testkit.Rand(3)
	for spike, want := range map[float64]bool{0: true, 40: false} {
		f := newFlat(testkit.Generate[float32](600, 128, func(i, j int) float64 {
			if i+j == 0 {
				return spike
			}
			return rng.Float64()
		}))
		if pays := newCostModel(f.points, 1).quantizingPays(); (f.points16 != nil) != pays || (f.points8 != nil) != (want && pays) {
			t.Errorf("with one element of %v, there are 16-bit points: %v, and 8-bit ones: %v", spike, f.points16 != nil, f.points8 != nil)
		}
		if row := newSearcher[float32](f, 1, 1).quantizedRow; f.points8 != nil && row.quantizedPoints != f.points8 {
			t.Error("a single query does not use the 8-bit points")
		}
	}
}

// Near ties send queries down every route, and 16 and 8 bits disagree on which.
func TestQuantizersGiveTheSameBits(t *testing.T) {
	testkit.Both(t, testQuantizersGiveTheSameBits[float32], testQuantizersGiveTheSameBits[float64])
}

func testQuantizersGiveTheSameBits[T kernel.Float](t *testing.T) {
	rng := testkit.Rand(4)
	for _, shape := range testkit.Shapes {
		for _, n := range []int{7, 100, simd.MaxSelect + 40} {
			points, queries := testkit.Draw[T](shape, rng, n, 67), testkit.Draw[T](shape, rng, kernel.Lanes[T](), 67)
			checkSameBitsAlone(t, NewQuantized(points, true), queries)
		}
	}
}
