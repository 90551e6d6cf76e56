package dataset

import (
	"encoding/hex"
	"math"

	"github.com/google/go-cmp/cmp"

	"github.com/localcode/localcode/lpc/column"

	"io"
	"strings"
	"testing"
	"unicode/utf16"
)

var (
	clean = [][]float64{{1.5, -2, 30}, {4, 0.25, 6}}
	abc   = []string{"a", "b", "c"}
	plain = parsed{Rows: clean}
	named = parsed{Rows: clean, Names: abc}
)

func TestTableForms(t *testing.T) {
	run(t, []fileCase{
		{name: "clean", file: "1.5,-2,30\n4,0.25,6\n", want: plain},
		{name: "header", file: "a,b,c\n1.5,-2,30\n4,0.25,6", want: named},
		{name: "BOM and CRLF", file: "\ufeffa,b,c\r\n1.5,-2,30\r\n4,0.25,6\r\n", want: named},
		{name: "BOM without header", file: "\ufeff1.5,-2,30\n4,0.25,6\n", want: plain},
		{name: "UTF-16", file: little(utf16.Encode([]rune("\ufeffa\tb\tc\n1.5\t-2\t30\n4\t0.25\t6\n"))...), want: named},
		{name: "CR", file: "1.5,-2,30\r4,0.25,6\r", want: plain},
		{name: "padded", file: " a , \"b\" ,c\n 1.5,\t-2 , 30\n   4, \"0.25\" ,  6 \n", want: named},
		{name: "blank lines", file: ",,\n1.5,-2,30\n \n\n4,0.25,6\n,,\n\n", want: plain},
		{name: "comments", file: "# made today\n1.5,-2,30\n# 7,8,9\n4,0.25,6\n", want: plain},
		{name: "tabs", file: "1.5\t-2\t30\n4\t0.25\t6\n", want: plain},
		{name: "spaces", file: "  1.5e0   -2\t3E+1 \n+4 .25 6.\n", want: plain},
		{name: "semicolons", file: "a;b;c\n1,5;-2;30\n4;0,25;6\n", want: named},
		{name: "semicolons with points", file: "1.5;-2;30\n4;0.25;6\n", want: plain},
		{name: "quoted decimal commas", file: "\"1,5\",-2,30\n4,\"0,25\",6\n", want: plain},
		{name: "decimal comma settled later", file: "1,500\t-2\t30\n4\t0,25\t6\n", want: plain},
		{name: "decimal comma confirmed", file: "1,500\t2\n", opt: Options{Format: "tsv"}, want: parsed{Rows: [][]float64{{1.5, 2}}}},
		{name: "last separator", file: "a,b,c,\n1.5,-2,30,\n4,0.25,6,\n", want: named},
		{name: "one column", file: "0\n0.5\n", want: parsed{Rows: [][]float64{{0}, {0.5}}}},
		{name: "title", file: "Survey, 2024\n\na,b,c\n1.5,-2,30\n4,0.25,6\n", want: named},
		{name: "padded title", file: "Survey,,\na,b,c\n1.5,-2,30\n4,0.25,6\n", want: named},
		{name: "pandas index", file: ",a,b,c\n7,1.5,-2,30\n3,4,0.25,6\n", want: named},
		{name: "pandas index read back", file: "Unnamed: 0,a,b,c\n0,1.5,-2,30\n1,4,0.25,6\n", want: named},
		{name: "pandas index twice", file: ",Unnamed: 0,a,b,c\n0,0,1.5,-2,30\n1,1,4,0.25,6\n", want: named},
		{name: "counter", file: "#,a,b,c\n1,1.5,-2,30\n2,4,0.25,6\n", want: named},
		{name: "pandas numbers", file: "0,1,2\n1.5,-2.0,30.0\n4.0,0.25,6.0\n", want: parsed{Rows: clean, Names: []string{"0", "1", "2"}}},
		{name: "pandas numbers and index", file: ",0\n0,5\n1,7\n", want: parsed{Rows: [][]float64{{5}, {7}}, Names: []string{"0"}}},
		{name: "R write.csv", file: "\"\",\"a\",\"b\",\"c\"\n\"p\",1.5,-2,30\n\"q\",4,0.25,6\n", want: named},
		{name: "R write.table", file: "\"a\" \"b\" \"c\"\n\"p q\" 1.5 -2 30\n\"r\" 4 0.25 6\n", want: named},
		{name: "R without quotes", file: "a b c\n1 1.5 -2 30\n2 4 0.25 6\n", want: named},
		{name: "savetxt header", file: "# a b c\n1.5 -2 30\n4 0.25 6\n", want: named},
		{name: "savetxt header with commas", file: "# a,b,c\n1.5 -2 30\n4 0.25 6\n", want: named},
		{name: "bars", file: "a|b|c\n1.5|-2|30\n4|0.25|6\n", want: named},
		{name: "decimal commas between blanks", file: "1,5 -2 30\n4,0 0,25 6\n", want: plain},
		{name: "Excel's hint", file: "sep=;\na;b;c\n1.5;-2;30\n4;0.25;6\n", want: named, note: `:1: skipped this line above the table: "sep="`},
		{name: "title without header", file: "|1x3 Cross validator\n1.5, -2, 30\n4, 0.25, 6\n", want: plain, note: ":1: skipped this line"},
		{name: "groups of columns", file: "Sizes,Values,\na,b,c\n1.5,-2,30\n4,0.25,6\n", want: named, note: ":1: skipped this line"},
		{name: "joined files", file: "a,b,c\n1.5,-2,30\na,b,c\n4,0.25,6\n", want: named, note: ":3: skipped a repeat of the header"},
		{name: "prose", file: "# run one, second try\n1,2\n", want: parsed{Rows: [][]float64{{1, 2}}}},
		{name: "prose above blanks", file: "# run one, second try\n1 2\n", want: parsed{Rows: [][]float64{{1, 2}}}},
		{name: "line break in a name", file: "\"a\n\n(cm)\",b\n1,2\n", want: parsed{Rows: [][]float64{{1, 2}}, Names: []string{"a\n\n(cm)", "b"}}},
		{name: "quote in a name", file: "a 5\",b\n1,2\n", want: parsed{Rows: [][]float64{{1, 2}}, Names: []string{"a 5\"", "b"}}},
		{name: "truth", file: "True,false\nFALSE,1\n", want: parsed{Rows: [][]float64{{1, 0}, {0, 1}}}},
		{name: "two pandas numbers", file: "0,1\n0.5,1.5\n2.5,3.5\n", want: parsed{Rows: [][]float64{{0.5, 1.5}, {2.5, 3.5}}, Names: []string{"0", "1"}}},
		{name: "pandas numbers and labels", file: "0,1,0\n0.5,1.5,0\n2.5,3.5,1\n", opt: last, want: parsed{Rows: [][]float64{{0.5, 1.5}, {2.5, 3.5}}, Names: []string{"0", "1"}, LabelName: "0", Labels: []string{"0", "1"}}},
		{name: "said to be a header", file: "7,8\n1,2\n", opt: Options{Header: new(true)}, want: parsed{Rows: [][]float64{{1, 2}}, Names: []string{"7", "8"}}},
		{name: "said to be a row", file: "0,1,2\n", opt: Options{Header: new(false)}, want: parsed{Rows: [][]float64{{0, 1, 2}}}},
		{name: "title with a number", file: "Year,2024,,\na,b,c,k\n1.5,-2,30,p\n4,0.25,6,q\n", opt: Options{LabelColumn: "k"}, want: parsed{Rows: clean, Names: abc, LabelName: "k", Labels: []string{"p", "q"}}},
		{name: "joined with a mark", file: "a,b,c\n1.5,-2,30\n\ufeffA,B,C\n4,0.25,6\n", want: named},
		{name: "comment like a row", file: "a,b,c\n# 7,8,9\n1.5,-2,30\n4,0.25,6\n", want: named, note: "skipped 1 comment"},
		{name: "sodium", file: "K,Na\n1,2\n", want: parsed{Rows: [][]float64{{1, 2}}, Names: []string{"K", "Na"}}},
		{name: "counting data", file: "0.0,1,2\n3,4,5\n", want: parsed{Rows: [][]float64{{0, 1, 2}, {3, 4, 5}}}},
	})
}

