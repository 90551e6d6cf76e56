package fuzz

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/dataset"
	"github.com/localcode/localcode/testkit"
)

// bytesAllocated returns the bytes that do allocates, garbage included.
func bytesAllocated(do func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	do()
	runtime.ReadMemStats(&after)
	return int(min(after.TotalAlloc-before.TotalAlloc, math.MaxInt))
}

// What a reader may allocate.
const (
	// Two files, each with a few buffers of 64 KiB and a decompressor, and the
	// scratch space of the regular expressions.
	readerBuffers = 2 << 20
	// A byte of text can be a cell. That is a string of 16 bytes in a slice that
	// append allocates five times over, and a line is split seven times while
	// the separator and the header are settled.
	perTextByte = 16 * 5 * 7
	// A byte of an array can be a column, with an int in a growing slice, or a
	// label, with a string in one. Either has a float64 in a row, a block and
	// the result.
	perArrayByte = 16*5 + 3*8
	// The best ratio that deflate can reach.
	deflateRatio = 1032
)

// A readMode holds the choices of a user, a few bits for each.
type readMode uint16

// The single bits. Those above them choose the label column, the format and the notation.
const (
	readPiped readMode = 1 << iota
	readGzipped
	readForModel
	readByName
	readColumn
	readFormat   = readColumn << 3
	readNotation = readFormat << 3
)

func (m readMode) options(formats ...string) (opt dataset.Options) {
	columns := []string{"", "first", "last", "none", "y"}
	opt.LabelColumn = columns[int(m%readFormat/readColumn)%len(columns)]
	opt.Format = formats[int(m%readNotation/readFormat)%len(formats)]
	notation := m / readNotation
	opt.Decimal = []column.Mark{"", "", column.Point, column.Comma}[notation%4]
	opt.Encoding = []string{"", "windows-1252", "shift_jis", "utf-16le"}[notation/4%4]
	opt.SkipMissingLabels = notation/16%2 == 1
	if m&readForModel != 0 {
		opt.Schema.Dim = 2
		if m&readByName != 0 {
			opt.Schema.Names, opt.Schema.Label = []string{"b", "a"}, "y"
		}
	}
	return opt
}

// parsedRows is what a file was found to hold.
type parsedRows struct {
	dim    int
	gaps   bool
	values []float64
	labels []string
}

// A parseCase is a data file, perhaps a label file, and a way to read them.
type parseCase struct {
	file, labels []byte
	mode         readMode
	opt          dataset.Options
}

// check reads the files within a budget of bytes. If they are accepted, the
// other way in must give the same rows.
func (c parseCase) check(t *testing.T, dir string, budget int) {
	got, used, err := c.read(t, dir)
	if c.maybeLIBSVM() {
		// The zeros that it leaves out take room: an int and a float64 for each
		// column, and the rows asked for. A bad label file hides the dimension.
		budget += 16*cmp.Or(got.dim, min(len(c.labels), 1)*check.MaxDim) + 8*cap(got.values)
	}
	// So do the cells that short rows omit, in a block and in the result.
	budget += 3 * 8 * max(0, len(got.values)-c.content())
	if c.mode&readGzipped != 0 && err != nil {
		// Room is made for as many rows as a header claims, if the file could
		// inflate to them: at worst a float64 and a label for each byte.
		budget += (8 + 16) * deflateRatio * len(gzipBytes(c.file))
	}
	if limit := readerBuffers + budget; used > limit {
		t.Fatalf("%d bytes allocated for %d of input, want at most %d (error: %v)", used, len(c.file)+len(c.labels), limit, err)
	}
	if err != nil {
		return
	}
	rows := len(got.values) / got.dim
	if rows == 0 || len(got.values) != rows*got.dim || got.labels != nil && len(got.labels) != rows || c.opt.Schema.Dim != 0 && got.dim != c.opt.Schema.Dim {
		t.Fatalf("%d values and %d labels in %d columns", len(got.values), len(got.labels), got.dim)
	}
	if slices.ContainsFunc(got.values, func(v float64) bool { return math.IsNaN(v) && !got.gaps || math.IsInf(v, 0) }) {
		t.Fatal("a value is not finite")
	}
	c.mode ^= readPiped
	if again, _, err := c.read(t, dir); err != nil || !floats.Same(again.values, got.values) || !slices.Equal(again.labels, got.labels) {
		t.Fatalf("a file and a pipe disagree (error: %v)", err)
	}
}

