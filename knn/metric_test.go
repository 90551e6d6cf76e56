package knn_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/lanesearch"
	"github.com/localcode/localcode/internal/oracle"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn"
	"github.com/localcode/localcode/testkit"
)

// A metricIndex is an index with a brute-force search in its metric.
type metricIndex[T kernel.Float] struct {
	knn.Index[T]
	name  string
	brute bruteForce
}

// A bruteForce returns all the points in order of their distances from a query, and those distances.
type bruteForce func(query []float64) (order []int32, distances []float64)

// newBruteForce remembers its answers, so that the indexes of one metric can share them.
func newBruteForce[T kernel.Float](points blas.Matrix[T], distance func(x, v []float64) float64) bruteForce {
	type answer struct {
		query, distances []float64
		order            []int32
	}
	var answers []answer
	wide := testkit.Dense(points)
	return func(query []float64) ([]int32, []float64) {
		for _, a := range answers {
			if slices.Equal(a.query, query) {
				return a.order, a.distances
			}
		}
		order, distances := oracle.RankBy(distance, wide, query)
		answers = append(answers, answer{query, distances, order})
		return order, distances
	}
}

func everyMetric[T kernel.Float](points blas.Matrix[T]) []metricIndex[T] {
	all := []metricIndex[T]{
		{testkit.Must(knn.NewCosine(points)), "cosine", newBruteForce(points, oracle.CosineDistance)},
		{testkit.Must(knn.NewInnerProduct(points)), "inner product", newBruteForce(points, oracle.NegativeDot)},
	}
	euclidean := newBruteForce(points, oracle.SqDist)
	for _, index := range indexes(points) {
		all = append(all, metricIndex[T]{index, fmt.Sprintf("%T", index), euclidean})
	}
	return all
}

// check compares a batch, single searches and radius searches with brute force.
func (r metricIndex[T]) check(t *testing.T, what string, queries blas.Matrix[T], k int) {
	t.Helper()
	batch, one := testkit.Must(r.NewNeighbors(queries.Rows, k)), testkit.Must(r.NewNeighbors(1, k))
	testkit.NoError(t, r.SearchBatch(batch, queries))
	var matches knn.Matches[T]
	wide := testkit.Dense(queries)
	for i := range queries.Rows {
		what := fmt.Sprintf("%s, %s, k = %d, query %d", what, r.name, k, i)
		order, distances := r.brute(wide.RawRowView(i))
		testkit.NoError(t, r.Search(one, queries.Row(i)))
		index, got := batch.Row(i)
		if want := order[:batch.K]; !slices.Equal(index, want) || !slices.Equal(one.Index, want) {
			t.Fatalf("%s: got %v in a batch and %v alone, want %v", what, index, one.Index, want)
		}
		for j, d := range got {
			if math.Abs(distances[j]) < fp.Huge[T]()/4 && !(math.Abs(float64(d)-distances[j]) <= batch.Slack[i]) {
				t.Fatalf("%s: distance %v ± %v, want %v", what, d, batch.Slack[i], distances[j])
			}
		}
		last := batch.K - 1
		edge, rounded := distances[last], []float64{float64(got[last]), float64(one.SqDist[last])}
		for _, limit := range append(rounded, edge, math.Nextafter(edge, math.Inf(-1))) {
			testkit.NoError(t, r.Within(&matches, queries.Row(i), limit))
			n := 0
			for n < len(distances) && distances[n] <= limit {
				n++
			}
			if slices.Contains(rounded, limit) {
				n = max(n, batch.K)
			}
			// Only a search's rounding may bring in a point that lies beyond the limit.
			for n < len(matches.Index) && T(distances[n]-batch.Slack[i]) <= T(limit) {
				n++
			}
			if !slices.Equal(matches.Index, order[:n]) || !slices.Equal(matches.SqDist, distances[:n]) {
				t.Fatalf("%s: within %v got %v at %v, want %v at %v", what, limit, matches.Index, matches.SqDist, order[:n], distances[:n])
			}
		}
	}
}