func TestTableLabels(t *testing.T) {
	labelled := func(names []string, name string, labels ...string) parsed {
		return parsed{Rows: clean, Names: names, LabelName: name, Labels: labels}
	}
	run(t, []fileCase{
		{name: "words without header", file: "y,1.5,-2,30\nn,4,0.25,6\n", opt: first, want: labelled(nil, "", "y", "n")},
		{name: "spreadsheet's empty row", file: "p,1.5,-2,30\n,,,\nq,4,0.25,6\n", opt: first, want: labelled(nil, "", "p", "q")},
		{name: "as given", file: "1.5,-2,30,+1\n4,0.25,6,007\n", opt: last, want: labelled(nil, "", "+1", "007")},
		{name: "any script", file: "1.5,-2,30,猫 a\n4,0.25,6,\"é,\"\"\"\n", opt: last, want: labelled(nil, "", "猫 a", `é,"`)},
		{name: "word above numbers", file: "A,1.5,-2,30\n0,4,0.25,6\n", opt: first, want: labelled(nil, "", "A", "0")},
		{name: "hashes", file: "#f00,1.5,-2,30\n#,4,0.25,6\n", opt: first, want: labelled(nil, "", "#f00", "#")},
		{name: "by name", file: "a,kind,b,c\n1.5,p,-2,30\n4,q,0.25,6\n", opt: Options{LabelColumn: "kind"}, want: labelled(abc, "kind", "p", "q")},
		{name: "first after index", file: ",k,a,b,c\n0,p,1.5,-2,30\n1,q,4,0.25,6\n", opt: first, want: labelled(abc, "k", "p", "q")},
		{name: "under a blank name", file: ",a,b,c\np,1.5,-2,30\np,4,0.25,6\n", opt: first, want: labelled(abc, "", "p", "p")},
		{name: "numbers for names", file: "400,410,420,kind\n1.5,-2,30,p\n4,0.25,6,q\n", opt: Options{LabelColumn: "kind"}, want: labelled([]string{"400", "410", "420"}, "kind", "p", "q")},
		{name: "pandas numbers", file: "digit,0,1,2\n7,1.5,-2,30\n8,4,0.25,6\n", opt: first, want: labelled([]string{"0", "1", "2"}, "digit", "7", "8")},
		{name: "matched to the model", file: "c,k,a,b\n30,p,1.5,-2\n6,q,4,0.25\n", opt: forNames("k", abc...), want: labelled(nil, "", "p", "q")},
		{name: "no header for the model", file: "1.5,-2,30\n4,0.25,6\n", opt: forNames("k", abc...), want: plain},
		{name: "y known as a feature", file: "y,x\n1,2\n", opt: forNames("", "x", "y"), want: parsed{Rows: [][]float64{{2, 1}}}},

		{name: "by number", file: "1.5,p,-2,30\n4,q,0.25,6\n", opt: Options{LabelColumn: "2"}, want: labelled(nil, "", "p", "q")},
		{name: "in another case", file: "a,Kind,b,c\n1.5,p,-2,30\n4,q,0.25,6\n", opt: Options{LabelColumn: "kind"}, want: labelled(abc, "Kind", "p", "q")},
		{name: "composed", file: "caf\u00e9,1.5,-2,30\ncafe\u0301,4,0.25,6\n", opt: first, want: labelled(nil, "", "caf\u00e9", "caf\u00e9")},
		{name: "literal", file: "NA,1.5,-2,30\nna,4,0.25,6\n", opt: Options{LabelColumn: "1", LiteralLabels: true}, want: labelled(nil, "", "NA", "na")},
		{name: "letters", file: "a,1.5,-2,30\nA,4,0.25,6\n", opt: first, want: labelled(nil, "", "a", "A")},
		{name: "total", file: "1.5,-2,30,p\n4,0.25,6,q\n5.5,-1.75,36,Total\n", opt: last, want: labelled(nil, "", "p", "q"), note: ":3: skipped the last row"},

		{name: "two spellings", file: "Yes,1\nno,2\nyes,3\n", opt: first, err: `:3: the labels "Yes" and "yes" differ only in letter case`},
		{name: "number too high", file: "1,2\n", opt: Options{LabelColumn: "3"}, err: "the columns count from 1 to 2"},
		{name: "words need the flag", file: "T,1,2\nI,3,4\n", err: ":1: column 1: only this column holds words; if they are the labels set Options.LabelColumn to \"1\""},
		{name: "a telling name needs the flag", file: "a,Class\n1,2\n", err: `:1: column 2: "Class" may hold labels`},
		{name: "needed", file: "1,2\n", opt: Options{NeedLabels: true}, err: "labels are needed"},
		{name: "no such name", file: "a,b\n1,2\n", opt: Options{LabelColumn: "k"}, err: `no column is named "k"; the header has "a", "b"`},
		{name: "another is named label", file: "label,a,b\n1,2,3\n", opt: last, err: `column 1: "label" looks like the label`},
		{name: "header or label", file: "400,410,class\n1,2,p\n3,4,q\n", opt: last, err: "may be a label or a column's name"},
		{name: "missing", file: "a,1\n,2\n", opt: first, err: ":2: column 1: the label is missing"},
		{name: "all missing", file: "1,2,\n3,4,\n", opt: last, err: ":1: column 3: the last column is empty"},
		{name: "Latin-1", file: "1,caf\xe9\n", opt: last, err: ":1: column 2: the text is not UTF-8"},
		{name: "too long", file: "1," + strings.Repeat("a", maxLabel+1), opt: last, err: "longer than the limit"},
	})
}

