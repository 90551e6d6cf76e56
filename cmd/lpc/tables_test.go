package main

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/localcode/localcode/lpc/dataset"
	"github.com/localcode/localcode/testkit"
)

// uv is a table that "the model" of these tests is trained on. Its label is b if u is over 5.
const uv = "u,v,label\n1,2,a\n2,7,a\n1.5,4,a\n0.5,5,a\n8,3,b\n9,6,b\n8.5,2,b\n7.5,7,b\n"

// outcome runs a command line, and matches its output and then its log against some patterns.
func outcome(t *testing.T, line string, wantStatus int, patterns ...string) {
	t.Helper()
	status, out, log := execute(t.Context(), nil, line)
	if match(t, out+"\f"+log, patterns...); status != wantStatus {
		t.Errorf("lpc %s: status %d: %s", line, status, log)
	}
}

func TestKeysAreLeftOut(t *testing.T) {
	enter(t, "x.csv", "Id,u,label\n1,.1,a\n2,.5,a\n3,.3,a\n4,.6,b\n5,.9,b\n6,.7,b\n", "new.csv", "Id,u\n7,0.1\n", "bare.csv", "7,0.1\n", "keyless.csv", "u\n0.1\n")
	outcome(t, "train x.csv --label-column label -o m.lpc"+linear, 0, `column +"Id": left out\ncolumn +"u": number`, `left out column "Id".*--use Id`)
	for _, file := range []string{"new.csv", "bare.csv", "keyless.csv"} {
		outcome(t, "predict m.lpc "+file, 0, "^a\n\f")
	}
	outcome(t, "train x.csv --label-column label --use Id --ignore 2 -o m.lpc"+linear, 0, `"Id": number\ncolumn +"u": left out`)
}

func TestTrainingFiles(t *testing.T) {
	skipIfShort(t)
	prices := func(format string) (file string) {
		for i := range 300 {
			file += fmt.Sprintf("%d.5,"+format+"\n", i%200, 100+7*(i%200))
		}
		return file
	}
	for _, c := range []struct {
		file, flags string
		status      int
		want        string
	}{
		{uv + "1,1,NA\n", "", failed, "x.csv:10: column 3: .*missing.*--literal-labels"},
		{uv + "1,1,#N/A\n", "", failed, "x.csv:10: column 3: .*missing"},
		{uv + "1,1,?\n", "", failed, "x.csv:10: column 3: .*missing"},
		{uv + "1,1,NA\n", "--literal-labels", 0, `classes +3: "NA" "a" "b"`},
		{uv + "38,36,Total\n", linear, 0, `(?s)classes +2.*x.csv:10: skipped the last row`},
		{uv + ",,\n,,\n", linear, 0, "skipped 2 rows of empty cells"},
		{uv + "4,4,caf\u00e9\n4,5,cafe\u0301\n", "", 0, "classes +3"},
		{uv + "4,1e200,a\n", "", failed, "x.csv:10: column 2: .*out of range"},
		{strings.Replace(uv, "u,v,label", "0,1,0", 1), linear, 0, "8 rows × 2"},
		{strings.Replace(uv, "u,v,label", "# run one, second try, again", 1), linear, 0, "features +2\npreprocessing"},
		{strings.NewReplacer(",2,", ",True,", ",7,", ",FALSE,").Replace(uv), "", 0, `"v": number`},
		{uv, "--categorical v --missing", 0, `"v": category of "2" "7"\ngaps`},
		{prices("%d.99"), linear, 0, "predicts +numbers"},
		{prices("%d"), linear, 0, "(?s)predicts +numbers.*this is regression"},
		{prices("%d"), "--task regress" + linear, 0, "predicts +numbers"},
		{prices("$%d.50"), linear, 0, "predicts +numbers"},
	} {
		enter(t, "x.csv", c.file)
		outcome(t, "train x.csv --label-column last -o m.lpc "+c.flags, c.status, c.want)
		if c.status == 0 && !strings.Contains(c.file, "Total") {
			succeed(t, "eval m.lpc x.csv --label-column last")
		}
	}
}