func TestMetrics(t *testing.T) { testkit.Both(t, testMetrics[float32], testMetrics[float64]) }

func testMetrics[T kernel.Float](t *testing.T) {
	// Points, columns, queries and k. The queries end in a few, in a partial tile and beyond a block.
	sizes := [][4]int{{1, 1, 1, 3}, {600, 3, kernel.Lanes[T]() + 2, 40}, {530, 33, 12, 1}, {1100, 17, 3, 500}, {40, 6, 270, 5}}
	for _, shape := range testkit.SlowShapes() {
		t.Run(shape.Name, func(t *testing.T) {
			t.Parallel()
			for _, z := range sizes[:testkit.Size(5, 3)] {
				rng := testkit.Rand(1)
				points, queries := testkit.Draw[T](shape, rng, z[0], z[1]), testkit.Draw[T](shape, rng, z[2], z[1])
				clear(points.Row(z[0] / 2))
				clear(queries.Row(z[2] / 2))
				for _, r := range everyMetric(points) {
					r.check(t, shape.Name, queries, z[3])
				}
			}
		})
	}
}

func TestWithinAtTheEdge(t *testing.T) {
	testkit.Both(t, testWithinAtTheEdge[float32], testWithinAtTheEdge[float64])
}

func testWithinAtTheEdge[T kernel.Float](t *testing.T) {
	var matches knn.Matches[T]
	count := func(index knn.Index[T], query []T, limit float64) int {
		testkit.NoError(t, index.Within(&matches, query, limit))
		return len(matches.Index)
	}
	for _, index := range indexes(testkit.Matrix[T](1, 0)) {
		found := testkit.Must(index.NewNeighbors(1, 1))
		testkit.NoError(t, index.Search(found, []T{0.3}))
		limit := float64(found.SqDist[0])
		if count(index, []T{0.3}, limit) != 1 || count(index, []T{0.3}, limit*(1-4*fp.Roundoff[T]())) != 0 {
			t.Errorf("%T: the edge is not at %v", index, limit)
		}
		// Where nothing is rounded, the limit is sharp.
		if count(index, []T{5}, 25) != 1 || count(index, []T{5}, math.Nextafter(25, 0)) != 0 {
			t.Errorf("%T: the edge is not at 25", index)
		}
	}
}

func TestRowsTooLongToQuantize(t *testing.T) {
	rng := testkit.Rand(2)
	for _, r := range everyMetric(testkit.Normal[float32](rng, 40, special.MaxQuantized+1)) {
		r.check(t, "long", testkit.Normal[float32](rng, 2, special.MaxQuantized+1), 2)
	}
}

// Each element is just under half a step from an integer, and all round the same way. The error then nears its bound.
func TestWorstRounding(t *testing.T) {
	const dim = 64
	rng := testkit.Rand(3)
	draw := func(i, j int) float64 {
		if j == dim-1 { // it makes the length 32700
			return math.Sqrt(32700*32700 - (dim-1)*4087.49*4087.49)
		}
		return 4087.49 + 0.02*float64(i%2) + 1e-4*rng.Float64()
	}
	points := testkit.Generate[float64](200, dim, draw)
	for i := range points.Rows / 2 {
		kernel.Rescale(points.Row(i), points.Row(i), 0, -1) // the middle stays near 0
	}
	for _, r := range everyMetric(points) {
		r.check(t, "aligned", testkit.Generate[float64](2, dim, draw), 10)
	}
}

// Rounding brings point 1 nearer and takes point 99, the nearest, farther, each by most of the bound.
func TestOppositeRounding(t *testing.T) {
	points := testkit.Generate[float64](100, 64, func(i, j int) float64 {
		switch {
		case i == 0 && j == 0:
			return -32700 // it sets the scale to 1
		case i == 1:
			return []float64{5700.51, 0.51}[j/32]
		case i == 99:
			return []float64{0.49, 5700.49}[j/32] + 3*float64(j/63)
		}
		return 0
	})
	query := testkit.Generate[float64](1, 64, func(_, j int) float64 { return []float64{4087.51, 4087.49}[j/32] })
	metricIndex[float64]{testkit.Must(knn.NewInnerProduct(points)), "inner product", newBruteForce(points, oracle.NegativeDot)}.check(t, "opposite", query, 1)
}

