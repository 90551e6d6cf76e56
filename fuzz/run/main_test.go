package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/localcode/localcode/testkit"
)

const toy = `package toy

import "testing"

func FuzzSound(f *testing.F) { f.Fuzz(func(*testing.T, []byte) {}) }

func FuzzFaulty(f *testing.F) {
	f.Fuzz(func(t *testing.T, data []byte) {
		if len(data) > 0 {
			t.Fail()
		}
	})
}
`

func TestMain(m *testing.M) { testkit.Main(m, main) }

func TestCampaign(t *testing.T) {
	c := campaign{root: t.TempDir(), workers: 1, each: time.Minute}
	for name, text := range map[string]string{"go.mod": "module toy\n", "toy_test.go": toy} {
		if err := os.WriteFile(filepath.Join(c.root, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var out strings.Builder
	if c.pattern = "Absent"; c.run(t.Context(), &out) == nil {
		t.Error("no error without a target")
	}

	c.pattern = "Faulty"
	for _, input := range []string{"new", "kept"} {
		err := c.run(t.Context(), &out)
		if err == nil {
			t.Fatalf("no error for a %s input", input)
		}
		if _, missing := os.Stat(strings.TrimPrefix(err.Error(), "FuzzFaulty fails on ")); missing != nil {
			t.Errorf("%q does not name the %s input", err, input)
		}
	}

	t.Chdir(c.root)
	sound := testkit.Program(t, "-targets", "Sound", "-time", "100ms", "-workers", "1")
	if text := testkit.Output(t, sound, 0); !strings.Contains(text, "== FuzzSound") {
		t.Errorf("the target did not run:\n%s", text)
	}
	testkit.Output(t, testkit.Program(t, "-targets", "Absent"), 1)
}

func TestTimeUpIsNoFinding(t *testing.T) {
	for message, want := range map[string]bool{
		"context deadline exceeded": true,
		"--- FAIL: FuzzToy (0.00s)\n        toy_test.go:9: context deadline exceeded": false,
		"fuzzing process hung or terminated unexpectedly: exit status 2":              false,
	} {
		if got := timeUp.MatchString("--- FAIL: FuzzToy (30.05s)\n    " + message + "\nFAIL\n"); got != want {
			t.Errorf("%q: got %v", message, got)
		}
	}
}
