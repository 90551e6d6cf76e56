package dataset

import (
	"math"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/localcode/localcode/lpc/column"
)

func TestShortRows(t *testing.T) {
	nan, notes := math.NaN(), []column.Type{{Kind: column.Number}, {Kind: column.LeftOut}}
	withNotes := parsed{Rows: [][]float64{{1.5, 0}, {2.5, 0}, {3.5, 0}}, Labels: []string{"0", "0", "1"}, Names: []string{"u", "notes"}, LabelName: "y", Types: notes}
	ragged := parsed{Rows: [][]float64{{1.5, 2, nan}, {4.5, nan, nan}, {7.5, 8, 9}, {0.5, 3, nan}}, Names: abc}
	gaps := forNames("", abc...)
	gaps.Schema.Missing = true
	run(t, []fileCase{
		{name: "said to be a header", file: "u,y,notes\n1.5,0,\n2.5,0\n3.5,1", opt: Options{Header: new(true), LabelColumn: "2"}, want: withNotes},
		{name: "all short", file: "u,y,notes\n1.5,0\n2.5,0\n3.5,1", opt: Options{LabelColumn: "2"}, want: withNotes, note: "the absent last cells of 3 rows"},
		{name: "by the label's name", file: "Title\nu\ty\tnotes\n1.5\t0\n2.5\t0\t\n3.5\t1", opt: Options{LabelColumn: "y"}, want: withNotes},
		{name: "each length", file: "a,b,c\n1.5,2\n4.5\n7.5,8,9\n0.5,3\n", want: ragged},
		{name: "decimal commas", file: "a;b;c\n1,5;2\n4,5\n7,5;8;9\n0,5;3\n", want: ragged},
		{name: "below a title", file: "Sizes, north\na,b,c\n1.5,2\n4.5\n7.5,8,9\n0.5,3\n", want: ragged},
		{name: "for a model", file: "a,b,c\n1.5,2\n4.5\n7.5,8,9\n0.5,3\n", opt: gaps, want: parsed{Rows: ragged.Rows}},
		{name: "alone for a model", file: "a,b,c\n1.5\n", opt: gaps, want: parsed{Rows: [][]float64{{1.5, nan, nan}}}},
		{name: "only a word", file: "c,a\np,1\np\n", opt: Options{LabelColumn: "none", Categorical: []string{"c"}},
			want: parsed{Rows: [][]float64{{1, 1}, {1, nan}}, Names: []string{"c", "a"}, Types: []column.Type{category("p"), {Kind: column.Number}}}},
		{name: "no header", file: "1.5,2\n4,5,6\n7.5,8,9\n0.5,3\n", want: parsed{Rows: [][]float64{{1.5, 2, nan}, {4, 5, 6}, {7.5, 8, 9}, {0.5, 3, nan}}}},
		{name: "wide title", file: "North, south, east, west\na,b,c\n1.5,-2,30\n4,0.25,6\n", want: named, note: ":1: skipped this line"},
		{name: "wide title above a known header", file: "North, south, east, west\na,b,c\n1.5,-2,30\n4,0.25,6\n", opt: Options{Header: new(true)}, want: named},

		{name: "long row below a known header", file: "a,b\n1,2,3\n4,5\n6,7\n", opt: Options{Header: new(true)}, err: ":2: column 3: the line has 3 columns"},
		{name: "no gaps taken", file: "a,b,c\n1,2,3\n4,5\n", opt: forNames("", abc...), err: ":3: column 3: an empty cell"},
		{name: "no label", file: "a,b,k\n1,2,p\n4,5\n", opt: last, err: ":3: column 3: the label is missing"},
		{name: "footnote", file: "k,a,b\np,1,2\nq,3,4\nSource: the census\n", opt: first, err: ":4: column 2: the line has 1 columns"},
		{name: "between blanks, any cell may be the absent one", file: "a b c\n1 2 3\n4 5 6\n7 9\n", err: ":4: column 3: the line has 2 columns"},
	})
}

