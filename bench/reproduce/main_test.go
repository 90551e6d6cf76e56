package main

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/localcode/localcode/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, main) }

func readPage(t *testing.T, folder, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(folder, name+".md"))
	testkit.NoError(t, err)
	return string(text)
}

// firstCell returns the mean in the first cell of the named row of a table.
func firstCell(t *testing.T, page, row string) float64 {
	t.Helper()
	match := regexp.MustCompile(`(?m)^\| ` + regexp.QuoteMeta(row) + ` \| ([0-9.]+)`).FindStringSubmatch(page)
	if match == nil {
		t.Fatalf("no row %q in\n%s", row, page)
	}
	return testkit.Must(strconv.ParseFloat(match[1], 64))
}

func TestQuickRun(t *testing.T) {
	out := t.TempDir()
	testkit.Output(t, testkit.Program(t, "--quick", "--out", out), 0)
	for _, name := range sectionNames() {
		page := readPage(t, out, name)
		if !strings.Contains(page, "±") || strings.Contains(page, "NaN") {
			t.Errorf("%s lacks results:\n%s", name, page)
		}
		for _, link := range regexp.MustCompile(`\]\((.+?)\)`).FindAllStringSubmatch(page, -1) {
			if _, err := os.Stat(filepath.Join(out, link[1])); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
	for _, m := range methods {
		if wrong := firstCell(t, readPage(t, out, "usps"), m.name); wrong > 25 {
			t.Errorf("%s gets %v%% of the digits wrong", m.name, wrong)
		}
	}
	if roll := readPage(t, out, "swiss-roll"); firstCell(t, roll, "LPC | 32") >= firstCell(t, roll, "LGC | 32") {
		t.Errorf("LPC does not reconstruct better than LGC:\n%s", roll)
	}

	// Sections share their results, but must not depend on one another.
	alone := t.TempDir()
	testkit.NoError(t, run(t.Context(), []string{"--quick", "--out", alone, "--only", "overall"}, io.Discard))
	if got, want := readPage(t, alone, "overall"), readPage(t, out, "overall"); got != want {
		t.Errorf("alone, the section gives\n%s\nbut among the others\n%s", got, want)
	}
	if files := testkit.Must(os.ReadDir(alone)); len(files) != 1 {
		t.Errorf("--only wrote %v", files)
	}
}

// digitsCommand returns the arguments that compare schemes on a file of the digits.
func digitsCommand(out, flags string) []string {
	return append([]string{"file", testkit.DigitsFile(), "--label-column", "last", "--out", out}, strings.Fields(flags)...)
}

func TestFile(t *testing.T) {
	out := t.TempDir()
	testkit.NoError(t, run(t.Context(), digitsCommand(out, "--train 15 --trials 2 --anchors 1,2 --per-class --methods lpcs,cocc"), io.Discard))
	page := readPage(t, out, "comparison")
	for _, want := range []string{"150 training and 1647 test rows", "| 1 a class | 2 a class |", "seeds 1 to 2"} {
		if !strings.Contains(page, want) {
			t.Errorf("no %q in\n%s", want, page)
		}
	}
	for _, row := range []string{"LPC-S", "C-OCC", "Linear SVM"} {
		if wrong := firstCell(t, page, row); wrong <= 0 || wrong > 20 {
			t.Errorf("%s gets %v%% of the digits wrong", row, wrong)
		}
	}
}

func TestBadArguments(t *testing.T) {
	out := t.TempDir()
	for want, args := range map[string][]string{
		"--data":       {"--out", out},
		"zip.train.gz": {"--out", out, "--data", out, "--only", "usps"},
		"--only":       {"--out", out, "--quick", "--only", "caltech"},
		"--train":      digitsCommand(out, "--train 1.5"),
		"--trials":     digitsCommand(out, "--trials 0"),
		"--anchors":    digitsCommand(out, "--anchors 10,0"),
		"--methods":    digitsCommand(out, "--methods pca"),
	} {
		if err := run(t.Context(), args, io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want an error that mentions %s", args, err, want)
		}
	}
	if files := testkit.Must(os.ReadDir(out)); len(files) != 0 {
		t.Errorf("failed runs wrote %v", files)
	}
}
