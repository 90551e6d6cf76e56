package model

import (
	"bytes"
	"math"
	"testing"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/testkit"
)

func TestL2IgnoresTheLengthOfARow(t *testing.T) {
	testkit.Both(t, testL2IgnoresTheLengthOfARow[float32], testL2IgnoresTheLengthOfARow[float64])
}

func testL2IgnoresTheLengthOfARow[T kernel.Float](t *testing.T) {
	data := blobs[T](90, "a", "b", "c", "d")
	scaled, extreme := data.Rows.Clone(), math.Pow(fp.Huge[T](), 0.9)
	for i := range scaled.Rows {
		kernel.Rescale(scaled.Row(i), scaled.Row(i), 0, T([]float64{1 / extreme, 0.3, 7, extreme, 1e5}[i%5]))
	}
	for _, s := range []Settings{quick, {}, {Components: new(2)}, {Metric: Curves}, {Anchors: 1}} {
		s.Preprocessing = L2
		m, _ := train(t, data, Options{Settings: s})
		m = testkit.Must(Load[T](bytes.NewReader(saved(m))))
		want, p := probabilities(t, m, data.Rows), make([]T, 4)
		testkit.Close(t, s.String(), probabilities(t, m, scaled).Data, want.Data, 1e-3)
		for i := range scaled.Rows {
			testkit.Must(m.Probabilities(p, scaled.Row(i)))
			testkit.Close(t, s.String()+": one row", p, want.Row(i), 1e-3)
		}
		// The class at the origin has no direction of its own.
		if rate := errorRate(t, m, data); rate > 0.25 {
			t.Errorf("%v: error %.2f", s, rate)
		}
		if _, err := m.Predict(make([]T, 3)); err != nil {
			t.Errorf("%v: a zero row gave %v", s, err)
		}
	}
}
