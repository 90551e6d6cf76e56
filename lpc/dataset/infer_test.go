package dataset

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/localcode/localcode/lpc/column"
)

func category(words ...string) column.Type { return column.Type{Kind: column.Category, Words: words} }

// columnFile returns a table with a header, of a column and another of decimals.
func columnFile(name string, rows int, cell func(i int) string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s,u\n", name)
	for i := range rows {
		fmt.Fprintf(&b, "\"%s\",%d.5\n", cell(i), i%7)
	}
	return b.String()
}

func cycle(cells ...string) func(int) string {
	return func(i int) string { return cells[i%len(cells)] }
}

func numbered(format string, start, step int) func(int) string {
	return func(i int) string { return fmt.Sprintf(format, start+step*i) }
}

// except changes one cell.
func except(row int, text string, cell func(int) string) func(int) string {
	return func(i int) string {
		if i == row {
			return text
		}
		return cell(i)
	}
}

// experience is years, with a word at each end.
var experience = cycle(strings.Fields("<1 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 >20")...)

func TestKinds(t *testing.T) {
	slow(t)
	number, leftOut, date := column.Type{Kind: column.Number}, column.Type{Kind: column.LeftOut}, column.Type{Kind: column.Date}
	shuffled := rand.New(rand.NewPCG(1, 2)).Perm(400)
	x := []string{"x"}
	for _, c := range []struct {
		name, header string
		rows         int
		cell         func(int) string
		opt          Options
		want         column.Type
		err          string
	}{
		{name: "gaps", cell: cycle("1", "", "NA", "n/a", "#N/A", "NaN", "null", "?", " "), want: number},
		{name: "words", cell: except(5, "rare", cycle("b", "a", "?")), want: category("a", "b")},
		{name: "spellings", cell: cycle("Red", "red", "Red", "RED.", "dark  red", "dark red", "dark red"), want: category("dark red", "Red")},
		{name: "short codes", cell: except(1, "B", cycle("AA", "Aa", "b")), want: category("AA", "Aa", "b")},
		{name: "accents", cell: cycle("caf\u00e9", "cafe\u0301", ""), want: column.Type{Kind: column.Category, Words: []string{"caf\u00e9"}, Decomposed: []string{"cafe\u0301"}}},
		{name: "levels", cell: cycle("0", "1", "2", "0", "1", "3+"), want: category("0", "1", "2", "3+")},
		{name: "bounds", rows: 220, cell: experience, want: category(strings.Fields("1 10 11 12 13 14 15 16 17 18 19 2 20 3 4 5 6 7 8 9 <1 >20")...)},
		{name: "None among words", cell: cycle("None", "gold", `\N`, "<NA>", "NaT", "Nat"), want: category("gold", "Nat", "None")},
		{name: "None among numbers", cell: cycle("None", "None", "None", "1", "2"), want: number},
		{name: "None among dates", cell: cycle("None", "NaT", `\N`, "2024-01-31"), want: date},
		{name: "terms", cell: cycle("36 months", "60 months"), want: category("36 months", "60 months")},
		{name: "truth or not", cell: cycle("True", "False", "unknown"), want: category("False", "True", "unknown")},
		{name: "said to be words", cell: except(1, "7.0", cycle("7", "12")), opt: Options{Categorical: x}, want: category("12", "7")},
		{name: "words after a long gap", rows: 30000, cell: func(i int) string { return strings.Repeat("a", i/29000) }, want: category("a")},
		{name: "empty", cell: cycle(""), want: leftOut},
		{name: "one word", cell: cycle("a"), want: leftOut},
		{name: "ignored", cell: cycle("1", "oops"), opt: Options{Ignore: x}, want: leftOut},

		{name: "names", cell: numbered("Mr. N%dz", 0, 1), want: leftOut},
		{name: "names in Latin-1", cell: numbered("\xe9%d", 0, 1), want: leftOut},
		{name: "more names than the limit", rows: column.MaxWords + 9, cell: numbered("k%d", 0, 1), want: leftOut},
		{name: "long texts", cell: cycle(strings.Repeat("a", 2000)), want: leftOut},
		{name: "names in use", rows: 3, cell: cycle("p", "q", "r"), opt: Options{Use: x, Header: new(true)}, want: category("p", "q", "r")},
		{name: "counter", header: "day", rows: 2000, cell: numbered("%d", 1, 1), err: ":1: column 1: its whole numbers all differ and only rise, so it may be a key; add \"day\" to Options.Ignore for a key, or add \"day\" to Options.Use"},
		{name: "falling in uneven steps", cell: func(i int) string { return strconv.Itoa(90000 - i*i - i) }, err: "only fall"},
		{name: "rising between gaps", cell: except(7, "", numbered("%d.0", -40, 3)), err: "only rise"},
		{name: "rising too finely for float32", cell: numbered("%d", 1e9, 1), err: "only rise"},
		{name: "too few to tell", rows: 6, cell: numbered("%d", 1, 1), want: number},
		{name: "shuffled", rows: 300, cell: func(i int) string { return strconv.Itoa(shuffled[i]) }, want: number},
		{name: "one repeat", header: "income", rows: 61, cell: except(60, "50", func(i int) string { return strconv.Itoa(50 * i * i) }), want: number},
		{name: "falling key", header: "ticket no", cell: func(i int) string { return strconv.Itoa(90000 - i*i) }, want: leftOut},
		{name: "shuffled key", header: "Order Number", cell: func(i int) string { return strconv.Itoa(97 * shuffled[i]) }, want: leftOut},
		{name: "key with a repeat", header: "id", cell: except(1, "1", numbered("%d", 1, 1)), want: leftOut},
		{name: "counter as words", rows: 12, cell: numbered("%02d", 1, 1), opt: Options{Categorical: x}, want: category(strings.Fields("01 10 11 12 02 03 04 05 06 07 08 09")...)},
		{name: "counter ignored", cell: numbered("%d", 1, 1), opt: Options{Ignore: x}, want: leftOut},
		{name: "rising dates", header: "day", cell: numbered("%d-01-01", 1900, 1), want: date},
		{name: "key", header: "CustomerId", cell: numbered("%d", 1e9, 37), want: leftOut},
		{name: "index that repeats", header: "Unnamed: 0", cell: cycle("0", "1", "2"), want: leftOut},
		{name: "counter with a repeat", cell: except(1, "1", numbered("%d", 1, 1)), want: number},
		{name: "key with holes", header: "SK_ID_CURR", cell: numbered("%d", 100002, 3), want: leftOut},
		{name: "measurement named like a key", header: "Reynolds number", cell: func(i int) string { return strconv.Itoa(97 * shuffled[i]) }, want: number},
		{name: "counter in use", cell: numbered("%d", 1, 1), opt: Options{Use: x}, want: number},
		{name: "key that repeats", header: "store_id", cell: cycle("1", "2", "3"), want: number},
		{name: "sorted decimals", cell: numbered("%d.5", 0, 1), want: number},
		{name: "sorted counts", cell: func(i int) string { return strconv.Itoa(i * 2 / 3) }, want: number},

		{name: "dates", cell: cycle("2024-01-31", "2024-02-01T10:00Z", "1 Feb 2024"), want: date},
		{name: "day first", cell: cycle("01/02/2024", "13/02/2024"), want: column.Type{Kind: column.Date, Order: column.DayFirst}},
		{name: "month first", cell: cycle("1/2/2024", "2/13/2024"), want: column.Type{Kind: column.Date, Order: column.MonthFirst}},
		{name: "order given", cell: cycle("01/02/2024"), opt: Options{DateOrder: "mdy"}, want: column.Type{Kind: column.Date, Order: column.MonthFirst}},
		{name: "times", cell: cycle("9:30", "17:45:10"), want: column.Type{Kind: column.Time}},

		{name: "typo", cell: except(8, "1O", numbered("%d", 0, 3)), err: `:10: column 1: "1O" is not a number`},
		{name: "typo in a flag", cell: except(8, "l", cycle("0", "1")), err: `:10: column 1: "l" is not a number; correct or empty the cell, or add "x" to Options.Categorical or Options.Ignore`},
		{name: "typo in a tiny table", rows: 4, cell: cycle("1", "2", "x3", "4"), err: `:4: column 1: "x3" is not a number`},
		{name: "typo beyond the sample", rows: 30000, cell: except(29000, "no", cycle("1", "2")), err: ":29002: column 1"},
		{name: "a word for a gap", cell: func(i int) string { return cycle(strconv.Itoa(i), "none", "none")(i) }, err: `:3: column 1: "none" is not a number`},
		{name: "words for gaps", rows: 300, cell: func(i int) string {
			return cycle(slices.Concat(slices.Repeat([]string{strconv.Itoa(i)}, 30), strings.Fields("none - tbd n.a. no unknown"))...)(i)
		}, err: `"none" is not a number`},
		{name: "typo after a long gap", rows: 30000, cell: except(29000, "oops", func(i int) string { return strings.Repeat(strconv.Itoa(i), i/29000) }), err: `:29002: column 1: "oops" is not a number`},
		{name: "units", cell: numbered("%d kg", 0, 1), err: "with no unit"},
		{name: "typo among levels", cell: except(40, "oops", experience), err: `:42: column 1: "oops" is not a number`},
		{name: "bound among measurements", cell: func(i int) string { return cycle(fmt.Sprint(i/2, ".5"), fmt.Sprint(i/2, ".5"), "<0.5")(i) }, err: `:4: column 1: "<0.5"`},
		{name: "late word among measurements", rows: 30000, cell: func(i int) string { return []string{"1.5", "low"}[i/29000] }, err: `:29002: column 1: "low"`},
		{name: "many odd measurements", cell: func(i int) string { return fmt.Sprint(i, ".5", strings.Repeat("*", i%2)) }, err: `:3: column 1: "1.5*"`},
		{name: "long text among numbers", cell: except(8, strings.Repeat("a", 2000), cycle("1", "2")), err: ":10: column 1"},
		{name: "pounds in Latin-1", cell: numbered("\xa3%d.50", 0, 1), err: ":2: column 1: the text is not UTF-8; set Options.Encoding"},
		{name: "either order", cell: cycle("01/02/2024", "03/04/2024"), err: ":2: column 1: \"01/02/2024\" is a date in which either the day or the month may come first; set Options.DateOrder"},
		{name: "both orders", cell: cycle("13/02/2024", "02/13/2024"), err: `:3: column 1: "02/13/2024" is not a day in the calendar`},
		{name: "short year", cell: cycle("1/31/24"), err: "only two digits"},
		{name: "words in Latin-1", cell: cycle("a", "caf\xe9"), err: ":3: column 1: the text is not UTF-8"},
		{name: "too many words", rows: 2*column.MaxWords + 9, cell: func(i int) string { return fmt.Sprint("k", i/2) }, err: ":100002: column 1: the column has more than the limit of 50000 different words"},
	} {
		t.Run(c.name, func(t *testing.T) {
			notes := ""
			if c.header == "" {
				c.header = "x"
			}
			if c.rows == 0 {
				c.rows = 90
			}
			c.opt.LabelColumn, c.opt.Stdin, c.opt.Log = "none", strings.NewReader(columnFile(c.header, c.rows, c.cell)), func(note string) { notes += note }
			table, err := Read[float32](t.Context(), "-", c.opt)
			if err != nil || c.err != "" {
				if c.err == "" || err == nil || !strings.Contains(err.Error(), c.err) {
					t.Errorf("error %v, want one with %q", err, c.err)
				}
				return
			}
			got := number
			if table.Schema.Types != nil {
				got = table.Schema.Types[0]
			}
			if diff := cmp.Diff(c.want, got); diff != "" || strings.Contains(notes, "left out") != (got.Kind == column.LeftOut && c.opt.Ignore == nil) {
				t.Errorf("(-want +got):\n%snotes: %s", diff, notes)
			}
		})
	}
}

