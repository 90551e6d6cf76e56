package model

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc32"
	"math"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/scheme"
	"github.com/localcode/localcode/testkit"
	"github.com/localcode/localcode/testkit/modeltest"
)

// A documented is a model as docs/model-file.md describes it. This file follows
// that page, and shares no code with the loader.
type documented struct {
	bits            int
	columns, labels []string
	labelColumn     string
	labelAt         int
	missing         bool
	types           []column.Type
	notations       []column.Notation
	density         [][]float64
	settings        Settings
	needsFloat64    bool
	stages          []documentedStage
	weights         [][]float64
	temperature     float64
	offsetAndScale  []float64
	leastAndMost    []float64
	documentedCoder
	encoder *documentedCoder
	weight  float64
	others  []documentedMember // the members after the first
}

type documentedMember struct {
	weight  float64
	stages  []documentedStage
	coder   *documentedCoder
	weights [][]float64
}

type documentedStage struct {
	kind   string
	values [][]float64
}

type documentedCoder struct {
	scheme      string
	anchors     [][]float64
	nearest     int
	fullDegrees bool
	parameters  [3]*float64
	bandwidth   float64
	edges       []lpc.Edge
}

type documentedReader struct {
	*bytes.Buffer
	t    *testing.T
	bits int
}

func number[N uint32 | uint64 | float32 | float64](r documentedReader) (n N) {
	testkit.NoError(r.t, binary.Read(r, binary.LittleEndian, &n))
	return n
}

func (r documentedReader) int() int       { return int(number[uint32](r)) }
func (r documentedReader) flag() bool     { return r.int() == 1 }
func (r documentedReader) float() float64 { return number[float64](r) }
func (r documentedReader) string() string { return string(r.Next(r.int())) }

func (r documentedReader) value() float64 {
	if r.bits == 32 {
		return float64(number[float32](r))
	}
	return r.float()
}

func (r documentedReader) matrix() [][]float64 {
	rows, cols := r.int(), r.int()
	return repeatedly(rows, func() []float64 { return repeatedly(cols, r.value) })
}

func repeatedly[E any](n int, read func() E) (items []E) {
	for range n {
		items = append(items, read())
	}
	return items
}

func readAsDocumented(t *testing.T, file []byte) (d documented) {
	r := documentedReader{Buffer: bytes.NewBuffer(file), t: t}
	signature, version := r.Next(8), r.int()
	r.bits = r.int()
	n := number[uint64](r)
	if !bytes.Equal(signature, []byte{0x89, 0x4c, 0x50, 0x43, 0x0d, 0x0a, 0x1a, 0x0a}) || version < 1 || version > 3 ||
		number[uint32](r) != crc32.ChecksumIEEE(file[:24]) {
		t.Fatalf("the header is % x", file[:28])
	}

	d.bits, d.columns, d.labelColumn = r.bits, repeatedly(r.int(), r.string), r.string()
	dim := r.int()
	if version == 1 {
		d.readVersion1(r)
	} else {
		d.labelAt, d.missing = r.int(), r.flag()
		d.types = repeatedly(r.int(), func() column.Type {
			return column.Type{Kind: column.Kind(r.string()), Order: column.Order(r.string()), Words: repeatedly(r.int(), r.string), Decomposed: repeatedly(r.int(), r.string)}
		})
		d.density = r.matrix()
		if version > 2 {
			d.notations = repeatedly(r.int(), func() column.Notation {
				return column.Notation{
					Decimal: column.Mark(r.string()), Thousands: r.flag(), Unit: r.string(), Boolean: r.flag(),
					Minutes: r.flag(), Zone: column.Zone(r.string()),
				}
			})
		}
		testkit.NoError(t, json.Unmarshal([]byte(r.string()), &d.settings))
		d.needsFloat64 = r.flag()
		d.stages = r.stages()
	}
	dim = len(d.preprocess(make([]float64, dim)))
	d.documentedCoder = r.coder()
	if version > 1 && r.flag() {
		d.offsetAndScale, d.leastAndMost = repeatedly(2, r.float), []float64{math.Inf(-1), math.Inf(1)}
		if version > 2 {
			d.leastAndMost = repeatedly(2, r.float)
		}
	} else {
		d.labels = repeatedly(r.int(), r.string)
	}
	if d.labels != nil || d.offsetAndScale != nil {
		d.weights, d.temperature = r.matrix(), r.float()
	}
	if version > 2 && r.flag() {
		d.encoder = new(r.coder())
	}
	if d.weight = 1; version > 2 {
		d.weight = r.float()
		d.others = repeatedly(r.int(), func() documentedMember {
			weight := r.float()
			testkit.NoError(t, json.Unmarshal([]byte(r.string()), new(Settings)))
			m := documentedMember{weight, r.stages(), new(r.coder()), r.matrix()}
			r.float() // a temperature that is not used
			return m
		})
	}
	if len(d.anchors[0]) != dim || number[uint32](r) != crc32.ChecksumIEEE(file[28:28+n]) || r.Len() != 0 {
		t.Fatal("the fields do not add up to the body")
	}
	return d
}

