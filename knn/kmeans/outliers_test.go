package kmeans

import (
	"fmt"
	"math"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/testkit"
)

// A blob is a number of normal rows around a point of the plane.
type blob struct {
	rows int
	x, y float64
}

func drawBlobs[T kernel.Float](blobs ...blob) (rows blas.Matrix[T]) {
	rng := testkit.Rand(8)
	rows = blas.NewMatrix[T](0, 2)
	for _, b := range blobs {
		for range b.rows {
			rows.Rows, rows.Data = rows.Rows+1, append(rows.Data, T(b.x+rng.NormFloat64()), T(b.y+rng.NormFloat64()))
		}
	}
	return rows
}

// checkServed requires that each blob's first row has a centre beside the blob.
func checkServed[T kernel.Float](t *testing.T, what string, got Result[T], blobs []blob) {
	t.Helper()
	first := 0
	for _, b := range blobs {
		if c := got.Centers.Row(int(got.Nearest[first])); math.Hypot(float64(c[0])-b.x, float64(c[1])-b.y) > 4 {
			t.Errorf("%s: %v has the centre %v", what, b, c)
		}
		first += b.rows
	}
}

func TestTenOutliers(t *testing.T) {
	blobs := []blob{{200000, 0, 0}, {200000, 20, 0}, {10, 5000, 0}}
	rows := drawBlobs[float32](blobs...)
	for seed := range testkit.Size[uint64](6, 1) {
		checkServed(t, fmt.Sprint("seed ", seed), testkit.Must(Cluster(t.Context(), rows, 3, Options{Seed: seed})), blobs)
	}
}

func TestRowsThatTheSampleLacks(t *testing.T) {
	testkit.Both(t, testRowsThatTheSampleLacks[float32], testRowsThatTheSampleLacks[float64])
}

func testRowsThatTheSampleLacks[T kernel.Float](t *testing.T) {
	for name, test := range map[string]struct{ served, unserved []blob }{
		"one group":          {served: []blob{{2000, 0, 0}, {2000, 20, 0}, {3, 5000, 0}}},
		"one row":            {served: []blob{{1, -5000, 0}, {4000, 0, 0}}},
		"between the others": {served: []blob{{2000, -3000, 0}, {3, 0, 0}, {2000, 3000, 0}}},
		"several groups":     {served: []blob{{4000, 0, 0}, {2, 900, 0}, {3, 0, 900}, {4, -900, 0}, {1, 0, -900}, {2, 900, 900}}},
		"hidden by a worse":  {served: []blob{{4000, 0, 0}, {3, 500, 0}, {1, 0, 1e6}}},
		"behind single rows": {[]blob{{4000, 0, 0}, {10, 38, 0}}, []blob{{1, -42, 0}, {1, -15, 40}, {1, -15, -40}}},
	} {
		rows, k := drawBlobs[T](append(test.served, test.unserved...)...), len(test.served)
		for seed := range testkit.Size[uint64](20, 3) {
			what, opt := fmt.Sprintf("%s, seed %d", name, seed), Options{Seed: seed, MaxRows: 200}
			got := testkit.Must(Cluster(t.Context(), rows, k, opt))
			checkServed(t, what, got, test.served)
			checkResult(t, what, rows, got)
			opt.Workers = 3
			testkit.Close(t, what, testkit.Must(Fit(t.Context(), rows, k, opt)).Data, got.Centers.Data, 0)
		}
	}
}

// A given centre is not idle just because the sample lacks its rows.
func TestClusterFromKeepsARareCluster(t *testing.T) {
	blobs := []blob{{3, 12, 0}, {2000, 0, 0}, {2, 0, 5000}, {2000, -20, 0}}
	rows, start := drawBlobs[float64](blobs...), testkit.Matrix[float64](2, 12, 0, 0, 0, 0, 5000, -20, 0)
	for seed := range uint64(10) {
		got := testkit.Must(ClusterFrom(t.Context(), rows, start, Options{Seed: seed, MaxRows: 200}))
		testkit.Close(t, "centres", got.Centers.Data, start.Clone().Data, 3)
	}
}
