package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/localcode/localcode/testkit"
)

// These benchmarks dictate their own results, so no clock is involved.
const fixture = `package bench

import "testing"

func BenchmarkFixed(b *testing.B) {
	for name, cost := range map[string][2]float64{%s} {
		b.Run(name, func(b *testing.B) {
			b.ReportMetric(cost[0], "ns/op")
			b.ReportMetric(cost[1], "allocs/op")
		})
	}
}
`

func TestMain(m *testing.M) { testkit.Main(m, main) }

func TestCommand(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	// A git hook that runs the tests points these at the real repository.
	for _, name := range []string{"GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"} {
		t.Setenv(name, "")
		testkit.NoError(t, os.Unsetenv(name))
	}
	t.Chdir(t.TempDir())
	git := func(args ...string) string { return string(testkit.Must(output(t.Context(), ".", "git", args...))) }
	write := func(costs string) {
		testkit.NoError(t, os.WriteFile("bench/fixed_test.go", fmt.Appendf(nil, fixture, costs), 0o666))
	}
	testkit.NoError(t, os.Mkdir("bench", 0o777))
	testkit.NoError(t, os.WriteFile("go.mod", []byte("module fixture\n"), 0o666))
	write(`"n=1": {100, 0}, "n=10": {100, 0}, "f(x)/a+b": {100, 0}, "gone": {1, 0}`)
	git("init")
	git("add", ".")
	git("-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false", "commit", "-m", "Start")
	write(`"n=1": {100, 0}, "n=10": {120, 0}, "f(x)/a+b": {100, 1}, "added": {1, 0}`)
	status := git("status", "--porcelain", "--ignored")

	for _, test := range []struct {
		args   string
		status int
		want   []string // patterns of the output and the error
	}{
		{"-bench Fixed HEAD", 1, []string{
			`n=1 .* ok\n`, `n=10 .*\+20\.0%.* SLOWER`, `a\+b .*0 → 1 +ALLOCATES`, `gone +ONLY IN OLD`, `added +ONLY IN NEW`,
			`regress: .*1 slower, 1 with more allocations, 2 on one side only`,
		}},
		{"-bench Fixed/n= -cpu 2 HEAD HEAD", 0, []string{`n=10 .* ok\n`}},
		{"-bench Fixed/n=10|Fixed/gone -threshold 25 -allow-unmatched HEAD", 0, []string{`ONLY IN OLD`}},
		{"-bench Nothing HEAD", 2, []string{`regress: no benchmark on both sides`}},
		{"missing", 2, []string{`regress: revision missing`}},
	} {
		out := t.TempDir()
		args := append([]string{"-o", out, "-rounds", "8", "-benchtime", "1ns"}, strings.Fields(test.args)...)
		text := testkit.Output(t, testkit.Program(t, args...), test.status)
		for _, pattern := range test.want {
			if !regexp.MustCompile(pattern).MatchString(text) {
				t.Errorf("%s: no %q in\n%s", test.args, pattern, text)
			}
		}
		if test.status == 1 {
			if saved := readResults(t, filepath.Join(out, "new.txt")); len(saved) != 3*8 {
				t.Errorf("%s: saved %d results, want 3 benchmarks of 8 rounds", test.args, len(saved))
			}
		}
	}
	if got := git("status", "--porcelain", "--ignored"); got != status {
		t.Errorf("the working tree went from %q to %q", status, got)
	}
}

func TestBadOptions(t *testing.T) {
	for _, args := range []string{"", "a b c", "a -rounds 3", "-rounds 0 a", "-cpu 0 a", "-benchtime 0s a", "-threshold -1 a", "-threshold NaN a"} {
		if _, err := parseOptions(strings.Fields(args), io.Discard); err == nil {
			t.Errorf("accepted %q", args)
		}
	}
}
