package main

import (
	"encoding/xml"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/localcode/localcode/testkit"
)

// The sweep itself fails if the sides of a form disagree.
func TestSweep(t *testing.T) {
	for _, r := range sweepRoutines() {
		for _, o := range r.outlines {
			if points, err := r.sweep(o, []int{7, 70}, 0, 0); err != nil || len(points) < 2 {
				t.Errorf("%s, %s: %d points, and the error %v", r.name, o, len(points), err)
			}
		}
	}
}

func TestSameAnswers(t *testing.T) {
	giving := func(x ...float64) side { return local("a side", 1, x, func() {}) }
	testkit.NoError(t, sameAnswers([]side{giving(1, 100), giving(1.5, 100)}, 0.01))
	for _, wrong := range []float64{3, math.NaN(), math.Inf(1)} {
		if sameAnswers([]side{giving(1, 100), giving(1, 100), giving(wrong, 100)}, 0.01) == nil {
			t.Errorf("%g passed for 1", wrong)
		}
	}
}

func TestSweepProgram(t *testing.T) {
	path := filepath.Join(t.TempDir(), "sweep.svg")
	level := supportedLevels()[0].name
	out := testkit.Output(t, testkit.Program(t, "-level", level, "-run", "sweep/ddot", "-time", "0", "-plot", path), 0)
	if !strings.Contains(out, "The worst of 15 points against gonum") {
		t.Errorf("the worst points are missing from\n%s", out)
	}
	var plot struct {
		Curves []struct {
			Points string `xml:"points,attr"`
		} `xml:"g>polyline"`
	}
	testkit.NoError(t, xml.Unmarshal(testkit.Must(os.ReadFile(path)), &plot))
	if len(plot.Curves) != 2 || len(strings.Fields(plot.Curves[0].Points)) != len(sweepOrders) {
		t.Errorf("the curves are %v, want one for each peer with every order", plot.Curves)
	}
}
