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

// tightest checks the bounds of both screens on the distances from a tile of queries, and
// returns the least share of its slack that each had to spare.
func tightest[T kernel.Float](t *testing.T, points, queries blas.Matrix[T]) (fine, coarse float64) {
	t.Helper()
	e, lanes := newExpansion(points), kernel.Lanes[T]()
	s := newScreen(&e)
	if s == nil {
		return 1, 1
	}
	check := func(s *screen[T], query, bounds []T, stride int, spare *float64) {
		slack := s.slack(math.Sqrt(kernel.SqDist64(query, s.origin)))
		for i := range points.Rows {
			d, bound := kernel.SqDist64(query, points.Row(i)), float64(bounds[i*stride])
			if !(d-2*slack <= bound && bound <= d) {
				t.Fatalf("%d columns, coarse %v, point %d: the bound is %v, want at most %g below %v", points.Cols, s.coarse, i, bound, 2*slack, d)
			}
			if bound > 0 {
				*spare = min(*spare, (d-bound)/slack)
			}
		}
	}
	tile, bounds, one := s.newScreening(lanes), make([]T, points.Rows*lanes), make([]T, padded(points.Rows))
	missed := tile.load(queries)
	tile.bounds(bounds, 0, points.Rows)
	fine, coarse = 1, 1
	for lone, spare := range map[*screening[T]]*float64{s.newScreening(1): &fine, s.coarsened(&e).newScreening(1): &coarse} {
		for l := range min(queries.Rows, lanes) {
			if lone.loadOne(queries.Row(l)) == missed.Has(l) {
				t.Fatalf("query %d is in range alone or in a tile, but not both", l)
			}
			if !missed.Has(l) {
				lone.boundsOfOne(one, 0, points.Rows)
				check(lone.screen, queries.Row(l), one, 1, spare)
				check(s, queries.Row(l), bounds[l:], lanes, &fine)
			}
		}
	}
	return fine, coarse
}

func TestScreenBounds(t *testing.T) {
	testkit.Both(t, testScreenBounds[float32], testScreenBounds[float64])
}

func testScreenBounds[T kernel.Float](t *testing.T) {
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
		fine, _ := tightest(t, testkit.Generate[T](2, dim+1, signs), testkit.Generate[T](2, dim+1, signs))
		spare = min(spare, fine)
	}
	if spare > 0.1 {
		t.Errorf("no bound came nearer than %.2f of its slack", spare)
	}

	// One element sets the coarse step, and the others lie almost half of it off. The query is along their error.
	points := testkit.Generate[T](2, 400, func(i, j int) float64 { return float64(1-2*i) * []float64{127, 3.49}[min(j, 1)] })
	queries := testkit.Generate[T](2, 400, func(i, j int) float64 { return float64((1 - 2*i) * min(j, 1) * 50) })
	if _, coarse := tightest(t, points, queries); coarse > 0.1 {
		t.Errorf("no coarse bound came nearer than %.2f of its slack", coarse)
	}
}

func TestScreenOnlyWhereItResolves(t *testing.T) {
	for _, shape := range testkit.Shapes {
		want, known := map[string]bool{"normal": true, "offset": true, "far clusters": false, "outlier": false, "line": false, "huge": false}[shape.Name]
		if !known {
			continue
		}
		f := newFlat(testkit.Draw[float32](shape, testkit.Rand(2), 600, 128))
		if got := f.screen != nil; got != (want && newWorkload[float32](600, 128, 1).screenPays()) {
			t.Errorf("%s: screened = %v", shape.Name, got)
		}
	}
}

func TestCoarseScreenOnlyWhereItResolves(t *testing.T) {
	rng := testkit.Rand(3)
	for spike, want := range map[float64]bool{0: true, 40: false} {
		f := newFlat(testkit.Generate[float32](600, 128, func(i, j int) float64 {
			if i+j == 0 {
				return spike
			}
			return rng.Float64()
		}))
		if pays := newWorkload[float32](600, 128, 1).screenPays(); (f.screen != nil) != pays || (f.coarse != nil) != (want && pays) {
			t.Errorf("with one element of %v, there is a screen: %v, and a coarse one: %v", spike, f.screen != nil, f.coarse != nil)
		}
		if lone := newSearcher[float32](f, 1, 1).lone; f.coarse != nil && lone.screen != f.coarse {
			t.Error("a single query does not use the coarse screen")
		}
	}
}

// Near ties send queries down every route, and the screens disagree on which.
func TestScreensGiveTheSameBits(t *testing.T) {
	testkit.Both(t, testScreensGiveTheSameBits[float32], testScreensGiveTheSameBits[float64])
}

func testScreensGiveTheSameBits[T kernel.Float](t *testing.T) {
	rng := testkit.Rand(4)
	for _, shape := range testkit.Shapes {
		for _, n := range []int{7, 100, simd.MaxSelect + 40} {
			points, queries := testkit.Draw[T](shape, rng, n, 67), testkit.Draw[T](shape, rng, kernel.Lanes[T](), 67)
			checkSameBitsAlone(t, NewScreened(points, true), queries)
		}
	}
}
