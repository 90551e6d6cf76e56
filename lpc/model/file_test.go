package model

import (
	"bytes"
	"errors"
	"hash/crc32"
	"runtime"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/localcode/localcode/internal/testkit"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
)

var columns = []string{"a", "", "größe", "d", "e", "f", "g"}

func small[T kernel.Float](t *testing.T, kind Preprocessing, options ...lpc.Option) *Model[T] {
	data := Data[T]{Rows: uneven[T](60), Columns: columns, LabelColumn: "class"}
	return testkit.Must(Fit(t.Context(), data, Options{Preprocessing: kind, Anchors: 5, Coder: options}))
}

func TestRoundTrip(t *testing.T) { testkit.Both(t, testRoundTrip[float32], testRoundTrip[float64]) }

func testRoundTrip[T kernel.Float](t *testing.T) {
	rows := uneven[T](30)
	// No heat kernel gives this graph, so only storing it can bring it back.
	graph := testkit.Must(lpc.NewGraph(5, []lpc.Edge{{I: 0, J: 4, Weight: 0.25}, {I: 1, J: 2, Weight: 1}}, 7))
	for _, kind := range kinds {
		for _, options := range [][]lpc.Option{
			nil, {lpc.WithAllAnchors()}, {lpc.WithNearest(3), lpc.WithFullDegrees(), lpc.WithGraph(graph)}, {lpc.WithLambda(0)},
		} {
			m := small[T](t, kind, options...)
			file := saved(m)
			loaded := testkit.Must(Load[T](iotest.OneByteReader(bytes.NewReader(file))))
			testkit.Close(t, "weights", weights(loaded, rows), weights(m, rows), 0)
			if !slices.Equal(saved(loaded), file) || !slices.Equal(loaded.Columns(), columns) || loaded.LabelColumn() != "class" {
				t.Errorf("%s: the model changed", kind)
			}
			if bits := testkit.Must(Precision(file[:HeaderSize])); bits != kernel.Bits[T]() {
				t.Errorf("Precision = %d", bits)
			}
		}
	}
}

func TestLoadInTheOtherPrecision(t *testing.T) {
	single, double := small[float32](t, Standardize), small[float64](t, Standardize)
	widened, narrowed := testkit.Must(Load[float64](bytes.NewReader(saved(single)))), testkit.Must(Load[float32](bytes.NewReader(saved(double))))
	testkit.Close(t, "widened", weights(widened, uneven[float64](9)), weights(single, uneven[float32](9)), 1e-4)
	testkit.Close(t, "narrowed", weights(narrowed, uneven[float32](9)), weights(double, uneven[float64](9)), 1e-4)

	huge := testkit.Must(Fit(t.Context(), Data[float64]{Rows: testkit.Matrix[float64](1, 0, 1e100)}, Options{}))
	if _, err := Load[float32](bytes.NewReader(saved(huge))); !errors.Is(err, lpc.ErrRange) {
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
	file := saved(small[float32](t, Standardize))
	for i := range file {
		changed := slices.Clone(file)
		changed[i] ^= 1 << (i % 8)
		for how, damaged := range map[string][]byte{"cut": file[:i], "changed": changed, "extended": append(slices.Clone(file), file[i])} {
			if _, err := load(t, damaged); !errors.Is(err, ErrCorrupt) && (i >= len(magic) || !errors.Is(err, ErrNotModel)) {
				t.Fatalf("%s at byte %d: got %v", how, i, err)
			}
		}
	}
}

// With the checksums put right, only the checks on the fields stand in the way.
func TestForgedBodyNeverPanics(t *testing.T) {
	file := saved(small[float32](t, Standardize))
	body, refused := file[HeaderSize:len(file)-4], 0
	for i := range body {
		for _, value := range []byte{0, 1, 0x7f, 0xff} {
			var forged bytes.Buffer
			testkit.NoError(t, seal(&forged, 32, slices.Replace(slices.Clone(body), i, i+1, value)))
			if m, err := load(t, forged.Bytes()); err != nil {
				refused++
			} else if err := m.Encode(m.NewCodes(1), make([]float32, m.Dim())); err != nil && !errors.Is(err, lpc.ErrRange) {
				t.Fatalf("byte %d: %v", i, err)
			}
		}
	}
	if refused == 0 {
		t.Error("nothing was refused")
	}
}

func TestNewerVersion(t *testing.T) {
	file := saved(small[float32](t, None))
	order.PutUint32(file[len(magic):], FormatVersion+1)
	order.PutUint32(file[HeaderSize-4:], crc32.ChecksumIEEE(file[:HeaderSize-4]))
	if _, err := load(t, file); !errors.Is(err, ErrVersion) {
		t.Errorf("got %v", err)
	}
}
