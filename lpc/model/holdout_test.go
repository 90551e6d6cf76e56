package model

import (
	"slices"
	"testing"

	"github.com/localcode/localcode/lpc/internal/search"
	"github.com/localcode/localcode/testkit"
)

func foldsOf(data Data[float32]) []search.Fold {
	return newHoldout(data, testkit.Must(newClasses[float32](data.Labels, data.Rows.Rows, Options{})), Options{}).folds
}

func TestFoldsTrainOnWildRowsAndRareClasses(t *testing.T) {
	data := blobs[float32](100000, "a", "b")
	data.Rows.Row(777)[1] = 999999
	data.Labels[5], data.Labels[50], data.Labels[500], data.Labels[5000], data.Labels[50000] = "rare", "rare", "rare", "rare", "rare"
	rare := func(row int) bool { return data.Labels[row] == "rare" }
	for _, f := range foldsOf(data) {
		if !slices.Contains(f.Train, 777) || !slices.ContainsFunc(f.Train, rare) || !slices.ContainsFunc(f.Test, rare) || len(f.Train) > 17000 {
			t.Errorf("a fold of %d rows misses the wild row or the rare class", len(f.Train))
		}
		if slices.ContainsFunc(f.Test, func(row int) bool { return slices.Contains(f.Train, row) }) {
			t.Error("a row is on both sides")
		}
	}
}

func TestFoldsKeepCopiesTogether(t *testing.T) {
	distinct := blobs[float32](100, "a", "b")
	for name, test := range map[string]struct {
		value    func(i, j int) float64
		together bool
	}{
		"copies":     {func(i, j int) float64 { return float64(distinct.Rows.Row(i % 100)[j]) }, true},
		"few values": {func(i, j int) float64 { return float64(i >> j % 2) }, false},
	} {
		rows := testkit.Generate[float32](300, 3, test.value)
		for _, f := range foldsOf(Data[float32]{Rows: rows, Labels: slices.Repeat(distinct.Labels, 3)}) {
			leaks := slices.ContainsFunc(f.Test, func(a int) bool {
				return slices.ContainsFunc(f.Train, func(b int) bool { return slices.Equal(rows.Row(a), rows.Row(b)) })
			})
			if leaks == test.together {
				t.Errorf("%s: a row's equal is trained on: %v", name, leaks)
			}
		}
	}
}
