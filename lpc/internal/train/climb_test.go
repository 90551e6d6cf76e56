package train

import (
	"context"
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/lpc/model/spec"
	"github.com/localcode/localcode/lpc/scheme"
	"github.com/localcode/localcode/testkit"
)

// climbWith climbs for 6400×400 rows on a made-up loss. Each trial's
// rows differ from that mean by a noise of their own.
func climbWith(t *testing.T, pinned spec.Settings, noise float64, loss func(spec.Settings) float64) spec.Settings {
	v := &validation[float32]{
		data:    features[float32]{Data: spec.Data[float32]{Rows: blas.NewMatrix[float32](6400, 400)}},
		options: spec.Options{Settings: pinned, Workers: 1},
		folds:   []fold{{train: []int{0}}},
	}
	return testkit.Must(hillClimb(t.Context(), v, madeUp{noise: &noise, loss: loss})).settings
}

type madeUp struct {
	noise *float64
	loss  func(spec.Settings) float64
}

func (madeUp) defaultParams(context.Context, spec.Settings) (scheme.Params, error) {
	return scheme.Params{Sigma: new(1.0)}, nil
}

func (m madeUp) try(_ context.Context, s spec.Settings, _ int) (trial, error) {
	result := trial{settings: s, loss: m.loss(s)}
	*m.noise *= -1.1
	result.losses = []float64{result.loss + *m.noise, result.loss - *m.noise}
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

func TestClimbFindsEachSetting(t *testing.T) {
	local := func(s spec.Settings) float64 {
		return 50 + unless(s.Preprocessing == spec.Robust) + away(orZero(s.Components), 160) + away(s.Anchors, 16) + away(s.Nearest, 20)
	}
	want := spec.Settings{
		Preprocessing: spec.Robust, Components: new(160), Scheme: scheme.LPCS, Anchors: 16, Nearest: 20, FullDegrees: new(true),
		Refine: new(true), Noise: new(0.4), Solver: spec.Softmax, Shared: new(1.0),
	}
	check := func(name string, got spec.Settings) {
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
	check("refined", climbWith(t, spec.Settings{}, 0, local))

	want.Refine, want.Noise, want.Solver, want.Shared = new(false), nil, spec.Dual, new(3.0)
	check("unrefined", climbWith(t, spec.Settings{Refine: new(false)}, 0, func(s spec.Settings) float64 { return local(s) + unless(*s.Shared == 3) }))

	want.Scheme, want.FullDegrees, want.Sigma, want.Shared = scheme.LGC, nil, new(9.0), new(1.0)
	check("another scheme", climbWith(t, spec.Settings{Scheme: scheme.LGC}, 0, func(s spec.Settings) float64 {
		return local(s) + away(max(orZero(s.Sigma), 1), 9)
	}))
}

func TestClimbIgnoresLuck(t *testing.T) {
	got := climbWith(t, spec.Settings{Nearest: 10}, 100, func(s spec.Settings) float64 { return unless(s.Preprocessing == spec.Robust) + away(s.Anchors, 16) })
	if got.Preprocessing != spec.Center || got.Anchors != 101 {
		t.Errorf("gains within the noise moved the search to %s and %d anchors", got.Preprocessing, got.Anchors)
	}
}
