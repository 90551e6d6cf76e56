package kernel

import (
	"math"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

func TestEnvironmentForcesPortablePath(t *testing.T) {
	if os.Getenv("LOCALCODE_KERNEL") == "portable" {
		if Active() != Portable {
			t.Fatalf("Active() = %s", Active())
		}
		return
	}
	if Active() == Portable {
		t.Skipf("this build on %s has only the portable path", runtime.GOARCH)
	}
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), "LOCALCODE_KERNEL=portable")
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS") {
		t.Fatalf("%v\n%s", err, out)
	}
}

// When it runs out of registers, the generator takes some that only AVX-512
// has. Tests on a processor with AVX-512 would not notice.
func TestAssemblyNeedsOnlyAVX2(t *testing.T) {
	source, err := os.ReadFile("avx2_amd64.s")
	if err != nil {
		t.Fatal(err)
	}
	if line := regexp.MustCompile(`.*(AVX512|\b[XY](1[6-9]|[23]\d)\b).*`).Find(source); line != nil {
		t.Errorf("found %q", line)
	}
}

func TestMisusePanics(t *testing.T) {
	v := func(n int) []float32 { return make([]float32, n) }
	far := make([]int32, 16)
	far[15] = -1
	for name, misuse := range map[string]func(){
		"Dot":                   func() { Dot(v(3), v(4)) },
		"SqDist":                func() { SqDist(v(4), v(3)) },
		"SqDist64":              func() { SqDist64(v(3), v(4)) },
		"Axpy":                  func() { Axpy(v(3), 1, v(4)) },
		"Rescale":               func() { Rescale(v(3), v(4), 0, 1) },
		"AddRows, index":        func() { AddRows(v(2), v(16), v(4), 2, far) },
		"AddRows, a":            func() { AddRows(v(2), v(1), v(3), 2, []int32{1}) },
		"DotRows":               func() { DotRows(v(2), v(4), v(7), 4) },
		"SqDistRows, stride":    func() { SqDistRows(v(2), v(4), v(8), 3) },
		"SqDistRows, overflow":  func() { SqDistRows(v(5), v(4), v(8), math.MaxInt/2+1) },
		"PackPanel, rows":       func() { PackPanel(v(16), v(17), 17, 1, v(1)) },
		"PackPanel, panel":      func() { PackPanel(v(31), v(32), 16, 2, v(2)) },
		"SqDistPanel":           func() { SqDistPanel(v(15), v(1), v(16)) },
		"MulPanel, c":           func() { MulPanel(v(31), 16, v(2), 1, v(16), 2, 1) },
		"MulPanel, a":           func() { MulPanel(v(32), 16, v(1), 1, v(16), 2, 1) },
		"MulPanel, panel":       func() { MulPanel(v(32), 16, v(2), 1, v(15), 2, 1) },
		"SmallestLanes, k":      func() { SmallestLanes(v(32), v(16), 2, 1) },
		"SmallestLanes, n":      func() { SmallestLanes(v(16), v(16*1025), 1, 1025) },
		"CholeskyLanes":         func() { CholeskyLanes(v(63), 2) },
		"CholeskyLanes, order":  func() { CholeskyLanes(v(16*65*65), 65) },
		"SolveLanes":            func() { SolveLanes(v(31), v(64), 2) },
		"GatherLanes, index":    func() { GatherLanes(v(16), v(16), v(2), 1, far, 1) },
		"GatherLanes, table":    func() { GatherLanes(v(16), v(16), v(7), 2, make([]int32, 16), 1) },
		"EliminateLanes, order": func() { EliminateLanes(v(16), v(16), v(16), v(16), v(16), 0) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if message, _ := recover().(string); !strings.HasPrefix(message, "kernel: ") {
					t.Error("no panic from the argument check")
				}
			}()
			misuse()
		})
	}
}
