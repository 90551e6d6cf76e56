//go:build !purego

package kernel

import (
	"os"

	"golang.org/x/sys/cpu"
)

var active = choose(Path(os.Getenv("LOCALCODE_KERNEL")))

// choose returns the best level that the processor has, up to a limit. Package cpu
// heeds GODEBUG, and hides AVX-512 on macOS before 12.2, which corrupts its masks.
func choose(limit Path) level {
	switch x := &cpu.X86; {
	case limit == Portable || !x.HasAVX || !x.HasAVX2 || !x.HasFMA || !x.HasPOPCNT:
		return levelPortable
	case limit == AVX2 || !x.HasAVX512 || !x.HasAVX512F || !x.HasAVX512DQ || !x.HasAVX512BW || !x.HasAVX512VL:
		return levelAVX2
	case !x.HasAVX512VNNI:
		return levelAVX512
	}
	return levelVNNI
}
