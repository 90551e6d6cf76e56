package main

import (
	"strings"
	"testing"

	"github.com/localcode/localcode/testkit"
)

const recorded = `goos: linux
BenchmarkTableIII/scheme=llc/sweep=D/D=512/M=48/s=8-2 1 9 ns/op 100 ns/row
BenchmarkTableIII/scheme=llc/sweep=D/D=2048/M=48/s=8-2 1 9 ns/op 200 ns/row
BenchmarkTableIII/scheme=llc/sweep=M/D=64/M=128/s=8-2 1 9 ns/op 1000 ns/row
BenchmarkTableIII/scheme=llc/sweep=M/D=64/M=256/s=8-2 1 9 ns/op 8000 ns/row
BenchmarkTableIV/data=usps/scheme=lgc/stage=train 1 9 ns/op 20000 ns/row 7000 rows
BenchmarkTableIV/data=mnist/scheme=lgc/stage=test 1 9 ns/op 2345 ns/row
BenchmarkEncode/scheme=lpcs 1 9 ns/op 1 ns/row
`

func TestMain(m *testing.M) { testkit.Main(m, main) }

func TestProgram(t *testing.T) {
	cmd := testkit.Program(t)
	cmd.Stdin = strings.NewReader(recorded)
	if out := testkit.Output(t, cmd, 0); !strings.Contains(out, "| llc |") || !strings.Contains(out, "| lgc |") {
		t.Errorf("a table is missing from\n%s", out)
	}
	testkit.Output(t, testkit.Program(t), 1) // without results
}

func TestTables(t *testing.T) {
	results, err := read(strings.NewReader(recorded))
	if err != nil {
		t.Fatal(err)
	}
	for table, want := range map[string]string{
		tableIII(results): "---|\n| llc | MD + M³ | 0.5 (1) | 3.0 (3) | |\n\n",
		tableIV(results):  "---|\n| lgc | 0.140 | | | 2.35 |\n\n",
	} {
		if !strings.HasSuffix(table, want) {
			t.Errorf("got\n%swant it to end in\n%s", table, want)
		}
	}
	if _, err := read(strings.NewReader("PASS\n")); err == nil {
		t.Error("no results, and no error")
	}
}
