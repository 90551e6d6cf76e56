package train

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/lpc/model/spec"
	"github.com/localcode/localcode/testkit"
	"github.com/localcode/localcode/testkit/modeltest"
)

func foldsOf(t *testing.T, data spec.Data[float32]) (examples[float32], []fold) {
	ex := testkit.Must(gather(t.Context(), data, nil))
	task := testkit.Must(newTask(t.Context(), ex, spec.Options{}))
	return ex, testkit.Must(newFolds(t.Context(), ex, task.strata, 0))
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

func TestARowOfZerosThatIsCommonFallsOnBothSides(t *testing.T) {
	data := modeltest.WithLabels(1, 3000, 12, func(i int, x []float32) string {
		if i%2 == 0 {
			clear(x)
		}
		return fmt.Sprint(i%3 == 0)
	})
	ex, folds := foldsOf(t, data)
	for _, f := range folds {
		var zeros float64
		for _, row := range f.test {
			if ex.Rows.Row(row)[0] == 0 {
				zeros += ex.Weights[row]
			}
		}
		share := zeros / fp.Sum(sample.Pick(ex.Weights, f.test))
		testkit.Close(t, "their share of the weight held out", []float64{share}, []float64{0.5}, 0.1)
	}
}

// Were a survey's weights split, every row held out would have been learnt.
func TestOnlyWeightsThatCountAreSplit(t *testing.T) {
	survey := modeltest.WithLabels(1, 300, 4, func(i int, x []float32) string {
		for j, v := range x {
			x[j] = float32(math.Round(float64(v)))
		}
		return fmt.Sprint(i % 2)
	})
	table := modeltest.WithLabels(1, 18, 2, func(i int, x []float32) string {
		x[0], x[1] = float32(i/2%3), float32(i/6)
		return fmt.Sprint(i % 2)
	})
	for name, c := range map[string]struct {
		data    spec.Data[float32]
		weights []float64
		want    int
	}{
		"a survey":           {survey, []float64{1200, 800}, 300},
		"fractions":          {survey, []float64{1, 2.5}, 300},
		"copies":             {survey, []float64{1, 3}, 600},
		"a table of counts":  {table, []float64{20, 30}, 450},
		"a table of percent": {table, []float64{0.1, 0.9}, 90},
	} {
		c.data.Weights = slices.Repeat(c.weights, c.data.Rows.Rows/2)
		if ex, _ := foldsOf(t, c.data); ex.known != c.want {
			t.Errorf("%s: %d examples, want %d", name, ex.known, c.want)
		}
	}
}

func TestCancellingManyRows(t *testing.T) {
	data := modeltest.WithTargets[float32](1, 5*checkEvery, modeltest.Wave)
	ex, _ := foldsOf(t, data)
	checks := modeltest.CancelEverywhere(t, func(ctx context.Context) error {
		task, err := newTask(ctx, ex, spec.Options{})
		if err == nil {
			_, err = newFolds(ctx, ex, task.strata, 0)
		}
		return err
	})
	if checks < 6 {
		t.Errorf("only %d checks", checks)
	}
}
