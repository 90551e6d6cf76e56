package kerneltest

import (
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/localcode/localcode/internal/simd"
)

// wantVariable names the path that a process of tests must be running. Such a process starts no
// others. That suits an emulator, whose children would not be emulated.
const wantVariable = "LOCALCODE_WANT_KERNEL"

// lesser lists the other paths of a processor that has a given one.
var lesser = map[string][]string{"neon": {"portable"}, "avx2": {"portable"}, "avx512": {"portable", "avx2"}}

// MayStartChildren reports whether this process may run tests in others.
func MayStartChildren() bool { return os.Getenv(wantVariable) == "" }

// RunLesserPaths runs all the package's tests on each path below the active one, which is what
// kernel.Active returns. A process runs one path, so they run in children. If LOCALCODE_WANT_KERNEL
// is set, it only checks that this is the active path.
func RunLesserPaths(t *testing.T, active string) {
	if !MayStartChildren() {
		if want := os.Getenv(wantVariable); active != want {
			t.Fatalf("Active() = %s, want %s", active, want)
		}
		if simd.Active == simd.VNNI && strings.Contains(os.Getenv("GODEBUG"), "vnni=off") {
			t.Fatal("VNNI is still in use")
		}
		return
	}
	if simd.Active == simd.Portable {
		t.Skipf("this process on %s has only the portable path", runtime.GOARCH)
	}
	for _, path := range lesser[active] {
		RunChild(t, "^Test", "LOCALCODE_KERNEL="+path, path)
	}
	if simd.Active == simd.VNNI {
		RunChild(t, "^Test", "GODEBUG=cpu.avx512vnni=off", active)
	}
}

// RunChild runs the tests that match a pattern in a new process, with one more setting in its
// environment. They must pass. One of them must be TestLesserPaths, which calls [RunLesserPaths]
// and so checks that the child runs the wanted path.
func RunChild(t *testing.T, pattern, setting, want string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run="+pattern)
	cmd.Env = append(os.Environ(), setting, wantVariable+"="+want)
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS: TestLesserPaths") {
		t.Errorf("%s: %v\n%s", setting, err, out)
	}
}

// CheckNeedsOnlyAVX2 reads the package's AVX2 assembly. When the generator runs out of registers,
// it takes some that only AVX-512 has. Tests on a processor with AVX-512 would not notice.
func CheckNeedsOnlyAVX2(t *testing.T) {
	checkAbsent(t, "avx2_amd64.s", `AVX512|\b[XY](1[6-9]|[23]\d)\b`)
}

// CheckNeedsNoVNNI reads the package's AVX-512 assembly, where the generator lists the extensions
// that each kernel needs. None may be VNNI, or any other that came after Skylake.
func CheckNeedsNoVNNI(t *testing.T) {
	checkAbsent(t, "avx512_amd64.s", `Requires:.*(VNNI|VBMI|IFMA|BITALG|VPOPCNT)`)
}

// checkAbsent fails if a line of the file matches the pattern.
func checkAbsent(t *testing.T, file, pattern string) {
	source, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	forbidden := regexp.MustCompile(pattern)
	for line := range strings.Lines(string(source)) {
		if forbidden.MatchString(line) {
			t.Fatalf("%s has %q", file, line)
		}
	}
}
