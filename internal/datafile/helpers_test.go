package datafile

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
)

// content is all that a Reader gives.
type content struct {
	Rows      [][]float64
	Labels    []string
	Names     []string
	LabelName string
}

func readAll(path string, opt Options) (content, error) {
	r, err := Open(context.Background(), path, opt)
	if err != nil {
		return content{}, err
	}
	defer r.Close()
	c := content{Names: r.Names(), LabelName: r.LabelName()}
	for {
		row, label, err := r.Next()
		if errors.Is(err, io.EOF) {
			return c, nil
		} else if err != nil {
			return c, err
		}
		c.Rows = append(c.Rows, append([]float64(nil), row...))
		if r.Labelled() {
			c.Labels = append(c.Labels, label)
		}
	}
}

// fileCase is a file and either its content or a part of its error.
type fileCase struct {
	name   string
	file   string
	labels string // the label file, if any
	opt    Options
	want   content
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
				got, err := readAll(path, c.opt)
				switch diff := cmp.Diff(c.want, got); {
				case c.err != "" && (err == nil || !strings.Contains(err.Error(), c.err)):
					t.Errorf("%s: error %v, want one with %q", path, err, c.err)
				case c.err == "" && err != nil:
					t.Error(err)
				case c.err == "" && diff != "":
					t.Errorf("%s (-want +got):\n%s", path, diff)
				}
			}
			if left, _ := os.ReadDir(scratch); len(left) > 0 {
				t.Errorf("scratch files are left: %v", left)
			}
		})
	}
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
	first = Options{LabelColumn: "first"}
	last  = Options{LabelColumn: "last"}
)
