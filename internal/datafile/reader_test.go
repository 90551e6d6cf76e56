package datafile

import (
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

	"github.com/localcode/localcode/internal/kernel"
)

// countingCSV returns rows "i,-i,ci%3" from 1 on.
func countingCSV(rows int) string {
	var b strings.Builder
	for i := 1; i <= rows; i++ {
		fmt.Fprintf(&b, "%d,-%d.0,c%d\n", i, i, i%3)
	}
	return b.String()
}

func TestAppend(t *testing.T) {
	t.Run("float32", testAppend[float32])
	t.Run("float64", testAppend[float64])
}

func testAppend[T kernel.Float](t *testing.T) {
	const rows = 20000 // past the look-ahead and the line buffer
	r := open(t, "a.csv", countingCSV(rows), last)
	if _, err := r.NeedsFloat64(); err != nil {
		t.Fatal(err)
	}
	var (
		data   []T
		labels []string
		err    error
	)
	for _, step := range []struct{ limit, total int }{{0, 0}, {7, 7}, {-1, rows}, {5, rows}} {
		calls := 0
		data, labels, err = Append(t.Context(), r, data, labels, step.limit, func() { calls++ })
		if err != nil || len(data) != 2*step.total || len(labels) != step.total || calls == 0 {
			t.Fatalf("limit %d: %d values, %d labels, %d reports, error %v", step.limit, len(data), len(labels), calls, err)
		}
		if want := fmt.Sprintf("a.csv:%d", step.total); step.total > 0 && !strings.HasSuffix(r.at.String(), want) {
			t.Errorf("at %s, want %s", r.at.String(), want)
		}
	}
	for i := range rows {
		if v := T(i + 1); data[2*i] != v || data[2*i+1] != -v || labels[i] != fmt.Sprint("c", (i+1)%3) {
			t.Fatalf("row %d is %v, %q", i, data[2*i:2*i+2], labels[i])
		}
	}
	if done, total := r.Progress(); done != total || total <= 0 {
		t.Errorf("progress is %d of %d at the end", done, total)
	}
}

func TestAppendSizesOnce(t *testing.T) {
	r := open(t, "a.npy", sixNPY, Options{})
	data, labels, err := Append[float32](t.Context(), r, nil, nil, -1, nil)
	if err != nil || len(data) != 6 || cap(data) != 6 || labels != nil || r.data.rows != 2 {
		t.Errorf("got %v of capacity %d, labels %v, error %v", data, cap(data), labels, err)
	}
	if want := "a.npy: row 1"; !strings.HasSuffix(r.at.String(), want) {
		t.Errorf("at %s, want %s", r.at.String(), want)
	}
}