func TestTableErrors(t *testing.T) {
	model := forNames("", abc...)
	run(t, []fileCase{
		{name: "empty file", err: "no rows"},
		{name: "half a pandas header", file: "0,1\n0.5,1\n0.25,0\n", err: "set Options.Header to true or false"},
		{name: "wavelengths", file: "400,410,420\n.1,.2,.3\n.4,.5,.6\n.7,.8,.9\n", err: "set Options.Header to true or false"},
		{name: "years", file: "2019,2020,kind\n5.1,3.7,a\n5.2,3.5,a\n4.2,3.5,a\n", opt: last, err: "set Options.Header to true or false"},
		{name: "rare words first", file: "huge,green,a\nbig,red,a\nbig,red,b\n", opt: last, err: "set Options.Header to true or false"},
		{name: "total on top", file: "10,14,Total\n1,2,a\n2,3,a\n3,4,b\n4,5,b\n", opt: last, err: ":1: the row sums up the others"},
		{name: "all words, all different", file: "p,q\nr,s\nt,u\n", err: "set Options.Header to true or false"},
		{name: "out of range", file: "a,b\n1,2\n3,1e200\n", err: ":3: column 2: 1e+200 is out of range"},
		{name: "ARFF", file: "% Iris\n\n@RELATION iris\n@attribute a real\n@data\n1\n", err: "ARFF"},
		{name: "Parquet", file: "PAR1\x15\x04", err: "Parquet"},
		{name: "xls", file: "\xd0\xcf\x11\xe0\xa1", err: "Excel"},
		{name: "xlsx", file: npz("xl/workbook", ""), err: "xlsx"},
		{name: "LFS", file: "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n", err: "Git LFS pointer"},
		{name: "a web page", file: "\n<!DOCTYPE html>\n<html>\n", err: "HTML"},
		{name: "JSON", file: `{"a": 1, "b": 2}`, err: "JSON"},
		{name: "header only", file: "a,b\n", err: "no rows"},
		{name: "empty cell", file: "a,b,c\r\n\r\n1,,3\r\n", opt: model, err: ":3: column 2: an empty cell is not a finite number, and the model takes no gaps"},
		{name: "short row", file: "1,2,3\n4,5\n", err: ":2: column 3: the line has 2 columns"},
		{name: "long row", file: "1,2\n1,2\n3,4,5\n", err: ":3: column 3: the line has 3 columns"},
		{name: "short first row", file: "1,2\n3,4,5\n6,7,8\n", err: ":1: column 3: the line has 2 columns"},
		{name: "bad first row", file: "1,x2,3\n4,5,6\n", err: `:1: column 2: "x2" is not a number`},
		{name: "row of errors", file: "a,b,c\n1,2,3\n#DIV/0!,#DIV/0!,#DIV/0!\n4,5,6\n", err: `:3: column 1: "#DIV/0!" is not a number`},
		{name: "ragged hashed row", file: "#cat,1,2\n#dog,5\n#cat,3,4\n", opt: first, err: ":2: column 3: the line has 2 columns"},
		{name: "labels twice", file: "a,label\n1,2\n", opt: Options{LabelFile: "labels.txt"}, err: "so does Options.LabelFile"},
		{name: "NaN", file: "1,2\n3,nan\n", opt: forModel(2), err: `:2: column 2: "nan" is not a finite`},
		{name: "overflow", file: "1,1e999\n", err: ":1: column 2: +Inf is not a finite"},
		{name: "underscore", file: "1,2\n3,1_0\n", err: `"1_0" is not a number`},
		{name: "thousands with a format", file: "\"25,649\",2\n", opt: Options{Format: "csv"}, err: "set Options.Decimal"},
		{name: "two marks", file: "1,5;2\n1.25;3\n", err: `:2: column 1: "1.25" does not have the column's decimal comma`},
		{name: "thousands", file: "1,234\t5\n", err: "thousands separator"},
		{name: "open quote", file: "1,2\n3,\"4\n", err: ":2: column 2: a quoted cell must end"},
		{name: "header one short", file: "a,b\n5,2,3\n9,1,1\n", err: ":1: column 3: the line has 2 columns"},
		{name: "one column of decimal commas", file: "x\n1,5\n2,5\n3,5\n", err: ":1: column 2: the line has 1 columns"},
		{name: "two headers", file: "a,b\ncm,kg\n1,2\n", err: "more than one header line"},
		{name: "header or data", file: "0,1,2\n3,4,5\n", err: "as pandas names columns; set Options.Header to true or false"},
		{name: "one too many", file: "1,2,3,4\n", opt: model, err: ":1: column 4: the file has 4 feature columns and the model has 3; if one is the label, set Options.LabelColumn"},
		{name: "too few", file: "1,2\n", opt: model, err: ":1: column 3: the file has 2 feature columns"},
		{name: "missing name", file: "a,c\n1,2\n", opt: model, err: `the model also needs "b"`},
		{name: "name twice", file: "a,b,b\n1,2,3\n", opt: model, err: `two columns are named "b"`},
		{name: "binary", file: "\x01\x00\x00\x00\x07", err: "set Options.Format"},
	})
}