// Permutations of one vector are near ties for these queries, so what a list holds depends on when it was reranked.
func TestScanBitsAreFixed(t *testing.T) {
	const n, dim, count = 3000, 24, 32
	queries := testkit.Generate[float32](count, dim, func(i, _ int) float64 { return 0.01 * float64(i+1) })
	for seed := range testkit.Size(12, 2) {
		rng := testkit.Rand(uint64(seed))
		base, points := testkit.Normal[float32](rng, 1, dim).Data, testkit.Normal[float32](rng, n, dim)
		for i := range n {
			row := points.Row(i)
			if kernel.Rescale(row, row, 0, 4.5-3*float32(i)/n); rng.IntN(8) == 0 {
				copy(row, base)
				rng.Shuffle(dim, func(a, b int) { row[a], row[b] = row[b], row[a] })
			}
		}
		index, k := knn.NewScan(points), []int{5, 70, 140}[seed%3]
		batch, one := testkit.Must(index.NewNeighbors(count, k)), testkit.Must(index.NewNeighbors(1, k))
		testkit.NoError(t, index.SearchBatch(batch, queries))
		for i := range count {
			testkit.NoError(t, index.Search(one, queries.Row(i)))
			near, sqDist := batch.Row(i)
			if !slices.Equal(near, one.Index) || !slices.Equal(sqDist, one.SqDist) || batch.Slack[i] != one.Slack[0] {
				t.Fatalf("seed %d: query %d differs alone", seed, i)
			}
		}
	}
}

func TestBatchCutShortLeavesNothing(t *testing.T) {
	points := testkit.Normal[float32](testkit.Rand(1), 100, 9)
	searcher, found := knn.NewScan(points).(lanesearch.Index[float32]).NewSearcher(1)
	for range 2 {
		if _, err := searcher.RankTile(points, 0); err != nil || found.Index[0] != 0 {
			t.Errorf("the first point found %d, with the error %v", found.Index[0], err)
		}
	}
}

func TestCosineIgnoresLength(t *testing.T) {
	points := testkit.Generate[float64](5, 2, func(i, j int) float64 {
		return [][]float64{{3e-320, 4e-320}, {-1e140, 0}, {0, 0}, {0, 1e-200}, {5e139, 0}}[i][j]
	})
	index := testkit.Must(knn.NewCosine(points))
	found := testkit.Must(index.NewNeighbors(1, 5))
	for _, x := range []float64{5e-324, 1, 1e140} {
		testkit.NoError(t, index.Search(found, []float64{x, 0}))
		if !slices.Equal(found.Index, []int32{4, 0, 2, 3, 1}) {
			t.Errorf("from %v: got %v", x, found.Index)
		}
		testkit.Close(t, "distances", found.SqDist, []float64{0, 0.4, 1, 1, 2}, 1e-15)
	}
}

func TestSearchAll(t *testing.T) {
	rng := testkit.Rand(4)
	points, queries := testkit.Normal[float32](rng, 300, 20), testkit.Normal[float32](rng, 600, 20)
	for _, r := range everyMetric(points) {
		if _, forced := r.Index.(knn.Quantized[float32]); forced {
			continue
		}
		for _, n := range []int{0, 1, 45, queries.Rows} {
			want, got := testkit.Must(r.NewNeighbors(n, 4)), testkit.Must(r.NewNeighbors(n, 4))
			testkit.NoError(t, r.SearchBatch(want, queries.Slice(0, n)))
			for _, workers := range []int{0, 1, 7} {
				clear(got.Index)
				testkit.NoError(t, knn.SearchAll(t.Context(), r.Index, got, queries.Slice(0, n), workers))
				if !slices.Equal(got.Index, want.Index) || !slices.Equal(got.SqDist, want.SqDist) || !slices.Equal(got.Slack, want.Slack) {
					t.Errorf("%s: %d queries differ on %d workers", r.name, n, workers)
				}
			}
			if n < queries.Rows {
				continue
			}
			bad := queries.Clone()
			bad.Row(301)[2], bad.Row(500)[0] = float32(math.NaN()), float32(math.Inf(1))
			clear(got.Index)
			e, ok := errors.AsType[*knn.RowError](knn.SearchAll(t.Context(), r.Index, got, bad, 3))
			if !ok || e.Row != 301 || e.Col != 2 || !slices.Equal(got.Index[:301*4], want.Index[:301*4]) {
				t.Errorf("%s: got %v, or wrong rows before it", r.name, e)
			}
		}
	}
}

