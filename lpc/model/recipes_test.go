package model

import (
	"math"
	"slices"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/scheme"
	"github.com/localcode/localcode/testkit"
	"github.com/localcode/localcode/testkit/modeltest"
)

// A recipe records how a fixture of format version 2 or 3 was made.
type recipe struct {
	name     string
	build    func(*testing.T, recipe) []byte
	source   func() source
	settings Settings
}

var recipes = []recipe{
	{"v2-table-curves", classifier[float32], orders, Settings{Metric: Curves, MetricWidth: 2, Sparsity: new(0.1), Anchors: 4, Nearest: 3, Noise: new(0.3)}},
	{"v2-table-values", regression[float64], orders, Settings{Preprocessing: Standardize, Components: new(3), Anchors: 4, Nearest: 3, Refine: new(false), Cost: 2, Shared: new(1.0)}},
	{"v2-metric-values", regression[float32], clouds, Settings{Preprocessing: Robust, Metric: LinearMetric, MetricWidth: 3, Anchors: 5, Nearest: 3, Solver: Softmax}},
	{"v2-sessions", classifier[float64], timestamps, Settings{Preprocessing: Whiten, Anchors: 1}},
	{"v2-fence", classifier[float32], outlyingClouds, Settings{Preprocessing: Center, Anchors: 5, Nearest: 3, GraphNeighbors: 2, FullDegrees: new(true), Refine: new(true), Noise: new(0.2), Solver: Dual, Cost: 3, Shared: new(0.5), Bias: 0.25}},
	{"v2-l2", classifier[float32], clouds, Settings{Preprocessing: L2, Scheme: scheme.LGC, AnchorsPerClass: 2, Nearest: AllAnchors, Sigma: new(0.75), Solver: Pegasos, Cost: 1, Shared: new(0.0)}},
	{"v2-lpc", coder[float64], clouds, Settings{Scheme: scheme.LPC, Anchors: 5, LearnAnchors: 2, Lambda: new(0.5)}},
	{"v2-lsc", coder[float32], clouds, Settings{Scheme: scheme.LSC, Anchors: 5, Preprocessing: CenterL2}},
	{"v2-inverse", coder[float32], clouds, Settings{Scheme: scheme.Inverse, Anchors: 5, Nearest: 2}},
	{"v2-llc", coder[float64], clouds, Settings{Scheme: scheme.LLC, Anchors: 5, Nearest: 3}},
	{"v2-lcc", classifier[float32], clouds, Settings{Scheme: scheme.LCC, Anchors: 5, Preprocessing: Center, Cost: 1, Shared: new(1.0)}},
	{"v2-gocc", coder[float32], clouds, Settings{Scheme: scheme.GOCC, Anchors: 3}},
	{"v2-cocc", coder[float64], clouds, Settings{Scheme: scheme.COCC, Anchors: 6}},
	{"v2-grsc", coder[float64], clouds, Settings{Scheme: scheme.GRSC, Anchors: 5, Preprocessing: Center, Beta: new(0.05)}},
	{"v3-quantile", regression[float64], farClouds, Settings{Quantile: 0.8, Metric: LinearMetric, MetricWidth: 3, Anchors: 5, Nearest: 3}},
	{"v3-linear", regression[float64], plane, Settings{}},
	{"v3-members", severalMembers, orders, Settings{Metric: Curves, Anchors: 5, Members: 1}},
	{"v3-mean", regression[float32], outlyingClouds, Settings{Anchors: 6}},
	{"v3-notations", coder[float64], invoices, Settings{Preprocessing: Standardize, Anchors: 4, Nearest: 3}},
}

// A source is synthetic data with both labels and targets, and cells to try a model on.
type source struct {
	Data[float64]
	cells [][]string
}

func narrowed[T kernel.Float](s source) Data[T] {
	return Data[T]{Rows: blas.Convert[T](s.Rows), Labels: s.Labels, Targets: s.Targets, Schema: s.Schema}
}

func coder[T kernel.Float](t *testing.T, r recipe) []byte {
	return modeltest.Saved(testkit.Must(Fit(t.Context(), narrowed[T](r.source()), Options{Settings: r.settings})))
}

func classifier[T kernel.Float](t *testing.T, r recipe) []byte {
	data := narrowed[T](r.source())
	data.Targets = nil
	m, _ := mustTrain(t, data, Options{Settings: r.settings})
	return modeltest.Saved(m)
}

func regression[T kernel.Float](t *testing.T, r recipe) []byte {
	data := narrowed[T](r.source())
	data.Labels = nil
	m, _ := mustTrain(t, data, Options{Settings: r.settings})
	return modeltest.Saved(m)
}

