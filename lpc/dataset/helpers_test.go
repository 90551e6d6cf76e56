package dataset

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/localcode/localcode/lpc/column"
)

// parsed is all that a file gives.
type parsed struct {
	Rows      [][]float64
	Labels    []string
	Names     []string
	LabelName string
	Types     []column.Type
}

func readAll(path string, opt Options) (parsed, error) {
	t, err := Read[float64](context.Background(), path, opt)
	if err != nil {
		return parsed{}, err
	}
	p := parsed{Rows: slices.Collect(slices.Chunk(t.Rows.Data, t.Rows.Cols)), Labels: t.Labels}
	if !opt.forModel() {
		p.Names, p.LabelName, p.Types = t.Schema.Names, t.Schema.Label, t.Schema.Types
	}
	return p, nil
}

func forModel(dim int) Options { return Options{Schema: column.Schema{Dim: dim}} }

func forNames(label string, names ...string) Options {
	return Options{Schema: column.Schema{Dim: len(names), Names: names, Label: label}}
}

// fileCase is a file, and either its content or a part of its error.
type fileCase struct {
	name   string
	file   string
	labels string // the label file, if any
	opt    Options
	want   parsed
	note   string // a part of what is logged
	err    string
}

// run reads each case as a plain file, gzipped, and from a pipe that gives one
// byte at a time.
func run(t *testing.T, cases []fileCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			scratch := t.TempDir()
			if c.labels != "" {
				c.opt.LabelFile = write(t, "labels", c.labels)
			}
			paths := []string{write(t, "data", c.file), write(t, "data.gz", gzipped(c.file)), "-"}
			t.Setenv("TMPDIR", scratch)
			for _, path := range paths {
				c.opt.Stdin = iotest.OneByteReader(strings.NewReader(c.file))
				notes := ""
				c.opt.Log, c.opt.Live = func(note string) { notes += note + "\n" }, true
				got, err := readAll(path, c.opt)
				switch diff := cmp.Diff(c.want, got, cmpopts.EquateNaNs()); {
				case c.err != "" && (err == nil || !strings.Contains(err.Error(), c.err)):
					t.Errorf("%s: error %v, want one with %q", path, err, c.err)
				case c.err == "" && err != nil:
					t.Error(err)
				case c.err == "" && diff != "":
					t.Errorf("%s (-want +got):\n%s", path, diff)
				case !strings.Contains(notes, c.note):
					t.Errorf("%s: notes %q, want one with %q", path, notes, c.note)
				}
			}
			if left, _ := os.ReadDir(scratch); len(left) > 0 {
				t.Errorf("scratch files are left: %v", left)
			}
		})
	}
}

// slow runs a test beside the other slow ones, or skips it under -short.
func slow(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("slow")
	}
	t.Parallel()
}

func write(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func open(t testing.TB, name, text string, opt Options) *Reader {
	t.Helper()
	r, err := Open(context.Background(), write(t, name, text), opt)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	return r
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func gzipped(s string) string {
	var b bytes.Buffer
	z := gzip.NewWriter(&b)
	must(io.WriteString(z, s))
	z.Close()
	return b.String()
}

func little[E any](values ...E) string {
	return string(must(binary.Append(nil, binary.LittleEndian, values)))
}

func big[E any](values ...E) string {
	return string(must(binary.Append(nil, binary.BigEndian, values)))
}

func npyFile(version byte, dict, elements string) string {
	length := little(uint32(len(dict) + 1))
	if version == 1 {
		length = length[:2]
	}
	return npyMagic + string([]byte{version, 0}) + length + dict + "\n" + elements
}

func npy(descr, shape, elements string) string {
	return npyFile(1, fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", descr, shape), elements)
}

func fortran(descr, shape, elements string) string {
	return npyFile(1, fmt.Sprintf("{'descr': '%s', 'fortran_order': True, 'shape': (%s), }", descr, shape), elements)
}

// npz deflates pairs of a key and an npy file.
func npz(pairs ...string) string {
	var b bytes.Buffer
	z := zip.NewWriter(&b)
	for i := 0; i < len(pairs); i += 2 {
		must(io.WriteString(must(z.Create(pairs[i]+".npy")), pairs[i+1]))
	}
	z.Close()
	return b.String()
}

var (
	first = Options{LabelColumn: "first", NeedLabels: true}
	last  = Options{LabelColumn: "last", NeedLabels: true}
)