// A mark inside some cells must not pass for the separator of short rows.
func TestSeparatorOfUnevenCells(t *testing.T) {
	for file, want := range map[string]rune{
		"a|b,1.5\na|1|2,2.5\n":                                        ',',
		"a|b|c,1.5\na|1,2.5\n":                                        ',',
		"k\ta|b|c\tp\nk\t1|2|x\tq\nk\t1|x\tq\n":                       '\t',
		"1.5 \"Main St, Leeds, UK\"\n2.5 \"Flat 3, 4, Road, Hull\"\n": space,
	} {
		var sample []line
		for text := range strings.Lines(file) {
			sample = append(sample, line{text: strings.TrimSpace(text)})
		}
		if got := detectSeparator(sample, matchesNames(Options{})); got != want {
			t.Errorf("%q: got %q, want %q", file, got, want)
		}
	}
}

func TestEachLineIsARow(t *testing.T) {
	model := forNames("", "a")
	gaps, worded := model, forModel(3)
	gaps.Schema.Missing = true
	worded.Schema.Types = []column.Type{category("p"), {Kind: column.Number}, {Kind: column.Number}}
	const stray = "title,a\n\"Heroes,1\nplain,2\npipe 5\",3\nlast,4\n"
	run(t, []fileCase{
		{name: "stray quotes", file: stray, opt: model, err: ":2: column 1: the quote that opens this cell closes on line 4"},
		{name: "stray quotes between tabs", file: strings.ReplaceAll(stray, ",", "\t"), opt: model, err: ":2: column 1: the quote that opens"},
		{name: "stray quotes around a short row", file: "a\ttitle\n1\t\"Heroes\n2\n3\tpipe 5\"\n", opt: model, err: ":2: column 2: the quote that opens"},
		{name: "stray quotes in training", file: "k\ttitle\n0\tx\n1\t\"Heroes\n0\tpipe 5\"\n1\ty\n", opt: first, err: ":3: column 2: the quote that opens"},
		{name: "stray quotes in two columns", file: "a,s,t\n0,x,y\n1,\"x,y\n2,x,y\"\n3,x,y\n", opt: model, err: ":3: column 3: the line has 2 columns"},
		{name: "stray quotes among words", file: "s,a,k\n\"Heroes,,m\nx,,n\npipe 5\",3,m\n", opt: model, err: ":2: column 1: the quote that opens"},
		{name: "stray quotes beside codes", file: "s,a,k,z\n\"Heroes,1,m,7\nx,None,n,A1\npipe 5\",3,m,8\n", opt: model, err: ":2: column 1: the quote that opens"},
		{name: "an address among words", file: "s,to,k,a\np,\"Flat, Main St, Leeds\nYorks, UK\",m,\n", opt: gaps, want: parsed{Rows: [][]float64{{math.NaN()}}}},
		{name: "an address", file: "a,k,to\n1,m,\"Flat 3\nMain St, Leeds, UK\"\n", opt: model, want: parsed{Rows: [][]float64{{1}}}},
		{name: "a model's word is no title", file: "p\np,1,2\np,3,4\n", opt: worded, err: ":1: column 2: the line has 1 columns"},
		{name: "prose with a comma", file: "a,note\n1,\"Dear Ann\nwell, yes\"\n2,x\n", opt: model, want: parsed{Rows: [][]float64{{1}, {2}}}},
		{name: "lines between tabs", file: "a\tnote\n1\t\"one\ntwo\"\n2\tx\n", opt: model, want: parsed{Rows: [][]float64{{1}, {2}}}},
		{name: "total", file: "id,a\np,1\nq,2\nTotal,3\n", opt: model, want: parsed{Rows: [][]float64{{1}, {2}, {3}}}},
		{name: "like a comment", file: "flat,a\nB,1\n# 12,2\n", opt: model, err: ":3: column 1: the line may be a comment or a row"},
		{name: "like a comment, first", file: "flat,a\n# 12,2\nB,1\n", opt: model, err: ":2: column 1: the line may be a comment or a row"},
		{name: "None first", file: "None,None,red\n1,2,red\nNone,3,blue\n4,None,blue\n", opt: last,
			want: parsed{Rows: [][]float64{{math.NaN(), math.NaN()}, {1, 2}, {math.NaN(), 3}, {4, math.NaN()}}, Labels: []string{"red", "red", "blue", "blue"}}},
	})
}

