package knn_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/lanesearch"
	"github.com/localcode/localcode/internal/oracle"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn"
	"github.com/localcode/localcode/testkit"
)

func indexes[T kernel.Float](points blas.Matrix[T]) []knn.Index[T] {
	return []knn.Index[T]{testkit.Must(knn.NewFlat(points)), knn.NewQuantized(points, false), knn.NewQuantized(points, true), knn.NewScan(points), testkit.Must(knn.NewVPTree(points))}
}

// eachSearch runs the queries through each of the indexes, singly and as a batch, and
// passes each result to check.
func eachSearch[T kernel.Float](t *testing.T, all []knn.Index[T], queries blas.Matrix[T], k int, check func(how string, query int, index []int32, sqDist []T, slack float64)) {
	t.Helper()
	for _, index := range all {
		inBatch, alone := fmt.Sprintf("%T.SearchBatch", index), fmt.Sprintf("%T.Search", index)
		batch, one := testkit.Must(index.NewNeighbors(queries.Rows, k)), testkit.Must(index.NewNeighbors(1, k))
		ranked := testkit.Must(index.NewNeighbors(queries.Rows, k))
		testkit.NoError(t, index.SearchBatch(batch, queries))
		testkit.NoError(t, index.Rank(ranked, queries))
		if !slices.Equal(ranked.Index, batch.Index) {
			t.Fatalf("%T: Rank and SearchBatch differ", index)
		}
		for i := range queries.Rows {
			near, sqDist := batch.Row(i)
			check(inBatch, i, near, sqDist, batch.Slack[i])
			testkit.NoError(t, index.Search(one, queries.Row(i)))
			check(alone, i, one.Index, one.SqDist, one.Slack[0])

			// Apart from a shared error, the estimates are within their slack.
			_, estimates := ranked.Row(i)
			for j := range estimates {
				gap := (float64(estimates[j]) - float64(estimates[0])) - (float64(sqDist[j]) - float64(sqDist[0]))
				if math.Abs(gap) > 2*(ranked.Slack[i]+batch.Slack[i]) {
					t.Fatalf("%T: query %d: estimates %v ± %g of %v", index, i, estimates, ranked.Slack[i], sqDist)
				}
			}
		}
	}
}

func checkAgainstBruteForce[T kernel.Float](t *testing.T, points, queries blas.Matrix[T], ks ...int) {
	t.Helper()
	densePoints, denseQueries := testkit.Dense(points), testkit.Dense(queries)
	order := make([][]int, queries.Rows)
	for i := range order {
		order[i] = oracle.Rank(densePoints, denseQueries.RawRowView(i))
	}
	all := indexes(points)
	for _, k := range ks {
		eachSearch(t, all, queries, k, func(how string, i int, index []int32, sqDist []T, slack float64) {
			want := order[i][:min(k, points.Rows)]
			if !slices.EqualFunc(index, want, func(a int32, b int) bool { return int(a) == b }) {
				t.Fatalf("%s on %d×%d, query %d: got %v, want %v", how, points.Rows, points.Cols, i, index, want)
			}
			if !slices.IsSorted(sqDist) || sqDist[0] < 0 {
				t.Fatalf("%s, query %d: distances %v", how, i, sqDist)
			}
			for j, point := range want {
				d := oracle.SqDist(denseQueries.RawRowView(i), densePoints.RawRowView(point))
				if d < fp.Huge[T]()/2 && !(math.Abs(float64(sqDist[j])-d) <= min(slack, 1e-4*d+1e-30)) {
					t.Fatalf("%s, query %d: distance %d is %v ± %g, want %v", how, i, j, sqDist[j], slack, d)
				}
			}
		})
	}
}

func TestShapes(t *testing.T) { testkit.Both(t, testShapes[float32], testShapes[float64]) }

func testShapes[T kernel.Float](t *testing.T) {
	for _, shape := range testkit.SlowShapes() {
		t.Run(shape.Name, func(t *testing.T) {
			t.Parallel()
			rng := testkit.Rand(1)
			for _, size := range [][2]int{{1, 1}, {2, 3}, {33, 1}, {100, 16}, {70, 301}, {1024, 3}, {1025, 7}, {testkit.Size(3300, 2100), 2}} {
				points := testkit.Draw[T](shape, rng, size[0], size[1])
				queries := testkit.Draw[T](shape, rng, testkit.Size(37, 9), size[1])
				copy(queries.Row(4), points.Row(points.Rows/2))
				checkAgainstBruteForce(t, points, queries, 1, 10, 40)
			}
		})
	}
}

func TestEveryPointAsNeighbor(t *testing.T) {
	rng := testkit.Rand(2)
	checkAgainstBruteForce(t, testkit.Normal[float32](rng, 1100, 4), testkit.Normal[float32](rng, 3, 4), 1023, 1024, 1100)
}

// Points on a sphere about the query differ in distance by rounding alone.
func TestNearTies(t *testing.T) { testkit.Both(t, testNearTies[float32], testNearTies[float64]) }

