package dataset

import (
	"math"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/column"
)

// countingCSV returns rows "i,-i,ci%3" from 1 on.
func countingCSV(rows int) string {
	var b strings.Builder
	for i := 1; i <= rows; i++ {
		fmt.Fprintf(&b, "%d,-%d.0,c%d\n", i, i, i%3)
	}
	return b.String()
}

func TestReadAll(t *testing.T) {
	t.Run("float32", testReadAll[float32])
	t.Run("float64", testReadAll[float64])
}

func testReadAll[T kernel.Float](t *testing.T) {
	const rows = 40000 // past the sample, the look-ahead and the line buffer
	var done, total int64
	r := open(t, "a.csv", countingCSV(rows), Options{LabelColumn: "last", Use: []string{"1", "2"}, Progress: func(d, n int64) { done, total = d, n }})
	must(r.NeedsFloat64())
	table := must(ReadAll[T](r))
	if table.Rows.Rows != rows || done != total || total <= 0 {
		t.Fatalf("%d rows, and progress is %d of %d", table.Rows.Rows, done, total)
	}
	for i := range rows {
		if v := T(i + 1); !slices.Equal(table.Rows.Row(i), []T{v, -v}) || table.Labels[i] != fmt.Sprint("c", (i+1)%3) {
			t.Fatalf("row %d is %v, %q", i, table.Rows.Row(i), table.Labels[i])
		}
	}
}

func TestReadAllSizesOnce(t *testing.T) {
	table := must(ReadAll[float32](open(t, "a.npy", sixNPY, Options{})))
	if data := table.Rows.Data; len(data) != 6 || cap(data) != 6 || table.Labels != nil {
		t.Errorf("got %v of capacity %d, labels %v", data, cap(data), table.Labels)
	}
}

func TestReadErrors(t *testing.T) {
	for file, want := range map[string]string{
		"a,1,3.4028235e38\nb,2,1e39\n":                                            ":2: column 3: 1e+39 is out of range for float32",
		strings.Repeat("1 1000000:1\n", 1000):                                     "too many to hold",
		npy("<f8", "2000000000, 1000", strings.Repeat("\x00", 8000)+"some bytes"): "cut short",
	} {
		_, err := Read[float32](t.Context(), "-", Options{LabelColumn: "first", Stdin: strings.NewReader(file)})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one with %q", err, want)
		}
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	r := must(Open(ctx, write(t, "a.csv", countingCSV(100000)), last))
	defer r.Close()
	cancel()
	if _, err := ReadAll[float64](r); !errors.Is(err, context.Canceled) {
		t.Errorf("ReadAll: error %v", err)
	}
	if _, err := Open(ctx, write(t, "a.svm", "1 1:1\n"), Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("Open: error %v", err)
	}
}

func TestNeedsFloat64(t *testing.T) {
	for file, want := range map[string]bool{
		"0.1,255\n0.7,3\n":                        false,
		"1700000001,1\n1700000001,2\n":            false, // constant
		"1e-60,1\n1,2\n":                          false, // negligible beside the 1
		"1,1700000001\n2,1700000050\n":            true,
		"1000000.01\n1000000.02\n":                true,
		"1e39,1\n":                                true,
		"1e-60\n2e-60\n":                          true,
		"0\n1700000001\n1700000050\n1700000020\n": true, // whatever the 0
		"0\n1000000.01\n1000000.02\n":             true,
		"1600000001\n1610000001\n1630000001\n":    true, // seconds, over a year
		"0.1\n0.2\n0.3\n0.4\n-3.4028235e38\n":     false,
		"2451545.01\n2453001.02\n2455190.03\n":    true, // Julian days
		"0.3\n0.30000000000000004\n0.7\n":         false,
		"1073741824\n1073741952\n16777216":        false, // exact
	} {
		if got, err := open(t, "a.csv", file, Options{}).NeedsFloat64(); got != want || err != nil {
			t.Errorf("%q: got %v, %v; want %v", file, got, err, want)
		}
	}
}

