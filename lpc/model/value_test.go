package model

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/scheme"
	"github.com/localcode/localcode/testkit"
)

// wave has a deviation of about 1.2, of which no linear model explains any to speak of.
func wave(x []float64) float64 { return math.Cos(2*x[0]) + x[1]*x[2] }

// numbered returns normal rows of four columns, with targets that are a function of them.
func numbered[T kernel.Float](seed uint64, rows int, f func(x []float64) float64) Data[T] {
	x := testkit.Normal[float64](testkit.Rand(seed), rows, 4)
	data := Data[T]{Rows: testkit.Generate[T](rows, 4, func(i, j int) float64 { return x.Row(i)[j] })}
	for i := range rows {
		data.Targets = append(data.Targets, f(x.Row(i)))
	}
	return data
}

func rmse[T kernel.Float](t *testing.T, m *Model[T], data Data[T]) float64 {
	values := make([]float64, data.Rows.Rows)
	testkit.NoError(t, m.ValueBatch(values, data.Rows))
	return math.Sqrt(kernel.SqDist(values, data.Targets) / float64(len(values)))
}

func TestRegression(t *testing.T) { testkit.Both(t, testRegression[float32], testRegression[float64]) }

func testRegression[T kernel.Float](t *testing.T) {
	// Neither the unit nor an offset that float32 cannot resolve may matter.
	for _, c := range []struct{ offset, unit float64 }{{1.7e12, 1}, {0, 1e-30}, {-5, 1e12}}[:sized(3, 1)] {
		f := func(x []float64) float64 { return c.offset + c.unit*wave(x) }
		m, report := train(t, numbered[T](1, 800, f), Options{})
		m = testkit.Must(Load[T](bytes.NewReader(saved(m))))
		if got := rmse(t, m, numbered[T](2, 500, f)) / c.unit; got > 0.3 || report.HeldOutError/c.unit > 0.4 || report.HeldOutError/c.unit < got/3 {
			t.Errorf("%+v: rmse %.3f, and the report is %v", c, got, report)
		}
	}
}

func TestRegressionWithEachSolver(t *testing.T) {
	for _, s := range []Settings{
		Paper(), {Metric: NoMetric}, {Metric: LinearMetric}, {Scheme: scheme.LLC}, {Solver: Pegasos}, {Solver: Softmax, Lambda: new(0.05)},
	} {
		s.Preprocessing, s.Anchors = Standardize, 30
		m, _ := train(t, numbered[float32](1, 600, wave), Options{Settings: s.Or(Settings{Nearest: 8})})
		if got := rmse(t, m, numbered[float32](2, 500, wave)); got > 0.7 {
			t.Errorf("%v: rmse %.3f", s, got)
		}
	}
}

func TestConstantTargets(t *testing.T) {
	data := numbered[float32](1, 30, func([]float64) float64 { return 7.25 })
	if m, _ := train(t, data, Options{}); rmse(t, m, data) != 0 {
		t.Errorf("rmse %v", rmse(t, m, data))
	}
}

func TestValues(t *testing.T) {
	data := numbered[float32](1, 700, wave)
	m, _ := train(t, Data[float32]{Rows: data.Rows.Slice(0, 80), Targets: data.Targets[:80]}, Options{Settings: Settings{Metric: Curves}})
	batch, all, single := make([]float64, 700), make([]float64, 700), make([]float64, 700)
	if allocs := testing.AllocsPerRun(4, func() {
		testkit.NoError(t, m.ValueBatch(batch, data.Rows))
		for i := range single {
			single[i] = testkit.Must(m.Value(data.Rows.Row(i)))
		}
	}); allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
	testkit.NoError(t, m.ValueAll(t.Context(), all, data.Rows, 5))
	testkit.Close(t, "ValueAll", all, batch, 0)
	testkit.Close(t, "Value", single, batch, 1e-4)

	for _, bad := range []float64{math.NaN(), math.Inf(1)} {
		clear(all)
		data.Rows.Row(555)[3] = float32(bad)
		err := m.ValueAll(t.Context(), all, data.Rows, 3)
		if e, ok := errors.AsType[*lpc.RowError](err); !ok || e.Row != 555 || e.Col != 3 || !slices.Equal(all[:555], batch[:555]) {
			t.Errorf("%v: got %v", bad, err)
		}
	}
	if err := m.ValueBatch(all[1:], data.Rows); !errors.Is(err, lpc.ErrShape) {
		t.Errorf("too little room: got %v", err)
	}
	if err := m.PredictBatch(make([]string, 700), blas.Matrix[float32]{}, data.Rows); !errors.Is(err, ErrNoClassifier) {
		t.Errorf("labels from a regression: got %v", err)
	}
	classifier, _ := train(t, blobs[float32](20, "a", "b"), Options{Settings: quick})
	if _, err := classifier.Value([]float32{1, 2, 3}); !errors.Is(err, ErrNoRegression) {
		t.Errorf("a value from a classifier: got %v", err)
	}
}

func TestBadTargets(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(-1)} {
		data := numbered[float32](1, 30, wave)
		data.Targets[17] = bad
		_, _, err := Train(t.Context(), data, Options{})
		if e, ok := errors.AsType[*lpc.RowError](err); !ok || e.Row != 17 || !errors.Is(err, lpc.ErrNotFinite) {
			t.Errorf("%v: got %v", bad, err)
		}
	}
	data := numbered[float32](1, 30, wave)
	if _, _, err := Train(t.Context(), data, Options{Balanced: true}); !errors.Is(err, lpc.ErrSetting) {
		t.Errorf("class weights: got %v", err)
	}
	data.Targets = data.Targets[1:]
	if _, _, err := Train(t.Context(), data, Options{}); !errors.Is(err, lpc.ErrShape) {
		t.Errorf("too few targets: got %v", err)
	}
}
