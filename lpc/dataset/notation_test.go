package dataset

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/internal/cell"
)

// oneColumn reads some cells, which bars part, as a column x beside one with no marks.
func oneColumn(t *testing.T, cells string, opt Options) (*Table[float64], error) {
	opt.Header, opt.Content = new(true), strings.NewReader("x,u\n\""+strings.ReplaceAll(cells, "|", "\",1\n\"")+"\",1\n")
	opt.LabelColumn = "none"
	return Read[float64](t.Context(), "a", opt)
}

func firstColumn(t *Table[float64]) (values []float64) {
	for i := range t.Rows.Rows {
		values = append(values, t.Rows.Row(i)[0])
	}
	return values
}

func hasError(err error, part string) bool { return err != nil && strings.Contains(err.Error(), part) }

// Each cell must have the same value in training, alone in a later file, and in a request.
func TestCellsAreReadAlike(t *testing.T) {
	nan := math.NaN()
	for _, c := range []struct {
		cells   string
		decimal column.Mark
		want    []float64
	}{
		{cells: "25,649|1,043.84|7|1.250", want: []float64{25649, 1043.84, 7, 1.25}},
		{cells: "25,649|1,234,567", want: []float64{25649, 1234567}},
		{cells: "25,649|0,5", want: []float64{25.649, 0.5}},
		{cells: "25.649|1.043,84|1,250", want: []float64{25649, 1043.84, 1.25}},
		{cells: "25,649|7", decimal: column.Point, want: []float64{25649, 7}},
		{cells: "25,649|7", decimal: column.Comma, want: []float64{25.649, 7}},
		{cells: "25.649|7", decimal: column.Comma, want: []float64{25649, 7}},
		{cells: "$2.39|-$1,000|($4.50)|3|None", want: []float64{2.39, -1000, -4.5, 3, nan}},
		{cells: "2,39 €|1\u202f000 €|−3€", want: []float64{2.39, 1000, -3}},
		{cells: "−0.03|1.5e−2", want: []float64{-0.03, 0.015}},
		{cells: "0|12%|0.7 %|1,200%", want: []float64{0, 0.12, 0.007, 12}},
		{cells: "12:30|59:59|1:00:00", want: []float64{750, 3599, 3600}},
		{cells: "05:00.5|05:01", want: []float64{300.5, 301}},
		{cells: "9:30|17:45:10|24:00", want: []float64{34200, 63910, 86400}},
		{cells: `t|f|\N|t|f`, want: []float64{2, 1, nan, 2, 1}},
	} {
		trained, err := oneColumn(t, c.cells, Options{Decimal: c.decimal})
		if err != nil || !floats.Same(firstColumn(trained), c.want) {
			t.Errorf("%s: got %v and %v", c.cells, trained, err)
			continue
		}
		for i, text := range strings.Split(c.cells, "|") {
			alone, err := readAll(write(t, "a", "x,u\n\""+text+"\",1\n"), Options{Schema: trained.Schema})
			parsed, _, parseErr := cell.NewParser(trained.Schema).Parse(0, text)
			want := []float64{c.want[i], c.want[i]}
			if err := cmp.Or(err, parseErr); err != nil || !floats.Same([]float64{alone.Rows[0][0], parsed}, want) {
				t.Errorf("%s of %s: got %v, %v and %v", text, c.cells, alone.Rows, parsed, err)
			}
		}
	}
}

func TestColumnsWithTwoReadingsAreRefused(t *testing.T) {
	for cells, want := range map[string]string{
		"7|25,649":       `a:3: column 1: "25,649" is a number with either a decimal mark or a thousands separator; set Options.Decimal`,
		"1,5|2.5":        `a:3: column 1: "2.5" does not have the column's decimal comma`,
		"$5|€5":          `a:3: column 1: "€5" is not in $, unlike the column's other numbers; use one unit, or add "x" to Options.Categorical`,
		"15|12%":         `a:3: column 1: "12%" is a percentage, unlike`,
		"12%|15":         `a:3: column 1: "15" is not in %`,
		"37:30|40:00:00": "a:1: column 1: the column has times of two parts and of three",
		"12:30|01:02:10": "a:1: column 1: the column has times of two parts and of three",
	} {
		if _, err := oneColumn(t, cells, Options{}); !hasError(err, want) {
			t.Errorf("%s: error %v, want one with %q", cells, err, want)
		}
	}
}

