package model

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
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
