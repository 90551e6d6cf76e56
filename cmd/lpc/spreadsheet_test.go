package main

import (
	"encoding/csv"
	"regexp"
	"strings"
	"testing"

	"github.com/localcode/localcode/lpc/model"
	"github.com/localcode/localcode/testkit"
)

// Each label, and its cell.
var spreadsheetCells = map[string]string{
	"=1+1": "'=1+1", "+cmd": "'+cmd", "@x": "'@x", "-x": "'-x", "-": "'-", "＝1": "'＝1",
	"-1+1": "'-1+1", "-Inf": "'-Inf", "-0x1p2": "'-0x1p2",
	"\u00a0 =1": "'\u00a0 =1", `"=1"`: `'"=1"`, "'=1": "''=1",
	"\tx": "'\tx", "\rx": "'\rx", "\t=1": "'\t'=1",
	"a;=1": "a;'=1", "a\n=1": "a\n'=1", `a",=1`: `a",=1`,
	"-1": "-1", "+1": "+1", "-2.5e-3": "-2.5e-3", "007": "007", "1E5": "1E5", "a-b": "a-b", "'tis": "'tis",
}

// The library takes labels that no data file can hold, so it makes the model.
func TestLabelsAreNoFormulas(t *testing.T) {
	var labels []string
	for label := range spreadsheetCells {
		labels = append(labels, label, label)
	}
	n := len(spreadsheetCells)
	rows := testkit.Generate[float32](2*n, n, func(i, j int) float64 {
		if i/2 == j {
			return 1
		}
		return 0
	})
	m, _, err := model.Train(t.Context(), model.Data[float32]{Rows: rows, Labels: labels}, model.Options{
		Settings: model.Settings{Preprocessing: model.None, Components: new(0), Anchors: 1, Refine: new(false), Cost: 10, Shared: new(0.0)},
	})
	testkit.NoError(t, err)
	var file strings.Builder
	for j := range n {
		file.WriteString(strings.Repeat("0 ", j) + "1" + strings.Repeat(" 0", n-1-j) + "\n")
	}
	enter(t, "x.txt", file.String())
	testkit.NoError(t, saveModel(t.Context(), "m.lpc", m))

	out, _ := succeed(t, "predict m.lpc x.txt --probabilities")
	table := testkit.Must(csv.NewReader(strings.NewReader(out)).ReadAll())
	for j, record := range table[1:] {
		if label := labels[2*j]; record[0] != spreadsheetCells[label] {
			t.Errorf("%q is written as %q, want %q", label, record[0], spreadsheetCells[label])
		}
	}
	for _, name := range table[0] {
		if regexp.MustCompile(`(^|[;\t\r\n])[-+=@]`).MatchString(name) {
			t.Errorf("the header has %q", name)
		}
	}

	// Without the flag there is a line for each row, as given if it can be printed.
	out, _ = succeed(t, "predict m.lpc x.txt")
	match(t, out, `(?m)^=1\+1$`, `(?m)^007$`, `(?m)^"a\\n=1"$`)
	if len(table) != 1+n || strings.Count(out, "\n") != n {
		t.Errorf("%d records, and these lines, for %d rows:\n%s", len(table), n, out)
	}
}
