package model

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/testkit"
	"github.com/localcode/localcode/testkit/modeltest"
)

// sessions returns a start and an end near 1.6e9, labelled by whether they are over 30 apart.
func sessions(rows int, spread float64) Data[float64] {
	rng, data := testkit.Rand(4), Data[float64]{Rows: blas.NewMatrix[float64](rows, 2)}
	for i := range rows {
		start, length := 1.6e9+math.Floor(spread*rng.Float64()), math.Floor(61*rng.Float64())
		copy(data.Rows.Row(i), []float64{start, start + length})
		data.Labels = append(data.Labels, fmt.Sprint(length > 30))
	}
	return data
}

func TestFloat32IsRefusedWhereItWouldDamageTheRows(t *testing.T) {
	modeltest.Long(t)
	for _, spread := range []float64{100, 1e5, 3e7} {
		data := sessions(1000, spread)
		m, _ := mustTrain(t, modeltest.Slice(data, 0, 400), Options{})
		if _, err := Load[float32](bytes.NewReader(modeltest.Saved(m))); !errors.Is(err, lpc.ErrRange) || !strings.Contains(err.Error(), "float64") {
			t.Errorf("spread %g: got %v", spread, err)
		}
		if rate := modeltest.ErrorRate(t, testkit.Must(Load[float64](bytes.NewReader(modeltest.Saved(m)))), modeltest.Slice(data, 400, 1000)); rate > 0.02 {
			t.Errorf("spread %g: error %.3f in float64", spread, rate)
		}
	}
}

func TestOffsetIsHarmlessUntilFloat32CannotResolveTheRows(t *testing.T) {
	for offset, want := range map[float64]error{0: nil, 1000: nil, 1e9: lpc.ErrRange} {
		data := modeltest.Blobs[float64](90, "a", "b", "c")
		for i := range data.Rows.Rows {
			kernel.Rescale(data.Rows.Row(i), data.Rows.Row(i), -offset, 1)
		}
		for _, s := range modeltest.Preprocessings() {
			m := testkit.Must(Fit(t.Context(), data, Options{Settings: s.Or(Settings{Anchors: 3})}))
			if _, err := Load[float32](bytes.NewReader(modeltest.Saved(m))); !errors.Is(err, want) {
				t.Errorf("offset %g, %v: got %v", offset, s, err)
			}
		}
	}
}

// The first release trained this file on sessions(400, 1e5).
func TestFloat32IsRefusedForVersion1(t *testing.T) {
	file := testkit.Must(os.ReadFile("testdata/v1-sessions.lpc"))
	for _, file := range [][]byte{file, resave[float64](file)} {
		if _, err := Load[float32](bytes.NewReader(file)); !errors.Is(err, lpc.ErrRange) {
			t.Errorf("got %v", err)
		}
	}
	if rate := modeltest.ErrorRate(t, testkit.Must(Load[float64](bytes.NewReader(file))), sessions(1000, 1e5)); rate > 0.02 {
		t.Errorf("error %.3f in float64", rate)
	}
}
