package knn

import (
	"testing"

	"github.com/localcode/localcode/testkit"
)

// Rows in a repeating order must not pass for those of one phase.
func TestSamplesSeeEveryPhase(t *testing.T) {
	const period, n = 8, 8*512 - 1
	phases := testkit.Generate[float32](n, 1, func(i, _ int) float64 { return float64(i % period) })
	testkit.Close(t, "origin", newScan(phases, euclidean).origin, []float64{(period - 1) / 2.0}, 0.5)

	// One phase is spread out. The others lie in tight clusters, which integers cannot resolve.
	rng := testkit.Rand(1)
	points := testkit.Generate[float32](n, 8, func(i, _ int) float64 {
		if i%period == 0 {
			return 1e4 * rng.NormFloat64()
		}
		return 1e4*float64(i%2) + rng.NormFloat64()
	})
	if newScan(points, euclidean).prunesWell(10) {
		t.Error("a scan claims to resolve tight clusters")
	}
}
