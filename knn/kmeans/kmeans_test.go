package kmeans

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/oracle"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn"
	"github.com/localcode/localcode/testkit"
)

// sorted returns the elements of m, with its rows in lexical order.
func sorted[T kernel.Float](m blas.Matrix[T]) []T {
	return slices.Concat(slices.SortedFunc(slices.Chunk(m.Clone().Data, m.Cols), slices.Compare)...)
}

func TestFewDistinctRows(t *testing.T) {
	testkit.Both(t, testFewDistinctRows[float32], testFewDistinctRows[float64])
}

func testFewDistinctRows[T kernel.Float](t *testing.T) {
	oneApart := testkit.Matrix[T](2, append(make([]float64, 2*248), 1, 1)...)
	for name, test := range map[string]struct {
		rows       blas.Matrix[T]
		k, maxRows int
		want       []T
	}{
		"one row apart":         {oneApart, 2, 0, []T{0, 0, 1, 1}},
		"missed by the sample":  {oneApart, 2, 5, []T{0, 0, 1, 1}},
		"more centres than any": {testkit.Matrix[T](1, 0, 0, 1, 1), 3, 0, []T{0, 1}},
		"more than rows":        {testkit.Matrix[T](1, 0.1, 0.1, 0.1), 100, 0, []T{0.1}},
		"near overflow":         {testkit.Matrix[T](1, -3e38, 3e38, 3e38), 2, 0, []T{-3e38, 3e38}},
		"near underflow":        {testkit.Matrix[T](1, 1e-30, 2e-30, 2e-30), 2, 0, []T{1e-30, 2e-30}},
	} {
		for seed := range uint64(10) {
			centers := testkit.Must(Fit(t.Context(), test.rows, test.k, Options{Seed: seed, MaxRows: test.maxRows}))
			testkit.Close(t, name, sorted(centers), test.want, 0)
		}
	}
}

func TestFindsSeparatedClusters(t *testing.T) {
	testkit.Both(t, testFindsSeparatedClusters[float32], testFindsSeparatedClusters[float64])
}

func testFindsSeparatedClusters[T kernel.Float](t *testing.T) {
	rng := testkit.Rand(1)
	center := func(i, j int) float64 { return 1e6 + 1000*float64(i%8) + float64(j) }
	rows := testkit.Generate[T](8000, 5, func(i, j int) float64 { return center(i, j) + rng.NormFloat64() })
	for _, maxRows := range []int{0, 2000} {
		centers := testkit.Must(Fit(t.Context(), rows, 8, Options{MaxRows: maxRows}))
		testkit.Close(t, "centres", sorted(centers), sorted(testkit.Generate[T](8, 5, center)), 0.3)
	}
}

// At convergence every centre is the mean of the rows nearest to it.
func TestConvergesToFixedPoint(t *testing.T) {
	testkit.Both(t, testConvergesToFixedPoint[float32], testConvergesToFixedPoint[float64])
}

func testConvergesToFixedPoint[T kernel.Float](t *testing.T) {
	rows, iterations := testkit.Normal[T](testkit.Rand(2), 900, 3), 0
	centers := testkit.Must(Fit(t.Context(), rows, 12, Options{Iterations: 500, Progress: func(done, _ int) { iterations = done - seedingSteps }}))
	if iterations < 2 || iterations == 500 {
		t.Fatalf("%d iterations", iterations)
	}
	sums, counts := blas.NewMatrix[float64](12, 3), make([]float64, 12)
	dense, denseCenters := testkit.Dense(rows), testkit.Dense(centers)
	for i := range rows.Rows {
		nearest := oracle.Rank(denseCenters, dense.RawRowView(i))[0]
		counts[nearest]++
		for j := range 3 {
			sums.Row(nearest)[j] += dense.At(i, j)
		}
	}
	for i := range sums.Data {
		sums.Data[i] /= counts[i/3]
	}
	testkit.Close(t, "centres", centers.Data, sums.Data, 32*fp.Roundoff[T]())
}

func TestRepairsEmptyClusters(t *testing.T) {
	rows := testkit.Matrix[float32](1, 0, 0, 1, 1, 10, 10, 50, 50)
	centers := testkit.Matrix[float32](1, 0, -100, -200, -300)
	testkit.Must(newClustering(rows, centers, Options{}).lloyd(t.Context(), Options{Iterations: 10}))
	testkit.Close(t, "centres", sorted(centers), []float32{0, 1, 10, 50}, 0)
}

func TestSeedFixesTheBytes(t *testing.T) {
	testkit.Both(t, testSeedFixesTheBytes[float32], testSeedFixesTheBytes[float64])
}

func testSeedFixesTheBytes[T kernel.Float](t *testing.T) {
	rows := testkit.Normal[T](testkit.Rand(3), 10000, 20)
	fit := func(seed uint64, workers int) []T {
		return testkit.Must(Fit(t.Context(), rows, 30, Options{Seed: seed, Workers: workers, Iterations: 4})).Data
	}
	want := fit(1, 1)
	for _, workers := range []int{2, 16} {
		testkit.Close(t, "centres", fit(1, workers), want, 0)
	}
	if slices.Equal(fit(2, 1), want) {
		t.Error("another seed gave the same centres")
	}
}

func TestErrors(t *testing.T) {
	rows := testkit.Normal[float32](testkit.Rand(4), 500, 4)
	for _, test := range []struct {
		k   int
		opt Options
	}{{0, Options{}}, {3, Options{Iterations: -1}}, {3, Options{MaxRows: 2}}} {
		if _, err := Fit(t.Context(), rows, test.k, test.opt); !errors.Is(err, knn.ErrSetting) {
			t.Errorf("%+v: got %v", test, err)
		}
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	iterations := 0
	_, err := Fit(ctx, rows, 20, Options{Progress: func(int, int) { iterations++; cancel() }})
	if !errors.Is(err, context.Canceled) || iterations != 1 {
		t.Errorf("cancelled: got %v after %d iterations", err, iterations)
	}

	if _, err := Fit(t.Context(), testkit.Matrix[float64](1, 0, 1e-170), 2, Options{}); !errors.Is(err, knn.ErrRange) {
		t.Errorf("distances that underflow: got %v", err)
	}

	rows.Row(321)[2] = float32(math.NaN())
	_, err = Fit(t.Context(), rows, 3, Options{MaxRows: 10})
	if e, ok := errors.AsType[*knn.RowError](err); !ok || e.Row != 321 || !errors.Is(err, knn.ErrNotFinite) {
		t.Errorf("NaN outside the sample: got %v", err)
	}
}
