package datafile

import (
	"io"
	"strings"
	"testing"
	"unicode/utf16"
)

var (
	clean = [][]float64{{1.5, -2, 30}, {4, 0.25, 6}}
	abc   = []string{"a", "b", "c"}
	plain = content{Rows: clean}
	named = content{Rows: clean, Names: abc}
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
		{name: "decimal comma confirmed", file: "1,500\t2\n", opt: Options{Format: "tsv"}, want: content{Rows: [][]float64{{1.5, 2}}}},
		{name: "last separator", file: "a,b,c,\n1.5,-2,30,\n4,0.25,6,\n", want: named},
		{name: "one column", file: "0\n0.5\n", want: content{Rows: [][]float64{{0}, {0.5}}}},
		{name: "title", file: "Survey, 2024\n\na,b,c\n1.5,-2,30\n4,0.25,6\n", want: named},
		{name: "padded title", file: "Survey,,\na,b,c\n1.5,-2,30\n4,0.25,6\n", want: named},
		{name: "pandas index", file: ",a,b,c\n7,1.5,-2,30\n3,4,0.25,6\n", want: named},
		{name: "pandas index read back", file: "Unnamed: 0,a,b,c\n0,1.5,-2,30\n1,4,0.25,6\n", want: named},
		{name: "pandas index twice", file: ",Unnamed: 0,a,b,c\n0,0,1.5,-2,30\n1,1,4,0.25,6\n", want: named},
		{name: "counter", file: "#,a,b,c\n1,1.5,-2,30\n2,4,0.25,6\n", want: named},
		{name: "pandas numbers", file: "0,1,2\n1.5,-2.0,30.0\n4.0,0.25,6.0\n", want: content{Rows: clean, Names: []string{"0", "1", "2"}}},
		{name: "pandas numbers and index", file: ",0\n0,5\n1,7\n", want: content{Rows: [][]float64{{5}, {7}}, Names: []string{"0"}}},
		{name: "R write.csv", file: "\"\",\"a\",\"b\",\"c\"\n\"p\",1.5,-2,30\n\"q\",4,0.25,6\n", want: named},
		{name: "R write.table", file: "\"a\" \"b\" \"c\"\n\"p q\" 1.5 -2 30\n\"r\" 4 0.25 6\n", want: named},
		{name: "R without quotes", file: "a b c\n1 1.5 -2 30\n2 4 0.25 6\n", want: named},
		{name: "savetxt header", file: "# a b c\n1.5 -2 30\n4 0.25 6\n", want: named},
		{name: "savetxt header with commas", file: "# a,b,c\n1.5 -2 30\n4 0.25 6\n", want: named},
		{name: "counting data", file: "0.0,1,2\n3,4,5\n", want: content{Rows: [][]float64{{0, 1, 2}, {3, 4, 5}}}},
	})
}

func TestTableLabels(t *testing.T) {
	labelled := func(names []string, name string, labels ...string) content {
		return content{Rows: clean, Names: names, LabelName: name, Labels: labels}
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
		{name: "matched to the model", file: "c,k,a,b\n30,p,1.5,-2\n6,q,4,0.25\n", opt: Options{Dim: 3, Names: abc, LabelName: "k"}, want: labelled(abc, "k", "p", "q")},
		{name: "no header for the model", file: "1.5,-2,30\n4,0.25,6\n", opt: Options{Dim: 3, Names: abc, LabelName: "k"}, want: plain},
		{name: "y known as a feature", file: "y,x\n1,2\n", opt: Options{Names: []string{"x", "y"}}, want: content{Rows: [][]float64{{2, 1}}, Names: []string{"x", "y"}}},

		{name: "words need the flag", file: "T,1,2\nI,3,4\n", err: ":1: column 1: the column holds words, such as \"T\"; if they are the labels, give --label-column first"},
		{name: "a telling name needs the flag", file: "a,Class\n1,2\n", err: `:1: column 2: "Class" may hold labels`},
		{name: "needed", file: "1,2\n", opt: Options{NeedLabels: true}, err: "labels are needed"},
		{name: "no such name", file: "a,b\n1,2\n", opt: Options{LabelColumn: "k"}, err: `no column is named "k"; the header has "a", "b"`},
		{name: "another is named label", file: "label,a,b\n1,2,3\n", opt: last, err: `column 1: "label" looks like the label`},
		{name: "header or label", file: "400,410,class\n1,2,p\n3,4,q\n", opt: last, err: "may be a label or a column's name"},
		{name: "missing", file: "a,1\n,2\n", opt: first, err: ":2: column 1: the label is missing"},
		{name: "all missing", file: "1,2,\n3,4,\n", opt: last, err: ":1: column 3: the last column is empty"},
		{name: "Latin-1", file: "1,caf\xe9\n", opt: last, err: ":1: column 2: the text is not UTF-8"},
		{name: "too long", file: "1," + strings.Repeat("a", MaxLabel+1), opt: last, err: "longer than the limit"},
	})
}

