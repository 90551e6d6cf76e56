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

// lesser lists the other paths of a processor that has a given one.
var lesser = map[Path][]Path{NEON: {Portable}, AVX2: {Portable}, AVX512: {Portable, AVX2}}

// Each process runs one path, so the lesser ones run in children. A process that
// LOCALCODE_WANT_KERNEL tells which path to expect checks that and starts none.
// That suits an emulator, whose children would not be emulated.
func TestLesserPaths(t *testing.T) {
	if want := Path(os.Getenv("LOCALCODE_WANT_KERNEL")); want != "" {
		if Active() != want {
			t.Fatalf("Active() = %s, want %s", Active(), want)
		}
		if active == levelVNNI && strings.Contains(os.Getenv("GODEBUG"), "vnni=off") {
			t.Fatal("VNNI is still in use")
		}
		return
	}
	if Active() == Portable {
		t.Skipf("this process on %s has only the portable path", runtime.GOARCH)
	}
	settings := map[string]Path{}
	for _, path := range lesser[Active()] {
		settings["LOCALCODE_KERNEL="+string(path)] = path
	}
	if active == levelVNNI {
		settings["GODEBUG=cpu.avx512vnni=off"] = AVX512
	}
	for setting, path := range settings {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^Test")
		cmd.Env = append(os.Environ(), setting, "LOCALCODE_WANT_KERNEL="+string(path))
		if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()) {
			t.Errorf("%s: %v\n%s", setting, err, out)
		}
	}
}

