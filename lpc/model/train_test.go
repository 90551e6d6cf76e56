package model

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/llsvm"
	"github.com/localcode/localcode/lpc/scheme"
	"github.com/localcode/localcode/testkit"
)

func train[T kernel.Float](t *testing.T, data Data[T], opt Options) (*Model[T], Report) {
	t.Helper()
	m, report, err := Train(t.Context(), data, opt)
	testkit.NoError(t, err)
	return m, report
}

// probabilities also checks that they sum to 1 and agree with the predictions.
func probabilities[T kernel.Float](t *testing.T, m *Model[T], rows blas.Matrix[T]) blas.Matrix[T] {
	t.Helper()
	labels, p := make([]string, rows.Rows), blas.NewMatrix[T](rows.Rows, len(m.parts.Labels))
	testkit.NoError(t, m.PredictBatch(labels, p, rows))
	for i, label := range labels {
		testkit.Close(t, "sum", []T{kernel.Dot(p.Row(i), slices.Repeat([]T{1}, p.Cols))}, []T{1}, 1e-5)
		if m.parts.Labels[llsvm.Best(p.Row(i))] != label {
			t.Fatalf("row %d: %q, with probabilities %v", i, label, p.Row(i))
		}
	}
	return p
}

func errorRate[T kernel.Float](t *testing.T, m *Model[T], data Data[T]) (rate float64) {
	p := probabilities(t, m, data.Rows)
	for i, label := range data.Labels {
		if m.parts.Labels[llsvm.Best(p.Row(i))] != label {
			rate += 1 / float64(p.Rows)
		}
	}
	return rate
}

func (d Data[T]) slice(lo, hi int) Data[T] {
	return Data[T]{Rows: d.Rows.Slice(lo, hi), Labels: d.Labels[lo:hi]}
}

// blobs returns well separated classes, one for each label.
func blobs[T kernel.Float](rows int, labels ...string) Data[T] {
	rng := testkit.Rand(1)
	return Data[T]{
		Rows:   testkit.Generate[T](rows, 3, func(i, j int) float64 { return 20*math.Sin(float64(i%len(labels)*(j+1))) + rng.NormFloat64() }),
		Labels: slices.Repeat(labels, rows)[:rows],
	}
}

// quick pins every setting, so that there is one trial.
var quick = Settings{Preprocessing: Center, Components: new(0), Anchors: 4, Nearest: 3, Refine: new(false), Shared: new(1.0), Cost: 10}

func TestLabelsComeBackAsGiven(t *testing.T) {
	testkit.Both(t, testLabelsComeBackAsGiven[float32], testLabelsComeBackAsGiven[float64])
}

func testLabelsComeBackAsGiven[T kernel.Float](t *testing.T) {
	for _, sorted := range [][]string{{"-1", "+1"}, {"3", "7", "100"}, {"1.1", "1.10", "007", "7"}, {"2", "NaN", "cat", "собака", "猫"}} {
		reversed := slices.Clone(sorted)
		slices.Reverse(reversed)
		for _, labels := range [][]string{sorted, reversed} {
			data := blobs[T](60, labels...)
			m, _ := train(t, data, Options{Settings: quick})
			if rate := errorRate(t, m, data); rate > 0 || !slices.Equal(m.Labels(), sorted) {
				t.Errorf("%q: classes %q, error %v", labels, m.Labels(), rate)
			}
		}
	}
}

func TestDegenerateData(t *testing.T) {
	testkit.Both(t, testDegenerateData[float32], testDegenerateData[float64])
}

func testDegenerateData[T kernel.Float](t *testing.T) {
	lone := append(slices.Repeat([]string{"a", "b"}, 6), "lone")
	for name, data := range map[string]Data[T]{
		"constant column and row, lone class": {Rows: uneven[T](13), Labels: lone},
		"two rows":                            {Rows: testkit.Matrix[T](1, 0, 1), Labels: []string{"a", "b"}},
		"all rows equal":                      {Rows: testkit.Generate[T](4, 200, func(int, int) float64 { return 7 }), Labels: lone[:4]},
	} {
		for _, s := range []Settings{{}, Paper(), {Solver: Pegasos, Scheme: scheme.LPC, Preprocessing: Robust, Anchors: 3}} {
			if s == (Settings{}) && kernel.Bits[T]() == 64 {
				s = Settings{Components: new(1), Anchors: 2, Nearest: 2, Noise: new(0.4)} // a shorter search
			}
			t.Run(name, func(t *testing.T) {
				m, _ := train(t, data, Options{Settings: s})
				probabilities(t, m, data.Rows)
			})
		}
	}
}

