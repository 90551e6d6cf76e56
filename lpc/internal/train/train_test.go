package train_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/internal/modelfile"
	"github.com/localcode/localcode/lpc/model"
	"github.com/localcode/localcode/lpc/scheme"
	"github.com/localcode/localcode/testkit"
	"github.com/localcode/localcode/testkit/modeltest"
)

// mustTrain uses one worker unless told otherwise. More would only spin while other tests have the cores.
func mustTrain[T kernel.Float](t *testing.T, data model.Data[T], opt model.Options) (*model.Model[T], model.Report) {
	t.Helper()
	opt.Workers = max(opt.Workers, 1)
	m, report, err := model.Train(t.Context(), data, opt)
	testkit.NoError(t, err)
	return m, report
}

func TestDegenerateData(t *testing.T) {
	modeltest.Long(t)
	testkit.Both(t, testDegenerateData[float32], testDegenerateData[float64])
}

func testDegenerateData[T kernel.Float](t *testing.T) {
	labels := append(slices.Repeat([]string{"a", "b"}, 6), "single")
	for name, data := range map[string]model.Data[T]{
		"constant column and row, a class of one row": {Rows: modeltest.Uneven[T](13), Labels: labels},
		"two rows":       {Rows: testkit.Matrix[T](1, 0, 1), Labels: []string{"a", "b"}},
		"all rows equal": {Rows: testkit.Generate[T](4, 200, func(int, int) float64 { return 7 }), Labels: labels[:4]},
	} {
		for _, s := range []model.Settings{{}, model.Paper(), {Solver: model.Pegasos, Scheme: scheme.LPC, Preprocessing: model.Robust, Anchors: 3}} {
			if s == (model.Settings{}) && kernel.Bits[T]() == 64 {
				s = model.Settings{Components: new(1), Anchors: 2, Nearest: 2, Noise: new(0.4)} // a shorter search
			}
			t.Run(name, func(t *testing.T) {
				m, _ := mustTrain(t, data, model.Options{Settings: s})
				modeltest.Probabilities(t, m, data.Rows)
			})
		}
	}
}

func TestDigits(t *testing.T) {
	modeltest.Long(t)
	rows, labels, err := testkit.Digits(t.Context())
	testkit.NoError(t, err)
	all := model.Data[float32]{Rows: rows, Labels: labels}
	for name, s := range map[string]model.Settings{
		"paper":   model.Paper(),
		"pegasos": model.Settings{Solver: model.Pegasos, Cost: 16}.Or(model.Paper()),
		"refined": {Preprocessing: model.Center, Components: new(30), Anchors: 30, Nearest: 10, Noise: new(0.4)},
	} {
		m, _ := mustTrain(t, modeltest.Slice(all, 0, 700), model.Options{Settings: s})
		if rate := modeltest.ErrorRate(t, m, modeltest.Slice(all, 700, 1797)); rate > 0.08 {
			t.Errorf("%s: error %.3f", name, rate)
		}
	}
}

func TestEveryScheme(t *testing.T) {
	modeltest.Long(t)
	rows, labels, err := testkit.Digits(t.Context())
	testkit.NoError(t, err)
	all := model.Data[float32]{Rows: rows, Labels: labels}
	for _, name := range scheme.Names() {
		s := model.Settings{Scheme: name, AnchorsPerClass: 2, Cost: 64}
		if name == scheme.GOCC || name == scheme.COCC {
			s.Anchors, s.AnchorsPerClass = 20, 0
		}
		m, _ := mustTrain(t, modeltest.Slice(all, 0, 300), model.Options{Settings: s.OrPaper()})
		if rate := modeltest.ErrorRate(t, m, modeltest.Slice(all, 300, 900)); rate > 0.2 || m.Coder().Name() != name || m.Anchors().Rows != 20 {
			t.Errorf("%s: error %.3f with %d anchors of %s", name, rate, m.Anchors().Rows, m.Coder().Name())
		}
	}
}