func TestStreamPassesTheRowsBeforeAnError(t *testing.T) {
	var got []float64
	err := Stream(open(t, "a.csv", "1,2\n3,4\n5,6\n7,\n9,9\n", forModel(2)), 2, func(t *Table[float64]) error {
		got = append(got, t.Rows.Data...)
		return nil
	})
	if !slices.Equal(got, []float64{1, 2, 3, 4, 5, 6}) || !errors.Is(err, check.ErrNotFinite) {
		t.Errorf("got %v, and then %v", got, err)
	}
}

func TestStreamLocatesErrors(t *testing.T) {
	const file = "x,b,a\n0,1,2\n0,1,2\n\n# note\n\"two\nlines\",1,2\n0,1,99\n"
	err := Stream(open(t, "a.csv", file, forNames("", "a", "b")), 2, func(t *Table[float64]) error {
		if t.Rows.Row(1)[0] == 99 {
			return &check.RowError{Row: 1, Col: 0, Err: check.ErrRange}
		}
		return nil
	})
	if !errors.Is(err, check.ErrRange) || !strings.HasSuffix(err.Error(), "a.csv:8: column 3: out of range") {
		t.Errorf("got %v", err)
	}
}

func TestStreamNeedsASchemaForWords(t *testing.T) {
	err := Stream(open(t, "a.csv", "p,1,a\np,2,b\n", last), 2, func(*Table[float64]) error { return nil })
	if err == nil || !strings.Contains(err.Error(), "without a schema") {
		t.Errorf("got %v", err)
	}
}