func TestTestFiles(t *testing.T) {
	enter(t, "uv.csv", uv)
	succeed(t, "train uv.csv --label-column 3 -o m.lpc"+linear)
	succeed(t, "train uv.csv --label-column 3 --missing -o gaps.lpc")
	const ab = "^a\nb\n\f"
	for _, c := range []struct {
		file, line string
		status     int
		want       string
	}{
		{"u\tv\n1\t2\n\t\n9\t6\n", "predict m.lpc", failed, "^a\n\f.*new:3: column 1: an empty cell"},
		{"u\tv\n1\t2\n\t\n9\t6\n", "predict gaps.lpc", 0, "^a\n.\nb\n\f"},
		{"u,v\n1,2\n9,6\n,\n", "predict m.lpc", failed, "new:4: column 1"},
		{"u,v,label\n1,2,a\n,,\n9,6,b\n", "predict m.lpc", failed, "new:3: column 1"},
		{"u,v\n1,2\n9,6\n,\n,\n", "predict m.lpc", 0, ab + "new: skipped 2 rows of empty cells"},
		{"u,v,label\n1,2,\n9,6,\n", "predict m.lpc --label-column label", 0, ab},
		{"u,v\n1,2\n9,6\n", "predict m.lpc --label-column label", 0, ab},
		{"u,v\n1,2\n9,6\n", "eval m.lpc --label-column last", failed, "labels are needed"},
		{"V,note,U\n2,x,1\n6,y,9\n", "predict m.lpc", 0, ab},
		{"1:1 2:2 7:1\n1:9\n", "predict m.lpc", 0, ab + "new: ignored 1 value with an index beyond"},
		{"a 1:1\nb 1:9\n", "eval m.lpc", 0, "error 0.00%"},
		{"|junk\n1, 2, a.\n9, 6, b.\n", "eval m.lpc", 0, `(?s)error 0.00%.*new:1: skipped this line.*"a." counts as the model's "a".*full stop`},
		{"id,u,v,=note\n007,1,2,=1+1\n8,9,6,\"x, \"\"y\"\"\nz\"\n", "predict m.lpc --keep id,4", 0, "^id,'=note,label\n007,'=1\\+1,a\n8,\"x, \"\"y\"\"\nz\",b\n\f"},
		{uv, "predict m.lpc --keep label --probabilities", 0, `^label,predicted label,p\(a\),p\(b\)\na,a,0`},
		{uv, "predict m.lpc --keep w", failed, `no column is named "w"`},
	} {
		testkit.NoError(t, os.WriteFile("new", []byte(c.file), 0o600))
		outcome(t, c.line+" new", c.status, c.want)
	}
}

func TestLIBSVMThatCountsFromZero(t *testing.T) {
	table := testkit.Must(dataset.Read[float32](t.Context(), "internal/digits/digits.csv.gz", dataset.Options{LabelColumn: "last"}))
	rows, labels := table.Rows, table.Labels
	var files [2]strings.Builder
	for base := range files {
		for i, label := range labels[:200] {
			files[base].WriteString(label)
			for j, v := range rows.Row(i)[:63] { // neither end shows the base
				if v != 0 {
					fmt.Fprintf(&files[base], " %d:%v", base+j, v)
				}
			}
			files[base].WriteString("\n")
		}
	}
	enter(t, "digits.gz", digits, "zero.svm", files[0].String(), "one.svm", files[1].String())
	succeed(t, "train digits.gz --label-column last --anchors 1 -o m.lpc")
	outcome(t, "eval m.lpc zero.svm", failed, "counting from zero.*--zero-based")
	for _, file := range []string{"one.svm", "zero.svm --zero-based"} {
		outcome(t, "eval m.lpc "+file, 0, `^error [0-3]\.`)
	}
}

