package main

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/localcode/localcode/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, main) }

func TestFiltersBeatSensors(t *testing.T) {
	out := testkit.Output(t, testkit.Program(t, "-filters", "2003", "-steps", "20"), 0)
	const report = `(?s)(\d+) measurements missed.*: (\S+) from the sensors, (\S+) from.*within 1e-09 of mat's`
	found := regexp.MustCompile(report).FindStringSubmatch(out)
	if found == nil {
		t.Fatalf("it says %q", out)
	}
	number := func(i int) float64 { return testkit.Must(strconv.ParseFloat(found[i], 64)) }
	missed, sensors, filters := number(1), number(2), number(3)
	if missed < 300 || missed > 500 || filters > 0.6*sensors {
		t.Errorf("it says %q", out)
	}
}

func TestCheckSeesDifferences(t *testing.T) {
	for _, wrong := range []float64{1e-6, math.NaN()} {
		for part := range 3 {
			e := newEstimates(2)
			[][]float64{e.x.Data, e.p.Data, e.logLikelihood}[part][1] = wrong
			if e.agrees(newEstimates(2)) {
				t.Errorf("%v in part %d passes for 0", wrong, part)
			}
		}
	}
}

func TestStepDoesNotAllocate(t *testing.T) {
	w := newWorld(100)
	b := newBank(constantVelocity(), w.variance)
	if allocs := testing.AllocsPerRun(3, func() { b.step(w.step()) }); allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
}

func TestBadInput(t *testing.T) {
	for _, args := range [][]string{{"-filters", "0"}, {"-steps", "-1"}, {"file"}} {
		if out := testkit.Output(t, testkit.Program(t, args...), 2); !strings.Contains(out, "usage") {
			t.Errorf("%v: it says %q", args, out)
		}
	}
}
