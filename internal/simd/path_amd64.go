//go:build !purego

package simd

import (
	"os"

	"golang.org/x/sys/cpu"
)

// Active is the level that this process runs.
var Active = choose(os.Getenv("LOCALCODE_KERNEL"))

// choose returns the best level that the processor has, up to a limit. Package cpu
// heeds GODEBUG, and hides AVX-512 on macOS before 12.2, which corrupts its masks.
func choose(limit string) Level {
	switch x := &cpu.X86; {
	case limit == "portable" || !x.HasAVX || !x.HasAVX2 || !x.HasFMA || !x.HasPOPCNT:
		return Portable
	case limit == "avx2" || !x.HasAVX512 || !x.HasAVX512F || !x.HasAVX512DQ || !x.HasAVX512BW || !x.HasAVX512VL:
		return AVX2
	case !x.HasAVX512VNNI:
		return AVX512
	}
	return VNNI
}
