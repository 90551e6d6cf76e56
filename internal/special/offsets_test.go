package special

import (
	"slices"
	"testing"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/kerneltest"
	"github.com/localcode/localcode/internal/simd"
)

// checkOffsets compares AddOffsets with its twin. A weight of ±1 leaves one way to round the sums.
func checkOffsets[T fp.Float](fatalf func(string, ...any), sum []float64, x []T, origin []float64, weight float64) {
	want := slices.Clone(sum)
	got, twin := AddOffsets(sum, x, origin, weight), addOffsetsGo(want, x, origin, weight)
	tol := 2 * float64(len(x)+1) * fp.Roundoff[float64]() * (twin + fp.Tiny[float64]())
	if near := twin-tol <= got && got <= twin+tol; !near || !slices.Equal(sum, want) {
		fatalf("%d elements: the sums differ, or the squared length %v from %v", len(x), got, twin)
	}
}

func TestAddOffsets(t *testing.T) {
	kerneltest.Both(t, testAddOffsets[float32], testAddOffsets[float64])
}

func testAddOffsets[T fp.Float](t *testing.T) {
	for _, n := range []int{0, 1, 7, 8, 9, 16, 31, 64, simd.Chunk + 9} {
		sums, origins := kerneltest.NewArena[float64](t, n), kerneltest.NewArena[float64](t, n+1)
		xs := kerneltest.NewArena[T](t, n+2)
		for i, at := range []int{kerneltest.AtEnd, 0} {
			checkOffsets(t.Fatalf, sums.Random(n, at), xs.Random(n, at), origins.Random(n, at), float64(1-2*i))
			sums.CheckUntouched(t)
		}
	}
}

func (t trial[T]) offsets() {
	n, wide := t.Size("length", 0, 300), kerneltest.Trial[float64](t.Trial)
	checkOffsets(t.Fatalf, wide.Values(n), t.Values(n), wide.Values(n), float64(1-2*t.Rand.IntN(2)))
}
