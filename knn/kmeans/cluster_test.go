package kmeans

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn"
	"github.com/localcode/localcode/testkit"
)

// plainNearest compares every row with every centre.
func plainNearest[T kernel.Float](rows, centers blas.Matrix[T]) (nearest []int32, inertia float64) {
	for i := range rows.Rows {
		best, least := 0, math.Inf(1)
		for c := range centers.Rows {
			if d := kernel.SqDist64(rows.Row(i), centers.Row(c)); d < least {
				best, least = c, d
			}
		}
		nearest, inertia = append(nearest, int32(best)), inertia+least
	}
	return nearest, inertia
}

// plainLloyd is the textbook iteration. No cluster may become empty.
func plainLloyd[T kernel.Float](rows, centers blas.Matrix[T], iterations int) (_ blas.Matrix[T], converged bool) {
	var previous []int32
	for range iterations {
		nearest, _ := plainNearest(rows, centers)
		if slices.Equal(nearest, previous) {
			return centers, true
		}
		sums, counts := blas.NewMatrix[float64](centers.Rows, rows.Cols), make([]float64, centers.Rows)
		for i, c := range nearest {
			counts[c]++
			for j, v := range rows.Row(i) {
				sums.Row(int(c))[j] += float64(v)
			}
		}
		centers = testkit.Generate[T](centers.Rows, rows.Cols, func(c, j int) float64 { return sums.Row(c)[j] / counts[c] })
		previous = nearest
	}
	return centers, false
}

func checkResult[T kernel.Float](t *testing.T, name string, rows blas.Matrix[T], got Result[T]) {
	t.Helper()
	nearest, inertia := plainNearest(rows, got.Centers)
	if !slices.Equal(got.Nearest, nearest) {
		t.Errorf("%s: some row is not with its nearest centre", name)
	}
	testkit.Close(t, name+": inertia", []float64{got.Inertia}, []float64{inertia}, 1e-12*inertia)
}

func TestCluster(t *testing.T) { testkit.Both(t, testCluster[float32], testCluster[float64]) }

func testCluster[T kernel.Float](t *testing.T) {
	const k = tracked + 2
	rng := testkit.Rand(5)
	normal := testkit.Normal[T](rng, 1100, 3)
	for name, test := range map[string]struct {
		rows      blas.Matrix[T]
		opt       Options
		converged bool
	}{
		"to the end": {normal, Options{Iterations: 500}, true},
		"cut short":  {normal, Options{Iterations: 1}, false},
		"a sample":   {normal, Options{Iterations: 500, MaxRows: 100}, true},
		"long rows":  {testkit.Normal[T](rng, 300, 260), Options{Iterations: 2}, false},
		"ties":       {testkit.Generate[T](600, 2, func(int, int) float64 { return float64(rng.IntN(7)) }), Options{MaxRows: k}, true},
		"huge":       {testkit.Generate[T](300, 2, func(int, int) float64 { return 3e38 * rng.Float64() }), Options{Iterations: 1}, false},
		"few rows":   {testkit.Matrix[T](1, 0, 0, 1), Options{}, true},
	} {
		start := testkit.Normal[T](rng, k, test.rows.Cols)
		run := func(workers int) [2]Result[T] {
			test.opt.Workers = workers
			return [2]Result[T]{testkit.Must(Cluster(t.Context(), test.rows, k, test.opt)), testkit.Must(ClusterFrom(t.Context(), test.rows, start, test.opt))}
		}
		got := run(1)
		checkResult(t, name, test.rows, got[0])
		checkResult(t, name+", from a start", test.rows, got[1])
		testkit.Close(t, name+": centres", got[0].Centers.Data, testkit.Must(Fit(t.Context(), test.rows, k, test.opt)).Data, 0)
		if got[0].Converged != test.converged || got[1].Centers.Rows != k {
			t.Errorf("%s: converged is %v, and %d of the start are left", name, got[0].Converged, got[1].Centers.Rows)
		}
		if !reflect.DeepEqual(run(3), got) || !reflect.DeepEqual(run(16), got) {
			t.Errorf("%s: the workers changed the result", name)
		}
	}
}

func TestClusterFrom(t *testing.T) {
	testkit.Both(t, testClusterFrom[float32], testClusterFrom[float64])
}

