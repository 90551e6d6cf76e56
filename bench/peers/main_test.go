package main

import (
	"strings"
	"testing"

	"github.com/localcode/localcode/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, main) }

func TestProgram(t *testing.T) {
	if out := testkit.Output(t, testkit.Program(t, "-list"), 0); !strings.Contains(out, "Cholesky") {
		t.Errorf("a row is missing from\n%s", out)
	}
	if out := testkit.Output(t, testkit.Program(t, "-run", "no such row"), 1); !strings.Contains(out, "-list") {
		t.Errorf("the error is %q", out)
	}
}
