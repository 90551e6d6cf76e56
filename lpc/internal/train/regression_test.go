package train_test

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/model"
	"github.com/localcode/localcode/lpc/scheme"
	"github.com/localcode/localcode/testkit"
	"github.com/localcode/localcode/testkit/modeltest"
)

// measured returns normal rows. The function gives each its target, and may change it.
func measured(seed uint64, rows, cols int, target func(rng *rand.Rand, i int, x []float32) float64) model.Data[float32] {
	rng := testkit.Rand(seed)
	data := model.Data[float32]{Rows: testkit.Normal[float32](rng, rows, cols)}
	for i := range rows {
		data.Targets = append(data.Targets, target(rng, i, data.Rows.Row(i)))
	}
	return data
}

func valuesOf(t *testing.T, m *model.Model[float32], data model.Data[float32]) []float64 {
	values := make([]float64, data.Rows.Rows)
	testkit.NoError(t, m.ValueBatch(values, data.Rows))
	return values
}

// everyTrainer has settings for each way in which a regression is learnt.
var everyTrainer = map[string]model.Settings{
	"chosen": {}, "curves": {Metric: model.Curves, Noise: new(0.2)}, "linear metric": {Metric: model.LinearMetric, Noise: new(0.2)},
	"no metric": {Preprocessing: model.Standardize, Noise: new(0.2)},
	"dual":      model.Settings{Solver: model.Dual}.Or(fixedCodes), "pegasos": model.Settings{Solver: model.Pegasos}.Or(fixedCodes),
	"lgc": model.Settings{Scheme: scheme.LGC, Sigma: new(1.0)}.Or(fixedCodes),
}

var fixedCodes = model.Settings{Preprocessing: model.Standardize, Anchors: 20, Nearest: 6, Refine: new(false), Shared: new(1.0)}

func TestRareClaimsGiveTheirMean(t *testing.T) {
	modeltest.Long(t)
	// A claim of 2000 has the chance 0.005a. They fall evenly, so that the test needs no room for luck.
	var due float64
	data := measured(1, 10000, 1, func(_ *rand.Rand, i int, x []float32) float64 {
		x[0] = 1 + 2*float32(i)/10000
		if due += 0.005 * float64(x[0]); due < 0.5 {
			return 0
		}
		due--
		return 2000
	})
	m, _ := mustTrain(t, data, model.Options{})
	testkit.Close(t, "values", valuesOf(t, m, model.Data[float32]{Rows: testkit.Matrix[float32](1, 1, 2, 3)}), []float64{10, 20, 30}, 2)
}

func TestCountsKeepTheirTotal(t *testing.T) {
	modeltest.Long(t)
	poisson := func(rng *rand.Rand, _ int, x []float32) (count float64) {
		for at := rng.ExpFloat64(); at < 0.06*math.Exp(float64(x[0])-0.5); at += rng.ExpFloat64() {
			count++
		}
		return count
	}
	data, fresh := measured(1, 5000, 3, poisson), measured(2, 20000, 3, poisson)
	for name, s := range everyTrainer {
		m, _ := mustTrain(t, model.Data[float32]{Rows: data.Rows.Clone(), Targets: data.Targets, Disposable: true}, model.Options{Settings: s})
		if share := fp.Sum(valuesOf(t, m, data)) / fp.Sum(data.Targets); math.Abs(share-1) > 0.001 {
			t.Errorf("%s: the total is %.3f of the true one", name, share)
		}
		values := valuesOf(t, m, fresh)
		if mean := fp.Sum(values) / 20000; slices.Min(values) < 0 || math.Abs(mean-0.06) > 0.02 {
			t.Errorf("%s: new rows get %.3f on average, and at least %.3f", name, mean, slices.Min(values))
		}
		// A robust loss would leave the greater means at about 0.12, whatever the intercept.
		var high, rows float64
		for i, v := range values {
			if fresh.Rows.Row(i)[0] > 1 {
				high, rows = high+v, rows+1
			}
		}
		if math.Abs(high/rows-0.19) > 0.055 {
			t.Errorf("%s: a mean of 0.19 is %.3f", name, high/rows)
		}
	}
}

