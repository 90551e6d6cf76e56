package model

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/testkit"
	"github.com/localcode/localcode/testkit/modeltest"
)

// dated fits a model that leaves the features of some lines as they are.
func dated[T kernel.Float](t *testing.T, header string, lines ...string) *Model[T] {
	i := -1
	data, _ := modeltest.ReadTable[T](t, header+",y", len(lines), column.Schema{}, func(*rand.Rand) string { i++; return lines[i] + ",0" })
	return testkit.Must(Fit(t.Context(), data, Options{Settings: Settings{Anchors: 2}}))
}

func featuresOf[T kernel.Float](t *testing.T, m *Model[T], line string) []float64 {
	x, z, cells := make([]T, m.Dim()), make([]T, m.Anchors().Cols), strings.Split(line, ",")
	if allocs := testing.AllocsPerRun(1, func() { testkit.NoError(t, errors.Join(m.Parse(x, cells), m.Transform(z, x))) }); allocs > 0 {
		t.Errorf("%s: %v allocations", line, allocs)
	}
	return widened(z)
}

func TestFeaturesOfDates(t *testing.T) {
	m := dated[float64](t, "a,b,c",
		"1970-01-01 01:00+01:00,1970-01-01 05:00,1970-01-01 00:00Z", "1971-03-02 07:00,1970-01-02,1970-01-03 08:00-02:00")
	if s := m.Schema(); m.Dim() != 5 || s.Dim != 3 || !slices.Equal(s.Offsets(), []int{0, 2}) {
		t.Fatalf("%d values for %+v", m.Dim(), s)
	}
	// Only the first column spans a year. The second had no zones.
	const line = "1972-01-01 00:00+09:00,1970-01-01 03:00+02:00,1970-01-04 23:30-05:00"
	want := []float64{730*86400 - 9*3600, 0, 5, 1, 0, 3 * 3600, 3, 3, 4*86400 + 4.5*3600, 23.5, 6}
	testkit.Close(t, "features", featuresOf(t, m, line), want, 1e-9)
	eve := featuresOf(t, m, strings.Replace(line, "1972-01-01 00:00", "1971-12-31 23:59", 1))
	testkit.Close(t, "season on New Year's Eve", eve[3:5], want[3:5], 1e-4)

	x, d := make([]float64, 5), readAsDocumented(t, modeltest.Saved(m))
	testkit.NoError(t, m.Parse(x, strings.Split(line, ",")))
	testkit.Close(t, "by the page", d.preprocess(x), want, 1e-9)
	if !slices.Equal(d.notations, m.Schema().Notations) || x[3] != 9*3600 || x[4] != -5*3600 {
		t.Errorf("the page reads %+v, and the row is %v", d.notations, x)
	}
	x[4] = math.Inf(1)
	if e, _ := errors.AsType[*lpc.RowError](m.Encode(m.NewCodes(1), x)); e == nil || e.Col != 4 {
		t.Errorf("an infinite offset gives %v", e)
	}
}

// In float32 an instant is rounded to 128 seconds.
func TestMidnightKeepsItsWeekday(t *testing.T) {
	m := dated[float32](t, "a", "2024-01-01 10:00+01:00", "2024-01-02 12:00+01:00")
	for quarters := -48; quarters <= 56; quarters++ {
		for day := range 7 {
			at := time.Date(2024, 1, 1+day, 0, 0, 0, 0, time.FixedZone("", 900*quarters)).Format(time.RFC3339)
			if z := featuresOf(t, m, at); z[1] > 0.04 || z[2] != float64(day) {
				t.Fatalf("%s has the hour %v and the weekday %v", at, z[1], z[2])
			}
		}
	}
}

func TestOffsetsNeedTheirStage(t *testing.T) {
	m := testkit.Must(Fit(t.Context(), modeltest.Blobs[float64](60, "a", "b"), Options{Settings: Settings{Anchors: 2, Preprocessing: Center}}))
	m.parts.Notations = []column.Notation{{Zone: column.Offset}, {}, {}}
	if _, err := Load[float64](bytes.NewReader(modeltest.Saved(m))); !errors.Is(err, ErrCorrupt) {
		t.Errorf("got %v", err)
	}
}