// endless is a line that never ends.
type endless struct{}

func (endless) Read(p []byte) (int, error) {
	return copy(p, strings.Repeat("1", len(p))), nil
}

func TestTextLimits(t *testing.T) {
	slow(t)
	for want, in := range map[string]io.Reader{
		"longer than the limit":  endless{},
		"more than the limit of": strings.NewReader(strings.Repeat("1,", maxDim+9)),
	} {
		if _, err := readAll("-", Options{Format: "csv", Stdin: in}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one with %q", err, want)
		}
	}
}

func TestLIBSVM(t *testing.T) {
	want := parsed{Rows: [][]float64{{1.5, 0, -2}, {0, 0, 0}, {0, 4, 0}}, Labels: []string{"+1", "-1", "3"}}
	run(t, []fileCase{
		{name: "first pass", file: "# note\n+1 1:1.5 3:-2 # a:b\n-1\r\n3 qid:7\t2:4e0 \n", want: want},
		{name: "declared zero-based", file: "# Column indices are zero-based\n+1 0:1.5 2:-2\n-1\n3 1:4\n", want: want},
		{name: "below the model", file: "1 2:5\n", opt: forModel(4), want: parsed{Rows: [][]float64{{0, 5, 0, 0}}, Labels: []string{"1"}}},
		{name: "words", file: "cat 1:5\n", want: parsed{Rows: [][]float64{{5}}, Labels: []string{"cat"}}},
		{name: "no labels", file: "1:1.5 3:-2\n\n2:4\n\n", want: parsed{Rows: want.Rows}},
		{name: "said to be zero-based", file: "+1 0:1.5 2:-2\n-1\n3 1:4\n", opt: Options{ZeroBased: new(true)}, want: want},
		{name: "beyond the model", file: "1 1:1 3:1 3000000:1\n", opt: forModel(2), want: parsed{Rows: [][]float64{{1, 0}}, Labels: []string{"1"}}, note: "ignored 2 values with an index beyond the model's 2"},
		{name: "blanks after the colon", file: "+1 1: 1.5 3:\t-2\n-1\n3 2:  4\n", want: want},
		{name: "one class in three spellings", file: "+1 1:1\n1 1:2\n-1 1:3\n1.0 1:4\n", want: parsed{Rows: [][]float64{{1}, {2}, {3}, {4}}, Labels: []string{"+1", "+1", "-1", "+1"}}},
		{name: "no value after the colon", file: "1 1:1\n1 1: 2:3\n", err: `:2: column 1: "2:3" is not a number`},
		{name: "several labels", file: "1,3 1:1\n2 2:1\n", err: "multi-label LIBSVM"},
		{name: "labels left out", file: "1 1:5\n", opt: Options{LabelColumn: "none"}, want: parsed{Rows: [][]float64{{5}}}},

		{name: "index 0", file: "1 1:1\n1 0:1\n", err: "set Options.ZeroBased to true"},
		{name: "huge index", file: "1 2000000000:1\n", err: "beyond the limit"},
		{name: "repeat", file: "1 2:1 2:1\n", err: ":1: column 2: the indices of a row must ascend"},
		{name: "no value", file: "1 1:1\n1 2\n", err: `:2: "2" is not of the form`},
		{name: "no label", file: "1 1:1\n1:1 2:1\n", err: ":2: the line starts with"},
		{name: "NaN", file: "1 1:1\n1 2:nan\n", err: `:2: column 2: NaN is not a finite`},
		{name: "label last", file: "1 1:1\n", opt: last, err: "has its labels first"},
	})
}