func testNearTies[T kernel.Float](t *testing.T) {
	rng := testkit.Rand(3)
	for _, size := range [][2]int{{200, 2}, {200, 256}, {2500, 5}} {
		for _, offset := range []T{0, 3} {
			points, query := testkit.Normal[T](rng, size[0], size[1]), blas.NewMatrix[T](1, size[1])
			for i := range points.Rows {
				kernel.Normalize(points.Row(i))
				points.Row(i)[0] = max(points.Row(i)[0], -points.Row(i)[0]) + offset
			}
			query.Data[0] = offset
			checkAgainstBruteForce(t, points, query, 1, 10)
		}
	}
}

// On a line, the triangle inequality is an equality, and a tree that ignored
// rounding would prune the lower index of a tie.
func TestTiesOnALine(t *testing.T) {
	for _, step := range []float64{1, 3, 7} {
		points := testkit.Generate[float64](4000, 3, func(i, _ int) float64 { return 1e7*float64(i%2) + step*float64(i*37%4000) })
		queries := testkit.Generate[float64](2000, 3, func(i, _ int) float64 { return step * float64(2*i+1) })
		tree := testkit.Must(knn.NewVPTree(points))
		flat := testkit.Must(knn.NewFlat(points))
		got, want := testkit.Must(tree.NewNeighbors(2000, 1)), testkit.Must(flat.NewNeighbors(2000, 1))
		testkit.NoError(t, errors.Join(tree.SearchBatch(got, queries), flat.SearchBatch(want, queries)))
		if !slices.Equal(got.Index, want.Index) {
			t.Errorf("step %v: the tree and the flat index differ", step)
		}
	}
}

// Just where float32 overflows, rounding decides whether an estimate is finite.
func TestTiesAtOverflow(t *testing.T) {
	points := testkit.Normal[float32](testkit.Rand(8), 3000, 40)
	for i := range points.Rows {
		kernel.Normalize(points.Row(i))
		kernel.Rescale(points.Row(i), points.Row(i), 0, 0x1p64)
	}
	checkAgainstBruteForce(t, points, blas.NewMatrix[float32](1, 40), 1000)
}

func TestRealData(t *testing.T) {
	for _, d := range testkit.Datasets {
		t.Run(d.Name, func(t *testing.T) {
			rows := testkit.Load[float32](t, d, 2100)
			checkAgainstBruteForce(t, rows.Slice(0, 2000), rows.Slice(2000, 2100), 10)
		})
	}
}

func TestCases(t *testing.T) { testkit.Both(t, testCases[float32], testCases[float64]) }

func testCases[T kernel.Float](t *testing.T) {
	const far = 1e6
	three, threeFar := []float64{6, 8, 3, 4, 0, 0}, []float64{far + 6, far + 8, far + 3, far + 4, far, far}
	for name, test := range map[string]struct {
		points, query []float64
		k             int
		index         []int32
		sqDist        []T
	}{
		"offset":          {threeFar, []float64{far, far}, 3, []int32{2, 1, 0}, []T{0, 25, 100}},
		"near cluster":    {slices.Concat(three, threeFar), []float64{0, 0}, 3, []int32{2, 1, 0}, []T{0, 25, 100}},
		"far cluster":     {slices.Concat(three, threeFar), []float64{far, far}, 3, []int32{5, 4, 3}, []T{0, 25, 100}},
		"duplicates":      {[]float64{1, 2, 7, 7, 4, 0, 7, 7, 9, 3}, []float64{7, 7}, 2, []int32{1, 3}, []T{0, 0}},
		"tie":             {[]float64{0, 0, 0, 1, 0, 2}, []float64{0, 1}, 3, []int32{1, 0, 2}, []T{0, 1, 1}},
		"k beyond points": {three, []float64{0, 0}, 6, []int32{2, 1, 0}, []T{0, 25, 100}},
		"near points":     {[]float64{4097, -9000}, []float64{4096}, 1, []int32{0}, []T{1}},
		"cancellation": {[]float64{61.25, 71.5, -65.75, 0, 0, 0}, []float64{61.25, 71.5078125, -65.734375}, 1,
			[]int32{0}, []T{3.0517578125e-4}},
	} {
		for _, rows := range []int{1, 19, 20, 1024} {
			dim := len(test.query)
			points, queries := testkit.Matrix[T](dim, test.points...), testkit.Matrix[T](dim, slices.Repeat(test.query, rows)...)
			eachSearch(t, indexes(points), queries, test.k, func(how string, _ int, index []int32, sqDist []T, _ float64) {
				if !slices.Equal(index, test.index) || !slices.Equal(sqDist, test.sqDist) {
					t.Fatalf("%s, %s: got %v at %v, want %v at %v", name, how, index, sqDist, test.index, test.sqDist)
				}
			})
		}
	}
}

// A build that went quadratic here would outlast the test run.
func TestIdenticalPoints(t *testing.T) {
	testkit.Both(t, testIdenticalPoints[float32], testIdenticalPoints[float64])
}