func TestDefaultsSuitTheData(t *testing.T) {
	modeltest.Long(t)
	rng := testkit.Rand(2)
	label := func(yes bool) string { return fmt.Sprint(yes) }

	t.Run("outliers and uneven units", func(t *testing.T) {
		data := model.Data[float32]{Rows: testkit.Normal[float32](rng, 1300, 3)}
		for i := range data.Rows.Rows {
			x := data.Rows.Row(i)
			data.Labels = append(data.Labels, label(x[0]*x[1] > 0))
			if x[1] *= 1000; i%25 == 0 {
				x[i%3] *= 1e4
			}
		}
		m, report := mustTrain(t, modeltest.Slice(data, 0, 300), model.Options{})
		if rate := modeltest.ErrorRate(t, m, modeltest.Slice(data, 300, 1300)); rate > 0.06 {
			t.Errorf("error %.3f with %v", rate, report.Settings)
		}
	})

	// The signal is faint beside a few strong directions that say nothing.
	t.Run("few rows in many columns", func(t *testing.T) {
		data := model.Data[float32]{Rows: blas.NewMatrix[float32](560, 150)}
		blas.Mul(data.Rows, testkit.Normal[float32](rng, 560, 5), blas.Pack(testkit.Normal[float32](rng, 5, 150)))
		signal := testkit.Normal[float32](rng, 3, 150)
		for i := range data.Rows.Rows {
			kernel.Axpy(data.Rows.Row(i), 0.3, signal.Row(i%3))
			kernel.Axpy(data.Rows.Row(i), 1, testkit.Normal[float32](rng, 1, 150).Data)
			data.Labels = append(data.Labels, fmt.Sprint(i%3))
		}
		m, _ := mustTrain(t, modeltest.Slice(data, 0, 60), model.Options{})
		linear, _ := mustTrain(t, modeltest.Slice(data, 0, 60), model.Options{Settings: model.Settings{
			Preprocessing: model.Standardize, Components: new(0), Anchors: 1, Refine: new(false), Shared: new(0.0), Cost: 150,
		}})
		if rate, baseline := modeltest.ErrorRate(t, m, modeltest.Slice(data, 60, 560)), modeltest.ErrorRate(t, linear, modeltest.Slice(data, 60, 560)); rate > baseline+0.03 {
			t.Errorf("error %.3f, and %.3f for a linear SVM", rate, baseline)
		}
	})
}

func TestProbabilitiesAreCalibrated(t *testing.T) {
	modeltest.Long(t)
	rng := testkit.Rand(3)
	data, truth := model.Data[float64]{Rows: testkit.Normal[float64](rng, 3000, 2)}, make([]float64, 3000)
	for i := range truth {
		truth[i] = 1 / (1 + math.Exp(-3*data.Rows.Row(i)[0]))
		data.Labels = append(data.Labels, fmt.Sprint(rng.Float64() < truth[i]))
	}
	for _, s := range []model.Settings{modeltest.Quick(), {Preprocessing: model.Center, Anchors: 3, Nearest: 3, Noise: new(0.2)}} {
		m, _ := mustTrain(t, data, model.Options{Settings: s})
		p, miss := modeltest.Probabilities(t, m, data.Rows), 0.0
		for i, want := range truth {
			miss += math.Abs(p.Row(i)[1]-want) / float64(len(truth))
		}
		if miss > 0.045 { // without a temperature it is 0.06
			t.Errorf("probabilities are off by %.3f on average", miss)
		}
	}
}

func headWeights(t *testing.T, m *model.Model[float32]) []float32 {
	parts, _, _, err := modelfile.Read[float32](t.Context(), bytes.NewReader(modeltest.Saved(m)), 0)
	testkit.NoError(t, err)
	return parts.Members[0].Head.Weights().Data
}

