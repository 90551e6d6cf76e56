package model

import (
	"errors"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/testkit"
	"github.com/localcode/localcode/testkit/modeltest"
)

func TestLabelsComeBackAsGiven(t *testing.T) {
	testkit.Both(t, testLabelsComeBackAsGiven[float32], testLabelsComeBackAsGiven[float64])
}

func testLabelsComeBackAsGiven[T kernel.Float](t *testing.T) {
	for _, sorted := range [][]string{{"-1", "+1"}, {"3", "7", "100"}, {"1.1", "1.10", "007", "7"}, {"2", "NaN", "cat", "собака", "猫"}} {
		reversed := slices.Clone(sorted)
		slices.Reverse(reversed)
		for _, labels := range [][]string{sorted, reversed} {
			data := modeltest.Blobs[T](60, labels...)
			m, _ := mustTrain(t, data, Options{Settings: modeltest.Quick()})
			if rate := modeltest.ErrorRate(t, m, data); rate > 0 || !slices.Equal(m.Labels(), sorted) {
				t.Errorf("%q: classes %q, error %v", labels, m.Labels(), rate)
			}
		}
	}
}

func TestPredicting(t *testing.T) { testkit.Both(t, testPredicting[float32], testPredicting[float64]) }

func testPredicting[T kernel.Float](t *testing.T) {
	data := modeltest.Blobs[T](700, "a", "b", "c")
	m, _ := mustTrain(t, modeltest.Slice(data, 0, 60), Options{Settings: Settings{Components: new(2)}.Or(modeltest.Quick())})
	want, labels, p := modeltest.Probabilities(t, m, data.Rows), make([]string, 700), blas.NewMatrix[T](700, 3)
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

func TestValues(t *testing.T) {
	data := modeltest.WithTargets[float32](1, 700, modeltest.Wave)
	m, _ := mustTrain(t, Data[float32]{Rows: data.Rows.Slice(0, 80), Targets: data.Targets[:80]}, Options{Settings: Settings{Metric: Curves}})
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
	classifier, _ := mustTrain(t, modeltest.Blobs[float32](20, "a", "b"), Options{Settings: modeltest.Quick()})
	if _, err := classifier.Value([]float32{1, 2, 3}); !errors.Is(err, ErrNoRegression) {
		t.Errorf("a value from a classifier: got %v", err)
	}
}
