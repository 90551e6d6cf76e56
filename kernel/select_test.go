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
	valueArena, leastArena, indexArena := kerneltest.NewArena[T](t, lanes*simd.MaxSelect), kerneltest.NewArena[T](t, lanes*40), kerneltest.NewArena[float32](t, lanes*40)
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
				checkSmallest(t, kerneltest.Every(index, l, lanes), kerneltest.Lane(least, l), kerneltest.Lane(values, l))
			}
		}
	}
}

func TestSmallest(t *testing.T) { kerneltest.Both(t, testSmallest[float32], testSmallest[float64]) }

func testSmallest[T Float](t *testing.T) {
	const most = 45
	lanes := Lanes[T]()
	valueArena, leasts, indexArena := kerneltest.NewArena[T](t, simd.MaxSelect), kerneltest.NewArena[T](t, most*lanes), kerneltest.NewArena[float32](t, most*lanes)
	for _, n := range []int{simd.MaxLanes, 96, simd.MaxSelect} {
		for k := 1; k <= min(n, most); k++ {
			room := (k-1)*lanes + 1
			values, least := valueArena.Random(n, kerneltest.Placements[k%len(kerneltest.Placements)]), leasts.Random(room, kerneltest.AtEnd)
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

func TestMulAndSelect(t *testing.T) {
	kerneltest.Both(t, testMulAndSelect[float32], testMulAndSelect[float64])
}

func testMulAndSelect[T Float](t *testing.T) {
	const most, deepest = 13, 41
	lanes := Lanes[T]()
	as, panels, valueArena := kerneltest.NewArena[T](t, simd.MaxSelect*(deepest+1)), kerneltest.NewArena[T](t, deepest*lanes), kerneltest.NewArena[T](t, simd.MaxSelect*lanes)
	leasts, indexArena := kerneltest.NewArena[T](t, most*lanes), kerneltest.NewArena[float32](t, most*lanes)
	for _, n := range []int{7, 8, 9, 12, 15, 16, 23, 100, simd.MaxSelect} {
		for k := 1; k <= min(n, most); k++ {
			if kerneltest.Trimmed(n == simd.MaxSelect && k != 9) {
				continue
			}
			depth, placement := []int{1, 2, 17, 18, 19, deepest - 1, deepest}[(n+k)%7], kerneltest.Placements[k%2]
			stride := depth + n%2
			a, panel := as.Random((n-1)*stride+depth, placement), panels.Random(depth*lanes, placement)
			panel[0], panel[1], panel[2] = T(math.NaN()), T(math.Inf(1)), 0
			index := simd.Reinterpret[int32](indexArena.Random(k*lanes, placement))
			checkMulAndSelect(t, index, leasts.Random(k*lanes, placement), valueArena.Random(n*lanes, placement), a, stride, panel, a[:len(a)*(k%3)/2])
			indexArena.CheckUntouched(t)
			leasts.CheckUntouched(t)
			valueArena.CheckUntouched(t)
		}
	}
}

// checkMulAndSelect holds the kernel, and its twin, to the bits of its two parts.
func checkMulAndSelect[T Float](t interface{ Fatalf(string, ...any) }, index []int32, least, values, a []T, stride int, panel, ahead []T) {
	lanes := Lanes[T]()
	k, n, depth := len(index)/lanes, len(values)/lanes, len(panel)/lanes
	wantIndex, wantLeast, wantValues := make([]int32, k*lanes), make([]T, k*lanes), make([]T, n*lanes)
	check := func(name string) {
		if !slices.Equal(index, wantIndex) || slices.Compare(least, wantLeast) != 0 || slices.Compare(values, wantValues) != 0 {
			t.Fatalf("%s, %d of %d at depth %d: got %v, want %v", name, k, n, depth, index, wantIndex)
		}
	}
	MulAndSelect(index, least, values, a, stride, panel, k, n, depth, ahead)
	MulPanel(wantValues, lanes, a, stride, panel, n, depth, nil)
	SmallestLanes(wantIndex, wantLeast, wantValues, k, n)
	check("MulAndSelect")

	mulPanelGo(wantValues, lanes, a, stride, panel, n, depth, false, nil, 0)
	smallestLanesGo(wantIndex, wantLeast, wantValues, k, n, simd.PositionMask(n))
	copy(values, wantValues)
	clear(values[:n/selectTile*selectTile*lanes])
	mulAndSelectGo(index, least, values, a, stride, panel, k, n, depth, simd.PositionMask(n), nil, 0)
	check("its twin")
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
	sorted := slices.SortedFunc(slices.Values(values), func(a, b T) int { return cmp.Compare(magnitude(a), magnitude(b)) })
	for i, position := range index {
		got, want := magnitude(least[i]), magnitude(sorted[i])
		if cmp.Compare(least[i], values[position]) != 0 || slices.Contains(index[:i], position) ||
			got != want && !(math.Abs(got-want) <= simd.KeyError[T](len(values))*max(min(got, want), fp.Tiny[T]())) {
			t.Fatalf("%d of %d: element %d is %v from position %d, want %v", len(index), len(values), i, least[i], position, sorted[i])
		}
	}
}
