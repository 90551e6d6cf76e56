package special

import (
	"math"
	"slices"
	"testing"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/kerneltest"
	"github.com/localcode/localcode/internal/simd"
)

// A curve reads an element of the row, and has ascending knots.
type curve[T fp.Float] struct {
	element int
	knots   []T
}

// knotsOf numbers the knots of the curves one after another.
func knotsOf[T fp.Float](curves []curve[T]) *Knots[T] {
	k, first := new(Knots[T]), 0
	for _, c := range curves {
		k.Add(c.element, c.knots, first)
		first += len(c.knots)
	}
	return k
}

// checkLocate holds the search of the curves, and its twin, to the point that it must stand for.
func checkLocate[T fp.Float](
	t interface{ Fatalf(string, ...any) }, c *Knots[T], curves []curve[T], x, weight []T, index []int32,
) {
	for way, run := range []func([]int32, []T, []T, []T, []int32) int{locate[T], locateGo[T]} {
		if n := run(index, weight, x, c.keys, c.plan); n != 2*len(curves) {
			t.Fatalf("way %d: %d vectors for %d curves", way, n, len(curves))
		}
		first := 0
		for j, curve := range curves {
			k, at := int(index[2*j])-first, 0.0
			if k >= 0 && k < len(curve.knots) {
				at = float64(weight[2*j])*float64(curve.knots[k]) + float64(weight[2*j+1])*float64(curve.knots[min(k+1,
					len(curve.knots)-1)])
			}
			low, high := float64(curve.knots[0]), float64(curve.knots[len(curve.knots)-1])
			want := min(max(float64(x[curve.element]), low), high)
			if math.IsNaN(want) {
				want = low
			}
			if k < 0 || k >= len(curve.knots) || index[2*j+1] != index[2*j]+1 || min(weight[2*j], weight[2*j+1]) < 0 || k == len(curve.knots)-1 && weight[2*j+1] != 0 ||
				!(math.Abs(at-want) <= 16*fp.Roundoff[T]()*max(-low, high)+4*fp.Tiny[T]()) {
				t.Fatalf("way %d: %v among %d knots gives %v and %v, which is %v", way, x[curve.element],
					len(curve.knots), index[2*j:][:2], weight[2*j:][:2], at)
			}
			first += len(curve.knots)
		}
	}
}

func TestCurveSearch(t *testing.T) {
	kerneltest.Both(t, testCurveSearch[float32], testCurveSearch[float64])
}

func testCurveSearch[T fp.Float](t *testing.T) {
	sizes := []int{1, 2, 15, 16, 17, 255, 256, 257, 4097}
	xs, weights := kerneltest.NewArena[T](t, len(sizes)), kerneltest.NewArena[T](t, 2*len(sizes))
	indices, keys := kerneltest.NewArena[float32](t, 2*len(sizes)), kerneltest.NewArena[T](t, 6000)
	var curves []curve[T]
	for j, size := range sizes {
		knots := slices.Sorted(slices.Values(keys.Random(size, 0)))
		knots[size/2] = knots[size/2-min(size/2, 1)] // rounding can make two equal
		curves = append(curves, curve[T]{len(sizes) - 1 - j, knots})
	}
	curves[1].knots = []T{T(-0.9 * fp.Huge[T]()), T(0.9 * fp.Huge[T]())}
	c := knotsOf(curves)
	c.keys = append(keys.Random(len(c.keys), kerneltest.AtEnd)[:0], c.keys...)
	for trial := range 200 {
		x := xs.Random(len(sizes), kerneltest.Placements[trial%2])
		for _, curve := range curves {
			knot := curve.knots[xs.Rand.IntN(len(curve.knots))]
			x[curve.element] = []T{x[curve.element], knot, 9, -9, T(math.Inf(1)), T(math.Inf(-1)), T(math.NaN())}[trial%7]
		}
		checkLocate(t, c, curves, x, weights.Random(2*len(sizes), kerneltest.AtEnd),
			simd.Reinterpret[int32](indices.Random(2*len(sizes), kerneltest.AtEnd)))
		weights.CheckUntouched(t)
		indices.CheckUntouched(t)
	}
}
