package model

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/scheme"
	"github.com/localcode/localcode/testkit"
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
	for _, spread := range []float64{100, 1e5, 3e7} {
		data := sessions(1000, spread)
		m, _ := train(t, data.slice(0, 400), Options{})
		if _, err := Load[float32](bytes.NewReader(saved(m))); !errors.Is(err, lpc.ErrRange) || !strings.Contains(err.Error(), "float64") {
			t.Errorf("spread %g: got %v", spread, err)
		}
		if rate := errorRate(t, testkit.Must(Load[float64](bytes.NewReader(saved(m)))), data.slice(400, 1000)); rate > 0.02 {
			t.Errorf("spread %g: error %.3f in float64", spread, rate)
		}
	}

	// An offset is harmless until float32 cannot resolve the rows.
	for offset, want := range map[float64]error{0: nil, 1000: nil, 1e9: lpc.ErrRange} {
		data := blobs[float64](90, "a", "b", "c")
		for i := range data.Rows.Rows {
			kernel.Rescale(data.Rows.Row(i), data.Rows.Row(i), -offset, 1)
		}
		for _, s := range transforms {
			m := testkit.Must(Fit(t.Context(), data, Options{Settings: s.Or(Settings{Anchors: 3})}))
			if _, err := Load[float32](bytes.NewReader(saved(m))); !errors.Is(err, want) {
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
	if rate := errorRate(t, testkit.Must(Load[float64](bytes.NewReader(file))), sessions(1000, 1e5)); rate > 0.02 {
		t.Errorf("error %.3f in float64", rate)
	}
}

func TestWildCells(t *testing.T) {
	rows, labels, err := testkit.Digits(t.Context())
	testkit.NoError(t, err)
	all := Data[float32]{Rows: rows, Labels: labels}
	pinned := Settings{Components: new(0), Anchors: 12, Nearest: 5, Noise: new(0.4)}
	clean, _ := train(t, all.slice(0, 300), Options{Settings: pinned})
	for _, column := range []int{0, 20} { // a constant one, and another
		data := Data[float32]{Rows: rows.Clone(), Labels: labels}
		data.Rows.Row(7)[column], data.Rows.Row(700)[column] = -math.MaxFloat32, -math.MaxFloat32
		m, _ := train(t, data.slice(0, 300), Options{Settings: pinned})
		if rate, want := errorRate(t, m, data.slice(300, 1797)), errorRate(t, clean, all.slice(300, 1797)); rate > want+0.02 {
			t.Errorf("column %d: error %.3f, and %.3f without the cell", column, rate, want)
		}
		data.Rows.Row(0)[column] = float32(math.Inf(-1))
		if _, err := m.Predict(data.Rows.Row(0)); !errors.Is(err, lpc.ErrNotFinite) {
			t.Errorf("column %d: an infinity gave %v", column, err)
		}
	}

	// In small units, the cell overflows when it is scaled.
	data := blobs[float32](200, "a", "b", "c")
	for i := range data.Rows.Rows {
		kernel.Rescale(data.Rows.Row(i), data.Rows.Row(i), 0, 1e-3)
	}
	data.Rows.Row(7)[1], data.Rows.Row(8)[0], data.Rows.Row(8)[2] = -math.MaxFloat32, math.MaxFloat32, -math.MaxFloat32
	for _, s := range []Settings{{}, {Preprocessing: Robust}, {Preprocessing: Whiten}} {
		if m, _ := train(t, data, Options{Settings: s}); errorRate(t, m, data) > 0.02 {
			t.Errorf("%v: error %.3f", s, errorRate(t, m, data))
		}
	}
}

func TestTransformIsWhatTheCoderSees(t *testing.T) {
	rows := uneven[float64](50)
	for _, s := range transforms {
		m := testkit.Must(Fit(t.Context(), Data[float64]{Rows: rows}, Options{Settings: s.Or(Settings{Anchors: 8})}))
		z := blas.NewMatrix[float64](rows.Rows, m.Anchors().Cols)
		for i := range rows.Rows {
			testkit.NoError(t, m.Transform(z.Row(i), rows.Row(i)))
		}
		testkit.Close(t, s.String(), z.Data, transformed(t, s, rows).Clone().Data, 1e-9)

		got, want := testkit.Must(scheme.Diagnose(t.Context(), m, rows, 1)), testkit.Must(scheme.Diagnose(t.Context(), m.Coder(), z, 1))
		testkit.Close(t, "diagnostics", []float64{got.Reconstruction, got.Locality / want.Locality}, []float64{want.Reconstruction, 1}, 1e-6)

		x := slices.Clone(rows.Row(0))
		if allocs := testing.AllocsPerRun(3, func() { testkit.NoError(t, m.Transform(z.Row(0), x)) }); allocs != 0 {
			t.Errorf("%v allocations", allocs)
		}
		x[2] = math.NaN()
		if e, ok := errors.AsType[*lpc.RowError](m.Transform(z.Row(0), x)); !ok || e.Col != 2 {
			t.Errorf("NaN: got %v", e)
		}
		if err := m.Transform(z.Row(0)[1:], x); !errors.Is(err, lpc.ErrShape) || !errors.Is(m.Transform(z.Row(0), x[1:]), lpc.ErrShape) {
			t.Errorf("wrong sizes: got %v", err)
		}
	}
}

func TestLinearModelRefusesToEncode(t *testing.T) {
	data := blobs[float32](40, "a", "b")
	m, _ := train(t, data, Options{Settings: Settings{Anchors: 1, Nearest: 1}.Or(quick)})
	codes := m.NewCodes(40)
	for _, err := range []error{m.Encode(codes, data.Rows.Row(0)), m.EncodeBatch(codes, data.Rows), lpc.EncodeAll(t.Context(), m, codes, data.Rows, 0)} {
		if !errors.Is(err, lpc.ErrSetting) || !strings.Contains(err.Error(), "--anchors") {
			t.Errorf("got %v", err)
		}
	}
}

func TestReportPrintsValues(t *testing.T) {
	report := Report{Settings: Settings{Nearest: AllAnchors, Anchors: 1000000, Noise: new(0.4), Refine: new(false)}, HeldOutRows: 40, HeldOutError: 0.25}
	const want = "--anchors 1000000 --all-anchors --no-refine --noise 0.4: held-out error 0.25 on 40 rows, converged false"
	for _, got := range []string{fmt.Sprint(report), fmt.Sprintf("%+v", &report)} {
		if got != want {
			t.Errorf("got %q", got)
		}
	}
}

func TestSettingsCannotBeChanged(t *testing.T) {
	lambda := 0.5
	m := testkit.Must(Fit(t.Context(), Data[float32]{Rows: uneven[float32](20)}, Options{Settings: Settings{Lambda: &lambda}}))
	lambda, *m.Settings().Lambda = 1, 2
	if got := m.Settings().String(); got != "--preprocess none --scheme lpcs --components 0 --anchors 100 --lambda 0.5" {
		t.Errorf("got %q", got)
	}
}

func TestScratchIsBoundedByTheCores(t *testing.T) {
	m, _ := train(t, blobs[float32](40, "a", "b"), Options{Settings: quick})
	for _, list := range []*freeList[float32]{&m.single, &m.batch} {
		var inUse []*workspace[float32]
		for range 500 {
			inUse = append(inUse, list.get(m.newSingle))
		}
		for _, w := range inUse {
			list.put(w)
		}
		if kept := 1 + len(list.free); list.first.Load() == nil || kept > 2*runtime.GOMAXPROCS(0) {
			t.Errorf("%d workspaces are kept", kept)
		}
	}
}
