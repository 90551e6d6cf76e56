package train_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/model"
	"github.com/localcode/localcode/lpc/scheme"
	"github.com/localcode/localcode/testkit"
	"github.com/localcode/localcode/testkit/modeltest"
)

func TestMembersBeatOne(t *testing.T) {
	modeltest.Long(t)
	noisy := func(rng *rand.Rand, _ int, x []float32) float64 {
		return math.Cos(2*float64(x[0])) + float64(x[1]*x[2]) + 0.5*rng.NormFloat64()
	}
	ratio := 1.0
	for seed := range uint64(3) {
		data, fresh := measured(1+seed, 500, 6, noisy), measured(9, 4000, 6, noisy)
		one, _ := mustTrain(t, data, model.Options{Settings: model.Settings{Members: 1}})
		six, _ := mustTrain(t, data, model.Options{Settings: model.Settings{Members: 6}})
		if len(one.Members()) != 1 || len(six.Members()) < 2 || len(six.Members()) > 6 {
			t.Errorf("%d members and %d", len(one.Members()), len(six.Members()))
		}
		ratio *= modeltest.RMSE(t, six, fresh) / modeltest.RMSE(t, one, fresh)
	}
	if ratio > 0.99 {
		t.Errorf("the ratios of the errors multiply to %.3f", ratio)
	}
}

func TestRepeatingADefaultChangesNothing(t *testing.T) {
	modeltest.Long(t)
	data := modeltest.WithLabels(1, 200, 5, modeltest.Chequered)
	want, _ := mustTrain(t, data, model.Options{})
	for _, s := range []model.Settings{{Bias: 0.3}, {Scheme: scheme.LPCS, GraphNeighbors: 5, Members: 3}} {
		if m, _ := mustTrain(t, data, model.Options{Settings: s}); !slices.Equal(modeltest.Saved(m), modeltest.Saved(want)) {
			t.Errorf("%v gave %v", s, m.Members())
		}
	}
	// These are what descent does unasked, or do not concern it.
	m, _ := mustTrain(t, data, model.Options{Settings: model.Settings{Bias: 1, Shared: new(1.0), FullDegrees: new(true)}})
	testkit.Close(t, "probabilities", modeltest.Probabilities(t, m, data.Rows).Data, modeltest.Probabilities(t, want, data.Rows).Data, 0)
}

// Like faces, the rows of a class differ mostly in their brightness and along a few strong directions.
func TestFewRowsOfManyClassesAndColumns(t *testing.T) {
	modeltest.Long(t)
	const classes, cols = 20, 400
	rng := testkit.Rand(7)
	faces, lights := testkit.Normal[float32](rng, classes, cols), testkit.Normal[float32](rng, 80, cols)
	lit := func(i int, x []float32) string {
		kernel.Axpy(x, 1.3, faces.Row(i%classes))
		for k := range lights.Rows {
			kernel.Axpy(x, float32(0.5*rng.NormFloat64()), lights.Row(k))
		}
		kernel.Rescale(x, x, -10, float32(math.Exp(rng.NormFloat64())))
		return fmt.Sprint(i % classes)
	}
	data, fresh := modeltest.WithLabels(1, 12*classes, cols, lit), modeltest.WithLabels(2, 1000, cols, lit)
	m, _ := mustTrain(t, data, model.Options{})
	svm, _ := mustTrain(t, data, model.Options{Settings: model.Settings{Preprocessing: model.CenterL2, Anchors: 1, Solver: model.Dual}})
	if got, want := modeltest.ErrorRate(t, m, fresh), modeltest.ErrorRate(t, svm, fresh); got > want+0.02 || want > 0.1 {
		t.Errorf("error %.3f with %v, and %.3f for a linear SVM", got, m.Members(), want)
	}
}

func TestRepeatingADefaultChangesNoFixedCoder(t *testing.T) {
	data, s := modeltest.Blobs[float32](60, "a", "b"), model.Settings{Anchors: 3, Refine: new(false), Cost: 1}
	repeated := s
	repeated.Bias, repeated.GraphNeighbors = 0.3, 5
	want, _ := mustTrain(t, data, model.Options{Settings: s})
	m, _ := mustTrain(t, data, model.Options{Settings: repeated})
	if !slices.Equal(modeltest.Saved(m), modeltest.Saved(want)) {
		t.Errorf("got %v, want %v", m.Members(), want.Members())
	}
}

func TestAMembersSettingsTrainItAlone(t *testing.T) {
	data := modeltest.WithLabels(1, 100, 70, modeltest.Chequered)
	for _, s := range []model.Settings{{Anchors: 1}, {Scheme: scheme.LGC, Anchors: 6, Cost: 1}} {
		m, _ := mustTrain(t, modeltest.Blobs[float32](60, "a", "b"), model.Options{Settings: s})
		mustTrain(t, data, model.Options{Settings: m.Settings(), Progress: func(stage string, _, trials int) {
			if stage == "choosing settings" && trials != 1 {
				t.Errorf("%v: %d trials", m.Settings(), trials)
			}
		}})
	}
}