func TestReportRepeatsTheModel(t *testing.T) {
	modeltest.Long(t)
	data := modeltest.Blobs[float32](40, "a", "b", "c")
	data.Labels[7] = "c"
	progress := map[string]bool{}
	m, report := mustTrain(t, data, model.Options{Seed: 5, Workers: 1, Progress: func(stage string, _, _ int) { progress[stage] = true }})
	parallel, _ := mustTrain(t, data, model.Options{Seed: 5, Workers: 16})
	pinned, again := mustTrain(t, data, model.Options{Seed: 5, Settings: report.Settings})
	if !slices.Equal(modeltest.Saved(parallel), modeltest.Saved(m)) {
		t.Error("the workers changed the model")
	}
	testkit.Close(t, "weights", headWeights(t, pinned), headWeights(t, m), 0)
	if again.Settings.String() != report.Settings.String() || m.Settings().String() != report.Settings.String() || report.HeldOutRows != 40 || !progress["choosing settings"] {
		t.Errorf("%+v, then %+v, after stages %v", report, again, progress)
	}
}

func TestPinsHold(t *testing.T) {
	data := modeltest.Blobs[float32](90, "a", "b", "c")
	m, report := mustTrain(t, data, model.Options{Settings: model.Settings{Anchors: 7, Nearest: 4, Lambda: new(0.5), Solver: model.Pegasos, Refine: new(true), Noise: new(0.3), Cost: 2, Preprocessing: model.None}})
	if m.Anchors().Rows != 7 || m.Coder().Width() != 4 || *m.Coder().Params().Lambda != 0.5 || m.Settings().Preprocessing != model.None || report.Solver != model.Pegasos || report.Cost != 2 {
		t.Errorf("got %+v", report)
	}
	data.Anchors = data.Rows.Slice(0, 5)
	m, _ = mustTrain(t, data, model.Options{Settings: model.Settings{Preprocessing: model.None}})
	testkit.Close(t, "given anchors", m.Anchors().Data, data.Anchors.Clone().Data, 0)
}

func TestClassWeights(t *testing.T) {
	data := model.Data[float32]{Rows: testkit.Matrix[float32](1, slices.Repeat([]float64{0, 0, 0, 0, 1, 1}, 20)...)}
	data.Labels = slices.Repeat([]string{"common", "common", "common", "rare", "common", "common"}, 20)
	for want, opts := range map[string][]model.Options{
		"common": {{}, {ClassWeights: map[string]float64{"rare": 2}}},
		"rare":   {{Balanced: true}, {ClassWeights: map[string]float64{"rare": 6}}},
	} {
		for _, opt := range opts {
			opt.Settings = modeltest.Quick()
			if m, _ := mustTrain(t, data, opt); testkit.Must(m.Predict([]float32{0})) != want {
				t.Errorf("%v, %v: want %s", opt.Balanced, opt.ClassWeights, want)
			}
		}
	}
}

