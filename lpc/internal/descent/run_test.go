package descent

import (
	"math"
	"slices"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/internal/calibrate"
	"github.com/localcode/localcode/testkit"
)

// A problem is a loss, and its value for one example's scores.
type problem struct {
	loss  Loss[float64]
	value func(scores []float64, example int) float64
}

func ones(n int) []float64 { return slices.Repeat([]float64{1}, n) }

func problems(rows blas.Matrix[float64]) map[string]problem {
	var labels []int
	var targets []float64
	for i := range rows.Rows {
		labels, targets = append(labels, i%3), append(targets, 2*rows.Row(i)[0]*rows.Row(i)[1])
	}
	return map[string]problem{
		"softmax": {Softmax[float64](labels, 3, ones(len(labels)), 0.3), func(scores []float64, example int) (sum float64) {
			calibrate.Softmax(scores, scores, 1)
			for _, p := range scores {
				sum -= 0.1 * math.Log(p)
			}
			return sum - 0.7*math.Log(scores[labels[example]])
		}},
		"squared": {Regression[float64](targets, ones(len(targets)), 0), func(scores []float64, example int) float64 {
			residual := scores[0] - targets[example]
			return residual * residual / 2
		}},
		"pinball": {Regression[float64](targets, ones(len(targets)), 0.8), func(scores []float64, example int) float64 {
			residual := scores[0] - targets[example]
			slope := min(max(residual/0.002, -1.6), 0.4)
			return slope * (residual - 0.002*slope/2)
		}},
	}
}

// eachRun calls use with a run of each form of metric under each loss, after some training.
func eachRun(t *testing.T, use func(*testing.T, *Run[float64], problem, blas.Matrix[float64])) {
	rng := testkit.Rand(1)
	rows := testkit.Generate[float64](60, 3, func(_, j int) float64 { return float64(j) + rng.NormFloat64() })
	curved := testkit.Must(Curved(t.Context(), rows, rows.Rows, nil, []int{0, 2}, 1))
	for name, p := range problems(rows) {
		for _, form := range []struct {
			name   string
			inputs *Inputs[float64]
			width  int
		}{{"none", Plain(rows, rows.Rows), 0}, {"linear", Plain(rows, rows.Rows), 4}, {"curves", curved, 5}} {
			t.Run(name+"/"+form.name, func(t *testing.T) {
				r := testkit.Must(NewRun(t.Context(), form.inputs, p.loss, sample.All[int](rows.Rows), Config[float64]{Width: form.width, Anchors: 7, Nearest: 4, Shared: 1}))
				testkit.NoError(t, r.Advance(t.Context(), 1000, 2))
				use(t, r, p, rows)
			})
		}
	}
}

// scoresOf returns those of all the rows under the run's latest weights and graph.
func scoresOf(t *testing.T, r *Run[float64], rows int) blas.Matrix[float64] {
	copy(r.average.all, r.weights.all)
	scores := blas.NewMatrix[float64](rows, r.loss.outputs)
	testkit.NoError(t, r.moveCoder(t.Context(), r.objective, r.weights.anchors))
	testkit.NoError(t, r.shards[1].score(scores, sample.All[int](rows)))
	return scores
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	eachRun(t, func(t *testing.T, r *Run[float64], p problem, rows blas.Matrix[float64]) {
		shard := r.shards[0]
		testkit.NoError(t, r.moveCoder(t.Context(), r.objective, r.weights.anchors))
		shard.syncCoder()
		copy(shard.local.all, r.weights.all)
		testkit.NoError(t, shard.addGradient(sample.All[int32](rows.Rows)))
		total := func() (sum float64) {
			for scores, i := scoresOf(t, r, rows.Rows), 0; i < rows.Rows; i++ {
				sum += p.value(scores.Row(i), i)
			}
			return sum
		}
		for at := 0; at < len(r.weights.all); at += r.stride {
			testkit.Close(t, "gradient", shard.gradient.all[at:][:r.width], testkit.Slopes(r.weights.all[at:][:r.width], total), 1e-5)
		}
		for i := range r.weights.head.Rows {
			bias := r.stride - 1
			testkit.Close(t, "gradient of a bias", shard.gradient.head.Row(i)[bias:], testkit.Slopes(r.weights.head.Row(i)[bias:], total), 1e-5)
		}
	})
}

// The result, run through the public packages, must be the function that was learnt.
func TestResultScoresAsTheRunDoes(t *testing.T) {
	eachRun(t, func(t *testing.T, r *Run[float64], p problem, rows blas.Matrix[float64]) {
		result, want, outputs := r.Result(), scoresOf(t, r, rows.Rows), p.loss.outputs
		coder := testkit.Must(lpc.New(result.Anchors, lpc.WithNearest(result.Nearest), lpc.WithGraph(result.Graph), lpc.WithLambda(result.Lambda), lpc.WithFullDegrees()))
		codes := coder.NewCodes(1)
		for i := range rows.Rows {
			z := rows.Row(i)
			for _, stage := range result.Stages {
				next := make([]float64, stage.Width(len(z)))
				stage.Apply(next, z)
				z = next
			}
			testkit.NoError(t, coder.Encode(codes, z))
			index, weight := codes.Row(0)
			got := make([]float64, outputs)
			for k := range got {
				for j, m := range index {
					got[k] += weight[j] * kernel.Dot(result.Head.Row(int(m)*outputs+k), append(slices.Clone(z), 1))
				}
			}
			testkit.Close(t, "scores", got, want.Row(i), 1e-4) // a place among the knots has 16 binary places
		}
	})
}

func TestLinearReachesTheMinimum(t *testing.T) {
	rows := testkit.Normal[float64](testkit.Rand(2), 300, 4)
	var targets []float64
	for i := range rows.Rows {
		targets = append(targets, 0.5+kernel.Dot(rows.Row(i), []float64{1, -0.5, 0, 0.25}))
	}
	l := NewLinear(rows.Cols, Regression[float64](targets, ones(len(targets)), 0))
	l.Use(rows, sample.All[int](rows.Rows))
	testkit.NoError(t, l.Fit(t.Context(), 1e-9, 60, 2))
	testkit.Close(t, "weights", l.Result().Head.Data, []float64{1, -0.5, 0, 0.25, 0.5}, 1e-3)
}
