package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/dataset"
	"github.com/localcode/localcode/lpc/scheme"
	"github.com/localcode/localcode/testkit"
)

// enter makes a directory with the given names and contents the current one.
func enter(t *testing.T, files ...string) {
	t.Chdir(t.TempDir())
	for i := 0; i < len(files); i += 2 {
		testkit.NoError(t, os.WriteFile(files[i], []byte(files[i+1]), 0o666))
	}
}

// skipIfShort skips a slow test that starts no goroutines beyond those that quicker tests start.
func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("slow")
	}
}

// linear spares a test that is not about training the search for settings.
const linear = " --anchors 1"

func execute(ctx context.Context, in io.Reader, line string) (status int, out, log string) {
	var stdout, stderr strings.Builder
	status = run(ctx, strings.Fields(line), &console{in: in, out: &stdout, log: &stderr})
	return status, stdout.String(), stderr.String()
}

// succeed runs a command line that must work.
func succeed(t *testing.T, line string) (out, log string) {
	t.Helper()
	status, out, log := execute(t.Context(), nil, line)
	if status != 0 {
		t.Fatalf("lpc %s: status %d: %s", line, status, log)
	}
	return out, log
}

func match(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, p := range patterns {
		if !regexp.MustCompile(p).MatchString(text) {
			t.Errorf("no %q in:\n%s", p, text)
		}
	}
}

// figure returns the number that follows a name in a report.
func figure(t *testing.T, text, name string) float64 {
	t.Helper()
	found := regexp.MustCompile(name + ` +([\d.]+)`).FindStringSubmatch(text)
	if found == nil {
		t.Fatalf("no %q in:\n%s", name, text)
	}
	return testkit.Must(strconv.ParseFloat(found[1], 64))
}

func read(t *testing.T, path string, dim int) (blas.Matrix[float64], []string) {
	table := testkit.Must(dataset.Read[float64](t.Context(), path, dataset.Options{Schema: column.Schema{Dim: dim}}))
	return table.Rows, table.Labels
}

func snapshot() (files []string) {
	for _, entry := range testkit.Must(os.ReadDir(".")) {
		files = append(files, entry.Name(), string(testkit.Must(os.ReadFile(entry.Name()))))
	}
	return files
}

const sixAnchors = "0,0\n2,0\n0,1\n3,2\n-1,3\n5,5\n"

func TestDemo(t *testing.T) {
	skipIfShort(t)
	enter(t)
	out, _ := succeed(t, "demo")
	match(t, out, "1797", "kernel +"+string(kernel.Active()), `[1-9]\d* rows/s`)
	if e := figure(t, out, "reconstruction error"); e < 0.1 || e > 0.4 {
		t.Errorf("reconstruction error %v", e)
	}
	if e := figure(t, out, "classification error"); e > 3 {
		t.Errorf("classification error %v%%", e)
	}
}

func TestHelpAndVersion(t *testing.T) {
	for line, want := range map[string]string{
		"": "lpc demo", "--help": "lpc demo", "--version": "^lpc .* kernel\n$",
		"fit --help": "lpc fit .*-o", "encode --help": "lpc encode .*-o", "info --help": "lpc info model",
		"train --help": "lpc train .*--paper", "predict --help": "lpc predict model", "eval --help": "lpc eval model",
	} {
		out, _ := succeed(t, line)
		match(t, out, want)
	}
}

func TestKnownCodes(t *testing.T) {
	enter(t, "anchors.csv", sixAnchors, "x.csv", "7,1.25,0.5\n")
	for flags, want := range map[string][]float64{
		"--nearest 4":                      {0.267054442, 0.281048296, 0.241262053, 0.210635209, 0, 0},
		"--nearest 4 --full-degrees":       {0.267652849, 0.295205810, 0.221754655, 0.215386685, 0, 0},
		"--scheme lpc --precision float64": {0.235985333, 0.298668771, 0.204237422, 0.280119942, 0.028326683, -0.047338150},
	} {
		succeed(t, "fit anchors.csv --anchors-file anchors.csv --graph-neighbors 2 -o m.lpc "+flags)
		out, _ := succeed(t, "info m.lpc")
		match(t, out, "anchors +6\n", "lambda +1.75\n", "bandwidth 5")
		for _, name := range []string{"codes.npy", "codes.svm"} {
			_, log := succeed(t, "encode m.lpc x.csv --label-column first -o "+name)
			match(t, log, "1 rows × 2 features, with labels")
			codes, labels := read(t, name, 6)
			testkit.Close(t, flags, codes.Data, want, 1e-6)
			if name == "codes.svm" && !slices.Equal(labels, []string{"7"}) {
				t.Errorf("labels %q", labels)
			}
		}
	}
}

