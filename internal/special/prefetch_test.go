package special

import (
	"testing"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/kerneltest"
)

// Prefetch has no result, but must not fault at a guard page.
func TestPrefetch(t *testing.T) { kerneltest.Both(t, testPrefetch[float32], testPrefetch[float64]) }

func testPrefetch[T fp.Float](t *testing.T) {
	xs := kerneltest.NewArena[T](t, 2*maxPrefetch)
	for n := range 2 * maxPrefetch {
		if n > 300 && n%97 != 0 || kerneltest.Trimmed(n > 70 && n%23 != 0) {
			continue
		}
		for _, placement := range kerneltest.Placements {
			Prefetch(xs.Random(n, placement))
		}
	}
}