func TestValuesOfATable(t *testing.T) {
	want := parsed{
		Rows:  [][]float64{{0, 2, 86400, 1.5, 0}, {0, 1, math.NaN(), 2, math.NaN()}, {0, 2, 0, math.NaN(), 0}, {0, 0, 3600, 3, 0}, {0, 1, 60, 4, 3600}},
		Names: []string{"name", "sex", "born", "fare"}, LabelName: "k", Labels: []string{"0", "1", "0", "1", "1"},
		Types: []column.Type{{Kind: column.LeftOut}, category("f", "m"), {Kind: column.Date}, {Kind: column.Number}},
	}
	const clean = "name,sex,born,fare,k\nAnn Lee,m,1970-01-02,1.5,0\nBo,f,,2,1\nCy,m,1970-01-01,,0\nDi,x,1970-01-01 01:00,3,1\nEd,f,1970-01-01T01:01+01:00,4,1\n"
	var cases []fileCase
	for name, changes := range map[string][]string{
		"clean": {}, "tabs": {",", "\t"}, "semicolons": {",", ";", ".", ","}, "padded": {",", " , "}, "empty rows": {"Bo", ",,,,\n\nBo"},
		"title": {"name", "People,,,,\n,,,,\nname"}, "other dates": {"1970-01-02", `"Jan 2, 1970"`, "1970-01-01 01:00", "1/1/1970 1:00 AM"}, "other gaps": {",,", ",NULL,"},
		"MySQL's gaps": {",,", `,\N,`}, "Python's gaps": {",,", ",None,"}, "pandas' gaps": {"f,,", "f,NaT,", ",,", ",<NA>,"},
		"Go's times": {"T01:01+01:00", " 01:01:00 +0100 CET", "01 01:00", "01 01:00:00 +0000 UTC"}, "money": {",1.5,", ",$1.50,", ",2,", ",$2,"},
	} {
		cases = append(cases, fileCase{name: name, file: strings.NewReplacer(changes...).Replace(clean), opt: last, want: want})
	}
	run(t, cases)
}

