package model

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/testkit"
)

// drawn returns normal rows. The function gives each its label, and may change it.
func drawn(seed uint64, rows, cols int, label func(i int, x []float32) string) Data[float32] {
	data := Data[float32]{Rows: testkit.Normal[float32](testkit.Rand(seed), rows, cols)}
	for i := range rows {
		data.Labels = append(data.Labels, label(i, data.Rows.Row(i)))
	}
	return data
}

// sized returns the lesser size wherever training is ten times as slow.
func sized(full, less int) int {
	info, _ := debug.ReadBuildInfo()
	if kernel.Active() == kernel.Portable || slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return less
	}
	return testkit.Size(full, less)
}

func chequered(_ int, x []float32) string { return fmt.Sprint(x[0]*x[1] > 0) }

func TestMetricIgnoresNoiseColumns(t *testing.T) {
	data, test := drawn(1, 1200, 24, chequered), drawn(2, 1000, 24, chequered)
	learnt, report := train(t, data, Options{})
	plain, _ := train(t, data, Options{Settings: Settings{Metric: NoMetric}})
	if with, without := errorRate(t, learnt, test), errorRate(t, plain, test); with > 0.06 || without < 2*with {
		t.Errorf("error %.3f with %v, and %.3f without a metric", with, report.Settings, without)
	}
	if plain.Anchors().Cols != 24 {
		t.Errorf("without a metric the anchors have %d columns", plain.Anchors().Cols)
	}
}

// The report's settings, or another number of workers, give the same model.
func TestRaceIsRepeatable(t *testing.T) {
	for name, data := range map[string]Data[float32]{
		"classes": drawn(1, 300, 5, chequered), "many columns": drawn(1, 150, 70, chequered), "numbers": numbered[float32](1, 300, wave),
	} {
		m, report := train(t, data, Options{Seed: 3, Workers: 1})
		for _, opt := range testkit.Thin(2, []Options{{Workers: 2}, {Workers: 7}, {Settings: report.Settings}}) {
			opt.Seed = 3
			if again, _ := train(t, data, opt); !slices.Equal(saved(again), saved(m)) {
				t.Errorf("%s: %d workers and the settings %q changed the model", name, opt.Workers, opt.Settings)
			}
		}
	}
}

