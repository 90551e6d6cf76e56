//go:build !purego

package simd

import (
	"os"

	"golang.org/x/sys/cpu"
)

// Active is the level that this process runs.
var Active = choose(os.Getenv("LOCALCODE_KERNEL"))

// choose finds NEON on every arm64, unless GODEBUG has turned it off.
func choose(limit string) Level {
	if limit == "portable" || !cpu.ARM64.HasASIMD {
		return Portable
	}
	return NEON
}
