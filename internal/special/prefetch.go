package special

import (
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
)

// maxPrefetch is the most elements that [Prefetch] asks for. The processor follows a longer row by itself.
const maxPrefetch = 1024

// Prefetch starts bringing the beginning of x into the cache, sooner than
// the processor would guess that it is needed. It changes nothing.
func Prefetch[E fp.Float | int32 | uint32](x []E) {
	if len(x) > 0 {
		prefetch(simd.Reinterpret[byte](x[:min(len(x), maxPrefetch)]))
	}
}

// prefetchGo does nothing, since Go cannot prefetch.
func prefetchGo(x []byte) { _ = x }
