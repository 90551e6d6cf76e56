package model

import (
	"bytes"
	"errors"
	"runtime"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/internal/modelfile"
	"github.com/localcode/localcode/lpc/scheme"
	"github.com/localcode/localcode/testkit"
	"github.com/localcode/localcode/testkit/modeltest"
)

var columns = []string{"a", "", "größe", "d", "e", "f", "g"}

// small returns a model with every optional part that the settings allow.
func small[T kernel.Float](t *testing.T, s Settings) *Model[T] {
	data := Data[T]{Rows: modeltest.Uneven[T](30), Labels: slices.Repeat([]string{"x", "y", "猫"}, 10), Columns: columns, LabelColumn: "class"}
	pinned := Settings{Anchors: 4, Components: new(0), Refine: new(false), Cost: 1, Shared: new(1.0)}
	if s.Scheme == "" {
		pinned.Nearest = 3
	}
	m, _, err := Train(t.Context(), data, Options{Settings: s.Or(pinned)})
	testkit.NoError(t, err)
	return m
}

var whole = Settings{Preprocessing: Standardize, Components: new(3)}

func TestRoundTrip(t *testing.T) { testkit.Both(t, testRoundTrip[float32], testRoundTrip[float64]) }

func testRoundTrip[T kernel.Float](t *testing.T) {
	rows := modeltest.Uneven[T](30)
	// After refinement, only storing the graph can bring it back.
	all := append([]Settings{{Refine: new(true), Noise: new(0.1), FullDegrees: new(true)}, {Lambda: new(0.0)}, {LearnAnchors: 2}}, modeltest.Preprocessings()...)
	for _, name := range scheme.Names() {
		if all = append(all, Settings{Scheme: name}); name != scheme.LPCS && name.Uses(0).Nearest {
			all = append(all, Settings{Scheme: name, Nearest: AllAnchors})
		}
	}
	for _, s := range all {
		m := small[T](t, s.Or(Settings{Preprocessing: Center}))
		file := modeltest.Saved(m)
		loaded := testkit.Must(Load[T](iotest.OneByteReader(bytes.NewReader(file))))
		testkit.Close(t, "weights", weights(loaded, rows), weights(m, rows), 0)
		testkit.Close(t, "probabilities", modeltest.Probabilities(t, loaded, rows).Data, modeltest.Probabilities(t, m, rows).Data, 0)
		if !slices.Equal(modeltest.Saved(loaded), file) || !slices.Equal(loaded.Columns(), columns) || loaded.LabelColumn() != "class" || loaded.Settings().String() != m.Settings().String() ||
			!slices.Equal(loaded.Labels(), []string{"x", "y", "猫"}) {
			t.Errorf("%+v: the model changed", s)
		}
		if bits := testkit.Must(Precision(file[:modelfile.HeaderSize])); bits != kernel.Bits[T]() {
			t.Errorf("Precision = %d", bits)
		}
	}
	fitted := testkit.Must(Load[T](bytes.NewReader(modeltest.Saved(testkit.Must(Fit(t.Context(), Data[T]{Rows: rows}, Options{}))))))
	if _, err := fitted.Predict(rows.Row(0)); !errors.Is(err, ErrNoClassifier) || fitted.Labels() != nil {
		t.Errorf("predicting without a classifier: got %v", err)
	}
}

func TestModelThatIgnoresMostColumnsLoads(t *testing.T) {
	data := modeltest.Blobs[float32](30, "a", "b")
	few := data.Rows
	data.Rows = testkit.Generate[float32](few.Rows, 2000, func(i, j int) float64 {
		if j < few.Cols {
			return float64(few.Row(i)[j])
		}
		return 1
	})
	m, _ := mustTrain(t, data, Options{Settings: Settings{Metric: Curves, MetricWidth: 2, Anchors: 3}})
	file := modeltest.Saved(m)
	loaded, err := Load[float32](bytes.NewReader(file))
	testkit.NoError(t, err)
	testkit.Close(t, "probabilities", modeltest.Probabilities(t, loaded, data.Rows).Data, modeltest.Probabilities(t, m, data.Rows).Data, 0)
	if !bytes.Contains(file, []byte("}    ")) || !bytes.Equal(checkResave(t, file), file) {
		t.Error("the file is not padded, or not in the same way twice")
	}
}

func TestLoadInTheOtherPrecision(t *testing.T) {
	single, double := small[float32](t, whole), small[float64](t, whole)
	widened, narrowed := testkit.Must(Load[float64](bytes.NewReader(modeltest.Saved(single)))), testkit.Must(Load[float32](bytes.NewReader(modeltest.Saved(double))))
	testkit.Close(t, "widened", weights(widened, modeltest.Uneven[float64](9)), weights(single, modeltest.Uneven[float32](9)), 1e-4)
	testkit.Close(t, "narrowed", weights(narrowed, modeltest.Uneven[float32](9)), weights(double, modeltest.Uneven[float64](9)), 1e-4)

	huge := testkit.Must(Fit(t.Context(), Data[float64]{Rows: testkit.Matrix[float64](1, 0, 1e100)}, Options{}))
	if _, err := Load[float32](bytes.NewReader(modeltest.Saved(huge))); !errors.Is(err, lpc.ErrRange) {
		t.Errorf("1e100 as float32: got %v", err)
	}
}

// load fails the test if a small file makes Load take much memory.
func load(t *testing.T, file []byte) (*Model[float32], error) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	m, err := Load[float32](bytes.NewReader(file))
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 1<<20 {
		t.Fatalf("%d bytes allocated for a file of %d", after.TotalAlloc-before.TotalAlloc, len(file))
	}
	return m, err
}

func TestDamageIsAnError(t *testing.T) {
	file := modeltest.Saved(small[float32](t, whole))
	for i := range file {
		changed := slices.Clone(file)
		changed[i] ^= 1 << (i % 8)
		for how, damaged := range map[string][]byte{"cut": file[:i], "changed": changed, "extended": append(slices.Clone(file), file[i])} {
			if _, err := load(t, damaged); !errors.Is(err, ErrCorrupt) && (i >= 8 || !errors.Is(err, ErrNotModel)) {
				t.Fatalf("%s at byte %d: got %v", how, i, err)
			}
		}
	}
}

// With the checksums put right, only the checks on the fields stand in the way.
func TestForgedBodyNeverPanics(t *testing.T) {
	file := modeltest.Saved(joined(blas.Matrix[float32]{}, []float64{0.5, 0.5}, small[float32](t, whole), small[float32](t, Settings{Preprocessing: Center})))
	body, refused := file[modelfile.HeaderSize:len(file)-4], 0
	for i := range body {
		for _, value := range []byte{0, 1, 0x7f, 0xff} {
			forged := testkit.SealModel(modelfile.Version, 32, slices.Replace(slices.Clone(body), i, i+1, value))
			if m, err := load(t, forged); err != nil {
				refused++
			} else if err := m.PredictBatch([]string{""}, blas.Matrix[float32]{}, blas.NewMatrix[float32](1, m.Dim())); err != nil && !errors.Is(err, lpc.ErrRange) {
				t.Fatalf("byte %d: %v", i, err)
			}
		}
	}
	if refused == 0 {
		t.Error("nothing was refused")
	}
}

func TestNewerVersion(t *testing.T) {
	file := modeltest.Saved(small[float32](t, whole))
	file = testkit.SealModel(modelfile.Version+1, 32, file[modelfile.HeaderSize:len(file)-4])
	if _, err := load(t, file); !errors.Is(err, ErrVersion) {
		t.Errorf("got %v", err)
	}
}
