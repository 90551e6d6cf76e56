package train_test

import (
	"bytes"
	"errors"
	"math"
	"testing"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/model"
	"github.com/localcode/localcode/testkit"
	"github.com/localcode/localcode/testkit/modeltest"
)

func TestL2IgnoresTheLengthOfARow(t *testing.T) {
	modeltest.Long(t)
	testkit.Both(t, testL2IgnoresTheLengthOfARow[float32], testL2IgnoresTheLengthOfARow[float64])
}

func testL2IgnoresTheLengthOfARow[T kernel.Float](t *testing.T) {
	data := modeltest.Blobs[T](90, "a", "b", "c", "d")
	scaled, extreme := data.Rows.Clone(), math.Pow(fp.Huge[T](), 0.9)
	for i := range scaled.Rows {
		kernel.Rescale(scaled.Row(i), scaled.Row(i), 0, T([]float64{1 / extreme, 0.3, 7, extreme, 1e5}[i%5]))
	}
	for _, s := range []model.Settings{modeltest.Quick(), {}, {Components: new(2)}, {Metric: model.Curves}, {Anchors: 1}} {
		s.Preprocessing = model.L2
		m, _ := mustTrain(t, data, model.Options{Settings: s})
		m = testkit.Must(model.Load[T](bytes.NewReader(modeltest.Saved(m))))
		want, p := modeltest.Probabilities(t, m, data.Rows), make([]T, 4)
		testkit.Close(t, s.String(), modeltest.Probabilities(t, m, scaled).Data, want.Data, 1e-3)
		for i := range scaled.Rows {
			testkit.Must(m.Probabilities(p, scaled.Row(i)))
			testkit.Close(t, s.String()+": one row", p, want.Row(i), 1e-3)
		}
		// The class at the origin has no direction of its own.
		if rate := modeltest.ErrorRate(t, m, data); rate > 0.25 {
			t.Errorf("%v: error %.2f", s, rate)
		}
		if _, err := m.Predict(make([]T, 3)); err != nil {
			t.Errorf("%v: a zero row gave %v", s, err)
		}
	}
}

func TestOutliers(t *testing.T) {
	modeltest.Long(t)
	rows, labels, err := testkit.Digits(t.Context())
	testkit.NoError(t, err)
	all := model.Data[float32]{Rows: rows, Labels: labels}
	pinned := model.Settings{Components: new(0), Anchors: 12, Nearest: 5, Noise: new(0.4)}
	clean, _ := mustTrain(t, modeltest.Slice(all, 0, 300), model.Options{Settings: pinned})
	for _, column := range []int{0, 20} { // a constant one, and another
		data := model.Data[float32]{Rows: rows.Clone(), Labels: labels}
		data.Rows.Row(7)[column], data.Rows.Row(700)[column] = -math.MaxFloat32, -math.MaxFloat32
		m, _ := mustTrain(t, modeltest.Slice(data, 0, 300), model.Options{Settings: pinned})
		if rate, want := modeltest.ErrorRate(t, m, modeltest.Slice(data, 300, 1797)), modeltest.ErrorRate(t, clean, modeltest.Slice(all, 300, 1797)); rate > want+0.02 {
			t.Errorf("column %d: error %.3f, and %.3f without the cell", column, rate, want)
		}
		data.Rows.Row(0)[column] = float32(math.Inf(-1))
		if _, err := m.Predict(data.Rows.Row(0)); !errors.Is(err, lpc.ErrNotFinite) {
			t.Errorf("column %d: an infinity gave %v", column, err)
		}
	}

	// In small units, the cell overflows when it is scaled.
	data := modeltest.Blobs[float32](200, "a", "b", "c")
	for i := range data.Rows.Rows {
		kernel.Rescale(data.Rows.Row(i), data.Rows.Row(i), 0, 1e-3)
	}
	data.Rows.Row(7)[1], data.Rows.Row(8)[0], data.Rows.Row(8)[2] = -math.MaxFloat32, math.MaxFloat32, -math.MaxFloat32
	for _, s := range []model.Settings{{}, {Preprocessing: model.Robust}, {Preprocessing: model.Whiten}} {
		if m, _ := mustTrain(t, data, model.Options{Settings: s}); modeltest.ErrorRate(t, m, data) > 0.02 {
			t.Errorf("%v: error %.3f", s, modeltest.ErrorRate(t, m, data))
		}
	}
}