func TestTableErrors(t *testing.T) {
	model := Options{Dim: 3, Names: abc}
	run(t, []fileCase{
		{name: "empty file", err: "no rows"},
		{name: "header only", file: "a,b\n", err: "no rows"},
		{name: "only words", file: "a|b\n1|2\n", err: ":2: column 1: found no numbers"},
		{name: "empty cell", file: "a,b,c\r\n\r\n1,,3\r\n", err: ":3: column 2: the cell is empty"},
		{name: "empty cell between tabs", file: "1\t2\t3\n4\t\t6\n", err: ":2: column 2: the cell is empty"},
		{name: "short row", file: "1,2,3\n4,5\n", err: ":2: column 3: the line has 2 columns"},
		{name: "long row", file: "1,2\n3,4,5\n", err: ":2: column 3: the line has 3 columns"},
		{name: "short first row", file: "1,2\n3,4,5\n6,7,8\n", err: ":1: column 3: the line has 2 columns"},
		{name: "bad first row", file: "1,x2,3\n4,5,6\n", err: `:1: column 2: "x2" is not a number`},
		{name: "missing first row", file: "NA,NA\n4,5\n", err: `:1: column 1: "NA" is not a number`},
		{name: "spreadsheet error", file: "1,2,a\n#N/A,5,b\n", opt: last, err: `:2: column 1: "#N/A" is not a number`},
		{name: "row of errors", file: "a,b,c\n1,2,3\n#DIV/0!,#DIV/0!,#DIV/0!\n4,5,6\n", err: `:3: column 1: "#DIV/0!" is not a number`},
		{name: "first row of errors", file: "a,b,c\n#N/A,#N/A,#N/A\n4,5,6\n", err: ":2:"},
		{name: "ragged hashed row", file: "#cat,1,2\n#dog,5\n#cat,3,4\n", opt: first, err: ":2: column 3: the line has 2 columns"},
		{name: "row of NaNs", file: "a,b\n1,2\n,\n4,5\n", err: ":3: column 1: every cell is empty"},
		{name: "NaN in one column", file: "a\n1\n\"\"\n4\n", err: ":3: column 1: every cell is empty"},
		{name: "read-back index that repeats", file: "Unnamed: 0,a\n0,1\n0,2\n", err: ":1: column 1: the column has no name"},
		{name: "labels twice", file: "a,label\n1,2\n", opt: Options{LabelFile: "labels.txt"}, err: "so does --labels"},
		{name: "NaN", file: "1,2\n3,nan\n", err: `:2: column 2: "nan" is not a finite`},
		{name: "overflow", file: "1,1e999\n", err: `:1: column 2: "1e999" is not a finite`},
		{name: "underscore", file: "1,2\n3,1_0\n", err: `"1_0" is not a number`},
		{name: "two marks", file: "1,5;2\n1.250;3\n", err: `:2: column 1: "1.250" does not have the decimal mark ','`},
		{name: "thousands", file: "1,234\t5\n", err: "thousands separator"},
		{name: "open quote", file: "1,2\n3,\"4\n", err: ":2: column 2: a quoted cell must end"},
		{name: "title without header", file: "Survey\n1,2,3\n", err: "if it is a title"},
		{name: "header one short", file: "a,b\n5,2,3\n9,1,1\n", err: ":1: column 3: the line has 2 columns"},
		{name: "one column of decimal commas", file: "x\n1,5\n2,5\n3,5\n", err: ":1: column 2: the line has 1 columns"},
		{name: "two headers", file: "a,b\ncm,kg\n1,2\n", err: "more than one header line"},
		{name: "header or data", file: "0,1,2\n3,4,5\n", err: "may be a header as pandas writes it"},
		{name: "index that repeats", file: ",a\n0,1\n0,2\n", err: ":1: column 1: the column has no name"},
		{name: "second column of words", file: "a,b,1\nc,d,2\n", opt: first, err: ":1: column 2: the column holds words"},
		{name: "one too many", file: "1,2,3,4\n", opt: model, err: ":1: column 4: the file has 4 feature columns and the model has 3; if one is the label, give --label-column"},
		{name: "too few", file: "1,2\n", opt: model, err: ":1: column 3: the file has 2 feature columns"},
		{name: "unknown name", file: "a,b,c,k\n1,2,3,4\n", opt: model, err: `column 4: the model has no column "k"; remove it, or if it is the label give --label-column last`},
		{name: "missing name", file: "a,c\n1,2\n", opt: model, err: `the model also needs "b"`},
		{name: "name twice", file: "a,b,b\n1,2,3\n", opt: model, err: `two columns are named "b"`},
		{name: "binary", file: "\x01\x00\x00\x00\x07", err: "give --format"},
		{name: "bzip2", file: "BZh91AY&SY", err: "bzip2 is not supported"},
	})
}

