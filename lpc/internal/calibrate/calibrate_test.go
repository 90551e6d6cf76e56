package calibrate

import (
	"math"
	"slices"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/testkit"
)

// drawn returns scores for two classes, and labels whose log odds are (score + intercept)/temperature.
func drawn(rows int, temperature, intercept float64) (scores blas.Matrix[float64], labels []int) {
	rng := testkit.Rand(1)
	scores, labels = blas.NewMatrix[float64](rows, 2), make([]int, rows)
	for i := range rows {
		scores.Row(i)[1] = temperature * rng.NormFloat64()
		if rng.Float64() < 1/(1+math.Exp(-(scores.Row(i)[1]+intercept)/temperature)) {
			labels[i] = 1
		}
	}
	return scores, labels
}

func ones(n int) []float64 { return slices.Repeat([]float64{1}, n) }

func TestPlatt(t *testing.T) {
	for _, unit := range []float64{1e-9, 1, 1e9} {
		scores, labels := drawn(30000, unit, -3*unit)
		scores.Row(0)[1-labels[0]] = 1e30 // an outlier, and wrong
		temperature, b := Platt(scores, labels, ones(30000), []float64{1.3, -1.3})
		testkit.Close(t, "temperature and intercept", []float64{temperature / unit, (b[1] - b[0]) / temperature}, []float64{1, -3}, 0.1)
	}
	temperature, b := Platt(blas.NewMatrix[float64](3, 2), []int{0, 1, 1}, ones(3), []float64{-1, 1})
	testkit.Close(t, "equal scores", append(b, temperature), []float64{0, 0, 1}, 0)
}

func TestMatchShares(t *testing.T) {
	scores, labels := drawn(30000, 2, -10)
	fit := func(held float64) float64 {
		b := make([]float64, 2)
		testkit.NoError(t, MatchShares(t.Context(), b, 2, scores, labels, ones(30000), []float64{0.99, held}))
		return b[1] - b[0]
	}
	testkit.Close(t, "intercept", []float64{fit(0.03)}, []float64{-10}, 0.6)

	// Rows known by heart must not pull the others' probabilities down.
	for i, label := range labels {
		scores.Row(i)[1] += 100 * float64(label)
	}
	testkit.Close(t, "intercept", []float64{fit(0.03)}, []float64{-10}, 0.6)
}
