package model

import (
	"bytes"
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/testkit"
)

// transforms are the settings of every kind of transform.
var transforms = []Settings{
	{Preprocessing: None}, {Preprocessing: Center}, {Preprocessing: Standardize}, {Preprocessing: Robust}, {Preprocessing: Whiten}, {Preprocessing: CenterL2},
	{Preprocessing: L2}, {Preprocessing: None, Components: new(3)}, {Preprocessing: Standardize, Components: new(5)},
}

func transformed[T kernel.Float](t *testing.T, s Settings, rows blas.Matrix[T]) blas.Matrix[T] {
	stages := testkit.Must(fitStages(t.Context(), rows, Options{Settings: s}))
	return testkit.Must(applied(t.Context(), stages, rows, false, 1))
}

// uneven returns rows whose columns differ in scale. Column 1 and row 1 are constant.
func uneven[T kernel.Float](rows int) blas.Matrix[T] {
	rng := testkit.Rand(1)
	return testkit.Generate[T](rows, 7, func(i, j int) float64 {
		if i == 1 || j == 1 {
			return 0.1
		}
		return float64(j) + math.Pow(3, float64(j))*rng.NormFloat64()
	})
}

func saved[T kernel.Float](m *Model[T]) []byte {
	var file bytes.Buffer
	if err := m.Save(&file); err != nil {
		panic(err)
	}
	return file.Bytes()
}

func weights[T kernel.Float](coder lpc.Coder[T], rows blas.Matrix[T]) []T {
	codes := coder.NewCodes(rows.Rows)
	if err := coder.EncodeBatch(codes, rows); err != nil {
		panic(err)
	}
	return codes.Weight
}

func TestPreprocessing(t *testing.T) {
	testkit.Both(t, testPreprocessing[float32], testPreprocessing[float64])
}

func testPreprocessing[T kernel.Float](t *testing.T) {
	rows, tol := uneven[T](50), 100*fp.Roundoff[T]()
	columns := testkit.Dense(transformed(t, Settings{Preprocessing: Standardize}, rows))
	for j := range rows.Cols {
		mean, variance := stat.PopMeanVariance(mat.Col(nil, j, columns), nil)
		want := []float64{0, 1 / float64(rows.Cols)}
		if j == 1 {
			want[1] = 0
		}
		testkit.Close(t, "mean and variance", []float64{mean, variance}, want, tol)
	}
	centered, dense := transformed(t, Settings{Preprocessing: CenterL2}, rows), testkit.Dense(rows)
	for i := range rows.Rows {
		want := dense.RawRowView(i)
		floats.AddConst(-stat.Mean(want, nil), want)
		floats.Scale(1/floats.Norm(want, 2), want)
		if i == 1 {
			clear(want)
		}
		testkit.Close(t, "centred row", centered.Row(i), want, tol)
	}
}

func TestCenterAndRobust(t *testing.T) {
	rows := testkit.Matrix[float64](2, 1, 10, 3, 10, 5, 10, 7, 16, 1e9, 10)
	centered := transformed(t, Settings{Preprocessing: Center}, rows.Slice(0, 4))
	unit := math.Sqrt(5 + 6.75)
	testkit.Close(t, "center", centered.Row(3), []float64{3 / unit, 4.5 / unit}, 1e-15)
	// The medians are 5 and 10, and the typical distances from them 4 and 6.
	testkit.Close(t, "robust", transformed(t, Settings{Preprocessing: Robust}, rows).Row(3),
		[]float64{math.Asinh(2/(4*1.4826)) / math.Sqrt2, math.Asinh(6/(6*1.4826)) / math.Sqrt2}, 1e-15)
}

func TestWhiten(t *testing.T) {
	rng := testkit.Rand(1)
	rows := blas.NewMatrix[float64](200, 4)
	blas.Mul(rows, testkit.Normal[float64](rng, 200, 4), blas.Pack(testkit.Matrix[float64](4, 1, 1, 5, 0, 0, 0.01, 0, 0, 0, 0, 1, 0, 0, 0, 3, 900)))
	var covariance mat.SymDense
	stat.CovarianceMatrix(&covariance, testkit.Dense(transformed(t, Settings{Preprocessing: Whiten}, rows)), nil)
	testkit.Close(t, "covariance", mat.DenseCopyOf(&covariance).RawMatrix().Data, []float64{0.25, 0, 0, 0, 0, 0.25, 0, 0, 0, 0, 0.25, 0, 0, 0, 0, 0.25}, 0.002)
}