func TestBzip2(t *testing.T) {
	file := string(must(hex.DecodeString("425a6839314159265359b6c39eae000002d800001040023810200021a68da4218080b9056e5f177245385090b6c39eae")))
	for _, path := range []string{write(t, "a.bz2", file), "-"} {
		got, err := readAll(path, Options{Stdin: strings.NewReader(file)})
		if diff := cmp.Diff(parsed{Rows: [][]float64{{2, 0}, {0, 3}}, Labels: []string{"1", "-1"}}, got); err != nil || diff != "" {
			t.Error(err, diff)
		}
	}
}

func TestMatchingAModel(t *testing.T) {
	model := forNames("label", "u", "body_mass")
	with := func(column string) Options { o := model; o.LabelColumn = column; return o }
	gaps := model
	gaps.Schema.Missing = true
	keyed := Options{Schema: column.Schema{Dim: 3, LabelAt: 1, Missing: true, Types: []column.Type{{Kind: column.LeftOut}, category("p", "q"), {Kind: column.Number}}}}
	rows, nan := [][]float64{{1, 2}, {5, 6}}, math.NaN()
	run(t, []fileCase{
		{name: "other spellings", file: "Body Mass,U\n2,1\n6,5\n", opt: model, want: parsed{Rows: rows}},
		{name: "extra columns", file: "note,u,body_mass,class\nx,1,2,\ny,5,6,\n", opt: model, want: parsed{Rows: rows}, note: `ignored 2 columns that the model does not have: "note", "class"`},
		{name: "blank labels", file: "u,body_mass,label\n1,2,\n5,6,?\n", opt: model, want: parsed{Rows: rows, Labels: []string{"", ""}}},
		{name: "absent by name", file: "u,body_mass\n1,2\n5,6\n", opt: with("label"), want: parsed{Rows: rows}},
		{name: "absent at the end", file: "u,body_mass\n1,2\n5,6\n", opt: with("last"), want: parsed{Rows: rows}},
		{name: "absent by number", file: "u,body_mass\n1,2\n5,6\n", opt: with("3"), want: parsed{Rows: rows}},
		{name: "absent with no header", file: "1,2\n5,6\n", opt: with("first"), want: parsed{Rows: rows}, note: "none holds labels"},
		{name: "last separator", file: "1,2,\n5,6,\n", opt: model, want: parsed{Rows: rows}},
		{name: "last column empty", file: "1,\n", opt: gaps, want: parsed{Rows: [][]float64{{1, nan}}}},
		{name: "labels as in training", file: "0,7,q,2\n1,8,P,3\n", opt: keyed, want: parsed{Rows: [][]float64{{0, 2, 2}, {0, 1, 3}}, Labels: []string{"0", "1"}}},
		{name: "key absent", file: "r,2\n", opt: keyed, want: parsed{Rows: [][]float64{{0, 0, 2}}}, note: "1 of 1 cell are words that the model saw rarely or never"},
		{name: "key or labels absent", file: "q,2,1\n", opt: Options{Schema: keyed.Schema, LabelColumn: "last"}, err: "either the labels are absent"},
		{name: "pandas numbers", file: "0,1\n1.0,2.0\n5.0,6.0\n", opt: forModel(2), want: parsed{Rows: rows}},
		{name: "pandas numbers and index", file: ",0,1\n0,1.0,2.0\n1,5.0,6.0\n", opt: forModel(2), want: parsed{Rows: rows}},
		{name: "title like a row", file: "Sales 2023 2024\nu,body_mass\n1,2\n5,6\n", opt: model, want: parsed{Rows: rows}},
		{name: "only words", file: "Red\npink\n", opt: Options{Schema: column.Schema{Dim: 1, Types: []column.Type{category("red")}}}, want: parsed{Rows: [][]float64{{1}, {0}}}},
		{name: "only a date", file: "at\n1970-01-01 01:00\n", opt: Options{Schema: column.Schema{Dim: 1, Types: []column.Type{{Kind: column.Date}}}}, want: parsed{Rows: [][]float64{{3600}}}},
		{name: "an array", file: npy("<f4", "1, 2", little[float32](1, float32(nan))), opt: gaps, want: parsed{Rows: [][]float64{{1, nan}}}},

		{name: "row of gaps", file: "u\tbody_mass\n1\t2\n\t\n5\t6\n", opt: gaps, want: parsed{Rows: [][]float64{{1, 2}, {nan, nan}, {5, 6}}}},
		{name: "first and last row of gaps", file: "u,body_mass\n,\n1,2\n,\n\n", opt: gaps, want: parsed{Rows: [][]float64{{nan, nan}, {1, 2}, {nan, nan}}}},
		{name: "spreadsheet's empty rows", file: "u,body_mass\n1,2\n5,6\n,\n,\n,\n", opt: model, want: parsed{Rows: rows}, note: "skipped 3 rows of empty cells"},
		{name: "total in a test", file: "label,u,body_mass\nTotal,1,2\nb,5,6\nSum,6,8\nMean,3,4\n", opt: Options{Schema: model.Schema, NeedLabels: true},
			want: parsed{Rows: rows, Labels: []string{"Total", "b"}}, note: ":4: skipped this row"},
		{name: "gap in the only column", file: "1\n\n2\n\n", opt: forModel(1), err: ":2: column 1: an empty cell"},
		{name: "no gaps taken", file: "u,body_mass,label\n1,2,a\n,,\n5,6,b\n", opt: model, err: ":3: column 1: an empty cell"},
		{name: "the schema fixes the kind", file: "u,body_mass\nlow,2\nlow,6\n", opt: model, err: `:2: column 1: "low" is not a number`},
	})
}

func TestSeparatorsInsideCells(t *testing.T) {
	for file, want := range map[string]rune{
		"36 months,rot,a\n60 months,blau,b": ',', "1,5;rot;a\n2,5;blau;b": ';', "a;b,1,2\nc;d,3,4": ',', "1,5 2\n3,5 4": space,
		"Order Date,Region\n2024-01-01 07:00,north": ',', "Start time\tu\n2024-01-01 07:00\t1": '\t', "u,note\n1,\"x\na;b;c\na;b;c\na;b;c\ny\"": ',',
	} {
		var sample []line
		for text := range strings.SplitSeq(file, "\n") {
			sample = append(sample, line{text: text})
		}
		if got := detectSeparator(sample, matchesNames(Options{})); got != want {
			t.Errorf("%q: got %q", file, got)
		}
	}
}
