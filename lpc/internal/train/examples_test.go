package train_test

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/model"
	"github.com/localcode/localcode/lpc/model/spec"
	"github.com/localcode/localcode/testkit"
	"github.com/localcode/localcode/testkit/modeltest"
)

// sameModel reports whether two trainings give the same file.
func sameModel(t *testing.T, a, b model.Data[float32], opt model.Options) bool {
	t.Helper()
	first, _ := mustTrain(t, a, opt)
	second, _ := mustTrain(t, b, opt)
	return slices.Equal(modeltest.Saved(first), modeltest.Saved(second))
}

// chosen returns some rows of the data, which may repeat.
func chosen(d model.Data[float32], rows []int) model.Data[float32] {
	some := model.Data[float32]{Rows: d.Rows.Select(rows)}
	if d.Targets != nil {
		some.Targets = sample.Pick(d.Targets, rows)
	} else {
		some.Labels = sample.Pick(d.Labels, rows)
	}
	return some
}

func TestWeightsActAsCopies(t *testing.T) {
	for _, data := range []model.Data[float32]{
		modeltest.WithLabels(1, 90, 3, modeltest.Chequered), modeltest.WithTargets[float32](1, 90, modeltest.Wave),
	} {
		var copies []int
		weighted, scaled := data, data
		for i := range data.Rows.Rows {
			copies = append(copies, slices.Repeat([]int{i}, i%3)...)
			weighted.Weights, scaled.Weights = append(weighted.Weights, float64(i%3)), append(scaled.Weights, float64(i%3)/1024)
		}
		for _, s := range []model.Settings{tinyCoder, modeltest.Quick()} {
			opt := model.Options{Settings: s}
			if !sameModel(t, weighted, chosen(data, copies), opt) || !sameModel(t, weighted, scaled, opt) {
				t.Errorf("%v: copies, or weights in another unit, give another model", s)
			}
		}
	}
}

func TestEveryTrainerHeedsWeights(t *testing.T) {
	modeltest.Long(t)
	// The weights favour the targets of one sign by three to one, and which sign depends on the first column.
	data := measured(1, 3000, 2, func(_ *rand.Rand, i int, _ []float32) float64 { return float64(2*(i%2) - 1) })
	classes := model.Data[float32]{Rows: data.Rows}
	for i, y := range data.Targets {
		data.Weights = append(data.Weights, 2+y*math.Tanh(2*float64(data.Rows.Row(i)[0])))
		classes.Labels = append(classes.Labels, fmt.Sprint(y > 0))
	}
	classes.Weights = data.Weights
	ends := testkit.Matrix[float32](2, -1, 0, 1, 0)
	trainers := maps.Clone(everyTrainer)
	trainers["linear"] = model.Settings{Anchors: 1}
	for name, s := range trainers {
		m, _ := mustTrain(t, data, model.Options{Settings: s})
		testkit.Close(t, name+": means", valuesOf(t, m, model.Data[float32]{Rows: ends}), []float64{-0.48, 0.48}, 0.2)
		m, _ = mustTrain(t, classes, model.Options{Settings: s})
		testkit.Close(t, name+": probabilities", modeltest.Probabilities(t, m, ends).Data, []float32{0.74, 0.26, 0.26, 0.74}, 0.11)
		s.Quantile = 0.5
		m, _ = mustTrain(t, data, model.Options{Settings: s})
		if v := valuesOf(t, m, model.Data[float32]{Rows: ends}); v[0] > -0.5 || v[1] < 0.5 {
			t.Errorf("%s: the medians are %.2f", name, v)
		}
	}
}

// A table of counts has a row for each cell and label, and none of them can be spared.
func TestWeightsThatCountRows(t *testing.T) {
	modeltest.Long(t)
	rates, data := []float32{0.1, 0.8, 0.7, 0.3}, model.Data[float32]{Rows: blas.NewMatrix[float32](8, 2)}
	for i := range 8 {
		copy(data.Rows.Row(i), []float32{float32(i % 2), float32(i / 2 % 2)})
		data.Labels = append(data.Labels, fmt.Sprint(i >= 4))
		data.Weights = append(data.Weights, math.Round(500*math.Abs(float64(1-i/4)-float64(rates[i%4]))))
	}
	m, _ := mustTrain(t, data, model.Options{})
	for i, rate := range rates {
		testkit.Close(t, "rate", modeltest.Probabilities(t, m, data.Rows.Slice(i, i+1)).Data[1:], []float32{rate}, 0.05)
	}
}

func TestErrorsNameTheRowAsGiven(t *testing.T) {
	for name, spoil := range map[string]func(d *model.Data[float32]){
		"negative weight": func(d *model.Data[float32]) { d.Weights[17] = -1 },
		"missing weight":  func(d *model.Data[float32]) { d.Weights[17] = math.NaN() },
		"value":           func(d *model.Data[float32]) { d.Rows.Row(17)[1] = float32(math.Inf(1)) },
		"wild target":     func(d *model.Data[float32]) { d.Targets[17] = 1e30 },
	} {
		good, bad := modeltest.WithTargets[float32](1, 60, modeltest.Wave), modeltest.WithTargets[float32](2, 40, modeltest.Wave)
		bad.Weights = append([]float64{0, 0}, slices.Repeat([]float64{1}, 38)...)
		spoil(&bad)
		_, _, err := model.Train(t.Context(), bad, model.Options{})
		_, _, asValidation := model.Train(t.Context(), good, model.Options{Validation: bad})
		for i, err := range []error{err, asValidation} {
			if e, ok := errors.AsType[*lpc.RowError](err); !ok || e.Row != 17 || strings.Contains(err.Error(), "Validation") != (i == 1) {
				t.Errorf("%s: got %v", name, err)
			}
		}
	}
}