// Rows that lie in a few dimensions keep their distances, with components to spare or not.
func TestProjection(t *testing.T) { testkit.Both(t, testProjection[float32], testProjection[float64]) }

func testProjection[T kernel.Float](t *testing.T) {
	rng, rows := testkit.Rand(2), testkit.Normal[T](testkit.Rand(3), 60, 40)
	blas.Mul(rows, testkit.Normal[T](rng, 60, 4), blas.Pack(testkit.Normal[T](rng, 4, 40)))
	for i := range rows.Rows {
		kernel.Axpy(rows.Row(i), 1e-3, testkit.Normal[T](rng, 1, 40).Data)
		kernel.Rescale(rows.Row(i), rows.Row(i), -50, 1)
	}
	for _, components := range []int{4, 9} {
		reduced := transformed(t, Settings{Preprocessing: None, Components: &components}, rows)
		for i := 1; i < rows.Rows; i++ {
			ratio := kernel.SqDist(reduced.Row(i), reduced.Row(0)) / kernel.SqDist(rows.Row(i), rows.Row(0))
			testkit.Close(t, "columns, ratio", []T{T(reduced.Cols), ratio}, []T{T(components), 1}, 1e-3)
		}
	}
}

func TestModelIsPreprocessingThenCoder(t *testing.T) {
	testkit.Both(t, testModelIsPreprocessingThenCoder[float32], testModelIsPreprocessingThenCoder[float64])
}

func testModelIsPreprocessingThenCoder[T kernel.Float](t *testing.T) {
	rows := uneven[T](700)
	for _, s := range transforms {
		kind := s.Preprocessing
		m := testkit.Must(Fit(t.Context(), Data[T]{Rows: rows}, Options{Settings: s.Or(Settings{Anchors: 12, Nearest: 4})}))
		testkit.Close(t, "rows after Fit", rows.Clone().Data, uneven[T](700).Clone().Data, 0)
		want, codes := weights(m.Coder(), transformed(t, s, rows)), m.NewCodes(rows.Rows)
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
	rows := uneven[float32](40)
	m := testkit.Must(Fit(t.Context(), Data[float32]{Rows: rows, Anchors: rows.Slice(5, 9)}, Options{Settings: Settings{Preprocessing: Standardize}}))
	testkit.Close(t, "anchors", m.Anchors().Data, transformed(t, Settings{Preprocessing: Standardize}, rows).Slice(5, 9).Data, 0)
}

func TestFitErrors(t *testing.T) {
	type data = Data[float32]
	rows, nan := uneven[float32](20), testkit.Matrix[float32](1, 0, math.NaN())
	for name, test := range map[string]struct {
		data data
		opt  Options
		want error
	}{
		"no rows":       {data{}, Options{}, lpc.ErrShape},
		"NaN":           {data{Rows: nan}, Options{Settings: Settings{Preprocessing: Standardize}}, lpc.ErrNotFinite},
		"overflow":      {data{Rows: testkit.Matrix[float32](2, -3e38, 3e38)}, Options{Settings: Settings{Preprocessing: CenterL2}}, lpc.ErrRange},
		"names":         {data{Rows: rows, Columns: []string{"a"}}, Options{}, lpc.ErrShape},
		"anchors' size": {data{Rows: rows, Anchors: nan}, Options{}, lpc.ErrShape},
		"anchors":       {data{Rows: rows}, Options{Settings: Settings{Anchors: -1}}, lpc.ErrSetting},
		"preprocessing": {data{Rows: rows}, Options{Settings: Settings{Preprocessing: "zca"}}, lpc.ErrSetting},
		"coder":         {data{Rows: rows}, Options{Settings: Settings{Lambda: new(-1.0)}}, lpc.ErrSetting},
	} {
		if _, err := Fit(t.Context(), test.data, test.opt); !errors.Is(err, test.want) {
			t.Errorf("%s: got %v", name, err)
		}
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := Fit(ctx, data{Rows: rows}, Options{Progress: func(string, int, int) { cancel() }}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: got %v", err)
	}
}

func TestSeedFixesTheFile(t *testing.T) {
	fit := func(workers int) []byte {
		return saved(testkit.Must(Fit(t.Context(), Data[float32]{Rows: uneven[float32](3000)}, Options{Seed: 3, Workers: workers})))
	}
	if !slices.Equal(fit(1), fit(16)) {
		t.Error("the files differ")
	}
}