// clouds are three that overlap, in four columns.
func clouds() (s source) {
	s.Rows, s.Labels = testkit.Normal[float64](testkit.Rand(1), 90, 4), slices.Repeat([]string{"-1", "007", "猫"}, 30)
	for i := range s.Rows.Rows {
		s.Rows.Row(i)[i%3] += 2
		s.Targets = append(s.Targets, 10+modeltest.Wave(s.Rows.Row(i)))
	}
	s.cells = [][]string{{"1.5", "-0.25", "0.5", "0.125"}, {"0.25", "2", "-1", "0.75"}, {"-0.5", "0.375", "1.25", "-1"}}
	return s
}

func outlyingClouds() source {
	s := clouds()
	s.Rows.Row(5)[1], s.Rows.Row(9)[2] = -1e30, 1e30
	s.cells = append(s.cells, []string{"1", "-1e9", "0", "0"}, []string{"0", "1", "1e9", "0"})
	return s
}

func farClouds() source {
	s := clouds()
	s.cells = append(s.cells, []string{"30", "-12", "0", "0"})
	return s
}

// plane suits the plain linear model, whose value for the last cells would be negative.
func plane() source {
	s := farClouds()
	for i := range s.Targets {
		s.Targets[i] = 10 + s.Rows.Row(i)[1]
	}
	return s
}

// invoices have every field of a notation, and dates in several zones and years. Those of
// the cells are exact in float32.
func invoices() (s source) {
	s.Schema = column.Schema{
		Types: []column.Type{{Kind: column.Number}, {Kind: column.Number}, {Kind: column.Time}, {Kind: column.Date}},
		Notations: []column.Notation{
			{Decimal: column.Comma, Thousands: true, Unit: "€"}, {Boolean: true}, {Minutes: true}, {Zone: column.Offset},
		},
	}
	rng := testkit.Rand(1)
	draw := func(n int) float64 { return float64(rng.IntN(n)) }
	s.Rows = blas.NewMatrix[float64](150, 5)
	for i := range s.Rows.Rows {
		copy(s.Rows.Row(i), []float64{draw(3000), draw(2), draw(600), 1.6e9 + 3600*draw(20000), 3600 * (draw(3) - 1)})
	}
	s.cells = [][]string{{"1.043 €", "yes", "05:00", "2021-06-30T23:30:24+01:00"}, {"2,5", "f", "9:59", "2022-01-01T00:14:40-01:00"}}
	return s
}

// timestamps need float64.
func timestamps() source {
	return source{sessions(200, 1e5), [][]string{{"1600050000", "1600050029"}, {"1600001000", "1600001032"}}}
}

// orders have every kind of column, and gaps. The dates of the cells are exact in float32.
func orders() (s source) {
	s.Schema = column.Schema{
		Names: []string{"receipt", "drink", "größe", "ordered", "paid", "opens"}, Label: "class", LabelAt: 3, Missing: true,
		Types: []column.Type{
			{Kind: column.LeftOut},
			{Kind: column.Category, Words: []string{"café", "milk", "tea"}, Decomposed: []string{"cafe\u0301", "milk", "tea"}},
			{Kind: column.Number},
			{Kind: column.Date, Order: column.DayFirst},
			{Kind: column.Date, Order: column.MonthFirst},
			{Kind: column.Time},
		},
	}
	const newYear, day = 1704067200, 86400 // 2024
	rng := testkit.Rand(1)
	draw := func(n int) float64 { return float64(rng.IntN(n)) }
	s.Rows = blas.NewMatrix[float64](150, 6)
	for i := range s.Rows.Rows {
		drink, size, ordered, shift, paid, opens := draw(4), draw(5), draw(4), draw(3), draw(4), draw(3)
		copy(s.Rows.Row(i), []float64{0, drink, size, newYear + day*(ordered+shift/3), newYear + day*paid, 3600 * (7 + opens)})
		if i%8 < 2 {
			s.Rows.Row(i)[1+i%8] = math.NaN()
		}
		y := drink + size - ordered + shift - paid + opens + rng.NormFloat64()
		s.Targets, s.Labels = append(s.Targets, y), append(s.Labels, map[bool]string{false: "no", true: "yes"}[y > 4])
	}
	s.cells = [][]string{
		{"r1", "tea", "2.5", "02/01/2024 08:32", "01/03/2024", "08:30"},
		{"", "CAFE\u0301", "true", "2024-01-03T17:00:00+01:00", "2024-01-02", "07:00:30"},
		{"r3", "cola", "NA", "01/01/2024", "01/04/2024", "09:00"},
		{"r4", "", "4", "", "", ""},
	}
	return s
}
