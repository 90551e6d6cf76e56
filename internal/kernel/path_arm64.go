//go:build !purego

package kernel

import (
	"os"

	"golang.org/x/sys/cpu"
)

var active = choose(Path(os.Getenv("LOCALCODE_KERNEL")))

// choose finds NEON on every arm64, unless GODEBUG has turned it off.
func choose(limit Path) level {
	if limit == Portable || !cpu.ARM64.HasASIMD {
		return levelPortable
	}
	return levelNEON
}
