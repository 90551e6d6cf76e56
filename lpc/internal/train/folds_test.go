package train

import (
	"slices"
	"testing"

	"github.com/localcode/localcode/lpc/model/spec"
	"github.com/localcode/localcode/testkit"
	"github.com/localcode/localcode/testkit/modeltest"
)

func foldsOf(data spec.Data[float32]) []fold {
	c := testkit.Must(newClassification[float32](data.Labels, data.Rows.Rows, spec.Options{}))
	return sampledFolds(data.Rows, c.strata, spec.Options{})
}

func TestFoldsTrainOnOutliersAndRareClasses(t *testing.T) {
	data := modeltest.Blobs[float32](100000, "a", "b")
	data.Rows.Row(777)[1] = 999999
	data.Labels[5], data.Labels[50], data.Labels[500], data.Labels[5000], data.Labels[50000] = "rare", "rare", "rare", "rare", "rare"
	rare := func(row int) bool { return data.Labels[row] == "rare" }
	for _, f := range foldsOf(data) {
		if !slices.Contains(f.train, 777) || !slices.ContainsFunc(f.train, rare) || !slices.ContainsFunc(f.test, rare) || len(f.train) > 17000 {
			t.Errorf("a fold of %d rows misses the outlier or the rare class", len(f.train))
		}
		if slices.ContainsFunc(f.test, func(row int) bool { return slices.Contains(f.train, row) }) {
			t.Error("a row is on both sides")
		}
	}
}

func TestFoldsKeepCopiesTogether(t *testing.T) {
	distinct := modeltest.Blobs[float32](100, "a", "b")
	for name, test := range map[string]struct {
		value    func(i, j int) float64
		together bool
	}{
		"copies":     {func(i, j int) float64 { return float64(distinct.Rows.Row(i % 100)[j]) }, true},
		"few values": {func(i, j int) float64 { return float64(i >> j % 2) }, false},
	} {
		rows := testkit.Generate[float32](300, 3, test.value)
		for _, f := range foldsOf(spec.Data[float32]{Rows: rows, Labels: slices.Repeat(distinct.Labels, 3)}) {
			leaks := slices.ContainsFunc(f.test, func(a int) bool {
				return slices.ContainsFunc(f.train, func(b int) bool { return slices.Equal(rows.Row(a), rows.Row(b)) })
			})
			if leaks == test.together {
				t.Errorf("%s: a row's equal is trained on: %v", name, leaks)
			}
		}
	}
}