func (r documentedReader) stages() []documentedStage {
	return repeatedly(r.int(), func() documentedStage { return documentedStage{r.string(), r.matrix()} })
}

func (r documentedReader) coder() (d documentedCoder) {
	d.scheme, d.anchors, d.nearest, d.fullDegrees = r.string(), r.matrix(), r.int(), r.flag()
	for i := range d.parameters {
		if r.flag() {
			d.parameters[i] = new(r.float())
		}
	}
	if r.flag() {
		d.bandwidth = r.float()
		d.edges = repeatedly(r.int(), func() lpc.Edge { return lpc.Edge{I: r.int(), J: r.int(), Weight: r.float()} })
	}
	return d
}

func (d *documented) readVersion1(r documentedReader) {
	switch d.settings.Preprocessing = Preprocessing(r.string()); d.settings.Preprocessing {
	case "none":
	case "center-l2":
		d.stages = []documentedStage{{kind: "center-l2"}}
	case "robust":
		d.stages = []documentedStage{{"asinh", append(r.matrix(), r.matrix()...)}}
	default:
		d.stages = []documentedStage{{"scale", append(r.matrix(), r.matrix()...)}}
	}
	if r.flag() {
		d.stages = append(d.stages, documentedStage{"shift", r.matrix()}, documentedStage{"project", r.matrix()})
	}
}

func (d documented) preprocess(row []float64) []float64 {
	x := slices.Clone(row)
	for _, stage := range d.stages {
		x = stage.apply(x)
	}
	return x
}

func (s documentedStage) apply(x []float64) []float64 {
	dim := float64(len(x))
	switch s.kind {
	case "table":
		var features []float64
		round := func(v float64) float64 { return math.Round(v*(1<<20)) / (1 << 20) }
		for _, f := range s.values {
			v := x[int(f[0])]
			if op := f[1]; op != 5 && f[5] > 0 {
				v += x[len(x)-int(f[5])]
			}
			at := time.Unix(int64(v), 0).UTC()
			newYear := time.Date(at.Year(), 1, 1, 0, 0, 0, 0, time.UTC)
			sin, cos := math.Sincos(2 * math.Pi * at.Sub(newYear).Hours() / newYear.AddDate(1, 0, 0).Sub(newYear).Hours())
			is := map[float64]float64{0: f[3]}
			is[f[5]] = 1
			feature := []float64{v, 0, at.Sub(at.Truncate(24 * time.Hour)).Hours(), float64((at.Weekday() + 6) % 7), v, is[v], round(cos), round(sin)}[int(f[1])]
			if math.IsNaN(v) && f[2] == 1 {
				feature = f[3]
			}
			features = append(features, feature)
		}
		return features
	case "fence":
		given := slices.Clone(x)
		for _, rule := range s.values {
			if j, limit, replacement := int(rule[0]), rule[1], rule[2]; limit < replacement && given[j] < limit || limit >= replacement && given[j] >= limit {
				x[j] = replacement
			}
		}
	case "l2", "center-l2":
		if s.kind == "center-l2" {
			floats.AddConst(-floats.Sum(x)/dim, x)
		}
		if length := floats.Norm(x, 2); length > 0 {
			floats.Scale(1/length, x)
		}
	case "clamp":
		for j, v := range x {
			x[j] = min(max(v, s.values[0][j]), s.values[1][j])
		}
	case "shift":
		floats.Sub(x, s.values[0])
	case "scale", "asinh":
		floats.Sub(x, s.values[0])
		floats.Mul(x, s.values[1])
		for j := 0; j < len(x) && s.kind == "asinh"; j++ {
			x[j] = math.Asinh(x[j]) / math.Sqrt(dim)
		}
	case "project":
		mapped := make([]float64, len(s.values))
		for k, axis := range s.values {
			mapped[k] = floats.Dot(axis, x)
		}
		return mapped
	case "curves":
		z := make([]float64, len(s.values[0])-2)
		for i, knot := range s.values {
			// Each knot has a tent over it, which is flat on a side with no neighbour.
			v, height := x[int(knot[0])], 1.0
			for _, k := range []int{i - 1, i + 1} {
				if 0 <= k && k < len(s.values) && s.values[k][0] == knot[0] {
					height = min(height, max(0, (v-s.values[k][1])/(knot[1]-s.values[k][1])))
				}
			}
			floats.AddScaled(z, height, knot[2:])
		}
		return z
	}
	return x
}

