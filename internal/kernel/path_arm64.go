//go:build !purego

package kernel

import "os"

var active = choose(Path(os.Getenv("LOCALCODE_KERNEL")))

// choose asks nothing of the processor, since every arm64 has NEON.
func choose(limit Path) level {
	if limit == Portable {
		return levelPortable
	}
	return levelNEON
}