func TestGODEBUGLowersThePath(t *testing.T) {
	if os.Getenv("LOCALCODE_WANT_KERNEL") != "" || Active() == Portable {
		t.Skip("needs a process that may start others, on a path that can be lowered")
	}
	settings := map[string]Path{"cpu.all=off": Portable}
	if runtime.GOARCH == "amd64" {
		settings["cpu.avx2=off"], settings["cpu.fma=off"], settings["cpu.avx512f=off"] = Portable, Portable, AVX2
	}
	for setting, want := range settings {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^TestLesserPaths$")
		cmd.Env = append(os.Environ(), "GODEBUG="+setting, "LOCALCODE_WANT_KERNEL="+string(want))
		if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS") {
			t.Errorf("%s: %v\n%s", setting, err, out)
		}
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

func TestOnlyVNNIKernelsNeedIt(t *testing.T) {
	source, err := os.ReadFile("avx512_amd64.s")
	if err != nil {
		t.Fatal(err)
	}
	// The generator lists the extensions that each kernel needs. These came after Skylake.
	if line := regexp.MustCompile(`Requires:.*(VNNI|VBMI|IFMA|BITALG|VPOPCNT).*`).Find(source); line != nil {
		t.Errorf("found %q", line)
	}
}

func TestMisusePanics(t *testing.T) {
	v := func(n int) []float32 { return make([]float32, n) }
	g, ints := Lanes[float32](), func(n int) []int32 { return make([]int32, n) }
	last := func(i int32) []int32 { return append(ints(g-1), i) }
	for name, misuse := range map[string]func(){
		"Dot":                       func() { Dot(v(3), v(4)) },
		"SqDist":                    func() { SqDist(v(4), v(3)) },
		"SqDist64":                  func() { SqDist64(v(3), v(4)) },
		"Axpy":                      func() { Axpy(v(3), 1, v(4)) },
		"Rescale":                   func() { Rescale(v(3), v(4), 0, 1) },
		"Clamp":                     func() { Clamp(v(4), v(4), v(4), v(3)) },
		"AddRows, index":            func() { AddRows(v(2), v(g), v(4), 2, last(-1)) },
		"AddRows, a":                func() { AddRows(v(2), v(1), v(3), 2, []int32{1}) },
		"DotRows":                   func() { DotRows(v(2), v(4), v(7), 4) },
		"SqDistRows, stride":        func() { SqDistRows(v(2), v(4), v(8), 3) },
		"SqDistRows, overflow":      func() { SqDistRows(v(5), v(4), v(8), math.MaxInt/2+1) },
		"PackPanel, rows":           func() { PackPanel(v(g), v(g+1), g+1, 1, v(1)) },
		"PackPanel, no rows":        func() { PackPanel(v(g), v(g), 0, 1, v(1)) },
		"PackPanel, panel":          func() { PackPanel(v(2*g-1), v(2*g), g, 2, v(2)) },
		"Transpose, dst":            func() { Transpose(v(5), 2, v(6), 3, 2, 3) },
		"Transpose, a":              func() { Transpose(v(6), 2, v(5), 3, 2, 3) },
		"SqDistPanel":               func() { SqDistPanel(v(g-1), v(1), v(g)) },
		"MulPanel, c":               func() { MulPanel(v(2*g-1), g, v(2), 1, v(g), 2, 1, nil) },
		"MulPanel, a":               func() { MulPanel(v(2*g), g, v(1), 1, v(g), 2, 1, nil) },
		"MulPanel, panel":           func() { MulPanel(v(2*g), g, v(2), 1, v(g-1), 2, 1, nil) },
		"PackColumns, panels":       func() { PackColumns(v(2*g-1), v(g+1), g+1, 1, g+1) },
		"PackColumns, b":            func() { PackColumns(v(2*g), v(3), 2, 2, 2) },
		"MulPanels, c":              func() { MulPanels(v(3), 2, v(2), 1, v(g), 2, 2, 1, 1, false) },
		"MulPanels, a":              func() { MulPanels(v(4), 2, v(1), 1, v(g), 2, 2, 1, 1, false) },
		"MulPanels, panels":         func() { MulPanels(v(g+1), g+1, v(1), 1, v(2*g-1), 1, g+1, 1, 1, false) },
		"MulMatrix":                 func() { MulMatrix(v(2), 2, v(2), 2, v(3), 2, 1, 2, 2, 1, false) },
		"SmallestLanes, k":          func() { SmallestLanes(ints(2*g), v(2*g), v(g), 2, 1) },
		"SmallestLanes, n":          func() { SmallestLanes(ints(g), v(g), v(g*1025), 1, 1025) },
		"SmallestLanes, index":      func() { SmallestLanes(ints(g-1), v(g), v(g), 1, 1) },
		"ScreenCoarse, block":       func() { ScreenCoarse(v(15), ints(16), ints(2), v(15), 0, 1) },
		"ScreenCoarse, points":      func() { ScreenCoarse(v(16), ints(31), ints(4), v(16), 0, 1) },
		"QuantizePanel, rows":       func() { QuantizePanel(ints(16*g), v(63), 2, 32, v(32), v(g)) },
		"QuantizePanel, panel":      func() { QuantizePanel(ints(16*g), v(33), 1, 33, v(33), v(g)) },
		"SqDistPickedLanes, beyond": func() { SqDistPickedLanes(v(g), v(1), 1, 1, v(2), 1, 1, 1, append(ints(g-1), 1), 1) },
		"SqDistPickedLanes, below":  func() { SqDistPickedLanes(v(g), v(1), 1, 1, v(2), 1, 1, 1, append(ints(g-1), -1), 1) },
		"MulAndSelect":              func() { MulAndSelect(ints(g), v(g), v(8*g), v(15), 2, v(2*g), 1, 8, 2, nil) },
		"ScreenRows":                func() { ScreenRows(v(2), ints(3), ints(2), v(2), 0, 1) },
		"Smallest":                  func() { Smallest(ints(1), v(1), v(33), 1) },
		"Smallest, room":            func() { Smallest(ints(1), v(1), v(32), 2) },
		"ExtendRow":                 func() { ExtendRow(v(3), v(2), v(2)) },
		"MulRow":                    func() { MulRow(v(32), v(2), v(63), 32) },
		"SolveRow, order":           func() { SolveRow(v(17), v(RowWork), v(2), 1, ints(17*g), v(17*g), true, 0, 0, 1) },
		"NewCurves":                 func() { NewCurves([]Curve[float32]{{1, v(1)}}, 1, v(1), 1, 1) },
		"CrowdedLanes":              func() { CrowdedLanes(v(2*g-1), v(g), 2) },
		"CholeskyLanes":             func() { CholeskyLanes(v(4*g-1), v(4*g), 2) },
		"CholeskyLanes, order":      func() { CholeskyLanes(v(g*65*65), v(g*65*65), 65) },
		"SolveLanes":                func() { SolveLanes(v(2*g-1), v(4*g), 2) },
		"GatherLanes, negative":     func() { GatherLanes(v(g), v(g), v(2), 1, last(-1), 1, true) },
		"GatherLanes, index":        func() { GatherLanes(v(g), v(g), v(2), 1, last(1), 1, true) },
		"GatherFirstLane":           func() { GatherFirstLane(v(g), v(g), v(2), 1, append([]int32{1}, ints(g)...), 1, true) },
		"GatherLanes, table":        func() { GatherLanes(v(g), v(g), v(5), 2, ints(g), 1, true) },
		"EliminateLanes, order":     func() { EliminateLanes(v(g), v(g), v(g), v(g), 0) },
		"RestoreLanes":              func() { RestoreLanes(v(g), v(g), v(g), v(g), 1, 1, 0) },
		"LeastLanes":                func() { LeastLanes(v(g), v(2*g-1), 2) },
		"NormalizeLanes":            func() { NormalizeLanes(v(g), v(g-1), 1) },
		"ReciprocalLanes":           func() { ReciprocalLanes(v(g), v(g-1), v(g), 1) },
		"DecayLanes":                func() { DecayLanes(v(g), v(g), v(g-1), 1) },
		"SqDistPicked, negative":    func() { SqDistPicked(v(1), v(2), v(4), 2, []int32{-1}, 1) },
		"SqDistPicked, a":           func() { SqDistPicked(v(1), v(2), v(3), 2, []int32{1}, 1) },
		"SqDistPicked, dst":         func() { SqDistPicked(v(g), v(2), v(4), 2, ints(2*g), 2) },
		"Quantize":                  func() { Quantize(ints(7), v(1), v(1), 1) },
		"ScreenPanel, a":            func() { ScreenPanel(v(2*g), ints(1), ints(g), 1, v(2), v(g), v(g), nil) },
		"ScreenPanel, q":            func() { ScreenPanel(v(g), ints(1), ints(g-1), 1, v(1), v(g), v(g), nil) },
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