func TestOutlyingTargets(t *testing.T) {
	modeltest.Long(t)
	for _, c := range []struct {
		value float64
		rows  int
	}{{1e30, 1}, {-9999, 1}, {1e6, 15}} {
		data := modeltest.WithTargets[float32](1, 500, modeltest.Wave)
		for i := range c.rows {
			data.Targets[7+31*i] = c.value
		}
		_, _, err := model.Train(t.Context(), data, model.Options{})
		if e, ok := errors.AsType[*lpc.RowError](err); !ok || e.Row != 7 || !errors.Is(err, lpc.ErrRange) || !strings.Contains(err.Error(), "Settings.Quantile 0.5") {
			t.Errorf("%+v: got %v", c, err)
		}
		if m, _ := mustTrain(t, data, model.Options{Settings: model.Settings{Quantile: 0.5}}); modeltest.RMSE(t, m, modeltest.WithTargets[float32](2, 500, modeltest.Wave)) > 0.6 {
			t.Errorf("%+v: the median has rmse %.3f", c, modeltest.RMSE(t, m, modeltest.WithTargets[float32](2, 500, modeltest.Wave)))
		}
	}
}

func TestTargetsThatAreNearlyAllAlike(t *testing.T) {
	modeltest.Long(t)
	data := modeltest.WithTargets[float32](1, 300, func([]float64) float64 { return 5 })
	data.Targets[7], data.Targets[70] = 17.5, 4005
	m, _ := mustTrain(t, data, model.Options{})
	testkit.Close(t, "total", []float64{fp.Sum(valuesOf(t, m, data))}, []float64{fp.Sum(data.Targets)}, 1)

	data.Targets[70] = 1e30
	m, report := mustTrain(t, data, model.Options{Settings: model.Settings{Quantile: 0.5}})
	testkit.Close(t, "medians", valuesOf(t, m, data), slices.Repeat([]float64{5}, 300), 0)
	testkit.Close(t, "pinball loss", []float64{report.HeldOutError / 1e30}, []float64{0.5 / 300}, 1e-9)
}

func TestRareEffectIsNoOutlier(t *testing.T) {
	modeltest.Long(t)
	for _, steepness := range []float64{10, 1e9} {
		rare := func(x []float64) float64 { return x[0] + 1000*max(0, min(1, steepness*(x[3]-1.7))) }
		m, _ := mustTrain(t, modeltest.WithTargets[float32](1, 800, rare), model.Options{})
		if got := testkit.Must(m.Value([]float32{0, 0, 0, 2.2})); math.Abs(got-1000) > 150 {
			t.Errorf("a rare effect of 1000 is %.0f", got)
		}
	}
}

func TestMedianOfHeavyTails(t *testing.T) {
	modeltest.Long(t)
	data, rng := modeltest.WithTargets[float32](1, 1500, modeltest.Wave), testkit.Rand(3)
	for i := range data.Targets {
		data.Targets[i] += 0.1 * math.Tan(math.Pi*(rng.Float64()-0.5)) // Cauchy
	}
	data.Targets[7] = 1e30
	if m, _ := mustTrain(t, data, model.Options{Settings: model.Settings{Quantile: 0.5}}); modeltest.RMSE(t, m, modeltest.WithTargets[float32](2, 500, modeltest.Wave)) > 0.4 {
		t.Errorf("rmse %.3f", modeltest.RMSE(t, m, modeltest.WithTargets[float32](2, 500, modeltest.Wave)))
	}
}

func TestQuantiles(t *testing.T) {
	modeltest.Long(t)
	// The noise is four times as wide on one side, so no shift of the mean would do.
	widening := func(rng *rand.Rand, _ int, x []float32) float64 {
		return float64(x[0]) + (1+0.6*math.Tanh(2*float64(x[1])))*rng.NormFloat64()
	}
	data := measured(1, modeltest.Size(3000, 1500), 2, widening)
	for name, s := range everyTrainer {
		s.Quantile = 0.9
		m, report := mustTrain(t, data, model.Options{Settings: s})
		for _, side := range []float32{-1, 1} {
			fresh := measured(2, 4000, 2, func(rng *rand.Rand, i int, x []float32) float64 {
				x[1] = side * max(x[1], -x[1])
				return widening(rng, i, x)
			})
			if got := coverage(t, m, fresh); math.Abs(got-0.9) > 0.06 {
				t.Errorf("%s: %.3f of the targets on side %v lie below", name, got, side)
			}
		}
		if math.Abs(report.HeldOutError-0.18) > 0.04 { // the least possible is 0.175
			t.Errorf("%s: got %v", name, report)
		}
	}

	// Noise that is tiny beside the targets' spread still has its quantiles.
	steep := func(rng *rand.Rand, _ int, x []float32) float64 { return 1e4*float64(x[0]) + rng.ExpFloat64() }
	m, _ := mustTrain(t, measured(1, 1500, 2, steep), model.Options{Settings: model.Settings{Quantile: 0.1}})
	if got := coverage(t, m, measured(2, 4000, 2, steep)); math.Abs(got-0.1) > 0.05 {
		t.Errorf("%.3f of the targets lie below", got)
	}

	for _, q := range []float64{-0.5, 1, 50, math.NaN()} {
		if _, _, err := model.Train(t.Context(), data, model.Options{Settings: model.Settings{Quantile: q}}); !errors.Is(err, lpc.ErrSetting) {
			t.Errorf("quantile %v: got %v", q, err)
		}
	}
	if _, _, err := model.Train(t.Context(), modeltest.Blobs[float32](20, "a", "b"), model.Options{Settings: model.Settings{Quantile: 0.5}}); !errors.Is(err, lpc.ErrSetting) {
		t.Errorf("a quantile of classes: got %v", err)
	}
}