// A countdownContext is a context that ends once it has been asked a number of times.
type countdownContext struct {
	context.Context //nolint:containedctx // it is one
	left            atomic.Int32
}

func (c *countdownContext) Err() error {
	if c.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestSearchAllStopsWithinAPass(t *testing.T) {
	points := testkit.Normal[float32](testkit.Rand(5), 20000, 32)
	index, ctx := knn.NewScan(points), &countdownContext{Context: t.Context()}
	ctx.left.Store(5)
	if err := knn.SearchAll(ctx, index, testkit.Must(index.NewNeighbors(1, 1)), blas.NewMatrix[float32](1, points.Cols), 1); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestWithinChecksAndAllocatesNothing(t *testing.T) {
	points := testkit.Normal[float32](testkit.Rand(6), 700, 3)
	var matches knn.Matches[float32]
	for _, r := range everyMetric(points) {
		found := testkit.Must(r.NewNeighbors(40, 200))
		if allocs := testing.AllocsPerRun(4, func() {
			testkit.NoError(t, errors.Join(r.Within(&matches, points.Row(0), math.Inf(1)), r.SearchBatch(found, points.Slice(0, 40))))
		}); allocs != 0 || len(matches.Index) != points.Rows {
			t.Errorf("%s: %v allocations for %d matches", r.name, allocs, len(matches.Index))
		}
		for want, err := range map[error]error{
			knn.ErrSetting:   r.Within(&matches, points.Row(0), math.NaN()),
			knn.ErrShape:     r.Within(&matches, points.Row(0)[:2], 1),
			knn.ErrNotFinite: r.Within(&matches, []float32{0, float32(math.NaN()), 0}, 1),
		} {
			if !errors.Is(err, want) || len(matches.Index) > 0 {
				t.Errorf("%s: got %v and %d matches, want %v", r.name, err, len(matches.Index), want)
			}
		}
	}
}

func TestNewOnManyPoints(t *testing.T) {
	if testing.Short() {
		t.Skip("the points take 15 MB")
	}
	const n, dim = 20000, 192
	rng := testkit.Rand(7)
	along := func(i, j int) float64 { return math.Sin(float64(i*(j%8+1)) / n) }
	apart := func(i, _ int) float64 { return float64(i%2)*1e4 + rng.NormFloat64() }
	for name, c := range map[string]struct {
		points blas.Matrix[float32]
		want   string
	}{
		"normal":       {testkit.Normal[float32](rng, n, dim), map[bool]string{true: "flat", false: "scan"}[kernel.Active() == kernel.Portable]},
		"a curve":      {testkit.Generate[float32](n, dim, along), "vpTree"},
		"far clusters": {testkit.Generate[float32](n, dim, apart), map[bool]string{true: "flat", false: "vpTree"}[kernel.Active() == kernel.AVX512]},
	} {
		index := testkit.Must(knn.New(c.points, 10))
		if got := fmt.Sprintf("%T", index); got != "*knn."+c.want+"[float32]" {
			t.Errorf("%s: got %s, want a %s", name, got, c.want)
		}
		metricIndex[float32]{index, "New", newBruteForce(c.points, oracle.SqDist)}.check(t, name, c.points.Slice(7, 9), 10)
	}
}
