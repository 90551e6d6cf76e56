package kernel

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/kerneltest"
	"github.com/localcode/localcode/internal/simd"
)

func TestSmallestLanes(t *testing.T) {
	kerneltest.Both(t, testSmallestLanes[float32], testSmallestLanes[float64])
}

func testSmallestLanes[T Float](t *testing.T) {
	lanes := Lanes[T]()
	valueArena, leastArena := kerneltest.NewArena[T](t, lanes*simd.MaxSelect), kerneltest.NewArena[T](t, lanes*40)
	indexArena := kerneltest.NewArena[float32](t, lanes*40)
	for _, n := range []int{1, 2, 3, 4, 5, 11, 12, 13, 16, 17, 24, 25, 100, simd.MaxSelect} {
		for k := range min(n, 40) + 1 {
			if kerneltest.Trimmed(n == simd.MaxSelect && k%20 != 1) {
				continue
			}
			placement := kerneltest.Placements[k%len(kerneltest.Placements)]
			values, least := valueArena.Random(n*lanes, placement), leastArena.Random(k*lanes, placement)
			index := simd.Reinterpret[int32](indexArena.Random(k*lanes, placement))
			for i := range n {
				v := simd.Group(values, i)
				v[0] = T(math.Round(float64(v[0])))    // many ties, and both zeros
				v[1] = T(n - i)                        // every value displaces another
				v[2] = 1 + v[2]*T(simd.KeyError[T](n)) // near ties
				v[3] *= T(fp.Tiny[T]())
				v[4] = []T{T(math.Inf(-1)), v[4], T(math.NaN()), T(math.Inf(1)), T(fp.Huge[T]())}[i%5]
			}
			SmallestLanes(index, least, values, k, n)
			leastArena.CheckUntouched(t)
			indexArena.CheckUntouched(t)
			if k > 0 {
				twin := make([]int32, len(index))
				if smallestLanesGo(twin, make([]T, len(least)), values, k, n, simd.PositionMask(n)); !slices.Equal(twin, index) {
					t.Fatalf("%d of %d: got %v, and %v from the twin", k, n, index, twin)
				}
			}
			for l := range lanes {
				checkSmallest(t, kerneltest.Every(index, l, lanes), kerneltest.Lane(least, l),
					kerneltest.Lane(values, l))
			}
		}
	}
}

func TestSmallest(t *testing.T) { kerneltest.Both(t, testSmallest[float32], testSmallest[float64]) }

func testSmallest[T Float](t *testing.T) {
	const most = 45
	lanes := Lanes[T]()
	valueArena, leasts := kerneltest.NewArena[T](t, simd.MaxSelect), kerneltest.NewArena[T](t, most*lanes)
	indexArena := kerneltest.NewArena[float32](t, most*lanes)
	for _, n := range []int{simd.MaxLanes, 96, simd.MaxSelect} {
		for k := 1; k <= min(n, most); k++ {
			room := (k-1)*lanes + 1
			values := valueArena.Random(n, kerneltest.Placements[k%len(kerneltest.Placements)])
			least := leasts.Random(room, kerneltest.AtEnd)
			index, twin := simd.Reinterpret[int32](indexArena.Random(room, kerneltest.AtEnd)), make([]int32, room)
			for i, v := range values {
				values[i] = []T{v, T(math.Round(float64(v))), v * T(fp.Tiny[T]()), T(math.Inf(1))}[i%(1+k%4)]
				if k%5 == 0 { // the least all fall to a few elements of a vector
					values[i] = T(i % simd.MaxLanes)
				}
			}
			before := slices.Clone(values)
			Smallest(index, least, values, k)
			indexArena.CheckUntouched(t)
			leasts.CheckUntouched(t)
			smallestGo(twin, make([]T, room), values, k, simd.PositionMask(n))
			if index, twin = kerneltest.Every(index, 0, lanes), kerneltest.Every(twin, 0, lanes); !slices.Equal(twin, index) || !slices.Equal(values, before) {
				t.Fatalf("%d of %d: got %v, and %v from the twin", k, n, index, twin)
			}
			checkSmallest(t, index, kerneltest.Lane(least, 0), values)
		}
	}
}

// checkSmallest fails unless least holds distinct values, from the given
// positions, each as small as the key error allows.
func checkSmallest[T Float](t *testing.T, index []int32, least, values []T) {
	t.Helper()
	magnitude := func(v T) float64 { // with all that is not finite as one value
		if m := math.Abs(float64(v)); m <= fp.Huge[T]() {
			return m
		}
		return math.Inf(1)
	}
	sorted := slices.SortedFunc(slices.Values(values),
		func(a, b T) int { return cmp.Compare(magnitude(a), magnitude(b)) })
	for i, position := range index {
		got, want := magnitude(least[i]), magnitude(sorted[i])
		if cmp.Compare(least[i], values[position]) != 0 || slices.Contains(index[:i], position) ||
			got != want && !(math.Abs(got-want) <= simd.KeyError[T](len(values))*max(min(got, want), fp.Tiny[T]())) {
			t.Fatalf("%d of %d: element %d is %v from position %d, want %v", len(index), len(values), i, least[i],
				position, sorted[i])
		}
	}
}
