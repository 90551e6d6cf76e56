package model

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/dataset"
	"github.com/localcode/localcode/lpc/internal/cell"
	"github.com/localcode/localcode/testkit"
)

// tabulate reads a table whose last column is the labels, from a header and a function that gives each line.
func tabulate[T kernel.Float](t testing.TB, header string, rows int, schema column.Schema, line func(*rand.Rand) string) (Data[T], *dataset.Table[T]) {
	t.Helper()
	rng, lines := testkit.Rand(uint64(1+schema.Dim)), []string{header}
	for range rows {
		lines = append(lines, line(rng))
	}
	table, err := dataset.Read[T](t.Context(), "-", dataset.Options{Schema: schema, LabelColumn: "last", Stdin: strings.NewReader(strings.Join(lines, "\n"))})
	testkit.NoError(t, err)
	return Data[T]{Rows: table.Rows, Labels: table.Labels, Schema: table.Schema}, table
}

const shopHeader = "receipt,drink,price,day,y"

// shop has a key, a word, a number with gaps and a date. The label is true if the drink is
// café, the price is missing, or the day is a Sunday.
func shop(rng *rand.Rand) string {
	drink, price, day := []string{"café", "tea", "milk", "water"}[rng.IntN(4)], fmt.Sprint(rng.IntN(90)), time.Date(2024, 1, rng.IntN(700), 0, 0, 0, 0, time.UTC)
	if rng.IntN(5) == 0 {
		price = "NA"
	}
	return fmt.Sprintf("r%x,%s,%s,%s,%v", rng.Uint64(), drink, price, day.Format(time.DateOnly), drink == "café" || price == "NA" || day.Weekday() == time.Sunday)
}

func TestEachKindOfColumnIsLearnt(t *testing.T) {
	for name, c := range map[string]struct {
		line     func(*rand.Rand) string
		header   string
		settings Settings
		most     float64
	}{
		"words, gaps and weekdays": {shop, shopHeader, Settings{}, 0.01},
		"without a metric":         {shop, shopHeader, Settings{Preprocessing: Standardize, Anchors: 40, Refine: new(false), Cost: 100}, 0.05},
		"words that matter only together": {func(rng *rand.Rand) string {
			a, b := rng.IntN(8), rng.IntN(8)
			return fmt.Sprintf("a%d,b%d,%v", a, b, a%2 == b/4)
		}, "a,b,y", Settings{}, 0.01},
		"many words": {func(rng *rand.Rand) string {
			a := rng.IntN(150)
			return fmt.Sprintf("a%d,b%d,%v", a, rng.IntN(150), a%3 == 0)
		}, "a,b,y", Settings{}, 0.03},
		"hours": {func(rng *rand.Rand) string {
			at := time.Unix(1.7e9+rng.Int64N(1e8), 0).UTC()
			return fmt.Sprintf("%s,%v", at.Format(time.RFC3339), at.Hour() >= 9 && at.Hour() < 17)
		}, "at,y", Settings{}, 0.03},
	} {
		data, _ := tabulate[float32](t, c.header, 1200, column.Schema{}, c.line)
		m, _ := train(t, data, Options{Settings: c.settings})
		m = testkit.Must(Load[float32](bytes.NewReader(saved(m))))
		test, _ := tabulate[float32](t, c.header, 500, m.Schema(), c.line)
		predicted, wrong := make([]string, 500), 0.0
		testkit.NoError(t, m.PredictBatch(predicted, blas.Matrix[float32]{}, test.Rows))
		for i, label := range predicted {
			if label != test.Labels[i] {
				wrong += 1.0 / 500
			}
		}
		if wrong > c.most {
			t.Errorf("%s: error %.3f with %v", name, wrong, m.Settings())
		}
	}
}

func TestParse(t *testing.T) {
	data, _ := tabulate[float32](t, shopHeader, 200, column.Schema{}, shop)
	trained, _ := train(t, data, Options{})
	m, x, nan := testkit.Must(Load[float32](bytes.NewReader(saved(trained)))), make([]float32, 4), float32(math.NaN())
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
		data := blobs[float64](60, "a", "b")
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

// Whitening must not magnify the direction in which two indicators of gaps always agreed.
func TestUnseenCellsGetMiddlingValues(t *testing.T) {
	data, table := tabulate[float32](t, "c,u,v,y", 600, column.Schema{}, func(rng *rand.Rand) string {
		c, cells := rng.IntN(3), fmt.Sprintf("%.2f,%.2f", rng.Float64(), rng.Float64())
		if rng.IntN(10) == 0 {
			cells = ","
		}
		return fmt.Sprintf("c%d,%s,%.2f", c, cells, 10*float64(c)+rng.NormFloat64())
	})
	data.Labels, data.Targets = nil, testkit.Must(table.Targets())
	for _, s := range []Settings{{}, {Anchors: 1, Preprocessing: Whiten}} {
		m, _ := train(t, data, Options{Settings: s})
		for line, want := range map[string]float64{"new,0.5,0.5": 10, ",0.5,0.5": 10, "c2,,0.5": 20} {
			x := make([]float32, 3)
			testkit.NoError(t, m.Parse(x, strings.Split(line, ",")))
			testkit.Close(t, line, []float64{testkit.Must(m.Value(x))}, []float64{want}, 4)
		}
	}
}

func TestBadSchemas(t *testing.T) {
	number := column.Type{Kind: column.Number}
	for want, types := range map[string][]column.Type{
		"2 types for 3": {number, number}, "unknown kind": {number, number, {Kind: "text"}}, "whole values 0 to 1": {number, number, {Kind: column.Category, Words: []string{"a"}}},
		"number of words": {number, number, {Kind: column.Category, Words: make([]string, column.MaxWords+1)}}, "every column": slices.Repeat([]column.Type{{Kind: column.LeftOut}}, 3),
	} {
		data := blobs[float64](60, "a", "b")
		data.Schema.Types = types
		if _, _, err := Train(t.Context(), data, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTableFollowsThePage(t *testing.T) {
	data, _ := tabulate[float64](t, shopHeader, 200, column.Schema{}, func(rng *rand.Rand) string {
		return strings.NewReplacer("water", "", "-01,", "-01 10:30,").Replace(shop(rng))
	})
	for _, s := range []Settings{{Metric: Curves}, quick} {
		m, _ := train(t, data, Options{Settings: s})
		d, z := readByThePage(t, saved(m)), make([]float64, m.Anchors().Cols)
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
