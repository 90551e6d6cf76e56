package kernel

import (
	"runtime"
	"testing"

	"github.com/localcode/localcode/internal/kerneltest"
)

func TestLesserPaths(t *testing.T) { kerneltest.RunLesserPaths(t, string(Active())) }

func TestAssemblyNeedsOnlyAVX2(t *testing.T) { kerneltest.CheckNeedsOnlyAVX2(t) }

func TestOnlyVNNIKernelsNeedIt(t *testing.T) { kerneltest.CheckNeedsNoVNNI(t) }

func TestGODEBUGLowersThePath(t *testing.T) {
	if !kerneltest.MayStartChildren() || Active() == Portable {
		t.Skip("needs a process that may start others, on a path that can be lowered")
	}
	settings := map[string]Path{"cpu.all=off": Portable}
	if runtime.GOARCH == "amd64" {
		settings["cpu.avx2=off"], settings["cpu.fma=off"], settings["cpu.avx512f=off"] = Portable, Portable, AVX2
	}
	for setting, want := range settings {
		kerneltest.RunChild(t, "^TestLesserPaths$", "GODEBUG="+setting, string(want))
	}
}
