package train

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/model/spec"
	"github.com/localcode/localcode/testkit"
	"github.com/localcode/localcode/testkit/modeltest"
)

func preprocessed[T kernel.Float](t *testing.T, s spec.Settings, rows blas.Matrix[T]) blas.Matrix[T] {
	stages := testkit.Must(fitStages(t.Context(), rows, spec.Options{Settings: s}))
	return testkit.Must(applyStages(t.Context(), stages, rows, false, 1))
}

func TestPreprocessing(t *testing.T) {
	testkit.Both(t, testPreprocessing[float32], testPreprocessing[float64])
}

func testPreprocessing[T kernel.Float](t *testing.T) {
	rows, tol := modeltest.Uneven[T](50), 100*fp.Roundoff[T]()
	columns := testkit.Dense(preprocessed(t, spec.Settings{Preprocessing: spec.Standardize}, rows))
	for j := range rows.Cols {
		mean, variance := stat.PopMeanVariance(mat.Col(nil, j, columns), nil)
		want := []float64{0, 1 / float64(rows.Cols)}
		if j == 1 {
			want[1] = 0
		}
		testkit.Close(t, "mean and variance", []float64{mean, variance}, want, tol)
	}
	centered, dense := preprocessed(t, spec.Settings{Preprocessing: spec.CenterL2}, rows), testkit.Dense(rows)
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
	centered := preprocessed(t, spec.Settings{Preprocessing: spec.Center}, rows.Slice(0, 4))
	unit := math.Sqrt(5 + 6.75)
	testkit.Close(t, "center", centered.Row(3), []float64{3 / unit, 4.5 / unit}, 1e-15)
	// The medians are 5 and 10, and the typical distances from them 4 and 6.
	testkit.Close(t, "robust", preprocessed(t, spec.Settings{Preprocessing: spec.Robust}, rows).Row(3),
		[]float64{math.Asinh(2/(4*1.4826)) / math.Sqrt2, math.Asinh(6/(6*1.4826)) / math.Sqrt2}, 1e-15)
}

func TestWhiten(t *testing.T) {
	rng := testkit.Rand(1)
	rows := blas.NewMatrix[float64](200, 4)
	blas.Mul(rows, testkit.Normal[float64](rng, 200, 4), blas.Pack(testkit.Matrix[float64](4, 1, 1, 5, 0, 0, 0.01, 0, 0, 0, 0, 1, 0, 0, 0, 3, 900)))
	var covariance mat.SymDense
	stat.CovarianceMatrix(&covariance, testkit.Dense(preprocessed(t, spec.Settings{Preprocessing: spec.Whiten}, rows)), nil)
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
		reduced := preprocessed(t, spec.Settings{Preprocessing: spec.None, Components: &components}, rows)
		for i := 1; i < rows.Rows; i++ {
			ratio := kernel.SqDist(reduced.Row(i), reduced.Row(0)) / kernel.SqDist(rows.Row(i), rows.Row(0))
			testkit.Close(t, "columns, ratio", []T{T(reduced.Cols), ratio}, []T{T(components), 1}, 1e-3)
		}
	}
}
