package model

import (
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/internal/pipeline"
	"github.com/localcode/localcode/lpc/scheme"
	"github.com/localcode/localcode/testkit"
	"github.com/localcode/localcode/testkit/modeltest"
)

// mustTrain uses one worker unless told otherwise. More would only spin while other tests have the cores.
func mustTrain[T kernel.Float](t *testing.T, data Data[T], opt Options) (*Model[T], Report) {
	t.Helper()
	opt.Workers = max(opt.Workers, 1)
	m, report, err := Train(t.Context(), data, opt)
	testkit.NoError(t, err)
	return m, report
}

// preprocessed returns the rows after the stages of a model of its own, applied in a batch.
func preprocessed[T kernel.Float](t *testing.T, s Settings, rows blas.Matrix[T]) blas.Matrix[T] {
	m := testkit.Must(Fit(t.Context(), Data[T]{Rows: rows}, Options{Settings: s.Or(Settings{Anchors: 2})}))
	return pipeline.New(m.parts.Schema, m.first(), rows.Rows, rows.Cols).TransformBlock(rows)
}

func weights[T kernel.Float](coder lpc.Coder[T], rows blas.Matrix[T]) []T {
	codes := coder.NewCodes(rows.Rows)
	if err := coder.EncodeBatch(codes, rows); err != nil {
		panic(err)
	}
	return codes.Weight
}

func TestModelIsPreprocessingThenCoder(t *testing.T) {
	testkit.Both(t, testModelIsPreprocessingThenCoder[float32], testModelIsPreprocessingThenCoder[float64])
}

func testModelIsPreprocessingThenCoder[T kernel.Float](t *testing.T) {
	rows := modeltest.Uneven[T](700)
	for _, s := range modeltest.Preprocessings() {
		kind := s.Preprocessing
		m := testkit.Must(Fit(t.Context(), Data[T]{Rows: rows}, Options{Settings: s.Or(Settings{Anchors: 12, Nearest: 4})}))
		testkit.Close(t, "rows after Fit", rows.Clone().Data, modeltest.Uneven[T](700).Clone().Data, 0)
		want, codes := weights(m.Coder(), preprocessed(t, s, rows)), m.NewCodes(rows.Rows)
		testkit.NoError(t, lpc.EncodeAll(t.Context(), m, codes, rows, 8))
		testkit.Close(t, string(kind), codes.Weight, want, 0)

		var wg sync.WaitGroup
		alone := make([]T, 8*4)
		for i := range 8 {
			wg.Go(func() {
				if err := m.Encode(&lpc.Codes[T]{Width: 4, Index: make([]int32, 4), Weight: alone[4*i:]}, rows.Row(i)); err != nil {
					t.Error(err)
				}
			})
		}
		wg.Wait()
		testkit.Close(t, "one row", alone, want[:len(alone)], 1e-3)

		if allocs := testing.AllocsPerRun(3, func() {
			testkit.NoError(t, errors.Join(m.Encode(codes, rows.Row(0)), m.EncodeBatch(codes, rows)))
		}); allocs != 0 {
			t.Errorf("%s: %v allocations", kind, allocs)
		}

		bad := rows.Clone()
		bad.Row(77)[1] = T(math.Inf(1))
		err := m.EncodeBatch(codes, bad)
		if e, ok := errors.AsType[*lpc.RowError](err); !ok || e.Row != 77 || e.Col != 1 || !errors.Is(err, lpc.ErrNotFinite) || codes.Rows() != rows.Rows {
			t.Errorf("%s: got %v", kind, err)
		}
		for _, err := range []error{m.Encode(codes, make([]T, 6)), m.EncodeBatch(m.NewCodes(3), rows), m.EncodeBatch(nil, rows)} {
			if !errors.Is(err, lpc.ErrShape) {
				t.Errorf("%s: got %v", kind, err)
			}
		}
	}
}

func TestGivenAnchorsArePreprocessed(t *testing.T) {
	rows := modeltest.Uneven[float32](40)
	m := testkit.Must(Fit(t.Context(), Data[float32]{Rows: rows, Anchors: rows.Slice(5, 9)}, Options{Settings: Settings{Preprocessing: Standardize}}))
	testkit.Close(t, "anchors", m.Anchors().Data, preprocessed(t, Settings{Preprocessing: Standardize}, rows).Slice(5, 9).Data, 0)
}

func TestTransformIsWhatTheCoderSees(t *testing.T) {
	rows := modeltest.Uneven[float64](50)
	for _, s := range modeltest.Preprocessings() {
		m := testkit.Must(Fit(t.Context(), Data[float64]{Rows: rows}, Options{Settings: s.Or(Settings{Anchors: 8})}))
		z := blas.NewMatrix[float64](rows.Rows, m.Anchors().Cols)
		for i := range rows.Rows {
			testkit.NoError(t, m.Transform(z.Row(i), rows.Row(i)))
		}
		testkit.Close(t, s.String(), z.Data, preprocessed(t, s, rows).Clone().Data, 1e-9)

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
	data := modeltest.Blobs[float32](40, "a", "b")
	m, _ := mustTrain(t, data, Options{Settings: Settings{Anchors: 1, Nearest: 1}.Or(modeltest.Quick())})
	codes := m.NewCodes(40)
	for _, err := range []error{m.Encode(codes, data.Rows.Row(0)), m.EncodeBatch(codes, data.Rows), lpc.EncodeAll(t.Context(), m, codes, data.Rows, 0)} {
		if !errors.Is(err, lpc.ErrSetting) || !strings.Contains(err.Error(), "Settings.Anchors") {
			t.Errorf("got %v", err)
		}
	}
}

func TestSettingsCannotBeChanged(t *testing.T) {
	lambda := 0.5
	m := testkit.Must(Fit(t.Context(), Data[float32]{Rows: modeltest.Uneven[float32](20)}, Options{Settings: Settings{Lambda: &lambda}}))
	lambda, *m.Settings().Lambda = 1, 2
	if got := m.Settings().String(); got != "--preprocess none --scheme lpcs --components 0 --anchors 100 --lambda 0.5" {
		t.Errorf("got %q", got)
	}
}

func TestScratchIsBoundedByTheCores(t *testing.T) {
	m, _ := mustTrain(t, modeltest.Blobs[float32](40, "a", "b"), Options{Settings: modeltest.Quick()})
	for _, list := range []*pool[float32]{&m.single, &m.batch} {
		var inUse []*pipeline.Pipeline[float32]
		for range 500 {
			inUse = append(inUse, list.get())
		}
		for _, w := range inUse {
			list.put(w)
		}
		if kept := 1 + len(list.free); list.first.Load() == nil || kept > 2*runtime.GOMAXPROCS(0) {
			t.Errorf("%d pipelines are kept", kept)
		}
	}
}
