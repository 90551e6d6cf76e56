package kernel

import (
	"cmp"
	"math"
	"slices"
	"testing"
)

func TestSmallestLanes(t *testing.T) { both(t, testSmallestLanes[float32], testSmallestLanes[float64]) }

func testSmallestLanes[T Float](t *testing.T) {
	lanes := Lanes[T]()
	valueArena, leastArena, indexArena := newArena[T](t, lanes*MaxSelect), newArena[T](t, lanes*40), newArena[float32](t, lanes*40)
	for _, n := range []int{1, 2, 3, 4, 5, 11, 12, 13, 16, 17, 24, 25, 100, MaxSelect} {
		for k := range min(n, 40) + 1 {
			if trimmed(n == MaxSelect && k%20 != 1) {
				continue
			}
			placement := placements[k%len(placements)]
			values, least := valueArena.random(n*lanes, placement), leastArena.random(k*lanes, placement)
			index := reinterpret[int32](indexArena.random(k*lanes, placement))
			for i := range n {
				v := group(values, i)
				v[0] = T(math.Round(float64(v[0]))) // many ties, and both zeros
				v[1] = T(n - i)                     // every value displaces another
				v[2] = 1 + v[2]*T(KeyError[T](n))   // near ties
				v[3] *= T(Tiny[T]())
				v[4] = []T{T(math.Inf(-1)), v[4], T(math.NaN()), T(math.Inf(1)), T(Huge[T]())}[i%5]
			}
			SmallestLanes(index, least, values, k, n)
			leastArena.checkUntouched(t)
			indexArena.checkUntouched(t)
			if k > 0 {
				twin := make([]int32, len(index))
				if smallestLanesGo(twin, make([]T, len(least)), values, k, n, positionMask(n)); !slices.Equal(twin, index) {
					t.Fatalf("%d of %d: got %v, and %v from the twin", k, n, index, twin)
				}
			}
			for l := range lanes {
				checkSmallest(t, every(index, l, lanes), lane(least, l), lane(values, l))
			}
		}
	}
}

func TestSmallest(t *testing.T) { both(t, testSmallest[float32], testSmallest[float64]) }

func testSmallest[T Float](t *testing.T) {
	const most = 45
	lanes := Lanes[T]()
	valueArena, leasts, indexArena := newArena[T](t, MaxSelect), newArena[T](t, most*lanes), newArena[float32](t, most*lanes)
	for _, n := range []int{MaxLanes, 96, MaxSelect} {
		for k := 1; k <= min(n, most); k++ {
			room := (k-1)*lanes + 1
			values, least := valueArena.random(n, placements[k%len(placements)]), leasts.random(room, atEnd)
			index, twin := reinterpret[int32](indexArena.random(room, atEnd)), make([]int32, room)
			for i, v := range values {
				values[i] = []T{v, T(math.Round(float64(v))), v * T(Tiny[T]()), T(math.Inf(1))}[i%(1+k%4)]
				if k%5 == 0 { // the least all fall to a few elements of a vector
					values[i] = T(i % MaxLanes)
				}
			}
			before := slices.Clone(values)
			Smallest(index, least, values, k)
			indexArena.checkUntouched(t)
			leasts.checkUntouched(t)
			smallestGo(twin, make([]T, room), values, k, positionMask(n))
			if index, twin = every(index, 0, lanes), every(twin, 0, lanes); !slices.Equal(twin, index) || !slices.Equal(values, before) {
				t.Fatalf("%d of %d: got %v, and %v from the twin", k, n, index, twin)
			}
			checkSmallest(t, index, lane(least, 0), values)
		}
	}
}

func TestMulAndSelect(t *testing.T) { both(t, testMulAndSelect[float32], testMulAndSelect[float64]) }

func testMulAndSelect[T Float](t *testing.T) {
	const most, deepest = 13, 41
	lanes := Lanes[T]()
	as, panels, valueArena := newArena[T](t, MaxSelect*(deepest+1)), newArena[T](t, deepest*lanes), newArena[T](t, MaxSelect*lanes)
	leasts, indexArena := newArena[T](t, most*lanes), newArena[float32](t, most*lanes)
	for _, n := range []int{7, 8, 9, 12, 15, 16, 23, 100, MaxSelect} {
		for k := 1; k <= min(n, most); k++ {
			if trimmed(n == MaxSelect && k != 9) {
				continue
			}
			depth, placement := []int{1, 2, 17, 18, 19, deepest - 1, deepest}[(n+k)%7], placements[k%2]
			stride := depth + n%2
			a, panel := as.random((n-1)*stride+depth, placement), panels.random(depth*lanes, placement)
			panel[0], panel[1], panel[2] = T(math.NaN()), T(math.Inf(1)), 0
			index := reinterpret[int32](indexArena.random(k*lanes, placement))
			checkMulAndSelect(t, index, leasts.random(k*lanes, placement), valueArena.random(n*lanes, placement), a, stride, panel, a[:len(a)*(k%3)/2])
			indexArena.checkUntouched(t)
			leasts.checkUntouched(t)
			valueArena.checkUntouched(t)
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
	smallestLanesGo(wantIndex, wantLeast, wantValues, k, n, positionMask(n))
	copy(values, wantValues)
	clear(values[:n/selectTile*selectTile*lanes])
	mulAndSelectGo(index, least, values, a, stride, panel, k, n, depth, positionMask(n), nil, 0)
	check("its twin")
}

// checkSmallest fails unless least holds distinct values, from the given
// positions, each as small as the key error allows.
func checkSmallest[T Float](t *testing.T, index []int32, least, values []T) {
	t.Helper()
	magnitude := func(v T) float64 { // with all that is not finite as one value
		if m := math.Abs(float64(v)); m <= Huge[T]() {
			return m
		}
		return math.Inf(1)
	}
	sorted := slices.SortedFunc(slices.Values(values), func(a, b T) int { return cmp.Compare(magnitude(a), magnitude(b)) })
	for i, position := range index {
		got, want := magnitude(least[i]), magnitude(sorted[i])
		if cmp.Compare(least[i], values[position]) != 0 || slices.Contains(index[:i], position) ||
			got != want && !(math.Abs(got-want) <= KeyError[T](len(values))*max(min(got, want), Tiny[T]())) {
			t.Fatalf("%d of %d: element %d is %v from position %d, want %v", len(index), len(values), i, least[i], position, sorted[i])
		}
	}
}

func TestCrowdedLanes(t *testing.T) { both(t, testCrowdedLanes[float32], testCrowdedLanes[float64]) }

func testCrowdedLanes[T Float](t *testing.T) {
	lanes := Lanes[T]()
	valueArena, slack := newArena[T](t, 6*lanes), slices.Repeat([]T{0.25}, lanes)
	for n := range 7 {
		for at := range n * lanes {
			for _, change := range []T{-0.25, -0.5, T(math.NaN())} {
				values := valueArena.random(n*lanes, atEnd)
				for j := range values {
					values[j] = T(j / lanes)
				}
				values[at] += change
				var want LaneSet
				if change == -0.5 && at >= lanes || math.IsNaN(float64(change)) && n > 1 {
					want = 1 << (at % lanes)
				}
				if got, twin := CrowdedLanes(values, slack, n), crowdedLanesGo(values, slack, n); got != want || LaneSet(twin) != want {
					t.Fatalf("%v added to element %d of %d groups: got %b and %b, want %b", change, at, n, got, twin, want)
				}
			}
		}
	}
}
