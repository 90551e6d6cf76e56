package model

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/internal/cell"
	"github.com/localcode/localcode/testkit"
	"github.com/localcode/localcode/testkit/modeltest"
)

func TestParse(t *testing.T) {
	data, _ := modeltest.ReadTable[float32](t, modeltest.ShopHeader, 200, column.Schema{}, modeltest.Shop)
	trained, _ := mustTrain(t, data, Options{})
	m, x, nan := testkit.Must(Load[float32](bytes.NewReader(modeltest.Saved(trained)))), make([]float32, 4), float32(math.NaN())
	if diff := cmp.Diff(trained.Schema(), m.Schema()); diff != "" {
		t.Error(diff)
	}
	for line, want := range map[string][]float32{
		"x,tea, 1.5e1 ,1970-01-02": {0, 3, 15, 86400}, ",CAFE\u0301,TRUE,2 Jan 1970 1:00+01:00": {0, 1, 1, 90000}, ",cola,?,": {0, 0, nan, nan}, ",,0,null": {0, nan, 0, nan},
	} {
		cells := strings.Split(line, ",")
		allocs := testing.AllocsPerRun(4, func() {
			testkit.NoError(t, m.Parse(x, cells))
			testkit.Must(m.Predict(x))
		})
		if !cmp.Equal(x, want, cmpopts.EquateNaNs()) || allocs != 0 {
			t.Errorf("%s: got %v with %v allocations, want %v", line, x, allocs, want)
		}
	}
	for line, want := range map[string]lpc.RowError{
		"tea,1,": {Col: -1, Err: lpc.ErrShape}, ",tea,dear,": {Col: 2, Err: lpc.ErrNotFinite}, ",tea,inf,": {Col: 2, Err: lpc.ErrNotFinite},
		",tea,1e39,": {Col: 2, Err: lpc.ErrRange}, ",tea,1,01/02/2024": {Col: 3, Err: lpc.ErrNotFinite}, ",caf\xe9,1,": {Col: 1, Err: cell.ErrNotUTF8},
	} {
		if e, _ := errors.AsType[*lpc.RowError](m.Parse(x, strings.Split(line, ","))); e == nil || e.Col != want.Col || !errors.Is(e, want.Err) {
			t.Errorf("%s: got %v", line, e)
		}
	}
	// A gap earlier in the row is not to blame.
	for col, row := range map[int][]float32{1: {nan, 9, nan, 0}, 3: {0, nan, nan, float32(math.Inf(1))}} {
		_, err := m.Predict(row)
		if e, _ := errors.AsType[*lpc.RowError](err); e == nil || e.Col != col {
			t.Errorf("%v: got %v", row, err)
		}
	}
}

func TestOnlySomeModelsTakeGaps(t *testing.T) {
	for _, s := range []column.Schema{{}, {Missing: true}, {Types: []column.Type{{Kind: column.LeftOut}, {Kind: column.Date}, {Kind: column.Number}}}} {
		data := modeltest.Blobs[float64](60, "a", "b")
		data.Schema = s
		m := testkit.Must(Fit(t.Context(), data, Options{Settings: Settings{Anchors: 12}}))
		data.Rows.Row(0)[2] = math.NaN()
		_, fitting := Fit(t.Context(), data, Options{})
		for _, err := range []error{fitting, m.Encode(m.NewCodes(1), data.Rows.Row(0)), m.Parse(make([]float64, 3), []string{"1", "1970-01-01"[:1+9*min(len(s.Types), 1)], ""})} {
			if s.Missing != (err == nil) || !s.Missing && !errors.Is(err, lpc.ErrNotFinite) {
				t.Errorf("%+v: got %v", s, err)
			}
		}
	}
}

func TestTableFollowsTheDocs(t *testing.T) {
	data, _ := modeltest.ReadTable[float64](t, modeltest.ShopHeader, 200, column.Schema{}, func(rng *rand.Rand) string {
		return strings.NewReplacer("water", "", "-01,", "-01 10:30,").Replace(modeltest.Shop(rng))
	})
	for _, s := range []Settings{{Metric: Curves}, modeltest.Quick()} {
		m, _ := mustTrain(t, data, Options{Settings: s})
		d, z := readAsDocumented(t, modeltest.Saved(m)), make([]float64, m.Anchors().Cols)
		if want := m.Schema(); !cmp.Equal(d.types, want.Types) || !d.missing || d.labelAt != 5 || d.density[0][0] != 0 {
			t.Errorf("the page reads %+v", d)
		}
		for i := range data.Rows.Rows {
			x := slices.Clone(data.Rows.Row(i))
			if i == 0 {
				x[1], x[3] = 0, math.NaN()
			}
			testkit.NoError(t, m.Transform(z, x))
			testkit.Close(t, "row", z, d.preprocess(x), 1e-9)
		}
	}
}
