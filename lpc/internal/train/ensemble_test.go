package train

import (
	"math"
	"slices"
	"testing"

	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/internal/modelfile"
	"github.com/localcode/localcode/lpc/model/spec"
	"github.com/localcode/localcode/testkit"
)

// blendOf blends candidates whose scores miss targets of 0 by multiples of independent noises.
func blendOf(members int, misses ...[3]float64) (chosen []int, weights []float64) {
	const rows = 5000
	t := &trainer[float64]{options: spec.Options{Settings: spec.Settings{Members: members}}}
	t.heldOut = task[float64]{
		outputs: 1, strata: make([]int, rows), targets: make([]float64, rows), weights: slices.Repeat([]float64{1}, rows), least: -99, most: 99,
	}
	noises := testkit.Normal[float64](testkit.Rand(1), rows, 3)
	var pool []*candidate[float64]
	for i, miss := range misses {
		scores := testkit.Generate[float64](rows, 1, func(row, _ int) float64 { return kernel.Dot(noises.Row(row), miss[:]) })
		pool = append(pool, &candidate[float64]{replica: i, best: t.heldOut.evaluate(scores.Clone())})
	}
	e := t.blend(pool)
	for _, c := range e.members {
		chosen = append(chosen, c.replica)
	}
	return chosen, e.weights
}

func TestBlend(t *testing.T) {
	for name, c := range map[string]struct {
		members int
		misses  [][3]float64
		want    []int
		weights []float64
	}{
		"equals":       {3, [][3]float64{{1.1, 0, 0}, {0, 1, 0}, {0, 0, 1.05}}, []int{1, 2, 0}, []float64{1.0 / 3, 1.0 / 3, 1.0 / 3}},
		"capped":       {1, [][3]float64{{1.1, 0, 0}, {0, 1, 0}}, []int{1}, []float64{1}},
		"weaker":       {3, [][3]float64{{1, 0, 0}, {0, 1.5, 0}}, []int{0, 1}, []float64{2.0 / 3, 1.0 / 3}},
		"hopeless":     {3, [][3]float64{{1, 0, 0}, {0, 5, 0}}, []int{0}, []float64{1}},
		"unlike helps": {2, [][3]float64{{1, 0, 0}, {1.01, 0, 0}, {0, 1.1, 0}}, []int{0, 2}, []float64{0.5, 0.5}},
	} {
		chosen, weights := blendOf(c.members, c.misses...)
		if !slices.Equal(chosen, c.want) {
			t.Fatalf("%s: got %v", name, chosen)
		}
		testkit.Close(t, name, weights, c.weights, 1e-15)
	}
}

func TestReportByHand(t *testing.T) {
	// The second class has the probabilities 0.1, 0.6, 0.4 and 0.8, and the second row has the weight 2.
	scores := testkit.Matrix[float64](2, 0, math.Log(1.0/9), 0, math.Log(1.5), 0, math.Log(2.0/3), 0, math.Log(4))
	var r spec.Report
	classes := task[float64]{outputs: 2, strata: []int{0, 0, 1, 1}, weights: []float64{1, 2, 1, 1}, labels: []string{"a", "b"}, sizes: []int{9, 9}}
	classes.report(&r, scores)
	testkit.Close(t, "error, log loss, AUC, average precisions and recalls",
		[]float64{r.HeldOutError, r.HeldOutLogLoss, r.HeldOutAUC, r.Classes[0].AveragePrecision, r.Classes[1].AveragePrecision, r.Classes[0].Recall, r.Classes[1].Recall},
		[]float64{0.6, -math.Log(0.9*0.4*0.4*0.4*0.8) / 5, 4.0 / 6, 1.0/3 + 2.0/3*0.75, 0.75, 1.0 / 3, 0.5}, 1e-12)

	// In units of 10 the values are 1 too low, and 2 too high once the limit has held them.
	values := task[float64]{targets: []float64{0, 1}, weights: []float64{1, 3}, least: -3, most: 3, units: modelfile.Units{Scale: 10}}
	values.report(&r, testkit.Matrix[float64](1, -1, 7).Clone())
	testkit.Close(t, "RMSE and bias", []float64{r.HeldOutError, r.HeldOutBias}, []float64{10 * math.Sqrt(13.0/4), 12.5}, 1e-12)
}
