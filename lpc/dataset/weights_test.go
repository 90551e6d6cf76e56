package dataset

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/localcode/localcode/lpc/column"
)

func readText(t *testing.T, name, text string, opt Options) (*Table[float64], error) {
	opt.Content = strings.NewReader(text)
	return Read[float64](t.Context(), name, opt)
}

func checkError(t *testing.T, name string, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%q: error %v, want one with %q", name, err, want)
	}
}

func TestGroupsAndWeights(t *testing.T) {
	named := Options{LabelColumn: "y", GroupColumn: "g", WeightColumn: "w"}
	numbered := Options{LabelColumn: "last", GroupColumn: "1", WeightColumn: "2"}
	skipping, literal, comma := named, named, numbered
	skipping.SkipMissingLabels, literal.LiteralLabels, comma.Decimal = true, true, column.Comma
	for _, c := range []struct {
		file    string
		opt     Options
		groups  []string
		weights []float64
	}{
		{"g,w,x,y\n ann ,2,5,a\nbo,0,6,b\n", named, []string{"ann", "bo"}, []float64{2, 0}},
		{"G;W;x;y\n2024-01-31;1.250;5;a\n007;2.000,5;6;b\n", named, []string{"2024-01-31", "007"}, []float64{1250, 2000.5}},
		{"g,w,x,y\n9007199254740992,0,5,a\n9007199254740993,12%,6,b\n", named, []string{"9007199254740992", "9007199254740993"}, []float64{0, 0.12}},
		{"g,w,x,y\ne\u0301,$3,5,a\n,,7,\n\u00e9,1e2,6,b\n", skipping, []string{"\u00e9", "\u00e9"}, []float64{3, 100}},
		{"g,w,x,y\nNA,1,5,a\nEU,2,6,b\n", literal, []string{"NA", "EU"}, []float64{1, 2}},
		{"g,w,x,y\np,1,5,a\nq,2,6,b\nr,1,1,b\ns,1,2,a\nTotal,5,14,Total\n", named, []string{"p", "q", "r", "s"}, []float64{1, 2, 1, 1}},
		{npy("<i8", "2, 4", little[int64](1<<53, 2, 5, 0, 1<<53+1, 3, 6, 1)), numbered, []string{"9007199254740992", "9007199254740993"}, []float64{2, 3}},
		{npz("X", npy("<f4", "2, 4", little[float32](7, 1.125, 5, 0, 8, 0.5, 6, 1))), comma, []string{"7", "8"}, []float64{1.125, 0.5}},
	} {
		table, err := readText(t, "d", c.file, c.opt)
		if err != nil {
			t.Errorf("%q: %v", c.file, err)
		} else if !cmp.Equal(table.Groups, c.groups) || !cmp.Equal(table.Weights, c.weights) ||
			table.Schema.Used() != 1 || !cmp.Equal(table.Rows.Row(0), []float64{0, 0, 5}) {
			t.Errorf("%q: groups %q, weights %v, rows %v", c.file, table.Groups, table.Weights, table.Rows.Data)
		}
	}
}

func TestBadGroupsAndWeights(t *testing.T) {
	const start = "g,w,x,y\n1,1,5,a\n"
	opt := Options{LabelColumn: "y", GroupColumn: "g", WeightColumn: "w"}
	for line, want := range map[string]string{
		",1,6,b":      "d:3: column 1: the group is missing",
		"NA,1,6,b":    `d:3: column 1: the group "NA" means that it is missing`,
		"None,1,6,b":  `d:3: column 1: the group "None" means that it is missing`,
		"2,,6,b":      "d:3: column 2: the weight is missing",
		"2,NaN,6,b":   "d:3: column 2: the weight is missing",
		"2,(0.5),6,b": `d:3: column 2: the weight "(0.5)" is negative`,
		"2,inf,6,b":   "d:3: column 2: its weight: +Inf",
		"2,heavy,6,b": `d:3: column 2: its weight: "heavy" is not a number`,
	} {
		_, err := readText(t, "d", start+line, opt)
		checkError(t, line, err, want)
	}
	for want, opt := range map[string]Options{
		"holds the labels, so Options.WeightColumn cannot": {LabelColumn: "y", WeightColumn: "4"},
		"both Options.GroupColumn and Options.Categorical": {LabelColumn: "y", GroupColumn: "g", Categorical: []string{"g"}},
		"Options.GroupColumn is 5, but":                    {LabelColumn: "y", GroupColumn: "5"},
	} {
		_, err := readText(t, "d", start, opt)
		checkError(t, want, err, want)
	}
	_, err := readText(t, "d", "1 1:2 2:3\n", Options{WeightColumn: "1"})
	checkError(t, "LIBSVM", err, "not LIBSVM")
	_, err = readText(t, "d", npy("<f4", "2, 2", little[float32](1, 1, 2, -1)), Options{WeightColumn: "2"})
	checkError(t, "npy", err, `row 1, column 1: the weight "-1" is negative`)
}