func testIdenticalPoints[T kernel.Float](t *testing.T) {
	points := testkit.Generate[T](100000, 2, func(int, int) float64 { return 7 })
	checkAgainstBruteForce(t, points, testkit.Matrix[T](2, 7, 7, 1, 2), 3)
}

func TestNewChoosesByIntrinsicDimension(t *testing.T) {
	rng := testkit.Rand(4)
	line := testkit.Generate[float32](16384, 32, func(i, j int) float64 { return float64(i * j) })
	for name, test := range map[string]struct {
		points blas.Matrix[float32]
		tree   bool
	}{
		"few points":         {testkit.Normal[float32](rng, 32, 2), false},
		"3 dimensions":       {testkit.Normal[float32](rng, 16384, 3), true},
		"32 dimensions":      {testkit.Normal[float32](rng, 16384, 32), false},
		"line in 32 columns": {line, true},
	} {
		if tree := testkit.Must(knn.New(test.points, 10)).String() == "VP-tree"; tree != test.tree {
			t.Errorf("%s: tree = %v", name, tree)
		}
	}
}

func TestBadData(t *testing.T) { testkit.Both(t, testBadData[float32], testBadData[float64]) }

func testBadData[T kernel.Float](t *testing.T) {
	rng := testkit.Rand(5)
	points := testkit.Normal[T](rng, 50, 9)
	values := map[float64]error{math.NaN(): knn.ErrNotFinite, math.Inf(1): knn.ErrNotFinite, math.Inf(-1): knn.ErrNotFinite}
	if kernel.Bits[T]() == 64 {
		values[-1e141] = knn.ErrRange
	}
	for value, kind := range values {
		check := func(err error, row int) {
			t.Helper()
			if e, ok := errors.AsType[*knn.RowError](err); !ok || e.Row != row || e.Col != 8 || !errors.Is(err, kind) {
				t.Errorf("%v in row %d: got %v", value, row, err)
			}
		}
		bad := points.Clone()
		bad.Row(21)[8], bad.Row(22)[0] = T(value), T(value)
		_, err := knn.New(bad, 1)
		check(err, 21)
		_, err = knn.NewFlat(bad)
		check(err, 21)
		_, err = knn.NewVPTree(bad)
		check(err, 21)
		for _, index := range indexes(points) {
			found := testkit.Must(index.NewNeighbors(bad.Rows, 1))
			check(index.Search(found, bad.Row(21)), 0)
			check(index.SearchBatch(found, bad), 21)
			for i, nearest := range found.Index[:21] {
				if int(nearest) != i || found.SqDist[i] != 0 {
					t.Errorf("%T: row %d, before the bad one, found %d", index, i, nearest)
				}
			}
		}
	}
}

func TestSearcherRanksOneQuery(t *testing.T) {
	points := testkit.Normal[float32](testkit.Rand(1), 50, 3)
	for _, index := range indexes(points) {
		searcher, found := index.(lanesearch.Index[float32]).NewSearcher(2)
		if err := searcher.Rank(points.Row(7)); err != nil || found.Index[0] != 7 {
			t.Errorf("%T: found %d, with the error %v", index, found.Index[0], err)
		}
	}
}

func TestBadArguments(t *testing.T) {
	points := testkit.Normal[float32](testkit.Rand(6), 5, 3)
	for _, bad := range []blas.Matrix[float32]{{}, {Rows: 2}, {Rows: 2, Cols: 2, Stride: 2, Data: make([]float32, 3)}} {
		if _, err := knn.New(bad, 1); !errors.Is(err, knn.ErrShape) {
			t.Errorf("%+v: got %v", bad, err)
		}
	}
	if _, err := knn.New(points, 0); !errors.Is(err, knn.ErrSetting) {
		t.Errorf("k = 0: got %v", err)
	}
	all := indexes(points)
	for i, index := range all {
		if _, err := index.NewNeighbors(1, 0); !errors.Is(err, knn.ErrSetting) {
			t.Errorf("%T, k = 0: got %v", index, err)
		}
		found := testkit.Must(index.NewNeighbors(2, 2))
		for name, err := range map[string]error{
			"dimension":       index.Search(found, make([]float32, 4)),
			"too many rows":   index.SearchBatch(found, points),
			"no Neighbors":    index.Search(nil, points.Row(0)),
			"other Neighbors": all[(i+1)%len(all)].Search(found, points.Row(0)),
		} {
			if !errors.Is(err, knn.ErrShape) {
				t.Errorf("%T, %s: got %v", index, name, err)
			}
		}
	}
}

func TestSearchAllocatesNothing(t *testing.T) {
	for _, shape := range testkit.Shapes[:6] {
		points := testkit.Draw[float32](shape, testkit.Rand(7), 1500, 5)
		for _, index := range indexes(points) {
			found := testkit.Must(index.NewNeighbors(40, 10))
			if allocs := testing.AllocsPerRun(2, func() {
				testkit.NoError(t, index.Search(found, points.Row(0)))
				testkit.NoError(t, index.SearchBatch(found, points.Slice(0, 40)))
			}); allocs != 0 {
				t.Errorf("%T on %s: %v allocations", index, shape.Name, allocs)
			}
		}
	}
}
