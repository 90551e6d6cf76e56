package model

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/scheme"
	"github.com/localcode/localcode/testkit"
	"github.com/localcode/localcode/testkit/modeltest"
)

var addFixtures = flag.Bool("add-fixtures", false, "write the fixtures that testdata lacks; never replaces one")

// A fixture is a file from the first release of its format, which every later
// release must open. The settings record how it was made.
type fixture struct {
	name           string
	bits           int
	trained, named bool
	settings       Settings
}

var fixtures = []fixture{
	{"v1-lpcs", 32, true, true, Settings{Preprocessing: Standardize, Components: new(3), Nearest: 3, Refine: new(true), FullDegrees: new(true)}},
	{"v1-lpcs-plain", 64, false, false, Settings{Nearest: 4, GraphNeighbors: 2}},
	{"v1-lpc", 64, true, true, Settings{Scheme: scheme.LPC, Preprocessing: Whiten}},
	{"v1-lgc", 32, true, false, Settings{Scheme: scheme.LGC, Preprocessing: Robust, Nearest: 3}},
	{"v1-lsc", 32, false, true, Settings{Scheme: scheme.LSC, Preprocessing: CenterL2}},
	{"v1-inverse", 32, false, false, Settings{Scheme: scheme.Inverse, Nearest: 2}},
	{"v1-llc", 64, false, false, Settings{Scheme: scheme.LLC, Preprocessing: Center}},
	{"v1-llc-nearest", 32, false, false, Settings{Scheme: scheme.LLC, Nearest: 3, Lambda: new(0.0)}},
	{"v1-lcc", 32, false, false, Settings{Scheme: scheme.LCC, Preprocessing: Center}},
	{"v1-gocc", 32, false, false, Settings{Scheme: scheme.GOCC}},
	{"v1-cocc", 64, false, false, Settings{Scheme: scheme.COCC}},
	{"v1-grsc", 64, true, false, Settings{Scheme: scheme.GRSC, Preprocessing: Center}},
}

// A behaviour is what a model says about itself and some rows. That of each
// fixture is stored beside it.
type behaviour struct {
	Columns, Labels      []string
	LabelColumn          string
	Rows                 [][]float64
	Codes, Probabilities [][]float64 // codes are dense
	Predictions          []string
}

func observe[T kernel.Float](t *testing.T, file []byte, rows [][]float64) behaviour {
	m, err := Load[T](bytes.NewReader(file))
	testkit.NoError(t, err)
	b := behaviour{Columns: m.Columns(), Labels: m.Labels(), LabelColumn: m.LabelColumn(), Rows: rows}
	for _, row := range rows {
		x, codes, dense := testkit.Matrix[T](len(row), row...), m.NewCodes(1), make([]T, m.Anchors().Rows)
		testkit.NoError(t, m.EncodeBatch(codes, x))
		testkit.NoError(t, scheme.SumPool(dense, codes, 0, 1))
		b.Codes = append(b.Codes, blas.Convert[float64](blas.RowVector(dense)).Data)
		if b.Labels != nil {
			p := make([]T, len(b.Labels))
			b.Predictions = append(b.Predictions, testkit.Must(m.Probabilities(p, x.Row(0))))
			b.Probabilities = append(b.Probabilities, blas.Convert[float64](blas.RowVector(p)).Data)
		}
	}
	return b
}

func (f fixture) path(extension string) string { return filepath.Join("testdata", f.name+extension) }

func (f fixture) read(t *testing.T) (file []byte, want behaviour) {
	file, err := os.ReadFile(f.path(".lpc"))
	if errors.Is(err, fs.ErrNotExist) && *addFixtures {
		file, err = f.add(t), nil
	}
	testkit.NoError(t, err)
	testkit.NoError(t, json.Unmarshal(testkit.Must(os.ReadFile(f.path(".json"))), &want))
	return file, want
}

func (f fixture) add(t *testing.T) []byte {
	build := buildFixture[float32]
	if f.bits == 64 {
		build = buildFixture[float64]
	}
	file := build(t, f)
	rows := [][]float64{{1.5, -0.25, 0.5, 0.125}, {0.25, 2, -1, 0.75}, {-0.5, 0.375, 1.25, -1}}
	testkit.NoError(t, os.WriteFile(f.path(".lpc"), file, 0o666))
	testkit.NoError(t, os.WriteFile(f.path(".json"), append(testkit.Must(json.Marshal(observe[float64](t, file, rows))), '\n'), 0o666))
	return file
}