func TestValidationOptions(t *testing.T) {
	const rows = "p,1,red,5,a\np,2,red,6,b\nq,3,tan,8,a\nq,4,tan,7,b\n"
	opt := Options{LabelColumn: "5", GroupColumn: "1", WeightColumn: "2"}
	named, bare := must(readText(t, "d", "g,w,c,x,y\n"+rows, opt)), must(readText(t, "d", rows, opt))
	for _, c := range []struct {
		training *Table[float64]
		file     string
		weights  []float64
		note     string
		err      string
	}{
		{training: named, file: "y,x,c,w,g\nb,9,new,7,r\n", weights: []float64{7}},
		{training: named, file: "g,c,x,y\nr,new,9,b\n", note: "the rows count alike"},
		{training: named, file: "w,c,x,y\n7,new,9,b\n", weights: []float64{7}, note: "nothing shows that they are new"},
		{training: bare, file: "r,7,new,9,b\n", weights: []float64{7}},
		{training: bare, file: "r,7,new,9,b,1\n", err: "v:1"},
		{training: named, file: "g,w,c,x,y\nr,1,red,9,b\nq,1,red,9,b\n", err: `v:3: column 1: the group "q" is in d too`},
		{training: named, file: "g,w,c,x\nr,1,red,9\n", err: "labels are needed"},
	} {
		opt, notes := c.training.ValidationOptions(), ""
		opt.Log = func(note string) { notes += note }
		switch v, err := readText(t, "v", c.file, opt); {
		case c.err != "":
			checkError(t, c.file, err, c.err)
		case err != nil:
			t.Errorf("%q: %v", c.file, err)
		case !cmp.Equal(v.Rows.Data, []float64{0, 0, 0, 9}) || v.Labels[0] != "b" || !cmp.Equal(v.Weights, c.weights):
			t.Errorf("%q: rows %v, labels %q, weights %v", c.file, v.Rows.Data, v.Labels, v.Weights)
		case !strings.Contains(notes, c.note):
			t.Errorf("%q: notes %q", c.file, notes)
		}
	}
	_, err := readText(t, "d", rows, bare.ValidationOptions())
	checkError(t, "the same file", err, "are the training rows")

	// Without the weights, column 2 is a feature.
	middle := must(readText(t, "d", "1,0.5,7.5\n2,1.5,3.5\n", Options{LabelColumn: "2", WeightColumn: "1"}))
	_, err = readText(t, "v", "0.5,7.5\n", middle.ValidationOptions())
	checkError(t, "fewer columns", err, "one number cannot give the labels of both")
}

func TestValidationTakesItsSplitOfAnNPZ(t *testing.T) {
	var arrays []string
	for i, split := range []string{"train", "val", "test"} {
		arrays = append(arrays, "x_"+split, npy("<f8", "1, 1", little(float64(i))), "y_"+split, npy("<f8", "1,", little(float64(i))))
	}
	for _, label := range []string{"", "y_train"} {
		table := must(readText(t, "d", npz(arrays...), Options{LabelColumn: label}))
		if v := must(readText(t, "d", npz(arrays...), table.ValidationOptions())); v.Rows.Data[0] != 1 || v.Labels[0] != "1" {
			t.Errorf("%q: rows %v, labels %q", label, v.Rows.Data, v.Labels)
		}
	}
}