func TestEveryScheme(t *testing.T) {
	skipIfShort(t)
	enter(t, "pets.csv", pets("a", "b", "c"))
	for _, name := range scheme.Names() {
		out, _ := succeed(t, "fit pets.csv --label-column kind --anchors 6 -o m.lpc --scheme "+string(name))
		match(t, out, "scheme +"+string(name)+"\n")
		succeed(t, "encode m.lpc pets.csv -o codes.npz")
		succeed(t, "train pets.csv --label-column kind --preprocess center --anchors 6 --cost 100 -o m.lpc --scheme "+string(name))
		out, _ = succeed(t, "eval m.lpc pets.csv")
		match(t, out, "error 0.00%")
	}
	out, _ := succeed(t, "fit pets.csv --label-column kind --scheme llc --all-anchors --sigma 3 --anchors-per-class 2 --learn-anchors 2 -o m.lpc")
	match(t, out, "anchors +6\nsigma +3\n")
}

func TestOffsetDataGetsFloat64(t *testing.T) {
	enter(t, "x.csv", "1700000000.5\n1700000001.5\n1700000000.75\n")
	out, _ := succeed(t, "fit x.csv --anchors 3 -o m.lpc")
	match(t, out, "float64", "anchors +3\n")
}

// More rows than one block, from standard input, must equal those of a file.
func TestEncodeStreams(t *testing.T) {
	enter(t, "digits.csv.gz", digits)
	succeed(t, "fit digits.csv.gz --label-column last --preprocess center-l2 --anchors 20 -o m.lpc")
	succeed(t, "encode m.lpc digits.csv.gz --label-column last -o once.npy")
	if status, _, log := execute(t.Context(), strings.NewReader(strings.Repeat(digits, 3)), "encode m.lpc - --label-column last -o thrice.npy"); status != 0 {
		t.Fatal(log)
	}
	once, _ := read(t, "once.npy", 20)
	thrice, _ := read(t, "thrice.npy", 20)
	testkit.Close(t, "codes", thrice.Data, slices.Repeat(once.Data, 3), 0)
}

func TestFailureChangesNoFile(t *testing.T) {
	many := strings.Repeat("1,2\n", 5000)
	enter(t, "x.csv", sixAnchors, "old.npz", "old", "old.lpc", "old", "nan.csv", many+"1,nan\n", "typo.csv", many+"1,two\n", "wide.csv", "1,2,3,4\n",
		"close.csv", "0,0\n1e-6,0\n0,1e-6\n", "far.csv", many+"3e38,0\n")
	succeed(t, "fit x.csv -o m.lpc")
	succeed(t, "fit close.csv -o close.lpc")
	before := snapshot()
	for line, want := range map[string]string{
		"encode m.lpc nan.csv -o old.npz":                  "nan.csv:5001: column 2",
		"encode m.lpc nan.csv -o new.npy":                  "nan.csv:5001: column 2",
		"encode close.lpc far.csv -o new.svm":              "far.csv:5001: .*too far",
		"encode m.lpc wide.csv -o old.npz":                 "wide.csv.*4.*2",
		"encode m.lpc x.csv -o codes.txt":                  `\.npy`,
		"encode m.lpc x.csv -o missing/codes.npy":          "cannot write missing",
		"encode x.csv m.lpc -o old.npz":                    "x.csv: not a localcode model",
		"info missing.lpc":                                 "missing.lpc",
		"fit typo.csv -o old.lpc":                          "typo.csv:5001: column 2",
		"fit x.csv -o old.lpc --sigma 1":                   "lpcs has no sigma",
		"fit x.csv -o old.lpc --scheme cocc":               "labels are needed",
		"fit x.csv -o x.csv":                               "overwrite",
		"fit x.csv -o old.lpc --anchors 0":                 "--anchors is 0",
		"fit x.csv -o old.lpc --nearest 0":                 "--nearest is 0",
		"fit x.csv -o old.lpc --lambda -1":                 "lambda is -1",
		"fit x.csv -o old.lpc --lambda NaN":                "lambda is NaN",
		"fit x.csv -o old.lpc --workers -2":                "--workers",
		"fit x.csv -o old.lpc --scheme pca":                "scheme is \"pca\"",
		"fit x.csv -o old.lpc --anchors-file wide.csv":     "--anchors-file",
		"fit x.csv -o old.lpc --scheme lpc --anchors 5000": "at most 4096",
		"fit x.csv": "--output",
	} {
		status, out, log := execute(t.Context(), nil, line)
		if match(t, log, want); status == 0 || out != "" {
			t.Errorf("lpc %s: status %d, output %q", line, status, out)
		}
	}
	if after := snapshot(); !slices.Equal(after, before) {
		t.Errorf("the files changed: %.40q", after)
	}
}