func TestCancelRace(t *testing.T) {
	for _, data := range []Data[float32]{drawn(1, 30, 70, chequered), numbered[float32](1, 40, wave)} {
		cancelEverywhere(t, func(ctx context.Context) error { _, _, err := Train(ctx, data, Options{Workers: 2}); return err })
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
	var missed, alarms float64 // over a few draws, since four rows on a side may lie anywhere
	for seed := range uint64(4) {
		common := sized(8000, 1000)
		m, report := train(t, drawn(10+seed, common+8, 4, remote(common, 8)), Options{})
		missed += errorRate(t, m, drawn(2, 200, 4, remote(0, 8))) / 4
		alarms += errorRate(t, m, drawn(3, 2000, 4, remote(2000, 8))) / 4
		if rare := report.Classes[1]; rare.Label != "rare" || rare.HeldOutRows == 0 || rare.Recall < 0.5 || rare.HeldOutRows+report.Classes[0].HeldOutRows != report.HeldOutRows {
			t.Errorf("got %v", report)
		}
	}
	if missed > float64(sized(5, 15))/100 || alarms > 0.002 {
		t.Errorf("it misses %.3f of the rare class, and %.4f of the other", missed, alarms)
	}
}

// Curves are the only metric for a table with words, so they must manage by themselves.
func TestCurvesKeepRemoteRowsApart(t *testing.T) {
	for seed := range uint64(sized(2, 1)) {
		common := sized(9000, 1000)
		m, _ := train(t, drawn(1+seed, common+8, 5, remote(common, 9)), Options{Settings: Settings{Metric: Curves}})
		if missed := errorRate(t, m, drawn(20, 400, 5, remote(0, 9))); missed > 0.2 {
			t.Errorf("draw %d: it misses %.3f of the rare class", seed, missed)
		}
	}
}

func TestProbabilitiesOfARareClass(t *testing.T) {
	rng := testkit.Rand(5)
	sometimes := func(_ int, x []float32) string { // about once in 200 rows
		return fmt.Sprint(rng.Float64() < 1/(1+math.Exp(7-float64(x[0]*x[1])-math.Abs(float64(x[2])))))
	}
	data, fresh := drawn(1, sized(20000, 3000), 8, sometimes), drawn(2, 30000, 8, sometimes)
	rate := float64(strings.Count(strings.Join(data.Labels, ""), "true")) / float64(data.Rows.Rows)
	for _, s := range []Settings{{}, {Anchors: 1}, quick} {
		m, _ := train(t, data, Options{Settings: s})
		p, mean := probabilities(t, m, fresh.Rows), 0.0
		for i := range p.Rows {
			mean += float64(p.Row(i)[1]) / float64(p.Rows)
		}
		if math.Abs(mean-rate) > rate/5 {
			t.Errorf("%v: the mean probability is %.4f, and the rate %.4f", m.Settings(), mean, rate)
		}
	}
}

func TestReportNamesAnUntestedClass(t *testing.T) {
	data := blobs[float32](60, "a", "b")
	data.Labels[5] = "c"
	if _, report := train(t, data, Options{Settings: Settings{Anchors: 1}}); !strings.Contains(report.String(), "not tested") {
		t.Errorf("got %v", report)
	}
}

func TestBalancedWeightsRankARareClass(t *testing.T) {
	shifted := func(rare int) func(int, []float32) string {
		return func(i int, x []float32) string {
			if i < rare {
				x[0], x[1], x[2] = x[0]+2, x[1]+2, x[2]+2
			}
			return fmt.Sprint(i < rare)
		}
	}
	m, report := train(t, drawn(1, sized(50000, 2000), 10, shifted(50)), Options{Balanced: true})
	p, ahead := probabilities(t, m, drawn(2, 2000, 10, shifted(1000)).Rows), 0.0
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
	classes := sized(260, 30)
	centres := testkit.Normal[float32](testkit.Rand(9), classes, 16)
	around := func(i int, x []float32) string {
		kernel.Axpy(x, 2, centres.Row(i%classes))
		return fmt.Sprint(i % classes)
	}
	if m, _ := train(t, drawn(1, 6*classes, 16, around), Options{}); errorRate(t, m, drawn(2, 2000, 16, around)) > 0.06 {
		t.Errorf("error %.3f", errorRate(t, m, drawn(2, 2000, 16, around)))
	}
}

func TestLinearModelWinsWhereItIsRight(t *testing.T) {
	halves := func(_ int, x []float32) string { return fmt.Sprint(fp.Sum(x) > 0) }
	m, report := train(t, drawn(1, 1000, 100, halves), Options{})
	if rate := errorRate(t, m, drawn(2, 2000, 100, halves)); report.Anchors != 1 || rate > 0.08 {
		t.Errorf("error %.3f with %v", rate, report.Settings)
	}

	// It has codes all the same, which rebuild a row better than the origin does.
	m = testkit.Must(Load[float32](bytes.NewReader(saved(m))))
	x, z, rebuilt, codes := drawn(2, 1, 100, halves).Rows, make([]float32, 100), blas.NewMatrix[float32](1, 100), m.NewCodes(1)
	testkit.NoError(t, errors.Join(m.Transform(z, x.Data), m.EncodeBatch(codes, x), m.Encode(codes, x.Data), lpc.Decode(rebuilt, codes, m.Anchors())))
	if m.Width() < 2 || kernel.SqDist(z, rebuilt.Data) > kernel.Dot(z, z) {
		t.Errorf("the code is %v", codes.Weight)
	}
	for _, s := range []Settings{{CodeAnchors: 5}, {CodeAnchors: 5, Anchors: 1, Solver: Dual}} {
		if err := s.Check(); !errors.Is(err, lpc.ErrSetting) {
			t.Errorf("%v: got %v", s, err)
		}
	}
}

// Training may overwrite disposable rows, and never needs a copy of wide ones.
func TestWideRowsAreNotCopied(t *testing.T) {
	rows := sized(2000, 0)
	if rows == 0 {
		t.Skip("it takes many rows to outweigh the fixed costs")
	}
	data := drawn(1, rows, 8000, func(_ int, x []float32) string { return fmt.Sprint(x[0] > 0) })
	data.Disposable = true
	live := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	before, peak := live(), 0.0
	train(t, data, Options{Workers: 2, Progress: func(string, int, int) { peak = max(peak, live()) }})
	if share := (peak - before) / float64(4*len(data.Rows.Data)); share > 0.9 {
		t.Errorf("training keeps %.2f times the size of the rows", share)
	}
}

// The columns that get curves must be chosen without the rows that judge them.
func TestPureNoiseLooksLikeNoise(t *testing.T) {
	data := drawn(1, 100, 1500, func(i int, _ []float32) string { return fmt.Sprint(i % 2) })
	if _, report := train(t, data, Options{Settings: Settings{Metric: Curves, Noise: new(1.0), Sparsity: new(1.0), Anchors: 5}}); report.HeldOutError < 0.3 {
		t.Errorf("got %v", report)
	}
}

func TestWildCellWithoutPreprocessing(t *testing.T) {
	data := blobs[float32](200, "a", "b", "c")
	for i := range data.Rows.Rows {
		kernel.Rescale(data.Rows.Row(i), data.Rows.Row(i), 0, 0.01)
	}
	data.Rows.Row(0)[0] = -math.MaxFloat32
	if m, _ := train(t, data, Options{Settings: Settings{Preprocessing: None}}); errorRate(t, m, data.slice(1, 200)) > 0.02 {
		t.Errorf("error %.3f", errorRate(t, m, data.slice(1, 200)))
	}
}

func TestOddTables(t *testing.T) {
	for name, rows := range map[string]blas.Matrix[float32]{
		"two rows":       testkit.Matrix[float32](1, 0, 1),
		"all alike":      blas.NewMatrix[float32](40, 3),
		"wide and alike": blas.NewMatrix[float32](10, 100),
		"two values":     testkit.Generate[float32](60, 2, func(i, _ int) float64 { return float64(i % 2) }),
		"two wide rows":  testkit.Normal[float32](testkit.Rand(1), 2, 300),
		"tiny":           testkit.Generate[float32](60, 2, func(i, _ int) float64 { return 1e-30 * float64(i%2) }),
		"huge":           testkit.Generate[float32](60, 2, func(i, j int) float64 { return 1e30 * float64(i%2+j*i) }),
	} {
		classes, numbers := Data[float32]{Rows: rows}, Data[float32]{Rows: rows}
		for i := range rows.Rows {
			classes.Labels, numbers.Targets = append(classes.Labels, fmt.Sprint(i%2)), append(numbers.Targets, float64(i%2))
		}
		wrong, deviation := 0.0, 0.2 // for rows that tell the labels apart
		if rows.Rows == 2 || strings.Contains(name, "alike") {
			wrong, deviation = 0.5, 0.75
		}
		classifier, _ := train(t, classes, Options{})
		regression, _ := train(t, numbers, Options{})
		if rate, residual := errorRate(t, classifier, classes), rmse(t, regression, numbers); rate > wrong+1e-9 || residual > deviation || math.IsNaN(residual) {
			t.Errorf("%s: error %.2f, rmse %.2f", name, rate, residual)
		}
	}
}