func TestLabelsInLIBSVMOutput(t *testing.T) {
	enter(t, "uv.csv", uv, "padded.csv", "1,2,1\n3,4,01\n", "versions.csv", "1,2,1.1\n3,4,1.10\n5,6,3e9\n")
	succeed(t, "fit uv.csv --label-column label --anchors 2 -o m.lpc")
	const encode = "encode m.lpc --label-column last -o codes.svm "
	outcome(t, encode+"padded.csv", failed, `"1" and "01" would both be written as the class 1`)
	outcome(t, encode+"versions.csv", failed, "--task")
	succeed(t, encode+"versions.csv --task regress")
	if _, labels := read(t, "codes.svm", 2); !slices.Equal(labels, []string{"1.1", "1.1", "3e+09"}) {
		t.Errorf("targets %q", labels)
	}
	succeed(t, encode+"versions.csv --task classify")
	_, labels := read(t, "codes.svm", 2)
	classes := map[int64]bool{}
	for _, label := range labels {
		classes[testkit.Must(strconv.ParseInt(label, 10, 32))] = true
	}
	if len(classes) != 3 {
		t.Errorf("classes %q", labels)
	}
}

func TestPredictAnswersAnOpenPipe(t *testing.T) {
	enter(t, "uv.csv", uv)
	succeed(t, "train uv.csv --label-column label -o m.lpc"+linear)
	synctest.Test(t, func(t *testing.T) { // which fails if both sides wait
		in, rows := io.Pipe()
		results, out := io.Pipe()
		go run(t.Context(), strings.Fields("predict m.lpc -"), &console{in: in, out: out, log: io.Discard})
		defer rows.Close()
		for i, row := range []string{"v,u\n2,1\n", "6,9\n"} {
			testkit.Must(io.WriteString(rows, row))
			if got := testkit.Must(bufio.NewReader(results).ReadString('\n')); got != "ab"[i:i+1]+"\n" {
				t.Errorf("%q gave %q", row, got)
			}
		}
	})
}

// The first 1500 lines of each published table are split into two files.
func TestPublishedTables(t *testing.T) {
	skipIfShort(t)
	folder := filepath.Join(testkit.DataFolder(t), "tables")
	for file, c := range map[string]struct {
		flags, score string
		most         float64
	}{
		"abalone.csv": {"last --task regress", "rmse", 2.7}, "adult.data": {"last", "error", 20}, "bank_marketing.csv": {"y", "error", 4},
		"credit_g.csv": {"class", "error", 30}, "housing.csv": {"median_house_value", "rmse", 60000}, "penguins.csv": {"species", "error", 5},
		"telco_churn.csv": {"Churn", "error", 25}, "titanic.csv": {"Survived", "error", 25},
	} {
		z := testkit.Must(gzip.NewReader(bytes.NewReader(testkit.Must(os.ReadFile(filepath.Join(folder, file+".gz"))))))
		var parts [2]string
		for i, line := range slices.Collect(strings.Lines(string(testkit.Must(io.ReadAll(z))))) {
			if i == 0 && !strings.HasPrefix(c.flags, "last") {
				parts = [2]string{line, line}
			} else if i < 1500 {
				parts[i%5/4] += line
			}
		}
		enter(t, "train.csv", parts[0], "test.csv", parts[1])
		succeed(t, "train train.csv -o m.lpc --label-column "+c.flags)
		if out, _ := succeed(t, "eval m.lpc test.csv"); figure(t, out, c.score) > c.most {
			t.Errorf("%s: %s", file, out)
		}
		if file == "adult.data" {
			testkit.NoError(t, os.Symlink(filepath.Join(folder, "adult.test.gz"), "adult.test.gz"))
			outcome(t, "eval m.lpc adult.test.gz", 0, `^error 1\d\.`, "skipped this line", "full stop")
		}
	}
}