func testClusterFrom[T kernel.Float](t *testing.T) {
	rows := testkit.Normal[T](testkit.Rand(6), 400, 3)
	before, start := rows.Clone(), rows.Slice(10, 17)
	for _, iterations := range []int{1, 3, 500} {
		got := testkit.Must(ClusterFrom(t.Context(), rows, start, Options{Iterations: iterations}))
		want, converged := plainLloyd(rows, start, iterations)
		testkit.Close(t, "centres", got.Centers.Data, want.Clone().Data, 32*fp.Roundoff[T]())
		testkit.Close(t, "rows and start", rows.Clone().Data, before.Data, 0)
		if got.Converged != converged {
			t.Errorf("%d iterations: converged is %v", iterations, got.Converged)
		}
	}
	got := testkit.Must(ClusterFrom(t.Context(), testkit.Matrix[T](1, 0, 0, 5), testkit.Matrix[T](1, 0, 0, 99), Options{}))
	testkit.Close(t, "idle centres", got.Centers.Data, []T{0, 5, 99}, 0)
}

func TestClusterErrors(t *testing.T) {
	rows := testkit.Normal[float64](testkit.Rand(7), 50, 2)
	for name, test := range map[string]struct {
		start blas.Matrix[float64]
		want  error
	}{
		"none":        {blas.Matrix[float64]{}, knn.ErrShape},
		"other width": {testkit.Matrix[float64](3, 1, 2, 3), knn.ErrShape},
		"cut short":   {blas.Matrix[float64]{Rows: 2, Cols: 2, Stride: 2, Data: []float64{1, 2, 3}}, knn.ErrShape},
		"NaN":         {testkit.Matrix[float64](2, 1, math.NaN()), knn.ErrNotFinite},
		"too large":   {testkit.Matrix[float64](2, 1, 1e200), knn.ErrRange},
	} {
		if _, err := ClusterFrom(t.Context(), rows, test.start, Options{}); !errors.Is(err, test.want) || !strings.HasPrefix(err.Error(), "starting centres") {
			t.Errorf("%s: got %v", name, err)
		}
	}

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	check := func(ctx context.Context, rows blas.Matrix[float64], opt Options, want error) {
		_, seeded := Cluster(ctx, rows, 3, opt)
		_, given := ClusterFrom(ctx, rows, blas.NewMatrix[float64](3, 2), opt)
		if !errors.Is(seeded, want) || !errors.Is(given, want) {
			t.Errorf("got %v and %v, want %v", seeded, given, want)
		}
	}
	check(ended, rows, Options{}, context.Canceled)
	check(t.Context(), rows, Options{MaxRows: 2}, knn.ErrSetting)
	check(t.Context(), blas.Matrix[float64]{}, Options{}, knn.ErrShape)
}

// An outlier that is too mild to repay a centre must not take one from the clusters.
func TestMildOutlierGetsNoCenter(t *testing.T) {
	rng := testkit.Rand(1)
	rows := testkit.Generate[float32](1<<15, 3, func(i, j int) float64 {
		return 0.05*rng.NormFloat64() + 2*float64(i%2*(1-min(j, 1)))
	})
	rows.Row(0)[2] = 70
	for seed := range uint64(3) {
		if result := testkit.Must(Cluster(t.Context(), rows, 2, Options{Seed: seed})); result.Inertia > 6000 {
			t.Errorf("seed %d: an inertia of %v, at %v", seed, result.Inertia, result.Centers.Data)
		}
	}
}

func TestSampleOfRepeatingRows(t *testing.T) {
	rows := testkit.Generate[float64](3<<14, 1, func(i, _ int) float64 { return float64(i % 3 / 2) })
	testkit.Close(t, "the mean", testkit.Must(Fit(t.Context(), rows, 1, Options{})).Data, []float64{1.0 / 3}, 0.02)
}

// Row 1 starts in the first cluster and then leaves it.
func TestNarrowColumnOutlivesAnOutlier(t *testing.T) {
	rows := testkit.Generate[float32](202, 2, func(i, j int) float64 {
		return []float64{2000 * float64(i%2*2-1), 0x1p-50 * float64(1+i%2)}[j]
	})
	copy(rows.Row(1), []float32{0, 3000})
	copy(rows.Row(201), []float32{0, 4000})
	result := testkit.Must(ClusterFrom(t.Context(), rows, testkit.Matrix[float32](2, 0, 0, 0, 7000), Options{}))
	if got := result.Centers.Row(0)[1]; got != 0x1p-50*float32(101+2*99)/200 {
		t.Errorf("the narrow column has a mean of %v", got)
	}
}