func TestExamplesThatDoNotFit(t *testing.T) {
	data := modeltest.Blobs[float32](20, "a", "b")
	with := func(weights []float64, groups []string) model.Data[float32] {
		return model.Data[float32]{Rows: data.Rows, Labels: data.Labels, Weights: weights, Groups: groups}
	}
	for name, c := range map[string]struct {
		data       model.Data[float32]
		validation spec.Examples
		want       error
	}{
		"few weights":      {with([]float64{1}, nil), nil, lpc.ErrShape},
		"no weight":        {with(make([]float64, 20), nil), nil, lpc.ErrShape},
		"few groups":       {with(nil, []string{"a"}), nil, lpc.ErrShape},
		"one group":        {with(nil, make([]string, 20)), nil, lpc.ErrShape},
		"groups by class":  {with(nil, data.Labels), nil, lpc.ErrShape},
		"no validation":    {data, model.Data[float64]{}, lpc.ErrShape},
		"other columns":    {data, modeltest.HalfSpaces(5), lpc.ErrShape},
		"targets":          {data, model.Data[float32]{Rows: data.Rows, Targets: make([]float64, 20)}, lpc.ErrShape},
		"an unknown label": {data, modeltest.Blobs[float64](9, "a", "c"), lpc.ErrRange},
	} {
		if _, _, err := model.Train(t.Context(), c.data, model.Options{Validation: c.validation}); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestGroupsAreJudgedAsNewOnes(t *testing.T) {
	modeltest.Long(t)
	// Each customer has eight similar rows, and a label that their values do not foretell.
	customers := testkit.Normal[float32](testkit.Rand(4), 200, 7)
	data := modeltest.WithLabels(1, 1600, 6, func(i int, x []float32) string {
		kernel.Axpy(x, 50, customers.Row(i / 8)[:6])
		return fmt.Sprint(customers.Row(i / 8)[6] > 0)
	})
	_, leaky := mustTrain(t, data, model.Options{})
	for i := range data.Rows.Rows {
		data.Groups = append(data.Groups, fmt.Sprint(i/8))
	}
	_, report := mustTrain(t, data, model.Options{})
	if leaky.HeldOutError > 0.15 || report.HeldOutError < 0.3 || leaky.HoldOut != model.RandomRows || report.HoldOut != model.WholeGroups {
		t.Errorf("by groups: %v\nby rows: %v", report, leaky)
	}
}

func TestValidationRowsAreScoredButNotLearnt(t *testing.T) {
	modeltest.Long(t)
	line := func(x []float64) float64 { return 3 * math.Abs(x[0]) }
	later := modeltest.WithTargets[float64](2, 300, func(x []float64) float64 { return line(x) + 1 })
	m, report := mustTrain(t, modeltest.WithTargets[float32](1, 600, line), model.Options{Validation: &later})
	if report.HoldOut != model.ValidationRows || report.HeldOutRows != 300 || math.Abs(report.HeldOutBias+1) > 0.2 || math.Abs(report.HeldOutError-1) > 0.2 {
		t.Errorf("got %+v", report)
	}
	rounded := model.Data[float32]{Rows: blas.Convert[float32](later.Rows), Targets: later.Targets}
	testkit.Close(t, "reported error", []float64{report.HeldOutError}, []float64{modeltest.RMSE(t, m, rounded)}, 1e-4)
	if got := modeltest.RMSE(t, m, modeltest.WithTargets[float32](3, 300, line)); got > 0.4 {
		t.Errorf("rmse %.3f on rows like those learnt", got)
	}
}

func TestTheCallersDataIsLeftAlone(t *testing.T) {
	fresh := func() (data, later model.Data[float64]) {
		data, later = modeltest.Blobs[float64](40, "a", "b"), modeltest.Blobs[float64](10, "a", "b")
		data.Rows, later.Rows = data.Rows.Clone(), later.Rows.Clone() // without the NaNs between the rows
		data.Rows.Row(3)[0] = 1e30
		data.Weights, later.Weights = slices.Repeat([]float64{2, 5}, 20), slices.Repeat([]float64{3}, 10)
		return data, later
	}
	want, wantLater := fresh()
	unscaled := model.Settings{Anchors: 3, Preprocessing: model.None, Solver: model.Dual, Cost: 1}
	for _, s := range []model.Settings{tinyCoder, {Anchors: 1}, unscaled} {
		data, later := fresh()
		mustTrain(t, data, model.Options{Settings: s})
		mustTrain(t, data, model.Options{Settings: s, Validation: later})
		if !reflect.DeepEqual(data, want) || !reflect.DeepEqual(later, wantLater) {
			t.Errorf("%v changed it", s)
		}
	}
}