// An interrupter is endless rows, which cancels its context after a megabyte.
type interrupter struct {
	cancel func()
	sent   int
}

func (r *interrupter) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = "1,2\n"[(r.sent+i)%4]
	}
	if r.sent += len(p); r.sent > 1<<20 {
		r.cancel()
	}
	return len(p), nil
}

func TestInterruptionChangesNoFile(t *testing.T) {
	enter(t, "x.csv", sixAnchors, "old.npz", "old")
	succeed(t, "fit x.csv --nearest 2 -o m.lpc")
	before := snapshot()
	for _, line := range []string{"encode m.lpc - -o old.npz", "encode m.lpc - -o new.npy", "fit - -o m.lpc"} {
		ctx, cancel := context.WithCancel(t.Context())
		if status, _, log := execute(ctx, &interrupter{cancel: cancel}, line); status != interrupted {
			t.Errorf("lpc %s: status %d: %s", line, status, log)
		}
		cancel()
	}
	if after := snapshot(); !slices.Equal(after, before) {
		t.Errorf("the files changed: %.40q", after)
	}
}

func TestDataSets(t *testing.T) {
	skipIfShort(t)
	folder := testkit.DataFolder(t)
	for file, shape := range map[string]string{
		"usps/zip.test.gz --label-column first":       "2007 rows × 256",
		"mnist/t10k-images-idx3-ubyte.gz":             "10000 rows × 784",
		"letter/test.csv --label-column first":        "4000 rows × 16",
		"pendigits/pendigits.tes --label-column last": "3498 rows × 16",
		"sift/base.bvecs":                             "10000 rows × 128",
		"sift/query.fvecs":                            "100 rows × 128",
		"chars74k/images.npy":                         "7705 rows × 64",
	} {
		enter(t)
		testkit.NoError(t, os.Symlink(folder, "data"))
		path := filepath.Join("data", file)
		_, fitLog := succeed(t, fmt.Sprintf("fit %s --anchors 12 -o m.lpc", path))
		_, encodeLog := succeed(t, fmt.Sprintf("encode m.lpc %s -o codes.npz", path))
		match(t, fitLog, shape)
		match(t, encodeLog, shape, "× 12 anchors")
	}
}

func TestL2EncodesDirections(t *testing.T) {
	enter(t, "x.csv", "3,4\n300,400\n1,0\n0,2\n-1,1\n4,5\n")
	out, _ := succeed(t, "fit x.csv --preprocess l2 --anchors 3 -o m.lpc")
	match(t, out, "preprocessing +l2\n")
	succeed(t, "encode m.lpc x.csv -o codes.npy")
	codes, _ := read(t, "codes.npy", 3)
	testkit.Close(t, "codes", codes.Row(1), codes.Row(0), 1e-4)
}