// endless is a line that never ends.
type endless struct{}

func (endless) Read(p []byte) (int, error) {
	return copy(p, strings.Repeat("1", len(p))), nil
}

func TestTextLimits(t *testing.T) {
	for want, in := range map[string]io.Reader{
		"longer than the limit":  endless{},
		"more than the limit of": strings.NewReader(strings.Repeat("1,", MaxDim+9)),
	} {
		if _, err := readAll("-", Options{Format: "csv", Stdin: in}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one with %q", err, want)
		}
	}
}

func TestLIBSVM(t *testing.T) {
	want := content{Rows: [][]float64{{1.5, 0, -2}, {0, 0, 0}, {0, 4, 0}}, Labels: []string{"+1", "-1", "3"}}
	run(t, []fileCase{
		{name: "first pass", file: "# note\n+1 1:1.5 3:-2 # a:b\n-1\r\n3 qid:7\t2:4e0 \n", want: want},
		{name: "declared zero-based", file: "# Column indices are zero-based\n+1 0:1.5 2:-2\n-1\n3 1:4\n", want: want},
		{name: "below the model", file: "1 2:5\n", opt: Options{Dim: 4}, want: content{Rows: [][]float64{{0, 5, 0, 0}}, Labels: []string{"1"}}},
		{name: "words", file: "cat 1:5\n", opt: Options{Format: "libsvm"}, want: content{Rows: [][]float64{{5}}, Labels: []string{"cat"}}},
		{name: "labels left out", file: "1 1:5\n", opt: Options{LabelColumn: "none"}, want: content{Rows: [][]float64{{5}}}},

		{name: "above the model", file: "1 1:1\n1 5:1\n", opt: Options{Dim: 4}, err: ":2: column 5: the index is beyond the model's 4"},
		{name: "index 0", file: "1 1:1\n1 0:1\n", err: "zero_based=False"},
		{name: "huge index", file: "1 2000000000:1\n", err: "beyond the limit"},
		{name: "repeat", file: "1 2:1 2:1\n", err: ":1: column 2: the indices of a row must ascend"},
		{name: "no value", file: "1 1:1\n1 2\n", err: `:2: "2" is not of the form`},
		{name: "no label", file: "1 1:1\n1:1 2:1\n", err: ":2: the line starts with"},
		{name: "NaN", file: "1 1:1\n1 2:nan\n", err: `:2: column 2: "nan" is not a finite`},
		{name: "label last", file: "1 1:1\n", opt: last, err: "has its labels first"},
	})
}