func TestTrainErrors(t *testing.T) {
	data := modeltest.Blobs[float32](20, "a", "b")
	for _, s := range []model.Settings{
		{Solver: "smo"}, {Cost: -1}, {Shared: new(-1.0)}, {Bias: -1}, {Noise: new(math.NaN())}, {Components: new(-1)},
		{Scheme: scheme.LPC, Refine: new(true)}, {Solver: model.Softmax, Refine: new(false)}, {Solver: model.Softmax, Cost: 1},
		{Sigma: new(1.0)}, {Nearest: model.AllAnchors}, {Anchors: 3, AnchorsPerClass: 3}, {Scheme: scheme.LGC, LearnAnchors: 1},
	} {
		if _, _, err := model.Train(t.Context(), data, model.Options{Settings: s}); !errors.Is(err, lpc.ErrSetting) {
			t.Errorf("%+v: got %v", s, err)
		}
	}
	for _, weights := range []map[string]float64{{"c": 1}, {"a": 0}} {
		if _, _, err := model.Train(t.Context(), data, model.Options{ClassWeights: weights}); !errors.Is(err, lpc.ErrSetting) {
			t.Errorf("%v: got %v", weights, err)
		}
	}
	measured := modeltest.Blobs[float32](30, "a")
	for i := range measured.Labels {
		measured.Labels[i] = fmt.Sprint(measured.Rows.Row(i)[0])
	}
	for _, bad := range []model.Data[float32]{{Rows: data.Rows}, modeltest.Blobs[float32](20, "a"), modeltest.Blobs[float32](20, "1", "2", "1.0"), measured} {
		if _, _, err := model.Train(t.Context(), bad, model.Options{}); !errors.Is(err, lpc.ErrShape) {
			t.Errorf("%d labels: got %v", len(bad.Labels), err)
		}
	}
	for _, stage := range []string{"choosing settings", "finding anchors", "training the classifier"} {
		ctx, cancel := context.WithCancel(t.Context())
		_, _, err := model.Train(ctx, data, model.Options{Settings: modeltest.Quick(), Progress: func(now string, _, _ int) {
			if now == stage {
				cancel()
			}
		}})
		if cancel(); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled while %s: got %v", stage, err)
		}
	}
}

func TestFitErrors(t *testing.T) {
	type data = model.Data[float32]
	rows, nan := modeltest.Uneven[float32](20), testkit.Matrix[float32](1, 0, math.NaN())
	for name, test := range map[string]struct {
		data data
		opt  model.Options
		want error
	}{
		"no rows":       {data{}, model.Options{}, lpc.ErrShape},
		"NaN":           {data{Rows: nan}, model.Options{Settings: model.Settings{Preprocessing: model.Standardize}}, lpc.ErrNotFinite},
		"overflow":      {data{Rows: testkit.Matrix[float32](2, -3e38, 3e38)}, model.Options{Settings: model.Settings{Preprocessing: model.CenterL2}}, lpc.ErrRange},
		"names":         {data{Rows: rows, Columns: []string{"a"}}, model.Options{}, lpc.ErrShape},
		"anchors' size": {data{Rows: rows, Anchors: nan}, model.Options{}, lpc.ErrShape},
		"anchors":       {data{Rows: rows}, model.Options{Settings: model.Settings{Anchors: -1}}, lpc.ErrSetting},
		"preprocessing": {data{Rows: rows}, model.Options{Settings: model.Settings{Preprocessing: "zca"}}, lpc.ErrSetting},
		"coder":         {data{Rows: rows}, model.Options{Settings: model.Settings{Lambda: new(-1.0)}}, lpc.ErrSetting},
	} {
		if _, err := model.Fit(t.Context(), test.data, test.opt); !errors.Is(err, test.want) {
			t.Errorf("%s: got %v", name, err)
		}
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := model.Fit(ctx, data{Rows: rows}, model.Options{Progress: func(string, int, int) { cancel() }}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: got %v", err)
	}
}

func TestSeedFixesTheFile(t *testing.T) {
	fit := func(workers int) []byte {
		return modeltest.Saved(testkit.Must(model.Fit(t.Context(), model.Data[float32]{Rows: modeltest.Uneven[float32](3000)}, model.Options{Seed: 3, Workers: workers})))
	}
	if !slices.Equal(fit(1), fit(16)) {
		t.Error("the files differ")
	}
}

func TestCancelFitting(t *testing.T) {
	d := modeltest.HalfSpaces(120)
	for _, name := range scheme.Names() {
		t.Run(string(name), func(t *testing.T) {
			opt := model.Options{Workers: 2, Settings: model.Settings{Scheme: name, Anchors: 10, Preprocessing: model.Whiten}}
			modeltest.CancelEverywhere(t, func(ctx context.Context) error { _, err := model.Fit(ctx, d, opt); return err })
		})
	}
}
