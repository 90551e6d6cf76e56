package knn

import (
	"math"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/internal/testkit"
)

// tightest checks the screen's bounds on the distances from a tile of queries, and
// returns the least share of the slack that any of them had to spare.
func tightest[T kernel.Float](t *testing.T, points, queries blas.Matrix[T]) float64 {
	t.Helper()
	e, lanes, spare := newExpansion(points), kernel.Lanes[T](), 1.0
	s := newScreen(&e)
	if s == nil {
		return spare
	}
	screening, bounds := s.newScreening(), make([]T, points.Rows*lanes)
	missed := screening.load(queries, true)
	screening.bounds(bounds, 0, points.Rows)
	for l := range (kernel.FirstLanes(min(queries.Rows, lanes)) &^ missed).All {
		slack := s.slack(math.Sqrt(kernel.SqDist64(queries.Row(l), s.origin)))
		for i := range points.Rows {
			d, bound := kernel.SqDist64(queries.Row(l), points.Row(i)), float64(bounds[i*lanes+l])
			if !(d-2*slack <= bound && bound <= d) {
				t.Fatalf("%d columns: query %d, point %d: the bound is %v, want at most %g below %v", points.Cols, l, i, bound, 2*slack, d)
			}
			if bound > 0 {
				spare = min(spare, (d-bound)/slack)
			}
		}
	}
	return spare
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
	for _, dim := range append(rng.Perm(400), kernel.MaxScreen-1) {
		signs := func(i, j int) float64 { return float64(1 - 2*((i+j/3)%2)) }
		spare = min(spare, tightest(t, testkit.Generate[T](2, dim+1, signs), testkit.Generate[T](2, dim+1, signs)))
	}
	if spare > 0.1 {
		t.Errorf("no bound came nearer than %.2f of its slack", spare)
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
