package main

import (
	"compress/gzip"
	"encoding/csv"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/localcode/localcode/testkit"
)

// A build is the command line of the command as built for some processor, such
// as "qemu-aarch64-static /tmp/arm64/lpc".
type build string

func (b build) succeed(t *testing.T, line string) string {
	t.Helper()
	args := strings.Fields(string(b) + " " + line)
	var log strings.Builder
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Stderr = &log
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v: %s", cmd, err, &log)
	}
	return string(out)
}

// An answer is what a build makes of some rows, row after row.
type answer struct {
	labels                 []string
	weights, probabilities []float64
}

func (b build) apply(t *testing.T) (a answer) {
	t.Helper()
	b.succeed(t, "encode m.lpc test.csv --label-column last -o codes.npy")
	codes, _ := read(t, "codes.npy", 0)
	a.weights = codes.Data
	out := b.succeed(t, "predict m.lpc test.csv --label-column last --probabilities")
	for _, record := range testkit.Must(csv.NewReader(strings.NewReader(out)).ReadAll())[1:] {
		a.labels = append(a.labels, record[0])
		for _, p := range record[1:] {
			a.probabilities = append(a.probabilities, testkit.Must(strconv.ParseFloat(p, 64)))
		}
	}
	return a
}

// Each build in LPC_BUILDS, one to a line, trains models that all must agree on.
func TestBuildsAgree(t *testing.T) {
	var builds []build
	for line := range strings.Lines(os.Getenv("LPC_BUILDS")) {
		builds = append(builds, build(strings.TrimSpace(line)))
	}
	if len(builds) < 2 {
		t.Skip("LPC_BUILDS does not name two builds; .ci/emulate sets it")
	}
	text := testkit.Must(io.ReadAll(testkit.Must(gzip.NewReader(strings.NewReader(digits)))))
	lines := slices.Collect(strings.Lines(string(text)))
	enter(t, "train.csv", strings.Join(lines[:300], ""), "test.csv", strings.Join(lines[300:500], ""))

	// Each tolerance is twice the accuracy that package lpc promises.
	for flags, tol := range map[string]float64{
		"--precision float32 --preprocess center-l2":       2e-4,
		"--precision float64 --preprocess center":          2e-9,
		"--precision float32 --scheme lpc --components 20": 2e-4,
	} {
		for _, trainer := range builds {
			trainer.succeed(t, "train train.csv --label-column last --paper --anchors 20 --cost 10 -o m.lpc "+flags)
			want := trainer.apply(t)
			if out := builds[0].succeed(t, "eval m.lpc test.csv --label-column last"); figure(t, out, "error") > 20 {
				t.Errorf("%s, trained by %s:\n%s", flags, trainer, out)
			}
			for _, user := range builds {
				if user != trainer {
					checkAgreement(t, flags+", trained by "+string(trainer)+", used by "+string(user), user.apply(t), want, tol)
				}
			}
		}
	}
}

func checkAgreement(t *testing.T, what string, got, want answer, tol float64) {
	t.Helper()
	if !slices.Equal(got.labels, want.labels) {
		t.Errorf("%s: labels %q, want %q", what, got.labels, want.labels)
	}
	// The codes are dense, so the neighbours are the weights that are not zero.
	if !slices.EqualFunc(got.weights, want.weights, func(g, w float64) bool { return (g == 0) == (w == 0) }) {
		t.Errorf("%s: the neighbours differ", what)
	}
	testkit.Close(t, what+": weights", got.weights, want.weights, tol*max(1, slices.Max(want.weights)))
	testkit.Close(t, what+": probabilities", got.probabilities, want.probabilities, tol)
}