func TestDigits(t *testing.T) {
	rows, labels, err := testkit.Digits(t.Context())
	testkit.NoError(t, err)
	all := Data[float32]{Rows: rows, Labels: labels}
	for name, s := range map[string]Settings{
		"paper":   Paper(),
		"pegasos": Settings{Solver: Pegasos, Cost: 16}.Or(Paper()),
		"refined": {Preprocessing: Center, Components: new(30), Anchors: 30, Nearest: 10, Noise: new(0.4)},
	} {
		m, _ := train(t, all.slice(0, 700), Options{Settings: s})
		if rate := errorRate(t, m, all.slice(700, 1797)); rate > 0.08 {
			t.Errorf("%s: error %.3f", name, rate)
		}
	}
}

func TestEveryScheme(t *testing.T) {
	rows, labels, err := testkit.Digits(t.Context())
	testkit.NoError(t, err)
	all := Data[float32]{Rows: rows, Labels: labels}
	for _, name := range scheme.Names() {
		s := Settings{Scheme: name, AnchorsPerClass: 2, Cost: 64}
		if s.orthogonal() {
			s.Anchors, s.AnchorsPerClass = 20, 0
		}
		m, _ := train(t, all.slice(0, 300), Options{Settings: s.OrPaper()})
		if rate := errorRate(t, m, all.slice(300, 900)); rate > 0.2 || m.Coder().Name() != name || m.Anchors().Rows != 20 {
			t.Errorf("%s: error %.3f with %d anchors of %s", name, rate, m.Anchors().Rows, m.Coder().Name())
		}
	}
}

func TestDefaultsSuitTheData(t *testing.T) {
	rng := testkit.Rand(2)
	label := func(yes bool) string { return fmt.Sprint(yes) }

	t.Run("outliers and uneven units", func(t *testing.T) {
		data := Data[float32]{Rows: testkit.Normal[float32](rng, 1300, 3)}
		for i := range data.Rows.Rows {
			x := data.Rows.Row(i)
			data.Labels = append(data.Labels, label(x[0]*x[1] > 0))
			if x[1] *= 1000; i%25 == 0 {
				x[i%3] *= 1e4
			}
		}
		m, report := train(t, data.slice(0, 300), Options{})
		if rate := errorRate(t, m, data.slice(300, 1300)); rate > 0.06 {
			t.Errorf("error %.3f with %v", rate, report.Settings)
		}
	})

	// The signal is faint beside a few strong directions that say nothing.
	t.Run("few rows in many columns", func(t *testing.T) {
		data := Data[float32]{Rows: blas.NewMatrix[float32](560, 150)}
		blas.Mul(data.Rows, testkit.Normal[float32](rng, 560, 5), blas.Pack(testkit.Normal[float32](rng, 5, 150)))
		signal := testkit.Normal[float32](rng, 3, 150)
		for i := range data.Rows.Rows {
			kernel.Axpy(data.Rows.Row(i), 0.3, signal.Row(i%3))
			kernel.Axpy(data.Rows.Row(i), 1, testkit.Normal[float32](rng, 1, 150).Data)
			data.Labels = append(data.Labels, fmt.Sprint(i%3))
		}
		m, _ := train(t, data.slice(0, 60), Options{})
		linear, _ := train(t, data.slice(0, 60), Options{Settings: Settings{
			Preprocessing: Standardize, Components: new(0), Anchors: 1, Refine: new(false), Shared: new(0.0), Cost: 150,
		}})
		if rate, baseline := errorRate(t, m, data.slice(60, 560)), errorRate(t, linear, data.slice(60, 560)); rate > baseline+0.03 {
			t.Errorf("error %.3f, and %.3f for a linear SVM", rate, baseline)
		}
	})
}