func TestLaterCells(t *testing.T) {
	for _, c := range []struct {
		trained, file string
		want          float64
		err           string
	}{
		{trained: "1,043.84|7", file: "x;u\n25,649;0,5", want: 25.649}, // saved again with decimal commas
		{trained: "1,043.84|7", file: "x,u\n\"25,649\",1\n\"0,5\",1", want: 25.649},
		{trained: "0.5|7", file: "x;u\n25.649;1", want: 25.649},
		{trained: "0,5|7", file: "x,u\n25.649,1", want: 25.649},
		{trained: "0.5|7", file: "x,u\n$3,1", want: 3},
		{trained: "0.5|7", file: "x,u\n\"25,649\",0.5", err: ":2: column 1: \"25,649\" is a number with either"},
		{trained: "0.5|7", file: "x;u\n25,649;1", err: "Options.Decimal"},
		{trained: "5|7", file: "x,u\n\"25,649\",1", err: "Options.Decimal"},
		{trained: "5|7", file: "x,u\n12%,1", err: "a percentage"},
		{trained: "5%|7%", file: "x,u\n12,1", err: "not in %"},
		{trained: "$5|$7", file: "x,u\n£5,1", err: "not in $"},
		{trained: "$5|$7", file: "x,u\n\xa35,1", err: "Options.Encoding"},
		{trained: "1:00:00|2:10:00", file: "x,u\n59:59,1", err: "write it with hours, minutes and seconds"},
		{trained: "9:30|13:05", file: "x,u\n05:00.5,1", want: 300.5},
		{trained: "t|f|t|f", file: "x,u\ntrue,1", want: 2},
		{trained: "t||t", file: "x,u\ntrue,1", want: 1},
		{trained: "t||t", file: "x,u\nfalse,1", want: 0},
		{trained: "Yes|No|Yes|No", file: "x,u\nN,1", want: 1},
		{trained: "y|n|y|n", file: "x,u\n1.0,1", want: 2},
		{trained: "M|F|M|F", file: "x,u\nfalse,1", want: 0},
		{trained: "True|False", file: "x,u\nt,1", want: 1},
		{trained: "1|0", file: "x,u\nt,1", err: "not a number"},
		{trained: "100000|a|100000|a", file: "x,u\n1e+05,1", want: 1},
		{trained: "1e-04|a|1e-04|a", file: "x,u\n0.0001,1", want: 1},
		{trained: "12345678901234567890|a|12345678901234567890|a", file: "x,u\n12345678901234567891,1", want: 0},
		{trained: "1970-01-01|1970-01-02", file: "x,u\n1970-01-01 09:00+05:00,1", want: 9 * 3600},
		{trained: "1970-01-01 00:00Z|1970-01-02", file: "x,u\n1970-01-01 09:00+05:00,1", want: 4 * 3600},
	} {
		got, err := readAll(write(t, "a", c.file), Options{Schema: must(oneColumn(t, c.trained, Options{})).Schema})
		if c.err != "" && !hasError(err, c.err) || c.err == "" && (err != nil || got.Rows[0][0] != c.want) {
			t.Errorf("%q after %s: got %v and %v, want %v or %q", c.file, c.trained, got.Rows, err, c.want, c.err)
		}
	}
}

// What first appears after the sample must count as if it came first.
func TestCellsAfterTheSample(t *testing.T) {
	slow(t)
	const rows = 30000
	for early, late := range map[string]string{
		"1|2|007": "3+|3+", "None": "gold|None", "None|": "1.5|None",
		"2024-01-31 10:00": "2024-01-31 10:00+05:30", "": "5%|7%", "3": "$4",
		"None||nil": "gold|None|", "1:00:00": "05:00.5|12:30",
	} {
		cells := slices.Concat(slices.Repeat(strings.Split(early, "|"), rows), strings.Split(late, "|"), strings.Split(late, "|"))
		forward := must(oneColumn(t, strings.Join(cells, "|"), Options{}))
		slices.Reverse(cells)
		backward := must(oneColumn(t, strings.Join(cells, "|"), Options{}))
		values := firstColumn(backward)
		slices.Reverse(values)
		f, b := forward.Schema, backward.Schema
		if f.Kind(0) != b.Kind(0) || f.Notation(0) != b.Notation(0) || !floats.Same(firstColumn(forward), values) {
			t.Errorf("%s and then %s: got %+v, and backwards %+v", early, late, f, b)
		}
		if last := forward.Rows.Row(len(cells) - 1); f.Kind(0) == column.Date && (last[2] != 19800 || forward.Rows.Row(0)[2] != 0) {
			t.Errorf("the last row is %v", last)
		}
	}
	// Or else it is an error.
	_, err := oneColumn(t, strings.Repeat("05:00|", rows)+"05:00.5", Options{})
	if want := `a:30002: column 1: "05:00.5" is in minutes and seconds`; !hasError(err, want) {
		t.Errorf("error %v, want one with %q", err, want)
	}
}

func TestTargetsAsPeopleWriteThem(t *testing.T) {
	for cells, want := range map[string][]float64{
		"$0.50|$1,500|−$2": {0.5, 1500, -2}, "25,649|1,043.84": {25649, 1043.84}, "0|12%": {0, 0.12}, "25,649|7": nil,
	} {
		all := strings.Split(cells, "|")
		path := write(t, "a", columnFile("x", len(all), cycle(all...)))
		got, err := must(Read[float32](t.Context(), path, Options{LabelColumn: "x"})).Targets()
		if !slices.Equal(got, want) || want == nil && (!hasError(err, ":2: column 1: its target: ") || !hasError(err, "Options.Decimal")) {
			t.Errorf("%s: got %v and %v", cells, got, err)
		}
	}
}
