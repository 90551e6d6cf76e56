package train_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/model"
	"github.com/localcode/localcode/testkit"
	"github.com/localcode/localcode/testkit/modeltest"
)

func TestMetricIgnoresNoiseColumns(t *testing.T) {
	modeltest.Long(t)
	data, test := modeltest.WithLabels(1, 1200, 24, modeltest.Chequered), modeltest.WithLabels(2, 1000, 24, modeltest.Chequered)
	learnt, report := mustTrain(t, data, model.Options{})
	plain, _ := mustTrain(t, data, model.Options{Settings: model.Settings{Metric: model.NoMetric}})
	if with, without := modeltest.ErrorRate(t, learnt, test), modeltest.ErrorRate(t, plain, test); with > 0.06 || without < 2*with {
		t.Errorf("error %.3f with %v, and %.3f without a metric", with, report.Settings, without)
	}
	if plain.Anchors().Cols != 24 {
		t.Errorf("without a metric the anchors have %d columns", plain.Anchors().Cols)
	}
}

// The report's settings, or another number of workers, give the same model.
func TestHalvingIsRepeatable(t *testing.T) {
	modeltest.Long(t)
	for name, data := range map[string]model.Data[float32]{
		"classes": modeltest.WithLabels(1, 300, 5, modeltest.Chequered), "many columns": modeltest.WithLabels(1, 150, 70, modeltest.Chequered), "numbers": modeltest.WithTargets[float32](1, 300, modeltest.Wave),
	} {
		m, report := mustTrain(t, data, model.Options{Seed: 3, Workers: 1})
		for _, opt := range []model.Options{{Workers: 2}, {Workers: 7}, {Settings: report.Settings}} {
			opt.Seed = 3
			if again, _ := mustTrain(t, data, opt); !slices.Equal(modeltest.Saved(again), modeltest.Saved(m)) {
				t.Errorf("%s: %d workers and the settings %q changed the model", name, opt.Workers, opt.Settings)
			}
		}
	}
}

// Each case is the least that still shares some kind of work among goroutines.
func TestWorkersChangeNothing(t *testing.T) {
	narrow, wide := modeltest.WithLabels(1, 60, 3, modeltest.Chequered), modeltest.WithLabels(1, 40, 100, modeltest.Chequered)
	oneCandidate := model.Settings{Metric: model.Curves, MetricWidth: 2, Noise: new(0.5), Sparsity: new(1.0)}.Or(tinyCoder)
	for name, c := range map[string]struct {
		data     model.Data[float32]
		settings model.Settings
	}{
		"candidates, folds and shards": {modeltest.WithTargets[float32](1, 60, modeltest.Wave), tinyCoder},
		"feature selection":            {wide, oneCandidate},
		"linear models":                {narrow, model.Settings{Anchors: 1, CodeAnchors: 4}},
		"fixed codes":                  {narrow, model.Settings{Refine: new(false), Cost: 1}},
	} {
		one, _ := mustTrain(t, c.data, model.Options{Settings: c.settings, Workers: 1})
		five, _ := mustTrain(t, c.data, model.Options{Settings: c.settings, Workers: 5})
		if !slices.Equal(modeltest.Saved(one), modeltest.Saved(five)) {
			t.Errorf("%s: the workers changed the model", name)
		}
	}
}

// tinyCoder makes every step of descent cheap.
var tinyCoder = model.Settings{Anchors: 3, Nearest: 2}

func TestCancelHalving(t *testing.T) {
	for _, s := range []model.Settings{model.Settings{Metric: model.LinearMetric}.Or(tinyCoder), {Anchors: 1, CodeAnchors: 4}} {
		modeltest.CancelEverywhere(t, func(ctx context.Context) error {
			_, _, err := model.Train(ctx, modeltest.HalfSpaces(40), model.Options{Settings: s, Workers: 2})
			return err
		})
	}
}