func TestHeaderAboveWords(t *testing.T) {
	const rows = "red,big,p\nblue,small,q\nred,small,p\nblue,big,q\nred,big,p\n"
	for file, want := range map[string][]string{rows: nil, "colour,size,kind\n" + rows: {"colour", "size"}} {
		if got := must(readAll(write(t, "a", file), last)); len(got.Rows) != 5 || !slices.Equal(got.Names, want) {
			t.Errorf("%d rows below %q", len(got.Rows), got.Names)
		}
	}
}

func TestWordsInAllColumnsAreLimited(t *testing.T) {
	slow(t)
	var file strings.Builder
	for i := range column.MaxWords + 2 {
		fmt.Fprintf(&file, "a%d,b%d\n", i/2, i/2)
	}
	if _, err := readAll(write(t, "a", file.String()), Options{}); err == nil || !strings.Contains(err.Error(), "50002 words in all") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyATotalIsDropped(t *testing.T) {
	body := strings.Repeat("1,-1,3\n2,1,4\n3,1,5\n", 4)
	for end, want := range map[string]int{"24,4,48": 12, "24,,48": 12, "2,0.3333,Mean": 12, "2,4,5": 13, "24,4,Summe": 12, ",,Total\n2,0.3,Average": 12, "2,1,average\n2,0.3,average": 14} {
		if got := must(readAll(write(t, "a", body+end), last)); len(got.Rows) != want {
			t.Errorf("%s: %d rows, want %d", end, len(got.Rows), want)
		}
	}
}

func TestMeasured(t *testing.T) {
	modulo := func(format string, start, n int) func(int) string {
		return func(i int) string { return fmt.Sprintf(format, start+i%n) }
	}
	for name, c := range map[string]struct {
		label func(int) string
		want  string
	}{
		"words": {modulo("c%d", 0, 60), "false"}, "few numbers": {cycle("3", "7.5", "100"), "false"}, "counted classes": {modulo("%d", 0, 62), "false"},
		"codes": {modulo("%03d", 5, 40), "false"}, "prices": {modulo("%d.99", 0, 200), "true"}, "decimal commas": {modulo("%d,5", 0, 200), "true"},
		"whole prices": {modulo("%d0", 9, 200), "true"}, "ages": {modulo("%d", 18, 50), "Data.Labels or Data.Targets"}, "dollars": {modulo("$%d", 9, 50), "true"},
		"few amounts": {modulo("$%d.50", 0, 8), "true"}, "shares": {modulo("%d%%", 0, 8), "true"}, "bands": {cycle("$5", "$10+", "free"), "false"},
		"prices in a row": {modulo("%d", 100, 300), "true"}, "row numbers": {modulo("%d", 1, 300), "Data.Labels or Data.Targets"}, "weights": {modulo("%d kg", 9, 50), "Data.Labels or Data.Targets"},
		"small prices":       {func(i int) string { return fmt.Sprint(1 + 3*i/2) }, "true"},
		"common prices":      {func(i int) string { return fmt.Sprint(500 + 10*(i%160)) }, "true"},
		"rare codes":         {func(i int) string { return fmt.Sprint(1000 + 13*max(i%25, i-270)) }, "Data.Labels or Data.Targets"},
		"counts with a tail": {except(0, "31", modulo("%d", 1, 30)), "Data.Labels or Data.Targets"}, "keys": {modulo("k%d", 0, 300), "Data.Labels or Data.Targets"},
	} {
		table := must(Read[float32](t.Context(), write(t, "a", columnFile("x", 300, c.label)), Options{LabelColumn: "x"}))
		measured, err := table.Measured()
		if err == nil && fmt.Sprint(measured) != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v and %v, want %s", name, measured, err, c.want)
		}
	}
	targets, err := must(Read[float32](t.Context(), write(t, "a", "1;2,5\n7;-3\n"), last)).Targets()
	if !slices.Equal(targets, []float64{2.5, -3}) {
		t.Errorf("got %v and %v", targets, err)
	}
}
