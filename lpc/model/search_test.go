package model

import (
	"context"
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/testkit"
	"github.com/localcode/localcode/lpc/scheme"
)

// searchWith runs the search for 6400×400 rows on a made-up loss. Each trial's
// rows differ from that mean by a noise of their own.
func searchWith(t *testing.T, pinned Settings, noise float64, loss func(Settings) float64) Settings {
	h := &holdout[float32]{
		data: Data[float32]{Rows: blas.NewMatrix[float32](6400, 400)}, options: Options{Settings: pinned, Workers: 1},
		folds: []fold{{train: []int{0}}},
	}
	return testkit.Must(search(t.Context(), h, func(_ context.Context, s Settings, _ int) (trial, error) {
		result := trial{Settings: s, loss: loss(s), params: scheme.Params{Sigma: new(1.0)}}
		noise = -1.1 * noise
		result.losses = []float64{result.loss + noise, result.loss - noise}
		return result, nil
	})).Settings
}

// away returns how far a setting is from a value, by ratio.
func away[N int | float64](setting, best N) float64 {
	return math.Abs(math.Log((float64(setting) + 1e-9) / float64(best)))
}

func unless(ok bool) float64 {
	if ok {
		return 0
	}
	return 1
}

func TestSearchFindsEachSetting(t *testing.T) {
	local := func(s Settings) float64 {
		return 50 + unless(s.Preprocessing == Robust) + away(value(s.Components), 160) + away(s.Anchors, 16) + away(s.Nearest, 20)
	}
	want := Settings{
		Preprocessing: Robust, Components: new(160), Scheme: scheme.LPCS, Anchors: 16, Nearest: 20, FullDegrees: new(true),
		Refine: new(true), Noise: new(0.1), Solver: Softmax, Shared: new(1.0),
	}
	check := func(name string, got Settings) {
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
	check("refined", searchWith(t, Settings{}, 0, func(s Settings) float64 { return local(s) + away(value(s.Noise), 0.1) }))

	want.Refine, want.Noise, want.Solver, want.Shared = new(false), nil, Dual, new(3.0)
	check("unrefined", searchWith(t, Settings{}, 0, func(s Settings) float64 { return local(s) + unless(s.Solver == Dual) + unless(*s.Shared == 3) }))

	want.Scheme, want.FullDegrees, want.Sigma, want.Shared = scheme.LGC, nil, new(9.0), new(1.0)
	check("another scheme", searchWith(t, Settings{Scheme: scheme.LGC}, 0, func(s Settings) float64 {
		return local(s) + away(max(value(s.Sigma), 1), 9)
	}))

	want = Settings{
		Preprocessing: Whiten, Components: new(0), Scheme: scheme.LPCS, Anchors: 1, Nearest: 1, FullDegrees: new(false),
		Refine: new(false), Solver: Dual, Shared: new(0.0), Bias: 0.03,
	}
	check("linear", searchWith(t, Settings{}, 0, func(s Settings) float64 {
		return 50 + unless(s.Anchors == 1) + unless(s.Preprocessing == Whiten) + unless(s.Bias == 0.03)
	}))
}

func TestSearchIgnoresLuck(t *testing.T) {
	got := searchWith(t, Settings{Nearest: 10}, 100, func(s Settings) float64 { return unless(s.Preprocessing == Robust) + away(s.Anchors, 16) })
	if got.Preprocessing != Center || got.Anchors != 101 {
		t.Errorf("gains within the noise moved the search to %s and %d anchors", got.Preprocessing, got.Anchors)
	}
}

func foldsOf(data Data[float32]) []fold {
	return newFolds(data.Rows, testkit.Must(newClasses(data.Labels, data.Rows.Rows, Options{})), Options{})
}

func TestFoldsTrainOnWildRowsAndRareClasses(t *testing.T) {
	data := blobs[float32](100000, "a", "b")
	data.Rows.Row(777)[1] = 999999
	data.Labels[5], data.Labels[50], data.Labels[500], data.Labels[5000], data.Labels[50000] = "rare", "rare", "rare", "rare", "rare"
	rare := func(row int) bool { return data.Labels[row] == "rare" }
	for _, f := range foldsOf(data) {
		if !slices.Contains(f.train, 777) || !slices.ContainsFunc(f.train, rare) || !slices.ContainsFunc(f.test, rare) || len(f.train) > 17000 {
			t.Errorf("a fold of %d rows misses the wild row or the rare class", len(f.train))
		}
		if slices.ContainsFunc(f.test, func(row int) bool { return slices.Contains(f.train, row) }) {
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
			leaks := slices.ContainsFunc(f.test, func(a int) bool {
				return slices.ContainsFunc(f.train, func(b int) bool { return slices.Equal(rows.Row(a), rows.Row(b)) })
			})
			if leaks == test.together {
				t.Errorf("%s: a row's equal is trained on: %v", name, leaks)
			}
		}
	}
}
