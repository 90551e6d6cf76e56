package kmeans

import (
	"math"
	"testing"

	"github.com/localcode/localcode/testkit"
)

// Each order of three seeds comes as often as k-means++ says. Beside the far row, most draws are rejected.
func TestSeedDistribution(t *testing.T) {
	draws, rng := testkit.Size(20000, 2000), testkit.Rand(1)
	for _, points := range [][]float64{{0, 1, 3, 7}, {0, 1, 3, 12}, {0, 1, 3, 1000}} {
		rows, counts := testkit.Matrix[float64](1, points...), map[[3]float64]int{}
		for range draws {
			counts[[3]float64(testkit.Must(seed(t.Context(), rows, 3, rng, Options{Workers: 1})).Data)]++
		}
		chance := func(next, a, b float64) float64 {
			weight, total := func(x float64) float64 { return min((x-a)*(x-a), (x-b)*(x-b)) }, 0.0
			for _, x := range points {
				total += weight(x)
			}
			return weight(next) / total
		}
		for n := range 64 {
			a, b, c := points[n/16], points[n/4%4], points[n%4]
			want := float64(draws) / 4 * chance(b, a, a) * chance(c, a, b)
			if got := counts[[3]float64{a, b, c}]; math.Abs(float64(got)-want) > 5*math.Sqrt(want)+min(want*1e9, 2) {
				t.Errorf("%v, %v and %v came %d times, want about %.1f", a, b, c, got, want)
			}
		}
	}
}

// On this grid k-means++ and Lloyd's iteration alone leave some blob without a centre, for most seeds.
func TestMergesAvoidLocalOptima(t *testing.T) {
	var blobs []blob
	for i := range 25 {
		blobs = append(blobs, blob{200, float64(i / 5 * 14), float64(i % 5 * 14)})
	}
	blobs = append(blobs, blob{1, 5000, 0}) // which the sample will lack
	rows := drawBlobs[float32](blobs...)
	for seed := range testkit.Size[uint64](10, 2) {
		checkServed(t, "grid", testkit.Must(Cluster(t.Context(), rows, len(blobs), Options{Seed: seed})), blobs)
	}
}

func TestMergeDown(t *testing.T) {
	// The nearest two are too large to merge.
	centers, sizes := testkit.Matrix[float32](1, 0, 1, 10, 14, 17, 50), []int{900, 900, 1, 2, 1, 0}
	got := testkit.Must(mergeDown(t.Context(), centers, sizes, 3))
	testkit.Close(t, "centres", got.Data, []float32{0, 1, 13.75}, 0)
}