func TestProbabilitiesAreCalibrated(t *testing.T) {
	rng := testkit.Rand(3)
	data, truth := Data[float64]{Rows: testkit.Normal[float64](rng, 3000, 2)}, make([]float64, 3000)
	for i := range truth {
		truth[i] = 1 / (1 + math.Exp(-3*data.Rows.Row(i)[0]))
		data.Labels = append(data.Labels, fmt.Sprint(rng.Float64() < truth[i]))
	}
	for _, s := range []Settings{quick, {Preprocessing: Center, Anchors: 3, Nearest: 3, Noise: new(0.2)}} {
		m, _ := train(t, data, Options{Settings: s})
		p, miss := probabilities(t, m, data.Rows), 0.0
		for i, want := range truth {
			miss += math.Abs(p.Row(i)[1]-want) / float64(len(truth))
		}
		if miss > 0.045 { // without a temperature it is 0.06
			t.Errorf("probabilities are off by %.3f on average", miss)
		}
	}
}

func TestReportRepeatsTheModel(t *testing.T) {
	data := blobs[float32](40, "a", "b", "c")
	data.Labels[7] = "c"
	progress := map[string]bool{}
	m, report := train(t, data, Options{Seed: 5, Workers: 1, Progress: func(stage string, _, _ int) { progress[stage] = true }})
	parallel, _ := train(t, data, Options{Seed: 5, Workers: 16})
	pinned, again := train(t, data, Options{Seed: 5, Settings: report.Settings})
	if !slices.Equal(saved(parallel), saved(m)) {
		t.Error("the workers changed the model")
	}
	testkit.Close(t, "weights", pinned.parts.Head.Weights().Data, m.parts.Head.Weights().Data, 0)
	if again.Settings.String() != report.Settings.String() || m.Settings().String() != report.Settings.String() || report.HeldOutRows != 40 || !progress["choosing settings"] {
		t.Errorf("%+v, then %+v, after stages %v", report, again, progress)
	}
}

func TestPinsHold(t *testing.T) {
	data := blobs[float32](90, "a", "b", "c")
	m, report := train(t, data, Options{Settings: Settings{Anchors: 7, Nearest: 4, Lambda: new(0.5), Solver: Pegasos, Refine: new(true), Noise: new(0.3), Cost: 2, Preprocessing: None}})
	if m.Anchors().Rows != 7 || m.Coder().Width() != 4 || *m.Coder().Params().Lambda != 0.5 || m.Settings().Preprocessing != None || report.Solver != Pegasos || report.Cost != 2 {
		t.Errorf("got %+v", report)
	}
	data.Anchors = data.Rows.Slice(0, 5)
	m, _ = train(t, data, Options{Settings: Settings{Preprocessing: None}})
	testkit.Close(t, "given anchors", m.Anchors().Data, data.Anchors.Clone().Data, 0)
}

func TestClassWeights(t *testing.T) {
	data := Data[float32]{Rows: testkit.Matrix[float32](1, slices.Repeat([]float64{0, 0, 0, 0, 1, 1}, 20)...)}
	data.Labels = slices.Repeat([]string{"common", "common", "common", "rare", "common", "common"}, 20)
	for want, opts := range map[string][]Options{
		"common": {{}, {ClassWeights: map[string]float64{"rare": 2}}},
		"rare":   {{Balanced: true}, {ClassWeights: map[string]float64{"rare": 6}}},
	} {
		for _, opt := range opts {
			opt.Settings = quick
			if m, _ := train(t, data, opt); testkit.Must(m.Predict([]float32{0})) != want {
				t.Errorf("%v, %v: want %s", opt.Balanced, opt.ClassWeights, want)
			}
		}
	}
}

func TestPredicting(t *testing.T) { testkit.Both(t, testPredicting[float32], testPredicting[float64]) }

