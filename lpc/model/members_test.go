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
	"github.com/localcode/localcode/testkit/modeltest"
)

// joined returns the model whose members are the first of each of the models.
func joined[T kernel.Float](probes blas.Matrix[T], weights []float64, models ...*Model[T]) *Model[T] {
	parts := models[0].parts
	parts.Members, parts.NeedsFloat64 = nil, false
	for i, m := range models {
		parts.Members = append(parts.Members, *m.first())
		parts.Members[i].Weight = weights[i]
	}
	return newModel(parts, probes)
}

// severalMembers is a recipe.
func severalMembers(t *testing.T, r recipe) []byte {
	var models []*Model[float64]
	for _, r.settings = range []Settings{r.settings, {Metric: Curves, Anchors: 4}, {Anchors: 1}} {
		models = append(models, testkit.Must(Load[float64](bytes.NewReader(classifier[float64](t, r)))))
	}
	return modeltest.Saved(joined(blas.Matrix[float64]{}, []float64{0.5, 0.3, 0.2}, models...))
}

// variety returns a table, and one-member models of it that share more or less of their stages.
func variety[T kernel.Float](t *testing.T) (rows blas.Matrix[T], models []*Model[T]) {
	data := narrowed[T](orders())
	data.Targets = nil
	for _, s := range []Settings{
		{Metric: Curves, Anchors: 9}, {Metric: LinearMetric, Anchors: 6}, {Anchors: 1},
		{Metric: Curves, MetricWidth: 3, Anchors: 4}, {Metric: Curves, MetricWidth: 17, Anchors: 5},
		{Scheme: scheme.LSC, Anchors: 5, Cost: 1, Shared: new(1.0)},
	} {
		s.Members = 1
		m, _ := mustTrain(t, data, Options{Settings: s})
		models = append(models, m)
	}
	return data.Rows, models
}

func TestScoresAreTheWeightedSum(t *testing.T) {
	testkit.Both(t, testScoresAreTheWeightedSum[float32], testScoresAreTheWeightedSum[float64])
}

func testScoresAreTheWeightedSum[T kernel.Float](t *testing.T) {
	rows, models := variety[T](t)
	shares := []float64{0.3, 0.25, 0.2, 0.1, 0.1, 0.05}
	for range models { // each comes first in turn
		models = append(models[1:], models[0])
		m := joined(blas.Matrix[T]{}, shares, models...)
		batch, got, own := modeltest.Probabilities(t, m, rows), make([]T, 2), make([]T, 2)
		for i := range rows.Rows {
			want := make([]T, 2)
			for k, member := range models {
				testkit.Must(member.Scores(own, rows.Row(i)))
				kernel.Axpy(want, T(shares[k]), own)
			}
			testkit.Must(m.Scores(got, rows.Row(i)))
			testkit.Close(t, "scores", got, want, 1e-5)
			models[0].first().Head.Probabilities(want, want)
			testkit.Close(t, "probabilities", batch.Row(i), want, 1e-3)
		}
		if !models[0].first().IsLinear() {
			testkit.Close(t, "codes", weights(m, rows), weights(models[0], rows), 0)
		}
		if allocs := testing.AllocsPerRun(10, func() { testkit.Must(m.Predict(rows.Row(0))) }); allocs > 0 {
			t.Errorf("%v allocations", allocs)
		}
	}
}

func TestLowestBadRowOfAnyMember(t *testing.T) {
	data := modeltest.Blobs[float32](90, "a", "b")
	for i := range data.Rows.Data {
		data.Rows.Data[i] /= 1000
	}
	// Curves are flat far away, where the linear member's scaling overflows.
	flat, _ := mustTrain(t, data, Options{Settings: Settings{Metric: Curves, Anchors: 4, Members: 1}})
	linear, _ := mustTrain(t, data, Options{Settings: Settings{Anchors: 1, Members: 1}})
	m := joined(blas.Matrix[float32]{}, []float64{0.4, 0.3, 0.3}, flat, flat, linear)
	want := modeltest.Probabilities(t, m, data.Rows)
	data.Rows.Row(40)[1], data.Rows.Row(70)[2] = 3e38, float32(math.NaN())
	testkit.Must(flat.Predict(data.Rows.Row(40)))
	for _, bad := range []struct {
		from, row int
		kind      error
	}{{0, 40, lpc.ErrRange}, {41, 70, lpc.ErrNotFinite}} {
		got := blas.NewMatrix[float32](90, 2)
		err := m.PredictBatch(make([]string, 90), got, data.Rows.Slice(bad.from, 90))
		if e, ok := errors.AsType[*lpc.RowError](err); !ok || e.Row != bad.row-bad.from || !errors.Is(err, bad.kind) {
			t.Fatalf("row %d: got %v", bad.row, err)
		}
		testkit.Close(t, "earlier rows", got.Slice(0, bad.row-bad.from).Data, want.Slice(bad.from, bad.row).Data, 1e-4)
		if _, err := m.Predict(data.Rows.Row(bad.row)); !errors.Is(err, bad.kind) {
			t.Errorf("row %d alone: got %v", bad.row, err)
		}
	}
}

func TestWeightsMustBeShares(t *testing.T) {
	one, none := small[float32](t, whole), blas.Matrix[float32]{}
	fitted := testkit.Must(Fit(t.Context(), Data[float32]{Rows: modeltest.Uneven[float32](30)}, Options{}))
	for name, m := range map[string]*Model[float32]{
		"too light": joined(none, []float64{0.5}, one),
		"negative":  joined(none, []float64{1.5, -0.5}, one, one),
		"no head":   joined(none, []float64{0.5, 0.5}, fitted, fitted),
		"17":        joined(none, slices.Repeat([]float64{1.0 / 17}, 17), slices.Repeat([]*Model[float32]{one}, 17)...),
	} {
		if _, err := load(t, modeltest.Saved(m)); !errors.Is(err, ErrCorrupt) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	most := joined(none, slices.Repeat([]float64{1.0 / 16}, 16), slices.Repeat([]*Model[float32]{one}, 16)...)
	if members := testkit.Must(load(t, modeltest.Saved(most))).Members(); len(members) != 16 || members[15].Weight != 1.0/16 {
		t.Errorf("got %v", members)
	}
}

func TestAnyMemberMayNeedFloat64(t *testing.T) {
	data := sessions(200, 1e5)
	coarse, _ := mustTrain(t, data, Options{Settings: Settings{Preprocessing: Standardize, Components: new(1), Anchors: 1}})
	fine, _ := mustTrain(t, data, Options{Settings: Settings{Preprocessing: Whiten, Anchors: 1}})
	for second, want := range map[*Model[float64]]error{coarse: nil, fine: lpc.ErrRange} {
		m := joined(probesOf(data.Rows), []float64{0.5, 0.5}, coarse, second)
		if _, err := Load[float32](bytes.NewReader(modeltest.Saved(m))); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}
