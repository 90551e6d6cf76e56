package train

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/lpc/model/spec"
	"github.com/localcode/localcode/testkit"
	"github.com/localcode/localcode/testkit/modeltest"
)

func foldsOf(t *testing.T, data spec.Data[float32]) (examples[float32], []fold) {
	ex := testkit.Must(gather(t.Context(), data, nil))
	return ex, testkit.Must(newFolds(ex, testkit.Must(newTask(ex, spec.Options{})).strata, 0))
}

func TestFoldsAndTheirSamplesHaveRareClasses(t *testing.T) {
	data := modeltest.Blobs[float32](100000, "a", "b")
	classes := make([]int, 100000)
	for _, row := range []int{5, 50, 500, 5000, 50000} {
		data.Labels[row], classes[row] = "rare", 1
	}
	rare := func(row int) bool { return classes[row] == 1 }
	_, folds := foldsOf(t, data)
	for _, f := range folds {
		if some := thin(f.train, classes, 1000); !slices.ContainsFunc(some, rare) || !slices.ContainsFunc(f.test, rare) || len(some) > 1010 {
			t.Errorf("a fold, or %d of its rows, misses the rare class", len(some))
		}
		if all := slices.Sorted(slices.Values(slices.Concat(f.train, f.test))); !slices.Equal(all, sample.All[int](100000)) {
			t.Error("a row is on both sides, or neither")
		}
	}
}

func TestFoldsKeepCopiesTogether(t *testing.T) {
	distinct := modeltest.Blobs[float32](101, "a", "b")
	for name, test := range map[string]struct {
		value    func(i, j int) float64
		together bool
	}{
		"copies":     {func(i, j int) float64 { return float64(distinct.Rows.Row(i % 101)[j]) }, true},
		"few values": {func(i, j int) float64 { return float64(i >> j % 2) }, false},
	} {
		// Some copies differ in their labels.
		ex, folds := foldsOf(t, spec.Data[float32]{Rows: testkit.Generate[float32](300, 3, test.value), Labels: slices.Repeat([]string{"a", "b"}, 150)})
		for _, f := range folds {
			leaks := slices.ContainsFunc(f.test, func(a int) bool {
				return slices.ContainsFunc(f.train, func(b int) bool { return slices.Equal(ex.Rows.Row(a), ex.Rows.Row(b)) })
			})
			if leaks == test.together {
				t.Errorf("%s: a row's equal is trained on: %v", name, leaks)
			}
		}
	}
}

func TestNoGroupLiesOnBothSides(t *testing.T) {
	data := modeltest.Blobs[float32](900, "a", "b", "c")
	for i := range 900 {
		data.Groups = append(data.Groups, fmt.Sprint(int(math.Sqrt(float64(i))))) // of uneven sizes
	}
	_, folds := foldsOf(t, data)
	for _, f := range folds {
		held := sample.Pick(data.Groups, f.test)
		if slices.ContainsFunc(f.train, func(row int) bool { return slices.Contains(held, data.Groups[row]) }) || len(held) < 120 || len(held) > 240 {
			t.Errorf("a fold of %d rows shares a group, or is far from a fifth", len(held))
		}
	}
}
