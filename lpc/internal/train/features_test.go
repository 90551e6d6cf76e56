package train_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/model"
	"github.com/localcode/localcode/testkit"
	"github.com/localcode/localcode/testkit/modeltest"
)

func TestEachKindOfColumnIsLearnt(t *testing.T) {
	modeltest.Long(t)
	for name, c := range map[string]struct {
		line     func(*rand.Rand) string
		header   string
		settings model.Settings
		most     float64
	}{
		"words, gaps and weekdays": {modeltest.Shop, modeltest.ShopHeader, model.Settings{}, 0.01},
		"without a metric":         {modeltest.Shop, modeltest.ShopHeader, model.Settings{Preprocessing: model.Standardize, Anchors: 40, Refine: new(false), Cost: 100}, 0.05},
		"words that matter only together": {func(rng *rand.Rand) string {
			a, b := rng.IntN(8), rng.IntN(8)
			return fmt.Sprintf("a%d,b%d,%v", a, b, a%2 == b/4)
		}, "a,b,y", model.Settings{}, 0.01},
		"many words": {func(rng *rand.Rand) string {
			a := rng.IntN(150)
			return fmt.Sprintf("a%d,b%d,%v", a, rng.IntN(150), a%3 == 0)
		}, "a,b,y", model.Settings{}, 0.03},
		"hours": {func(rng *rand.Rand) string {
			at := time.Unix(1.7e9+rng.Int64N(1e8), 0).UTC()
			return fmt.Sprintf("%s,%v", at.Format(time.RFC3339), at.Hour() >= 9 && at.Hour() < 17)
		}, "at,y", model.Settings{}, 0.03},
	} {
		data, _ := modeltest.ReadTable[float32](t, c.header, 1200, column.Schema{}, c.line)
		m, _ := mustTrain(t, data, model.Options{Settings: c.settings})
		m = testkit.Must(model.Load[float32](bytes.NewReader(modeltest.Saved(m))))
		test, _ := modeltest.ReadTable[float32](t, c.header, 500, m.Schema(), c.line)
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

// Whitening must not magnify the direction in which two indicators of gaps always agreed.
func TestUnseenCellsGetMiddlingValues(t *testing.T) {
	modeltest.Long(t)
	data, table := modeltest.ReadTable[float32](t, "c,u,v,y", 600, column.Schema{}, func(rng *rand.Rand) string {
		c, cells := rng.IntN(3), fmt.Sprintf("%.2f,%.2f", rng.Float64(), rng.Float64())
		if rng.IntN(10) == 0 {
			cells = ","
		}
		return fmt.Sprintf("c%d,%s,%.2f", c, cells, 10*float64(c)+rng.NormFloat64())
	})
	data.Labels, data.Targets = nil, testkit.Must(table.Targets())
	for _, s := range []model.Settings{{}, {Anchors: 1, Preprocessing: model.Whiten}} {
		m, _ := mustTrain(t, data, model.Options{Settings: s})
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
		data := modeltest.Blobs[float64](60, "a", "b")
		data.Schema.Types = types
		if _, _, err := model.Train(t.Context(), data, model.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSeasonIsLearnt(t *testing.T) {
	modeltest.Long(t)
	season := func(at time.Time) float64 { return 20 + 10*math.Sin(2*math.Pi*float64(at.YearDay()-100)/365) }
	at := time.Date(2018, 12, 31, 0, 0, 0, 0, time.UTC)
	nextDay := func(rng *rand.Rand) string {
		at = at.AddDate(0, 0, 1)
		return fmt.Sprintf("%s,%.3f", at.Format(time.DateOnly), season(at)+rng.NormFloat64())
	}
	data, table := modeltest.ReadTable[float32](t, "day,y", 5*365+1, column.Schema{}, nextDay)
	data.Labels, data.Targets = nil, testkit.Must(table.Targets())
	_, sixth := modeltest.ReadTable[float32](t, "day,y", 366, data.Schema, nextDay)
	for _, s := range []model.Settings{{}, {Anchors: 1}} {
		m, _ := mustTrain(t, data, model.Options{Settings: s})
		var squares float64
		for i, y := range testkit.Must(sixth.Targets()) {
			squares += math.Pow(testkit.Must(m.Value(sixth.Rows.Row(i)))-y, 2)
		}
		// The noise is 1, and a constant is off by 7.
		if rmse := math.Sqrt(squares / 366); rmse > 1.5 {
			t.Errorf("RMSE %.2f with %v", rmse, m.Settings())
		}
	}
}

// With a season, the model would replay the level of a year before.
func TestShiftIsNotTakenForASeason(t *testing.T) {
	modeltest.Long(t)
	day := -1
	line := func(rng *rand.Rand) string {
		day++
		x, at := rng.Float64(), time.Date(2020, 1, 1+day/3, 0, 0, 0, 0, time.UTC)
		y := 10*math.Sin(6*x) + 20*float64(min(day/3/240, 1)) + rng.NormFloat64()
		return fmt.Sprintf("%s,%.3f,%.3f", at.Format(time.DateOnly), x, y)
	}
	data, table := modeltest.ReadTable[float32](t, "day,x,y", 3*420, column.Schema{}, line)
	data.Labels, data.Targets = nil, testkit.Must(table.Targets())
	later, table := modeltest.ReadTable[float32](t, "day,x,y", 3*120, data.Schema, line)
	later.Targets = testkit.Must(table.Targets())
	if m, _ := mustTrain(t, data, model.Options{}); modeltest.RMSE(t, m, later) > 2.5 {
		t.Errorf("RMSE %.2f with %v", modeltest.RMSE(t, m, later), m.Settings())
	}
}

func TestOfficeHoursInThreeZones(t *testing.T) {
	modeltest.Long(t)
	t.Run("float32", testOfficeHours[float32])
	t.Run("float64", testOfficeHours[float64])
}

func testOfficeHours[T kernel.Float](t *testing.T) {
	line := func(rng *rand.Rand) string {
		zone := time.FixedZone("", []int{-8 * 3600, 3600, 9*3600 + 1800}[rng.IntN(3)])
		at := time.Unix(1.7e9+rng.Int64N(1e7), 0).In(zone)
		open := at.Hour() >= 9 && at.Hour() < 17 && at.Weekday()%6 != 0
		return fmt.Sprintf("%s,%v", at.Format(time.RFC3339), open)
	}
	data, _ := modeltest.ReadTable[T](t, "at,y", 2000, column.Schema{}, line)
	m, _ := mustTrain(t, data, model.Options{})
	m = testkit.Must(model.Load[T](bytes.NewReader(modeltest.Saved(m))))
	test, _ := modeltest.ReadTable[T](t, "at,y", 500, m.Schema(), line)
	wrong := 0
	for i, label := range test.Labels {
		if testkit.Must(m.Predict(test.Rows.Row(i))) != label {
			wrong++
		}
	}
	if wrong > 15 { // a constant gets 120 wrong
		t.Errorf("%d of 500 are wrong with %v", wrong, m.Settings())
	}
}
