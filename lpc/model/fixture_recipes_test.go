package model

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/internal/modelfile"
	"github.com/localcode/localcode/lpc/scheme"
	"github.com/localcode/localcode/lpc/transform"
	"github.com/localcode/localcode/testkit"
)

// An account is what a model says about itself and some cells. That of
// each fixture is stored beside it.
type account struct {
	Settings     string // as flags, so that a renamed field cannot drop out of both sides
	Schema       column.Schema
	Labels       []string `json:",omitempty"`
	NeedsFloat64 bool     `json:",omitempty"`
	Rows         []answer
}

type answer struct {
	Cells                 []string
	Parsed                []string // because JSON has no NaN
	Transformed, Code     []float64
	Scores, Probabilities []float64 `json:",omitempty"`
	Label                 string    `json:",omitempty"`
	Value                 float64   `json:",omitempty"`
}

func widened[T kernel.Float](x []T) []float64 { return blas.Convert[float64](blas.RowVector(x)).Data }

func accountOf[T kernel.Float](t *testing.T, file []byte, cells [][]string) account {
	m, err := Load[T](bytes.NewReader(file))
	testkit.NoError(t, err)
	_, err = Load[float32](bytes.NewReader(file))
	all := account{Settings: m.Settings().String(), Schema: m.Schema(), Labels: m.Labels(), NeedsFloat64: errors.Is(err, lpc.ErrRange)}
	for _, row := range cells {
		x, z, codes, dense := make([]T, m.Dim()), make([]T, m.Anchors().Cols), m.NewCodes(1), make([]T, m.Anchors().Rows)
		testkit.NoError(t, m.Parse(x, row))
		testkit.NoError(t, m.Transform(z, x))
		testkit.NoError(t, m.Coder().Encode(codes, z))
		testkit.NoError(t, scheme.SumPool(dense, codes, 0, 1))
		a := answer{Cells: row, Transformed: widened(z), Code: widened(dense)}
		for _, v := range x {
			a.Parsed = append(a.Parsed, fmt.Sprint(float64(v)))
		}
		if all.Labels != nil {
			scores, p := make([]T, len(all.Labels)), make([]T, len(all.Labels))
			a.Label = testkit.Must(m.Scores(scores, x))
			testkit.Must(m.Probabilities(p, x))
			a.Scores, a.Probabilities = widened(scores), widened(p)
		}
		if m.Regresses() {
			a.Value = testkit.Must(m.Value(x))
		}
		all.Rows = append(all.Rows, a)
	}
	return all
}

func (r recipe) read(t *testing.T) (file []byte, want account) {
	path := filepath.Join("testdata", r.name)
	file, err := os.ReadFile(path + ".lpc")
	if errors.Is(err, fs.ErrNotExist) && *addFixtures {
		file = r.build(t, r)
		text := append(testkit.Must(json.Marshal(accountOf[float64](t, file, r.source().cells))), '\n')
		err = errors.Join(os.WriteFile(path+".lpc", file, 0o666), os.WriteFile(path+".json", text, 0o666))
	}
	testkit.NoError(t, err)
	testkit.NoError(t, json.Unmarshal(testkit.Must(os.ReadFile(path+".json")), &want))
	if version := file[8]; !strings.HasPrefix(r.name, fmt.Sprintf("v%d-", version)) || len(want.Rows) == 0 {
		t.Fatalf("%s has version %d, and %d rows to try", r.name, version, len(want.Rows))
	}
	return file, want
}

func TestRecipesOpen(t *testing.T) {
	for _, r := range recipes {
		t.Run(r.name, func(t *testing.T) {
			file, want := r.read(t)
			var cells [][]string
			for _, a := range want.Rows {
				cells = append(cells, a.Cells)
			}
			accounts := map[float64]account{1e-8: accountOf[float64](t, file, cells)}
			if !want.NeedsFloat64 {
				accounts[1e-3] = accountOf[float32](t, file, cells)
			}
			for tolerance, got := range accounts {
				if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, tolerance)); diff != "" {
					t.Errorf("to within %g (-want +got):\n%s", tolerance, diff)
				}
			}
			checkResave(t, file)
		})
	}
}