// buildFixture makes a model of three overlapping clouds in four columns.
func buildFixture[T kernel.Float](t *testing.T, f fixture) []byte {
	data := Data[T]{Rows: testkit.Normal[T](testkit.Rand(1), 90, 4), Labels: slices.Repeat([]string{"-1", "007", "猫"}, 30)}
	for i := range data.Rows.Rows {
		data.Rows.Row(i)[i%3] += 2
	}
	if f.named {
		data.Columns, data.LabelColumn = []string{"a", "größe", "c, d", "e"}, "class"
	}
	opt := Options{Settings: f.settings.Or(Settings{Anchors: 6, Components: new(0), Refine: new(false), Cost: 1, Shared: new(1.0)})}
	if !f.trained {
		return modeltest.Saved(testkit.Must(Fit(t.Context(), data, opt)))
	}
	m, _, err := Train(t.Context(), data, opt)
	testkit.NoError(t, err)
	return modeltest.Saved(m)
}

func TestFixturesOpen(t *testing.T) {
	for _, f := range fixtures {
		t.Run(f.name, func(t *testing.T) {
			file, want := f.read(t)
			// Ten times the promised error of a weight leaves room for the other stages.
			for tolerance, got := range map[float64]behaviour{1e-3: observe[float32](t, file, want.Rows), 1e-8: observe[float64](t, file, want.Rows)} {
				if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, tolerance)); diff != "" {
					t.Errorf("to within %g (-want +got):\n%s", tolerance, diff)
				}
			}
			current := checkResave(t, file)
			// What the old file tells of its settings agrees with those that made it.
			got := testkit.Must(Load[float64](bytes.NewReader(current))).Settings()
			if made := f.settings.Or(got); made.Preprocessing != got.Preprocessing || made.Scheme != got.Scheme || made.Nearest != got.Nearest || *made.Components != *got.Components {
				t.Errorf("settings %v, want %v", got, made)
			}
		})
	}
}

// checkResave loads and saves a file, and returns the result. Nothing is lost or made up
// on the way in, if the same fields come out. Only the settings may gain.
func checkResave(t *testing.T, file []byte) []byte {
	before, again := readAsDocumented(t, file), resave[float32]
	if before.bits == 64 {
		again = resave[float64]
	}
	current := again(file)
	after := readAsDocumented(t, current)
	before.settings = before.settings.Or(after.settings)
	if diff := cmp.Diff(before, after, cmp.Exporter(func(reflect.Type) bool { return true })); diff != "" {
		t.Errorf("loading and saving changed the fields (-before +after):\n%s", diff)
	}
	if !bytes.Equal(again(current), current) {
		t.Error("loading and saving again changed the file")
	}
	return current
}

func resave[T kernel.Float](file []byte) []byte {
	return modeltest.Saved(testkit.Must(Load[T](bytes.NewReader(file))))
}

// The page alone must be enough to get a model's scores from its codes.
func TestFixturesFollowTheDocs(t *testing.T) {
	var schemes []scheme.Name
	var kinds []Preprocessing
	for _, f := range fixtures {
		file, want := f.read(t)
		d := readAsDocumented(t, file)
		schemes, kinds = append(schemes, scheme.Name(d.scheme)), append(kinds, d.settings.Preprocessing)
		m := testkit.Must(Load[float64](bytes.NewReader(file)))
		p := m.Coder().Params()
		got := documentedCoder{string(m.Coder().Name()), nil, p.Nearest, p.FullDegrees, [3]*float64{p.Sigma, p.Lambda, p.Beta}, 0, nil}
		for i := range m.Anchors().Rows {
			got.anchors = append(got.anchors, m.Anchors().Row(i))
		}
		if p.Graph != nil {
			got.bandwidth, got.edges = p.Graph.Bandwidth(), p.Graph.Edges()
		}
		if diff := cmp.Diff(d.documentedCoder, got, cmp.AllowUnexported(got)); diff != "" {
			t.Errorf("%s (-page +loaded):\n%s", f.name, diff)
		}
		if d.bits != f.bits || !slices.Equal(d.columns, want.Columns) || d.labelColumn != want.LabelColumn || !slices.Equal(d.labels, want.Labels) {
			t.Errorf("%s: the page reads %+v", f.name, d)
		}
		for i, row := range want.Rows {
			x, codes, dense := d.preprocess(row), m.NewCodes(1), make([]float64, len(d.anchors))
			testkit.NoError(t, m.Coder().Encode(codes, x))
			testkit.NoError(t, scheme.SumPool(dense, codes, 0, 1))
			testkit.Close(t, f.name+": code", dense, want.Codes[i], 1e-8)
			if d.labels != nil {
				testkit.Close(t, f.name+": probabilities", d.probabilities(d.scores(want.Rows[i], dense)), want.Probabilities[i], 1e-8)
			}
		}
	}
	for _, name := range scheme.Names() {
		if !slices.Contains(schemes, name) {
			t.Errorf("no fixture has the scheme %s", name)
		}
	}
	for _, kind := range []Preprocessing{None, Center, Standardize, Robust, Whiten, CenterL2} {
		if !slices.Contains(kinds, kind) {
			t.Errorf("no fixture has the preprocessing %s", kind)
		}
	}
}
