package codefile

import (
	"archive/zip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/testkit"
)

// create returns a writer over three anchors. When the test ends, it checks
// that the output is the only file in its directory.
func create[T kernel.Float](t *testing.T, name string) (w *Writer[T], path string) {
	dir := t.TempDir()
	path = filepath.Join(dir, name)
	f := testkit.Must(os.Create(path))
	w = testkit.Must(NewWriter[T](f, path, 3))
	t.Cleanup(func() {
		if err := errors.Join(w.Close(), w.Close(), f.Close()); err != nil {
			t.Error(err)
		}
		if files := testkit.Must(os.ReadDir(dir)); len(files) != 1 {
			t.Errorf("the directory holds %v", files)
		}
	})
	return w, path
}

// sample writes a sparse row, a dense row and a row of zeros.
func sample[T kernel.Float](t *testing.T, name string) string {
	w, path := create[T](t, name)
	err := errors.Join(
		w.Write([]int32{2, 0}, []T{0.1, 0.9}, "+1"),
		w.Write(nil, []T{0, -2, 3}, ""),
		w.Write([]int32{-1}, []T{0}, "7"),
		w.Finish(),
	)
	if err != nil {
		t.Fatal(err)
	}
	if w.Write(nil, []T{1, 2, 3}, "") == nil {
		t.Error("a row was accepted after Finish")
	}
	return path
}

// npy spells out the file that NumPy would write.
func npy[E any](descr, shape string, elements ...E) string {
	dict := "{'descr': '" + descr + "', 'fortran_order': False, 'shape': " + shape + ", }"
	return "\x93NUMPY\x01\x00\x76\x00" + dict + strings.Repeat(" ", 0x75-len(dict)) + "\n" +
		string(testkit.Must(binary.Append(nil, binary.LittleEndian, elements)))
}

func TestFormats(t *testing.T) {
	t.Run("float32", func(t *testing.T) { testFormats[float32](t, "<f4") })
	t.Run("float64", func(t *testing.T) { testFormats[float64](t, "<f8") })
}

func testFormats[T kernel.Float](t *testing.T, descr string) {
	got := map[string]string{
		"npy": string(testkit.Must(os.ReadFile(sample[T](t, "a.NPY")))),
		"svm": string(testkit.Must(os.ReadFile(sample[T](t, "a.svm")))),
	}
	z := testkit.Must(zip.OpenReader(sample[T](t, "a.npz")))
	defer z.Close()
	for _, f := range z.File {
		got[f.Name] = string(testkit.Must(fs.ReadFile(z, f.Name)))
	}
	want := map[string]string{
		"npy":         npy[T](descr, "(3, 3)", 0.9, 0, 0.1, 0, -2, 3, 0, 0, 0),
		"svm":         "+1 1:0.9 3:0.1\n0 2:-2 3:3\n7\n",
		"format.npy":  npy[byte]("|S3", "()", 'c', 's', 'r'),
		"shape.npy":   npy[int64]("<i8", "(2,)", 3, 3),
		"data.npy":    npy[T](descr, "(4,)", 0.9, 0.1, -2, 3),
		"indices.npy": npy[int32]("<i4", "(4,)", 0, 2, 1, 2),
		"indptr.npy":  npy[int64]("<i8", "(4,)", 0, 2, 4, 4),
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestWordLabels(t *testing.T) {
	// The numbers must not change, or files from different runs would disagree.
	lines := map[string]string{"dog": "1167159165 1:1 # dog\n", "a: b": "1172600810 1:1 # a%3A b\n"}
	for _, order := range [][]string{{"dog", "a: b", "dog"}, {"a: b", "dog"}} {
		w, path := create[float32](t, "a.svm")
		want := ""
		for _, label := range order {
			if err := w.Write([]int32{0}, []float32{1}, label); err != nil {
				t.Fatal(err)
			}
			want += lines[label]
		}
		if err := w.Finish(); err != nil {
			t.Fatal(err)
		}
		if got := string(testkit.Must(os.ReadFile(path))); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}

	w, _ := create[float32](t, "a.svm")
	err := errors.Join(w.Write([]int32{}, nil, "plumless"), w.Write([]int32{}, nil, "buckeroo"))
	if err == nil || !strings.Contains(err.Error(), "would both be written") {
		t.Errorf("two words with one checksum gave the error %v", err)
	}
}

func TestBadRows(t *testing.T) {
	for _, c := range []struct {
		index  []int32
		weight []float64
		want   string
	}{
		{nil, []float64{1}, "row 0: 1 weights for 3 anchors"},
		{[]int32{3}, []float64{1}, "anchor 3 is not among the 3"},
		{[]int32{1, 0, 1}, []float64{1, 2, 3}, "anchor 1 has two weights"},
		{[]int32{2}, []float64{math.NaN()}, "anchor 2 has the weight NaN"},
	} {
		w, _ := create[float64](t, "a.npz")
		for _, err := range []error{w.Write(c.index, c.weight, ""), w.Finish()} {
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("error %v, want one with %q", err, c.want)
			}
		}
	}
}

// fullDisk fails every write.
type fullDisk struct{ io.Seeker }

var errFull = errors.New("disk full")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestWriteFailure(t *testing.T) {
	for _, name := range []string{"a.npy", "a.npz", "a.svm"} {
		w := testkit.Must(NewWriter[float32](fullDisk{}, filepath.Join(t.TempDir(), name), 1))
		if err := errors.Join(w.Write(nil, []float32{1}, ""), w.Finish(), w.Close()); !errors.Is(err, errFull) {
			t.Errorf("%s: error %v", name, err)
		}
	}
}

func TestWriteDoesNotAllocate(t *testing.T) {
	index, weight := []int32{2, 0}, []float32{0.25, 0.75}
	for _, name := range []string{"a.npy", "a.npz", "a.svm"} {
		w, _ := create[float32](t, name)
		allocs := testing.AllocsPerRun(10000, func() {
			if err := w.Write(index, weight, "cat"); err != nil {
				t.Fatal(err)
			}
		})
		if allocs != 0 {
			t.Errorf("%s: %v allocations a row", name, allocs)
		}
	}
}

func ExampleCheck() {
	fmt.Println(Check("codes.npz"))
	fmt.Println(Check("codes.csv"))
	// Output:
	// <nil>
	// codes.csv: the name must end in .npy (dense), .npz (SciPy sparse) or .svm (LIBSVM)
}

func TestSubnormalWeightsAreLeftOut(t *testing.T) {
	w, path := create[float64](t, "a.svm")
	testkit.NoError(t, errors.Join(w.Write([]int32{0, 1}, []float64{1.6e-308, 1}, "1"), w.Finish()))
	if got := string(testkit.Must(os.ReadFile(path))); got != "1 2:1\n" {
		t.Errorf("got %q", got)
	}
}