func (c parseCase) read(t *testing.T, dir string) (got parsedRows, used int, err error) {
	path := "-"
	if c.mode&readGzipped != 0 {
		c.file = gzipBytes(c.file)
	}
	if c.opt.Stdin = bytes.NewReader(c.file); c.mode&readPiped == 0 {
		path = filepath.Join(dir, "data")
		testkit.NoError(t, os.WriteFile(path, c.file, 0o600))
	}
	if len(c.labels) > 0 {
		c.opt.LabelFile = filepath.Join(dir, "labels")
		testkit.NoError(t, os.WriteFile(c.opt.LabelFile, c.labels, 0o600))
	}
	used = bytesAllocated(func() {
		var table *dataset.Table[float64]
		if table, err = dataset.Read[float64](t.Context(), path, c.opt); err == nil {
			got = parsedRows{table.Rows.Cols, table.Schema.Missing, table.Rows.Data, table.Labels}
		}
	})
	return got, used, err
}

// content bounds the bytes in the files once they are decompressed.
func (c parseCase) content() (size int) {
	for _, file := range [][]byte{c.file, c.labels} {
		if bytes.HasPrefix(file, []byte("\x1f\x8b")) || bytes.Contains(file, []byte("PK\x01\x02")) {
			size += deflateRatio * len(file)
		} else {
			size += len(file)
		}
	}
	return size
}

func gzipBytes(content []byte) []byte {
	var b bytes.Buffer
	z := testkit.Must(gzip.NewWriterLevel(&b, gzip.HuffmanOnly))
	testkit.Must(z.Write(content))
	_ = z.Close() // a Buffer takes everything
	return b.Bytes()
}

// FuzzTable reads delimited text, and labels from a text file.
func FuzzTable(f *testing.F) {
	for _, text := range []string{
		"1,2\n3,4\n",
		"a,b,y\n1.5,2,cat\n3,4e-2,\"d,\"\"og\"\n",
		"\ufeffTitle\r\n\r\ny;a;b\r\n猫; 1,5 ;2\r\n;;\r\n#f00;3;4,25\r\n",
		"\xff\xfe1\x00\t\x002\x00\n\x00",
		",a,b\n0,1,2\n1,3,4\n",
		"\"a\" \"b\"\n\"1\" 1 2\n\"2\" 3 4\n",
		"# a b\n1.0e+00  2.0e+00\n3 4\r5 6",
		"0,1,2\n0.5,1.5,x\n2.5,3.5,y\n",
		"1\t1,234\n2\tNaN\n3\n",
		"a,b,y\n\"1,043.84\",12%,$0.50\n\"25,649\",−3%\n(7),None,\\N\n",
		"a;b;y\n1.043,84 \x80;59:59;caf\xe9\n25.649;1:00:00;\n",
		"a\tb\ty\n\"Heroes\t1\tp\npipe 5\"\t2\tq\n",
		"a,b,y\n\"Heroes,,p\nx,None,q\npipe 5\",05:00.5,q\n",
		"a,b,y\n<1,2024-01-31 13:05:00 +0100 CET,p\n<1,NaT,q\n2,2024-01-31\n",
		strings.Repeat("a,", 999) + "b" + strings.Repeat("\n1,2", 300),
		strings.Repeat("1,", 4000) + strings.Repeat("\nx", 99), // one wide row among many short ones
	} {
		for _, mode := range []readMode{
			0, readPiped | readColumn, readGzipped | 2*readColumn, readForModel | readByName,
			7 * readNotation, 18*readNotation | 2*readColumn,
		} {
			f.Add([]byte(text), []byte(nil), uint16(mode))
		}
		f.Add([]byte(text), []byte("label\ncat\n\"a, b\"\n"), uint16(0))
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, file, labels []byte, mode uint16) {
		c := parseCase{file, labels, readMode(mode), readMode(mode).options("", "csv", "tsv", "semicolon", "space")}
		c.check(t, dir, perTextByte*c.content())
	})
}

// FuzzLIBSVM reads LIBSVM text, with a model's dimension and without.
func FuzzLIBSVM(f *testing.F) {
	for _, text := range []string{
		"+1 1:0.5 2:-3e2\n-1 2:1\n7\n",
		"# Column indices are zero-based\n3 qid:1 0:1 1:2 # note\r\n",
		"cat\t1:1\t40:2\n",
		"+1 2: 0.5\n1 1:\t1\n1.0 3:\n",
		"1 2:1 1:1\n",
		"1,2 1:nan\n",
		"1 1048576:1\n",
		"1 2000000000:1\n",
		"1 99999999999999999999:1\n",
	} {
		for _, mode := range []readMode{0, readPiped | readFormat, readGzipped, readForModel} {
			f.Add([]byte(text), uint16(mode))
		}
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, file []byte, mode uint16) {
		c := parseCase{file, nil, readMode(mode), readMode(mode).options("libsvm", "")}
		c.check(t, dir, perTextByte*c.content())
	})
}

// maybeLIBSVM reports whether the file may be read as LIBSVM.
func (c parseCase) maybeLIBSVM() bool {
	return c.opt.Format == "libsvm" || c.opt.Format == "" && libsvmEntry.Match(c.file)
}

var libsvmEntry = regexp.MustCompile(`[ \t]\d+:`)
