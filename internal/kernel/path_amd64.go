//go:build !purego

package kernel

import (
	"os"

	"github.com/klauspost/cpuid/v2"
)

var active = choose(Path(os.Getenv("LOCALCODE_KERNEL")))

// choose returns the best level that the processor has, up to a limit.
func choose(limit Path) level {
	switch has := cpuid.CPU.Supports; {
	case limit == Portable || !has(cpuid.AVX2, cpuid.FMA3):
		return levelPortable
	case limit == AVX2 || !has(cpuid.AVX512F, cpuid.AVX512DQ, cpuid.AVX512BW, cpuid.AVX512VL, cpuid.AVX512VNNI):
		return levelAVX2
	}
	return levelAVX512
}