func TestNewFileFollowsTheDocs(t *testing.T) {
	data := modeltest.Blobs[float64](60, "a", "b", "c")
	data.Rows.Row(5)[1], data.Rows.Row(9)[2] = -1e30, 1e30
	m, report := mustTrain(t, data, Options{Settings: modeltest.Quick()})
	d := readAsDocumented(t, modeltest.Saved(m))
	if d.stages[0].kind != "fence" || d.settings.String() != report.Settings.String() {
		t.Errorf("the page reads %+v", d)
	}
	z := make([]float64, 3)
	for i := range data.Rows.Rows {
		testkit.NoError(t, m.Transform(z, data.Rows.Row(i)))
		testkit.Close(t, "row", z, d.preprocess(data.Rows.Row(i)), 1e-12)
	}
}

func (d documented) value(scores []float64) float64 {
	return min(max(d.offsetAndScale[0]+d.offsetAndScale[1]*scores[0], d.leastAndMost[0]), d.leastAndMost[1])
}

// scores takes a row and the first member's code. Other pages define the codes, so the library gives the rest.
func (d documented) scores(row, code []float64) []float64 {
	if d.encoder != nil {
		code = []float64{1}
	}
	s := make([]float64, max(len(d.labels), 1))
	for i, m := range append([]documentedMember{{d.weight, d.stages, &d.documentedCoder, d.weights}}, d.others...) {
		x := documented{stages: m.stages}.preprocess(row)
		if i > 0 {
			code = m.coder.encode(x)
		}
		x, code = append(x, 1), append(slices.Clone(code), 1)
		for row, w := range m.weights {
			s[row%len(s)] += m.weight * code[row/len(s)] * floats.Dot(w, x)
		}
	}
	return s
}

func (d documentedCoder) encode(x []float64) []float64 {
	p := scheme.Params{Nearest: d.nearest, FullDegrees: d.fullDegrees, Sigma: d.parameters[0], Lambda: d.parameters[1], Beta: d.parameters[2]}
	if d.bandwidth > 0 {
		p.Graph = testkit.Must(lpc.NewGraph(len(d.anchors), d.edges, d.bandwidth))
	}
	coder := testkit.Must(scheme.New(scheme.Name(d.scheme), testkit.Matrix[float64](len(x), slices.Concat(d.anchors...)...), p))
	codes, dense := coder.NewCodes(1), make([]float64, len(d.anchors))
	if err := errors.Join(coder.Encode(codes, x), scheme.SumPool(dense, codes, 0, 1)); err != nil {
		panic(err)
	}
	return dense
}

func (d documented) probabilities(p []float64) []float64 {
	floats.Scale(1/d.temperature, p)
	total := floats.LogSumExp(p)
	for c := range p {
		p[c] = math.Exp(p[c] - total)
	}
	return p
}
