package main

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem/local"
)

// countedFS is the local file system under the scheme "counted", with a count of the files opened.
type countedFS struct{ filesystem.Interface }

var opened atomic.Int64

func (fs countedFS) OpenRead(ctx context.Context, path string) (io.ReadCloser, error) {
	opened.Add(1)
	return fs.Interface.OpenRead(ctx, strings.TrimPrefix(path, "counted://"))
}

func TestMain(m *testing.M) {
	filesystem.Register("counted", func(ctx context.Context) filesystem.Interface { return countedFS{local.New(ctx)} })
	beam.Init()
	m.Run()
}

func TestPipeline(t *testing.T) {
	dir := t.TempDir()
	command(t, "go", "build", "-C", "../..", "-o", dir+string(filepath.Separator), "./cmd/lpc")
	command(t, "go", "build", "-o", dir+string(filepath.Separator), ".")
	t.Chdir(dir)
	t.Setenv("TMPDIR", dir) // Beam leaves a file there for each job
	lpc := func(t *testing.T, args ...string) {
		t.Helper()
		command(t, "./lpc", append(args, "--label-column", "first")...)
	}

	// The shards end before, at and after the end of a batch.
	rows := randomRows(4*batchRows + 50)
	writeLines(t, "all.csv", rows)
	writeLines(t, "left-0.csv", rows[:1])
	writeLines(t, "left-1.csv", rows[1:2*batchRows])
	writeLines(t, "right.csv", rows[2*batchRows:4*batchRows])
	writeLines(t, "rest.csv", rows[4*batchRows:])

	for _, scheme := range []string{"lpcs", "lpc"} { // sparse and dense
		t.Run(scheme+" matches lpc encode", func(t *testing.T) {
			modelPath := filepath.Join(dir, scheme+".lpc")
			lpc(t, "fit", "all.csv", "--scheme", scheme, "--anchors", "24", "--preprocess", "standardize", "-o", modelPath)
			lpc(t, "encode", modelPath, "all.csv", "-o", "want.svm")

			// Three branches make at least three DoFn instances, however Prism bundles.
			opened.Store(0)
			p, s := beam.NewPipelineWithRoot()
			encodeFiles(s, "counted://"+modelPath, "left-*.csv", "first", "left.svm")
			encodeFiles(s, "counted://"+modelPath, "right.csv", "first", "right.svm")
			encodeFiles(s, "counted://"+modelPath, "rest.csv", "first", "rest.svm")
			if _, err := beam.Run(t.Context(), "prism", p); err != nil {
				t.Fatal(err)
			}
			if n := opened.Load(); n != 1 {
				t.Errorf("the model was read %d times, want once", n)
			}
			got, want := sortedLines(t, "left.svm", "right.svm", "rest.svm"), sortedLines(t, "want.svm")
			if len(got) != len(rows) || len(want) != len(rows) {
				t.Fatalf("%d codes from Beam and %d from lpc, want %d", len(got), len(want), len(rows))
			}
			for i := range want {
				if got[i] != want[i] {
					t.Fatalf("got  %s\nwant %s", got[i], want[i])
				}
			}
		})
	}

	t.Run("a table as people save it, and no rows", func(t *testing.T) {
		table := []string{"\ufeffSurvey\r", "id;\"town; or city\";size\r"}
		for id := range 40 {
			table = append(table, fmt.Sprintf("%d;%s;%d,5\r", id, []string{"Oslo", "Bern", "NA"}[id%3], id%7))
		}
		writeLines(t, "table.csv", table)
		writeLines(t, "header.csv", table[:2])
		writeLines(t, "empty.csv", nil)
		lpc(t, "fit", "table.csv", "--anchors", "12", "-o", "table.lpc")
		lpc(t, "encode", "table.lpc", "table.csv", "-o", "want.svm")
		p, s := beam.NewPipelineWithRoot()
		for _, name := range []string{"table", "header", "empty"} {
			encodeFiles(s, "table.lpc", name+".csv", "first", name+".svm")
		}
		if _, err := beam.Run(t.Context(), "prism", p); err != nil {
			t.Fatal(err)
		}
		if got, want := sortedLines(t, "table.svm", "header.svm", "empty.svm"), sortedLines(t, "want.svm"); !slices.Equal(got, want) || len(got) != 40 {
			t.Errorf("got %q, want %q", got, want)
		}
	})

	lpc(t, "fit", "all.csv", "-o", "single.lpc")
	t.Run("the built program", func(t *testing.T) {
		lpc(t, "encode", "single.lpc", "all.csv", "-o", "want.svm")
		command(t, "./beam", "-model", "single.lpc", "-input", "all.csv", "-id-column", "1", "-output", "built.svm")
		got, want := sortedLines(t, "built.svm"), sortedLines(t, "want.svm")
		if !slices.Equal(got, want) || len(got) != len(rows) {
			t.Errorf("its %d lines are not the %d of lpc encode", len(got), len(want))
		}
		out, err := exec.CommandContext(t.Context(), "./beam", "-model", "single.lpc", "-input", "absent.csv").CombinedOutput()
		if err == nil || !strings.Contains(string(out), `no files matching pattern "absent.csv"`) {
			t.Errorf("without input: got %v\n%s", err, out)
		}
	})

	lpc(t, "fit", "all.csv", "--precision", "float64", "-o", "double.lpc")
	for _, test := range []struct{ name, model, input, line, want string }{
		{"NaN", "single.lpc", "bad.csv", "odd,1,2,NaN,4", `bad.csv:264: column 4: "NaN" is not a finite number`},
		{"word", "single.lpc", "bad.csv", "odd,1,two,3,4", `bad.csv:264: column 3: "two" is not a number`},
		{"short row", "single.lpc", "bad.csv", "odd,1,2", "bad.csv:264: column 4: the line has 3 columns"},
		{"no input", "single.lpc", "absent.csv", "", `no files matching pattern "absent.csv"`},
		{"no model", "absent.lpc", "all.csv", "", "model absent.lpc: open"},
		{"other precision", "double.lpc", "all.csv", "", "model double.lpc: it is float64"},
	} {
		t.Run(test.name+" fails", func(t *testing.T) {
			writeLines(t, "bad.csv", slices.Insert(slices.Clone(rows), batchRows+7, test.line))
			p, s := beam.NewPipelineWithRoot()
			encodeFiles(s, test.model, test.input, "first", "bad.svm")
			if _, err := beam.Run(t.Context(), "prism", p); err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got error %v, want it to say %s", err, test.want)
			}
		})
	}
}

// randomRows returns lines whose IDs are numbers, which lpc encode copies as labels.
func randomRows(n int) []string {
	rng := rand.New(rand.NewPCG(1, 2))
	rows := make([]string, n)
	for id := range rows {
		rows[id] = fmt.Sprintf("%d,%.3f,%.3f,%.3f,%.3f", id, rng.Float64(), rng.NormFloat64(), rng.ExpFloat64(), 100*rng.Float64())
	}
	return rows
}

func command(t *testing.T, name string, args ...string) {
	t.Helper()
	if out, err := exec.CommandContext(t.Context(), name, args...).CombinedOutput(); err != nil {
		t.Fatalf("%s %s: %v\n%s", name, args, err, out)
	}
}

func writeLines(t *testing.T, path string, lines []string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
}

func sortedLines(t *testing.T, paths ...string) (lines []string) {
	t.Helper()
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		lines = slices.AppendSeq(lines, strings.Lines(string(text)))
	}
	slices.Sort(lines)
	return lines
}
