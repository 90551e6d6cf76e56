package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
)

// A slack is a term by which a bound in package knn allows for some error.
type slack struct {
	name         string
	file         string
	before, term string // the term, and enough of the text before it to match once
}

// instead has what stands for a term where that is not 0.
var instead = map[string]string{"max(t, -openEnd/2)": "t"}

var slacks = []slack{
	{"the rounding to integers", "scan_quantize.go", "", "step*moved"},
	{"the rounding of a query", "scan_bounds.go", "= radius+", "a.err"},
	{"the rounding of a far query", "scan_bounds.go", "", "c.maxNorm*a.err"},
	{"the rounding of a point, for a far query", "scan_bounds.go", "", "radius*c.maxError"},
	{"the rounding of a query, in the expansion", "scan_bounds.go", "bias = ", "a.err*c.maxNorm"},
	{"the rounding of a point, in the expansion", "scan_bounds.go", "a.err)*", "c.maxError"},
	{"the norm of a far query", "scan_project.go", "-", "p.errorOf(i, simd.SqDistError[T](p.centered.Cols))"},
	{"the rounding of a point", "scan_bounds.go", "reach * ", "c.maxError"},
	{"the square of a point's rounding", "scan_bounds.go", "", "b.err*b.err"},
	{"the rounding of a query, in a product", "scan_bounds.go", "-((", "a.err"},
	{"the rounding of a point, in a product", "scan_bounds.go", "c.maxNorm + ", "c.maxError"},
	{"the rounding of a score", "scan_bounds.go", "return ", "12*0x1p-24 + simd.SqDistError[T](c.Len())"},
	{"the room for rounding in a 16-bit sum", "scan_quantize.go", "181 - ", "roundingRoom"},
	{"the error of centring", "scan.go", "relativeError: ", "leastError"},
	{"the error of a short vector", "scan_project.go", "", "1.25*(leading+residual)"},
	{"the error of unit length", "scan_project.go", "+ ", "p.lengthError"},
	{"the underflow of a norm", "scan_project.go", "+ ", "1/maxFramed"},
	{"a basis that is not orthogonal", "scan_project.go", "max(greatest, ", "sum"},
	{"the shrinking of a basis", "scan_project.go", "Sqrt((1-", "shrinkage"},
	{"the margin of a box", "scan_layout.go", "widen(", "3 * err"},
	{"the query's error at a box", "scan_batch.go", "radius + ", "list.boxError"},
	{"the ends of an open box", "scan_batch.go", "", "max(t, -openEnd/2)"},
	{"the underflow of an exact distance", "scan_batch.go", "", "underflowError[float64](dim)"},
	{"the rounding of an exact cosine", "scan_batch.go", "", "4*exactError(dim)"},
	{"the error of a measured distance", "scan_candidates.go", "", "b.measuredError.at(c.distance)"},
	{"the error of a measured product", "scan_candidates.go", "return ", "relative * (1 + 2*relative)"},
	{"the rounding of a limit", "radius.go", "limit + ", "2*fp.Roundoff[T]()*math.Abs(limit)"},
}

// unless joins the package. It lets one build serve for every slack.
const unless = `package knn

import "os"

var planted = os.Getenv("PLANTED")

func unless[T float32 | float64](name string, term, instead T) T {
	if name == planted {
		return instead
	}
	return term
}
`

// buildWithSlacks writes to dir the tests of package knn, in which the variable PLANTED names a slack to leave out.
func buildWithSlacks(dir string) (tests string, err error) {
	sources := map[string][]byte{"knn/planted.go": []byte(unless)}
	for _, s := range slacks {
		file := "knn/" + s.file
		if sources[file] == nil {
			if sources[file], err = os.ReadFile(file); err != nil {
				return "", err
			}
		}
		text := []byte(s.before + s.term)
		if n := bytes.Count(sources[file], text); n != 1 {
			return "", fmt.Errorf("%s has %d places for %s, want 1", file, n, s.name)
		}
		guarded := fmt.Appendf(nil, "%sunless(%q, %s, %s)", s.before, s.name, s.term, cmp.Or(instead[s.term], "0"))
		sources[file] = bytes.Replace(sources[file], text, guarded, 1)
	}
	overlay, err := writeOverlay(dir, sources)
	if err != nil {
		return "", err
	}
	tests = filepath.Join(dir, "knn.test")
	build := exec.Command("go", "test", "-c", "-overlay="+overlay, "-vet=off", "-o", tests, "./knn")
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, out)
	}
	if report, err := (slack{}).try(tests); err == nil {
		return "", fmt.Errorf("the tests fail with every slack in place: %s", report)
	}
	return tests, nil
}

// try returns the line in which a test reports that a bound is broken without the slack.
func (s slack) try(tests string) (report []byte, err error) {
	cmd := exec.Command(tests, "-test.failfast", "-test.run=OwnDistance|ErrorsCover|BasisContracts|SumsFit")
	cmd.Env = append(os.Environ(), "PLANTED="+s.name)
	out, _ := cmd.CombinedOutput()
	if report = regexp.MustCompile(`\S.*bound broken.*`).Find(out); report == nil {
		return nil, errors.New("no test found a broken bound:\n" + string(out))
	}
	return report, nil
}