func TestRecipesFollowTheDocs(t *testing.T) {
	for _, r := range recipes {
		file, want := r.read(t)
		d := readAsDocumented(t, file)
		for _, a := range want.Rows {
			var x []float64
			for _, text := range a.Parsed {
				x = append(x, testkit.Must(strconv.ParseFloat(text, 64)))
			}
			z := d.preprocess(x)
			testkit.Close(t, r.name+": row", z, a.Transformed, 1e-8)
			if d.labels != nil {
				testkit.Close(t, r.name+": probabilities", d.probabilities(d.scores(x, a.Code)), a.Probabilities, 1e-8)
			}
			if d.offsetAndScale != nil {
				testkit.Close(t, r.name+": value", []float64{d.value(d.scores(x, a.Code))}, []float64{a.Value}, 1e-8)
			}
		}
	}
}

// A census says of each part of the format whether a fixture has it.
type census map[string]bool

// fields counts each field within v, as present if it is not zero or empty.
func (c census) fields(path string, v reflect.Value) {
	c[path] = c[path] || !v.IsZero() && (v.Kind() != reflect.Slice || v.Len() > 0)
	switch v.Kind() {
	case reflect.Struct:
		for field, inner := range v.Fields() {
			c.fields(path+"."+field.Name, inner)
		}
	case reflect.Array:
		for i := range v.Len() {
			c.fields(fmt.Sprint(path, i), v.Index(i))
		}
	case reflect.Slice:
		for i := range v.Len() {
			c.fields(path, v.Index(i))
		}
	}
}

func (c census) saw(what string, value any) { c[fmt.Sprintf("%s %v", what, value)] = true }

func (c census) want(what string, value any) {
	key := fmt.Sprintf("%s %v", what, value)
	if !c[key] {
		c[key] = false
	}
}

// declared returns the strings that a pattern finds in a source file.
func declared(t *testing.T, path, pattern string) (values []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(testkit.Must(os.ReadFile(path)), -1) {
		values = append(values, string(match[1]))
	}
	if values == nil {
		t.Fatalf("%s has no %s", path, pattern)
	}
	return values
}

// What the format holds is taken from the code, so that an addition to it fails here.
func TestRecipesCoverTheFormat(t *testing.T) {
	c := census{}
	for _, r := range recipes {
		file, _ := r.read(t)
		d := readAsDocumented(t, file)
		parts, _, _, err := modelfile.Read[float64](t.Context(), bytes.NewReader(file), 0)
		testkit.NoError(t, err)
		c.fields("page", reflect.ValueOf(d))
		c.fields("parts", reflect.ValueOf(parts))
		c.saw("bits", d.bits)
		c.saw("scheme", d.scheme)
		for field, v := range reflect.ValueOf(d.settings).Fields() {
			if !v.IsZero() {
				c.saw(field.Tag.Get("name"), reflect.Indirect(v))
			}
		}
		for _, typ := range d.types {
			c.saw("column", typ.Kind)
			c.saw("order", typ.Order)
		}
		for _, stage := range d.stages {
			c.saw("stage", stage.kind)
			for i := 0; stage.kind == "table" && i < len(stage.values); i++ {
				c.saw("operation", stage.values[i][1])
			}
		}
		if d.weights != nil {
			c.saw("extra rows of weights", len(d.weights) > len(d.anchors)*max(len(d.labels), 1))
		}
	}

	page := string(testkit.Must(os.ReadFile("../../docs/model-file.md")))
	inTheDocs := func(name string) {
		if !strings.Contains(page, "`"+name+"`") {
			t.Errorf("the page does not mention %s", name)
		}
	}
	for what, values := range map[string][]string{
		"stage":  declared(t, "../transform/stage.go", `case "(.+)":`),
		"column": declared(t, "../column/column.go", `Kind = "(.+?)"`),
		"order":  declared(t, "../column/column.go", `Order = "(.+?)"`),
	} {
		for _, value := range values {
			c.want(what, value)
			inTheDocs(value)
		}
	}
	for field := range reflect.TypeFor[Settings]().Fields() {
		inTheDocs(field.Name)
		for value := range strings.FieldsSeq(field.Tag.Get("oneof")) {
			c.want(field.Tag.Get("name"), value)
		}
	}
	for _, name := range scheme.Names() {
		c.want("scheme", name)
	}
	for op := range 100 {
		if _, ok := transform.Restore("table", testkit.Matrix[float64](6, 0, float64(op), 0, 0, 0, 0), 1); ok {
			c.want("operation", op)
		}
	}
	c.want("bits", 32)
	c.want("bits", 64)
	c.want("extra rows of weights", false)
	c.want("extra rows of weights", true)
	const wholeModel = "page.settings.Members" // is no setting of a member
	if c[wholeModel] {
		t.Errorf("a fixture has %s", wholeModel)
	}
	delete(c, wholeModel)
	for part, present := range c {
		if !present {
			t.Errorf("no fixture has %s", part)
		}
	}
}