func testPredicting[T kernel.Float](t *testing.T) {
	data := blobs[T](700, "a", "b", "c")
	m, _ := train(t, data.slice(0, 60), Options{Settings: Settings{Components: new(2)}.Or(quick)})
	want, labels, p := probabilities(t, m, data.Rows), make([]string, 700), blas.NewMatrix[T](700, 3)
	testkit.NoError(t, m.PredictAll(t.Context(), labels, p, data.Rows, 16))
	testkit.Close(t, "PredictAll", p.Data, want.Data, 0)

	var wg sync.WaitGroup
	clear(p.Data)
	for i := range data.Rows.Rows {
		wg.Go(func() {
			if label, err := m.Probabilities(p.Row(i), data.Rows.Row(i)); label != labels[i] || err != nil {
				t.Errorf("row %d: %q, %v", i, label, err)
			}
		})
	}
	wg.Wait()
	testkit.Close(t, "Probabilities", p.Data, want.Data, 1e-3)

	if allocs := testing.AllocsPerRun(3, func() {
		x, out := [3]T{1, 2, 3}, [3]T{}
		testkit.Must(m.Predict(x[:]))
		testkit.Must(m.Probabilities(out[:], x[:]))
		testkit.NoError(t, m.PredictBatch(labels, p, data.Rows))
	}); allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}

	clear(labels)
	data.Rows.Row(555)[2] = T(math.NaN())
	err := m.PredictAll(t.Context(), labels, blas.Matrix[T]{}, data.Rows, 3)
	if e, ok := errors.AsType[*lpc.RowError](err); !ok || e.Row != 555 || e.Col != 2 || !slices.Equal(labels[:555], data.Labels[:555]) {
		t.Errorf("NaN: got %v", err)
	}
	_, short := m.Predict(make([]T, 2))
	_, cramped := m.Scores(make([]T, 2), data.Rows.Row(0))
	for _, err := range []error{short, cramped, m.PredictBatch(labels[1:], p, data.Rows), m.PredictBatch(labels, p.Slice(1, 700), data.Rows)} {
		if !errors.Is(err, lpc.ErrShape) {
			t.Errorf("got %v", err)
		}
	}
}

func TestTrainErrors(t *testing.T) {
	data := blobs[float32](20, "a", "b")
	for _, s := range []Settings{
		{Solver: "smo"}, {Cost: -1}, {Shared: new(-1.0)}, {Bias: -1}, {Noise: new(math.NaN())}, {Components: new(-1)},
		{Scheme: scheme.LPC, Refine: new(true)}, {Solver: Softmax, Refine: new(false)}, {Solver: Softmax, Cost: 1},
		{Sigma: new(1.0)}, {Nearest: AllAnchors}, {Anchors: 3, AnchorsPerClass: 3}, {Scheme: scheme.LGC, LearnAnchors: 1},
	} {
		if _, _, err := Train(t.Context(), data, Options{Settings: s}); !errors.Is(err, lpc.ErrSetting) {
			t.Errorf("%+v: got %v", s, err)
		}
	}
	for _, weights := range []map[string]float64{{"c": 1}, {"a": 0}} {
		if _, _, err := Train(t.Context(), data, Options{ClassWeights: weights}); !errors.Is(err, lpc.ErrSetting) {
			t.Errorf("%v: got %v", weights, err)
		}
	}
	measured := blobs[float32](30, "a")
	for i := range measured.Labels {
		measured.Labels[i] = fmt.Sprint(measured.Rows.Row(i)[0])
	}
	for _, bad := range []Data[float32]{{Rows: data.Rows}, blobs[float32](20, "a"), blobs[float32](20, "1", "2", "1.0"), measured} {
		if _, _, err := Train(t.Context(), bad, Options{}); !errors.Is(err, lpc.ErrShape) {
			t.Errorf("%d labels: got %v", len(bad.Labels), err)
		}
	}
	for _, stage := range []string{"choosing settings", "finding anchors", "training the classifier"} {
		ctx, cancel := context.WithCancel(t.Context())
		_, _, err := Train(ctx, data, Options{Settings: quick, Progress: func(now string, _, _ int) {
			if now == stage {
				cancel()
			}
		}})
		if cancel(); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled while %s: got %v", stage, err)
		}
	}
}