// It counts goroutines, so it cannot run beside other tests.
func TestCancelDefaultTraining(t *testing.T) {
	if testing.Short() {
		t.Skip("TestCancelHalving is the short form")
	}
	for _, data := range []model.Data[float32]{modeltest.WithLabels(1, 30, 70, modeltest.Chequered), modeltest.WithTargets[float32](1, 40, modeltest.Wave), modeltest.HalfSpaces(40)} {
		modeltest.CancelEverywhere(t, func(ctx context.Context) error {
			_, _, err := model.Train(ctx, data, model.Options{Workers: 2})
			return err
		})
	}
}

// remote labels the rows after the common ones as rare, and moves them to about ±at in one column.
func remote(common int, at float32) func(int, []float32) string {
	return func(i int, x []float32) string {
		if i < common {
			return "common"
		}
		x[0] = at*float32(2*(i%2)-1) + x[0]/2
		return "rare"
	}
}

func TestRareClass(t *testing.T) {
	modeltest.Long(t)
	const draws = 4 // since four rows on a side may lie anywhere
	var missed, alarms [draws]float64
	t.Cleanup(func() {
		missed, alarms := fp.Sum(missed[:])/draws, fp.Sum(alarms[:])/draws
		if missed > float64(modeltest.Size(5, 15))/100 || alarms > 0.002 {
			t.Errorf("it misses %.3f of the rare class, and %.4f of the other", missed, alarms)
		}
	})
	for i := range draws {
		t.Run(fmt.Sprint("draw ", i), func(t *testing.T) {
			t.Parallel()
			common := modeltest.Size(8000, 1000)
			m, report := mustTrain(t, modeltest.WithLabels(10+uint64(i), common+8, 4, remote(common, 8)), model.Options{})
			missed[i] = modeltest.ErrorRate(t, m, modeltest.WithLabels(2, 200, 4, remote(0, 8)))
			alarms[i] = modeltest.ErrorRate(t, m, modeltest.WithLabels(3, 2000, 4, remote(2000, 8)))
			if rare := report.Classes[1]; rare.Label != "rare" || rare.HeldOutRows == 0 || rare.Recall < 0.5 || rare.HeldOutRows+report.Classes[0].HeldOutRows != report.HeldOutRows {
				t.Errorf("got %v", report)
			}
		})
	}
}

// Curves are the only metric for a table with words, so they must manage by themselves.
func TestCurvesKeepRemoteRowsApart(t *testing.T) {
	modeltest.Long(t)
	for seed := range uint64(modeltest.Size(2, 1)) {
		common := modeltest.Size(9000, 1000)
		m, _ := mustTrain(t, modeltest.WithLabels(1+seed, common+8, 5, remote(common, 9)), model.Options{Settings: model.Settings{Metric: model.Curves}})
		if missed := modeltest.ErrorRate(t, m, modeltest.WithLabels(20, 400, 5, remote(0, 9))); missed > 0.2 {
			t.Errorf("draw %d: it misses %.3f of the rare class", seed, missed)
		}
	}
}

func TestProbabilitiesOfARareClass(t *testing.T) {
	modeltest.Long(t)
	rng := testkit.Rand(5)
	sometimes := func(_ int, x []float32) string { // about once in 200 rows
		return fmt.Sprint(rng.Float64() < 1/(1+math.Exp(7-float64(x[0]*x[1])-math.Abs(float64(x[2])))))
	}
	data, fresh := modeltest.WithLabels(1, modeltest.Size(20000, 3000), 8, sometimes), modeltest.WithLabels(2, 30000, 8, sometimes)
	rate := float64(strings.Count(strings.Join(data.Labels, ""), "true")) / float64(data.Rows.Rows)
	for _, s := range []model.Settings{{}, {Anchors: 1}, modeltest.Quick()} {
		m, _ := mustTrain(t, data, model.Options{Settings: s})
		p, mean := modeltest.Probabilities(t, m, fresh.Rows), 0.0
		for i := range p.Rows {
			mean += float64(p.Row(i)[1]) / float64(p.Rows)
		}
		if math.Abs(mean-rate) > rate/5 {
			t.Errorf("%v: the mean probability is %.4f, and the rate %.4f", m.Settings(), mean, rate)
		}
	}
}