// coverage returns the share of the targets that lie at or below their values.
func coverage(t *testing.T, m *model.Model[float32], data model.Data[float32]) (share float64) {
	for i, v := range valuesOf(t, m, data) {
		if data.Targets[i] <= v {
			share += 1 / float64(len(data.Targets))
		}
	}
	return share
}

func TestLocalModelsAreFlatBeyondTheData(t *testing.T) {
	modeltest.Long(t)
	data := measured(1, 1000, 2, func(rng *rand.Rand, _ int, x []float32) float64 {
		x[0], x[1] = 100*rng.Float32(), 100*rng.Float32()
		return float64(x[0]) + 10*math.Sin(float64(x[1])/10)
	})
	far := measured(2, 500, 2, func(_ *rand.Rand, _ int, x []float32) float64 { x[0], x[1] = 300*x[0], 300*x[1]; return 0 })
	for name, s := range everyTrainer {
		m, _ := mustTrain(t, model.Data[float32]{Rows: data.Rows.Clone(), Targets: data.Targets, Disposable: true}, model.Options{Settings: s})
		near, remote := testkit.Must(m.Value([]float32{150, 0.5})), testkit.Must(m.Value([]float32{1e30, 0.5}))
		if math.Abs(near-100) > 10 || remote != near {
			t.Errorf("%s: %.1f at 150, and %.1f at 1e30", name, near, remote)
		}
		if v := valuesOf(t, m, far); slices.Min(v) < slices.Min(data.Targets) || slices.Max(v) > slices.Max(data.Targets) {
			t.Errorf("%s: the values run from %.1f to %.1f", name, slices.Min(v), slices.Max(v))
		}
		if _, err := m.Value([]float32{float32(math.Inf(1)), 0}); !errors.Is(err, lpc.ErrNotFinite) {
			t.Errorf("%s: an infinity gave %v", name, err)
		}
	}

	m, _ := mustTrain(t, modeltest.WithLabels(1, 600, 3, modeltest.Chequered), model.Options{Settings: model.Settings{Metric: model.LinearMetric}})
	remote := modeltest.WithLabels(2, 500, 3, func(i int, x []float32) string {
		x[0], x[1] = 1e6*x[0], float32(2*(i%2)-1)
		return modeltest.Chequered(i, x)
	})
	if rate := modeltest.ErrorRate(t, m, remote); rate > 0.02 {
		t.Errorf("a classifier's error is %.3f", rate)
	}
}

func TestLinearModelGoesOnButKeepsItsSign(t *testing.T) {
	modeltest.Long(t)
	for offset, want := range map[float64][]float64{0: {-120, 120}, 20: {0, 140}} {
		m, _ := mustTrain(t, modeltest.WithTargets[float32](1, 300, func(x []float64) float64 { return offset + 3*x[3] }), model.Options{})
		testkit.Close(t, "values", valuesOf(t, m, model.Data[float32]{Rows: testkit.Matrix[float32](4, 0, 0, 0, -40, 0, 0, 0, 40)}), want, 0.1)
	}
}

func TestRowsInARepeatingOrder(t *testing.T) {
	modeltest.Long(t)
	cycle := func(rng *rand.Rand, i int, x []float32) float64 {
		x[0] = float32(i%3) + rng.Float32()
		return math.Sin(25 * float64(x[0]))
	}
	m, _ := mustTrain(t, measured(1, 24000, 1, cycle), model.Options{Settings: model.Settings{Metric: model.Curves, Noise: new(0.07), Sparsity: new(0.5), Anchors: modeltest.Size(0, 30)}})
	if got := modeltest.RMSE(t, m, measured(2, 2000, 1, cycle)); got > 0.05 {
		t.Errorf("rmse %.3f", got)
	}
}