// Each piece of the file is sent only once the rows before it have been answered.
func TestLiveStreamAnswersEachRow(t *testing.T) {
	header := npy("|u1", "2, 2", "")
	for _, pieces := range [][]string{
		{"1,2\n", "3,4\n"},
		{"Title\r\n\r\nb;a;k\r\n2;1;\r\n", "4;3;\r\n\r\n# wait\r\n"},
		{"\ufeff0 1:1 2:2\n", "0 1:3 2:4\n"},
		{"id,a,b\n#1,1,2\n", "#2,3,4\n"},
		{"id,a,b\n\"x\ny\",1,2\n", "z,3,4\n"},
		{header + "\x01\x02", "\x03\x04"},
	} {
		var got []float64
		sent, opt := 0, forNames("k", "a", "b")
		opt.Live, opt.Stdin = true, readerFunc(func(p []byte) (int, error) {
			if len(got) != 2*sent {
				t.Errorf("%q: waits with %d of %d rows answered", pieces, len(got)/2, sent)
			}
			if sent == len(pieces) {
				return 0, io.EOF
			}
			sent++
			return copy(p, pieces[sent-1]), nil
		})
		err := Stream(must(Open(t.Context(), "-", opt)), 100, func(t *Table[float64]) error {
			got = append(got, t.Rows.Data...)
			return nil
		})
		if err != nil || !slices.Equal(got, []float64{1, 2, 3, 4}) {
			t.Errorf("%q: got %v and %v", pieces, got, err)
		}
	}
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// encoding/csv makes one string for each record.
func TestAllocationsOfARow(t *testing.T) {
	for name, file := range map[string]string{
		"a.npy":      npy("<f4", "2000, 3", strings.Repeat(little[float32](7, 1, 2), 2000)),
		"a.bvecs":    strings.Repeat(little[int32](3)+"abc", 2000),
		"a.bvecs.gz": gzipped(strings.Repeat(little[int32](3)+"abc", 2000)),
		"a.csv":      strings.Repeat("cat,1,2.5\n", 2000),
		"a.svm":      strings.Repeat("cat 1:1 2:2.5\n", 2000),
	} {
		r := open(t, name, file, Options{LabelColumn: "first", Schema: column.Schema{Dim: 2}})
		if allocs := testing.AllocsPerRun(1000, func() { must(r.next()) }); allocs > float64(strings.Count(name, "csv")) {
			t.Errorf("%s: %v allocations a row", name, allocs)
		}
	}
}

func TestPublicData(t *testing.T) {
	slow(t)
	dir := os.Getenv("LPC_DATA")
	if dir == "" {
		t.Skip("LPC_DATA is not set")
	}
	for _, c := range []struct {
		path, labels, column string
		rows, dim, classes   int
	}{
		{"usps/zip.train.gz", "", "first", 7291, 256, 10},
		{"usps/zip.test.gz", "", "first", 2007, 256, 10},
		{"mnist/t10k-images-idx3-ubyte.gz", "mnist/t10k-labels-idx1-ubyte.gz", "", 10000, 784, 10},
		{"letter/train.csv", "", "first", 16000, 16, 26},
		{"letter/test.csv", "", "first", 4000, 16, 26},
		{"pendigits/pendigits.tra", "", "last", 7494, 16, 10},
		{"pendigits/pendigits.tes", "", "last", 3498, 16, 10},
		{"sift/base.bvecs", "", "", 10000, 128, 0},
		{"sift/query.fvecs", "", "", 100, 128, 0},
		{"chars74k/images.npy", "chars74k/labels.npy", "", 7705, 64, 62},
	} {
		opt := Options{LabelColumn: c.column}
		if c.labels != "" {
			opt.LabelFile = filepath.Join(dir, c.labels)
		}
		got, err := readAll(filepath.Join(dir, c.path), opt)
		if err != nil {
			t.Fatal(err)
		}
		slices.Sort(got.Labels)
		if rows, dim, classes := len(got.Rows), len(got.Rows[0]), len(slices.Compact(got.Labels)); rows != c.rows || dim != c.dim || classes != c.classes {
			t.Errorf("%s: %d × %d in %d classes, want %d × %d in %d", c.path, rows, dim, classes, c.rows, c.dim, c.classes)
		}
	}
}

// FuzzReader checks that any bytes give an error that names the input, or else a table that
// follows its schema. By that schema, the same bytes must give the same rows.
func FuzzReader(f *testing.F) {
	for i, file := range []string{
		sixNPY, gzipped(sixNPY), fortran(">f2", "1, 3, 1", sixBytes), npz("X", sixNPY, "y", npy("<U1", "2,", little('a', 'b'))),
		"\x00\x00\x08\x02" + big[int32](2, 3) + sixBytes, little[int32](1, 0),
		"Title\n,a,label\n0,1.5,\"p\"\n1,2,q\n", "# a b\n1,5 2\n", "\"a\"\n\"1\";2\n", "0,1,2\n1.0,2,3\n", "1 qid:1 1:2 3:4 # c\n",
		"id,a,b,c\n1,Red,2024-01-31 10:00+01:00,x\n2,red,?,y\n3,,1 Feb 2024,x\n,,,\n", "a;b;c\n13/1/2024;True;\"x\ny\"\n1/2/2024;1,5;p\n",
		"a,b,c\n\"$1,043.84\",12%,59:59\n\"25,649\",−0.5%\n(3),None,1:00:00\n", "a\tb\tc\n\"x\t1\t\\N\ny\"\t2\tt\n", "+1 2: 0.5\n1 1:1\n",
		"a,b,c\n<1,caf\xe9,2024-01-31 13:05:00 +0100 CET\n<1,caf\xe9,NaT\n2,,2024-01-31\n",
	} {
		for _, choice := range []int{i, 160 + i, 192 + i, 224 + i} {
			f.Add([]byte(file), uint8(0), uint8(choice))
		}
	}
	formats, columns := append([]string{""}, Formats()...), []string{"", "first", "last", "none", "a", "2"}
	labelled := write(f, "a.npy", sixNPY)
	f.Fuzz(func(t *testing.T, file []byte, format, choice uint8) {
		opt := Options{Format: formats[int(format)%len(formats)], LabelColumn: columns[int(choice)%len(columns)], Stdin: bytes.NewReader(file)}
		path := "-"
		switch choice / 32 {
		case 1:
			opt.Schema, opt.Live, opt.Keep = forNames("label", abc...).Schema, format > 127, []string{"1"}
		case 2:
			opt.Schema = column.Schema{Dim: 3, Missing: true, LabelAt: 2, Types: []column.Type{{Kind: column.LeftOut}, category("red"), {Kind: column.Date}}}
		case 3:
			path, opt = labelled, Options{LabelFile: "-", Stdin: opt.Stdin}
		case 4:
			opt.Categorical, opt.Missing = []string{"1"}, true
		case 5:
			opt.Decimal, opt.Encoding = column.Comma, "windows-1252"
		case 6:
			opt.Decimal, opt.SkipMissingLabels = column.Point, true
		case 7:
			opt.Schema = column.Schema{
				Dim: 3, Missing: true, Types: []column.Type{{Kind: column.Number}, {Kind: column.Time}, {Kind: column.Date}},
				Notations: []column.Notation{{Decimal: column.Point, Thousands: true, Unit: "$"}, {Minutes: true}, {Zone: column.Offset}},
			}
		}
		if bytes.Count(file, []byte("\n")) > 100 && bytes.Contains(file, []byte(":")) {
			return // LIBSVM may rightly fill gigabytes
		}
		table, err := Read[float64](t.Context(), path, opt)
		if err != nil {
			if errors.Is(err, io.EOF) || !strings.Contains(err.Error(), "stdin") {
				t.Fatalf("error %q", err)
			}
			return
		}
		s := table.Schema
		if err := s.Check(); err != nil || s.Len() != table.Rows.Cols || table.Rows.Rows == 0 || !table.Rows.Valid() {
			t.Fatalf("%d×%d rows for %+v: %v", table.Rows.Rows, table.Rows.Cols, s, err)
		}
		for i, v := range table.Rows.Data {
			if j := i % table.Rows.Cols; math.IsInf(v, 0) || math.IsNaN(v) && !s.Missing || s.Kind(j) == column.Category && v > float64(len(s.Types[j].Words)) {
				t.Fatalf("%v in column %d of %+v", v, j, s)
			}
		}
		if opt.forModel() || path != "-" || s.Names == nil || !distinct(append(slices.Clone(s.Names), s.Label)) {
			return
		}
		opt.Schema, opt.Stdin, opt.NeedLabels = s, bytes.NewReader(file), table.Labels != nil
		again, err := Read[float64](t.Context(), path, opt)
		if err == nil && again.Rows.Rows == table.Rows.Rows && !cmp.Equal(again.Rows.Data, table.Rows.Data, cmpopts.EquateNaNs()) {
			t.Fatalf("by its own schema %+v, the rows %v became %v", s, table.Rows.Data, again.Rows.Data)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	const rows = 2000
	for _, c := range []struct{ name, file string }{
		{"bytes.npy", npy("|u1", "2000, 784", strings.Repeat("\x07", rows*784))},
		{"floats.npy", npy("<f4", "2000, 784", strings.Repeat(little[float32](0.5), rows*784))},
		{"pixels.csv", strings.Repeat(strings.Repeat("0,0,0,253,", 196)+"7\n", 10*rows)},
		{"floats.csv", strings.Repeat(strings.Repeat("-0.1234567,", 127)+"7\n", 10*rows)},
		{"narrow.csv", strings.Repeat("5.1,3.5,1.4,0.25,17\n", 1000*rows)},
	} {
		b.Run(c.name, func(b *testing.B) {
			path := write(b, c.name, c.file)
			b.SetBytes(int64(len(c.file)))
			for b.Loop() {
				must(Read[float32](b.Context(), path, Options{}))
			}
		})
	}
}