func TestReportNamesAnUntestedClass(t *testing.T) {
	data := modeltest.Blobs[float32](60, "a", "b")
	data.Labels[5] = "c"
	if _, report := mustTrain(t, data, model.Options{Settings: model.Settings{Anchors: 1}}); !strings.Contains(report.String(), "not tested") {
		t.Errorf("got %v", report)
	}
}

func TestBalancedWeightsRankARareClass(t *testing.T) {
	modeltest.Long(t)
	shifted := func(rare int) func(int, []float32) string {
		return func(i int, x []float32) string {
			if i < rare {
				x[0], x[1], x[2] = x[0]+2, x[1]+2, x[2]+2
			}
			return fmt.Sprint(i < rare)
		}
	}
	m, report := mustTrain(t, modeltest.WithLabels(1, modeltest.Size(50000, 2000), 10, shifted(50)), model.Options{Balanced: true})
	p, ahead := modeltest.Probabilities(t, m, modeltest.WithLabels(2, 2000, 10, shifted(1000)).Rows), 0.0
	for i := range 1000 {
		for j := 1000; j < 2000; j++ {
			if p.Row(i)[1] > p.Row(j)[1] {
				ahead++
			}
		}
	}
	if auc := ahead / 1e6; auc < 0.985 { // the best possible is 0.993
		t.Errorf("AUC %.4f with %v", auc, report.Settings)
	}
}

func TestManyClasses(t *testing.T) {
	modeltest.Long(t)
	classes := modeltest.Size(260, 30)
	centres := testkit.Normal[float32](testkit.Rand(9), classes, 16)
	around := func(i int, x []float32) string {
		kernel.Axpy(x, 2, centres.Row(i%classes))
		return fmt.Sprint(i % classes)
	}
	if m, _ := mustTrain(t, modeltest.WithLabels(1, 6*classes, 16, around), model.Options{}); modeltest.ErrorRate(t, m, modeltest.WithLabels(2, 2000, 16, around)) > 0.06 {
		t.Errorf("error %.3f", modeltest.ErrorRate(t, m, modeltest.WithLabels(2, 2000, 16, around)))
	}
}

func TestLinearModelWinsWhereItIsRight(t *testing.T) {
	modeltest.Long(t)
	halves := func(_ int, x []float32) string { return fmt.Sprint(fp.Sum(x) > 0) }
	m, report := mustTrain(t, modeltest.WithLabels(1, 1000, 100, halves), model.Options{})
	if rate := modeltest.ErrorRate(t, m, modeltest.WithLabels(2, 2000, 100, halves)); report.Anchors != 1 || rate > 0.08 {
		t.Errorf("error %.3f with %v", rate, report.Settings)
	}

	// It has codes all the same, which rebuild a row better than the origin does.
	m = testkit.Must(model.Load[float32](bytes.NewReader(modeltest.Saved(m))))
	x, z, rebuilt, codes := modeltest.WithLabels(2, 1, 100, halves).Rows, make([]float32, 100), blas.NewMatrix[float32](1, 100), m.NewCodes(1)
	testkit.NoError(t, errors.Join(m.Transform(z, x.Data), m.EncodeBatch(codes, x), m.Encode(codes, x.Data), lpc.Decode(rebuilt, codes, m.Anchors())))
	if m.Width() < 2 || kernel.SqDist(z, rebuilt.Data) > kernel.Dot(z, z) {
		t.Errorf("the code is %v", codes.Weight)
	}
	for _, s := range []model.Settings{{CodeAnchors: 5}, {CodeAnchors: 5, Anchors: 2}} {
		if err := s.Check(); !errors.Is(err, lpc.ErrSetting) {
			t.Errorf("%v: got %v", s, err)
		}
	}
}