func TestMissingLabels(t *testing.T) {
	skip := Options{LabelColumn: "last", SkipMissingLabels: true}
	scoring, predicting := forNames("k", "a"), forNames("k", "a")
	scoring.NeedLabels, scoring.SkipMissingLabels, predicting.SkipMissingLabels = true, true, true
	const file = "a,k\n1.5,0\n2,\n3,\\N\n4,None\n5,1\n"
	rows, labels := [][]float64{{1.5}, {5}}, []string{"0", "1"}
	run(t, []fileCase{
		{name: "empty", file: file, opt: last, err: ":3: column 2: the label is missing; fill it in, or skip such rows with Options.SkipMissingLabels"},
		{name: "marked", file: "1,p\n2,\\N\n", opt: last, err: ":2: column 2: the label \"\\\\N\" means that it is missing"},
		{name: "None among numbers", file: "1,0\n2,None\n3,1\n", opt: last, err: `:2: column 2: the label "None" means`},
		{name: "None among words", file: "1.5,low\n5,None\n", opt: last, want: parsed{Rows: rows, Labels: []string{"low", "None"}}},
		{name: "skipped", file: file, opt: skip, want: parsed{Rows: rows, Labels: labels, Names: []string{"a"}, LabelName: "k"}, note: "skipped 3 rows without a label"},
		{name: "skipped in a test", file: file, opt: scoring, want: parsed{Rows: rows, Labels: labels}, note: "skipped 3 rows"},
		{name: "each row gets a result", file: "a,k\n1.5,\n5,1\n", opt: predicting, want: parsed{Rows: rows, Labels: []string{"", "1"}}},
		{name: "in a file of their own", file: "1.5\n2\n5\n", labels: "0\nNA\n1\n", opt: Options{SkipMissingLabels: true}, want: parsed{Rows: rows, Labels: labels}},
		{name: "in an array", file: npy("<f8", "3, 2", little(1.5, 0, 2, math.NaN(), 5, 1)), opt: skip, want: parsed{Rows: rows, Labels: labels}},
		{name: "all", file: "a,k\n1,NA\n", opt: skip, err: "no rows with a label"},
	})
}

func TestEncodings(t *testing.T) {
	in := func(name string) Options { return Options{LabelColumn: "last", Encoding: name} }
	const windows = "gr\xf6\xdfe,k\n\x805,caf\xe9\n\x802,th\xe9\n"
	rows, labels := [][]float64{{5}, {2}}, []string{"café", "thé"}
	want := parsed{Rows: rows, Labels: labels, Names: []string{"größe"}, LabelName: "k"}
	const utf8 = "größe,k\n€5,café\n€2,thé\n"
	run(t, []fileCase{
		{name: "not named", file: windows, opt: in(""), err: "column 1: the text is not UTF-8; set Options.Encoding"},
		{name: "named", file: windows, opt: in("Windows-1252"), want: want},
		{name: "UTF-8", file: utf8, opt: in("utf-8"), want: want},
		{name: "a mark overrules", file: "\ufeff" + utf8, opt: in("cp1252"), want: want},
		{name: "UTF-16 without a mark", file: little(utf16.Encode([]rune(utf8))...), opt: in("utf-16le"), want: want},
		{name: "Shift JIS", file: "5,\x94\x4c\n2,\x8c\xa2\n", opt: in("shift_jis"), want: parsed{Rows: rows, Labels: []string{"猫", "犬"}}},
		{name: "label file", file: "5\n2\n", labels: "caf\xe9\nth\xe9\n", opt: Options{Encoding: "latin1"}, want: parsed{Rows: rows, Labels: labels}},
		{name: "LIBSVM", file: "caf\xe9 1:5\nth\xe9 1:2\n", opt: Options{Encoding: "latin1"}, want: parsed{Rows: rows, Labels: labels}},
		{name: "not UTF-8 after all", file: windows, opt: in("utf-8"), err: "the text is not UTF-8"},
		{name: "another than named", file: "5,a\n2,\x81 \n", opt: in("shift_jis"), err: ":2: the line is not in the encoding"},
		{name: "unknown", file: utf8, opt: in("klingon"), err: `unknown encoding "klingon"`},
		{name: "unknown mark", file: utf8, opt: Options{Decimal: "dot"}, err: "must be point or comma"},
	})
}
