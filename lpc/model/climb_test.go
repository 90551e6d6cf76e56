package model

import (
	"context"
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/lpc/internal/search"
	"github.com/localcode/localcode/lpc/scheme"
	"github.com/localcode/localcode/testkit"
)

// searchWith runs the search for 6400×400 rows on a made-up loss. Each trial's
// rows differ from that mean by a noise of their own.
func searchWith(t *testing.T, pinned Settings, noise float64, loss func(Settings) float64) Settings {
	h := &holdout[float32]{
		data: Data[float32]{Rows: blas.NewMatrix[float32](6400, 400)}, options: Options{Settings: pinned, Workers: 1},
		folds: []search.Fold{{Train: []int{0}}},
	}
	return testkit.Must(choose(t.Context(), h, madeUp{noise: &noise, loss: loss})).Settings
}

type madeUp struct {
	noise *float64
	loss  func(Settings) float64
}

func (madeUp) defaults(context.Context, Settings) (Settings, error) {
	return Settings{Sigma: new(1.0)}, nil
}

func (m madeUp) try(_ context.Context, s Settings, _ int) (trial, error) {
	result := trial{Settings: s, Loss: m.loss(s)}
	*m.noise *= -1.1
	result.Losses = []float64{result.Loss + *m.noise, result.Loss - *m.noise}
	return result, nil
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
		Refine: new(true), Noise: new(0.4), Solver: Softmax, Shared: new(1.0),
	}
	check := func(name string, got Settings) {
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
	check("refined", searchWith(t, Settings{}, 0, local))

	want.Refine, want.Noise, want.Solver, want.Shared = new(false), nil, Dual, new(3.0)
	check("unrefined", searchWith(t, Settings{Refine: new(false)}, 0, func(s Settings) float64 { return local(s) + unless(*s.Shared == 3) }))

	want.Scheme, want.FullDegrees, want.Sigma, want.Shared = scheme.LGC, nil, new(9.0), new(1.0)
	check("another scheme", searchWith(t, Settings{Scheme: scheme.LGC}, 0, func(s Settings) float64 {
		return local(s) + away(max(value(s.Sigma), 1), 9)
	}))
}

func TestSearchIgnoresLuck(t *testing.T) {
	got := searchWith(t, Settings{Nearest: 10}, 100, func(s Settings) float64 { return unless(s.Preprocessing == Robust) + away(s.Anchors, 16) })
	if got.Preprocessing != Center || got.Anchors != 101 {
		t.Errorf("gains within the noise moved the search to %s and %d anchors", got.Preprocessing, got.Anchors)
	}
}