// Training may overwrite disposable rows, and never needs a copy of wide ones.
func TestWideRowsAreNotCopied(t *testing.T) {
	rows := modeltest.Size(2000, 0)
	if rows == 0 {
		t.Skip("it takes many rows to outweigh the fixed costs")
	}
	data := modeltest.WithLabels(1, rows, 8000, func(_ int, x []float32) string { return fmt.Sprint(x[0] > 0) })
	data.Disposable = true
	live := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	before, peak := live(), 0.0
	mustTrain(t, data, model.Options{Workers: 2, Progress: func(string, int, int) { peak = max(peak, live()) }})
	if share := (peak - before) / float64(4*len(data.Rows.Data)); share > 0.9 {
		t.Errorf("training keeps %.2f times the size of the rows", share)
	}
}

// The columns that get curves must be chosen without the rows that judge them.
func TestPureNoiseLooksLikeNoise(t *testing.T) {
	modeltest.Long(t)
	data := modeltest.WithLabels(1, 100, 1500, func(i int, _ []float32) string { return fmt.Sprint(i % 2) })
	if _, report := mustTrain(t, data, model.Options{Settings: model.Settings{Metric: model.Curves, Noise: new(1.0), Sparsity: new(1.0), Anchors: 5}}); report.HeldOutError < 0.3 {
		t.Errorf("got %v", report)
	}
}

func TestOutlierWithoutPreprocessing(t *testing.T) {
	modeltest.Long(t)
	data := modeltest.Blobs[float32](200, "a", "b", "c")
	for i := range data.Rows.Rows {
		kernel.Rescale(data.Rows.Row(i), data.Rows.Row(i), 0, 0.01)
	}
	data.Rows.Row(0)[0] = -math.MaxFloat32
	if m, _ := mustTrain(t, data, model.Options{Settings: model.Settings{Preprocessing: model.None}}); modeltest.ErrorRate(t, m, modeltest.Slice(data, 1, 200)) > 0.02 {
		t.Errorf("error %.3f", modeltest.ErrorRate(t, m, modeltest.Slice(data, 1, 200)))
	}
}

func TestOddTables(t *testing.T) {
	modeltest.Long(t)
	for name, rows := range map[string]blas.Matrix[float32]{
		"two rows":       testkit.Matrix[float32](1, 0, 1),
		"all alike":      blas.NewMatrix[float32](40, 3),
		"wide and alike": blas.NewMatrix[float32](10, 100),
		"two values":     testkit.Generate[float32](60, 2, func(i, _ int) float64 { return float64(i % 2) }),
		"two wide rows":  testkit.Normal[float32](testkit.Rand(1), 2, 300),
		"tiny":           testkit.Generate[float32](60, 2, func(i, _ int) float64 { return 1e-30 * float64(i%2) }),
		"huge":           testkit.Generate[float32](60, 2, func(i, j int) float64 { return 1e30 * float64(i%2+j*i) }),
	} {
		classes, numbers := model.Data[float32]{Rows: rows}, model.Data[float32]{Rows: rows}
		for i := range rows.Rows {
			classes.Labels, numbers.Targets = append(classes.Labels, fmt.Sprint(i%2)), append(numbers.Targets, float64(i%2))
		}
		wrong, deviation := 0.0, 0.2 // for rows that tell the labels apart
		if rows.Rows == 2 || strings.Contains(name, "alike") {
			wrong, deviation = 0.5, 0.75
		}
		classifier, _ := mustTrain(t, classes, model.Options{})
		regression, _ := mustTrain(t, numbers, model.Options{})
		if rate, residual := modeltest.ErrorRate(t, classifier, classes), modeltest.RMSE(t, regression, numbers); rate > wrong+1e-9 || residual > deviation || math.IsNaN(residual) {
			t.Errorf("%s: error %.2f, rmse %.2f", name, rate, residual)
		}
	}
}