func TestFlagsOfMostlyOnes(t *testing.T) {
	modeltest.Long(t)
	for _, common := range []float32{0, 1} {
		flagged := func(rng *rand.Rand, _ int, x []float32) float64 {
			y := 3*math.Sin(2*float64(x[0])) + 2*math.Abs(float64(x[1]))
			for k, effect := range []float64{4, -4} {
				if x[298+k] = common; rng.Float64() < 0.1 {
					x[298+k], y = 1-common, y+effect
				}
			}
			return y
		}
		m, _ := mustTrain(t, measured(1, modeltest.Size(3000, 1000), 300, flagged), model.Options{Settings: model.Settings{Metric: model.Curves, Noise: new(0.2), Sparsity: new(1.0), Anchors: 50}})
		if got := modeltest.RMSE(t, m, measured(2, 1000, 300, flagged)); got > 0.8 { // it is 1.7 without the flags
			t.Errorf("mostly %v: rmse %.3f", common, got)
		}
	}
}

func TestRegression(t *testing.T) {
	modeltest.Long(t)
	testkit.Both(t, testRegression[float32], testRegression[float64])
}

func testRegression[T kernel.Float](t *testing.T) {
	// Neither the unit nor an offset that float32 cannot resolve may matter.
	for _, c := range []struct{ offset, unit float64 }{{1.7e12, 1}, {0, 1e-30}, {-5, 1e12}}[:modeltest.Size(3, 1)] {
		f := func(x []float64) float64 { return c.offset + c.unit*modeltest.Wave(x) }
		m, report := mustTrain(t, modeltest.WithTargets[T](1, 800, f), model.Options{})
		m = testkit.Must(model.Load[T](bytes.NewReader(modeltest.Saved(m))))
		if got := modeltest.RMSE(t, m, modeltest.WithTargets[T](2, 500, f)) / c.unit; got > 0.3 || report.HeldOutError/c.unit > 0.4 || report.HeldOutError/c.unit < got/3 {
			t.Errorf("%+v: rmse %.3f, and the report is %v", c, got, report)
		}
	}
}

func TestRegressionWithEachSolver(t *testing.T) {
	modeltest.Long(t)
	for _, s := range []model.Settings{
		model.Paper(), {Metric: model.NoMetric}, {Metric: model.LinearMetric}, {Scheme: scheme.LLC}, {Solver: model.Pegasos}, {Solver: model.Softmax, Lambda: new(0.05)},
	} {
		s.Preprocessing, s.Anchors = model.Standardize, 30
		m, _ := mustTrain(t, modeltest.WithTargets[float32](1, 600, modeltest.Wave), model.Options{Settings: s.Or(model.Settings{Nearest: 8})})
		if got := modeltest.RMSE(t, m, modeltest.WithTargets[float32](2, 500, modeltest.Wave)); got > 0.7 {
			t.Errorf("%v: rmse %.3f", s, got)
		}
	}
}

func TestConstantTargets(t *testing.T) {
	data := modeltest.WithTargets[float32](1, 30, func([]float64) float64 { return 7.25 })
	if m, _ := mustTrain(t, data, model.Options{}); modeltest.RMSE(t, m, data) != 0 {
		t.Errorf("rmse %v", modeltest.RMSE(t, m, data))
	}
}

func TestBadTargets(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(-1)} {
		data := modeltest.WithTargets[float32](1, 30, modeltest.Wave)
		data.Targets[17] = bad
		_, _, err := model.Train(t.Context(), data, model.Options{})
		if e, ok := errors.AsType[*lpc.RowError](err); !ok || e.Row != 17 || !errors.Is(err, lpc.ErrNotFinite) {
			t.Errorf("%v: got %v", bad, err)
		}
	}
	data := modeltest.WithTargets[float32](1, 30, modeltest.Wave)
	if _, _, err := model.Train(t.Context(), data, model.Options{Balanced: true}); !errors.Is(err, lpc.ErrSetting) {
		t.Errorf("class weights: got %v", err)
	}
	data.Targets = data.Targets[1:]
	if _, _, err := model.Train(t.Context(), data, model.Options{}); !errors.Is(err, lpc.ErrShape) {
		t.Errorf("too few targets: got %v", err)
	}
}