func TestAppendErrors(t *testing.T) {
	for file, want := range map[string]string{
		"a,1,3.4028235e38\nb,2,1e39\n":                                            ":2: column 3: 1e+39 is too large for float32",
		strings.Repeat("1 1000000:1\n", 1000):                                     "too many to hold",
		npy("<f8", "2000000000, 1000", strings.Repeat("\x00", 8000)+"some bytes"): "cut short",
	} {
		r, err := Open(context.Background(), "-", Options{LabelColumn: "first", Stdin: strings.NewReader(file)})
		if err == nil {
			_, _, err = Append[float32](t.Context(), r, nil, nil, -1, nil)
			r.Close()
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one with %q", err, want)
		}
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Open(ctx, write(t, "a.svm", "1 1:1\n"), Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("Open: error %v", err)
	}
	if _, _, err := Append[float64](ctx, open(t, "a.npy", sixNPY, Options{}), nil, nil, -1, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("Append: error %v", err)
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

func TestErrorFollowsTheRowsBeforeIt(t *testing.T) {
	r := open(t, "a.csv", "1,2\n3,\n5,6\n", Options{})
	_, bad := r.NeedsFloat64()
	if row, _, err := r.Next(); bad == nil || err != nil || !slices.Equal(row, []float64{1, 2}) {
		t.Fatalf("looking ahead gave %v, then Next gave %v, %v", bad, row, err)
	}
	for range 2 {
		if _, _, err := r.Next(); !errors.Is(err, bad) {
			t.Errorf("error %v, want %v", err, bad)
		}
	}
}

func TestNextDoesNotAllocate(t *testing.T) {
	for name, file := range map[string]string{
		"a.npy":      npy("<f4", "2000, 3", strings.Repeat(little[float32](7, 1, 2), 2000)),
		"a.bvecs":    strings.Repeat(little[int32](3)+"abc", 2000),
		"a.bvecs.gz": gzipped(strings.Repeat(little[int32](3)+"abc", 2000)),
		"a.csv":      strings.Repeat("cat,1,2.5\n", 2000),
		"a.svm":      strings.Repeat("cat 1:1 2:2.5\n", 2000),
	} {
		r := open(t, name, file, first)
		allocs := testing.AllocsPerRun(1000, func() {
			if _, _, err := r.Next(); err != nil {
				t.Fatal(err)
			}
		})
		if allocs != 0 || r.Dim() != 2 {
			t.Errorf("%s: %v allocations a row of %d features", name, allocs, r.Dim())
		}
	}
}

func TestPublicData(t *testing.T) {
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

// FuzzReader checks that any bytes give finite rows or an error that names the input.
func FuzzReader(f *testing.F) {
	for i, file := range []string{
		sixNPY, gzipped(sixNPY), fortran(">f2", "1, 3, 1", sixBytes), npz("X", sixNPY, "y", npy("<U1", "2,", little('a', 'b'))),
		"\x00\x00\x08\x02" + big[int32](2, 3) + sixBytes, little[int32](1, 0),
		"Title\n,a,label\n0,1.5,\"p\"\n1,2,q\n", "# a b\n1,5 2\n", "\"a\"\n\"1\";2\n", "0,1,2\n1.0,2,3\n", "1 qid:1 1:2 3:4 # c\n",
	} {
		f.Add([]byte(file), uint8(0), uint8(i))
	}
	formats, columns := append([]string{""}, Formats()...), []string{"", "first", "last", "none", "a"}
	labelled := write(f, "a.npy", sixNPY)
	f.Fuzz(func(t *testing.T, file []byte, format, choice uint8) {
		opt := Options{Format: formats[int(format)%len(formats)], LabelColumn: columns[int(choice)%len(columns)], Stdin: bytes.NewReader(file)}
		path := "-"
		switch choice / 64 {
		case 1:
			opt.Dim, opt.Names, opt.LabelName = len(abc), abc, "label"
		case 2:
			path, opt = labelled, Options{LabelFile: "-", Stdin: opt.Stdin}
		}
		r, err := Open(context.Background(), path, opt)
		if err == nil {
			defer r.Close()
		}
		for n := 0; err == nil && n < 100; n++ {
			var row []float64
			if row, _, err = r.Next(); err == nil && (len(row) != r.Dim() || count(row, finite) != len(row)) {
				t.Fatalf("row %v of %d features", row, r.Dim())
			}
		}
		if err != nil && err != io.EOF && (errors.Is(err, io.EOF) || !strings.Contains(err.Error(), "stdin")) { //nolint:errorlint // a wrapped io.EOF would pass for success
			t.Fatalf("error %q", err)
		}
	})
}

func BenchmarkAppend(b *testing.B) {
	const rows = 2000
	for _, c := range []struct{ name, file string }{
		{"bytes.npy", npy("|u1", "2000, 784", strings.Repeat("\x07", rows*784))},
		{"floats.npy", npy("<f4", "2000, 784", strings.Repeat(little[float32](0.5), rows*784))},
		{"pixels.csv", strings.Repeat(strings.Repeat("0,0,0,253,", 196)+"7\n", rows)},
		{"floats.csv", strings.Repeat(strings.Repeat("-0.1234567,", 127)+"7\n", rows)},
	} {
		b.Run(c.name, func(b *testing.B) {
			path := write(b, c.name, c.file)
			b.SetBytes(int64(len(c.file)))
			for b.Loop() {
				r := must(Open(context.Background(), path, Options{}))
				if _, _, err := Append[float32](b.Context(), r, nil, nil, -1, nil); err != nil {
					b.Fatal(err)
				}
				r.Close()
			}
		})
	}
}
