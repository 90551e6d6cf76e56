package kernel

import (
	"math"
	"slices"
	"testing"
)

func TestSmallestLanes(t *testing.T) { both(t, testSmallestLanes[float32], testSmallestLanes[float64]) }

func testSmallestLanes[T Float](t *testing.T) {
	lanes := Lanes[T]()
	valueArena, keyArena := newArena[T](t, lanes*MaxSelect), newArena[T](t, lanes*40)
	for _, n := range []int{1, 2, 3, 11, 12, 13, 24, 25, 100, MaxSelect} {
		for k := range min(n, 40) + 1 {
			placement := placements[k%len(placements)]
			values, keys := valueArena.random(n*lanes, placement), keyArena.random(k*lanes, placement)
			for i := range n {
				values[i*lanes] = T(math.Round(float64(values[i*lanes]))) // many ties, and both zeros
				values[i*lanes+1] = T(n - i)                              // every value displaces another
			}
			SmallestLanes(keys, values, k, n)
			keyArena.checkUntouched(t)
			for l := range lanes {
				want := lane(values, l)
				for i, v := range want {
					want[i] = key(v, i)
					checkClose(t, "key", want[i:], []T{v}, KeyError[T]()*max(math.Abs(float64(v)), Tiny[T]()))
					if Position(want[i]) != i {
						t.Fatalf("the key for position %d holds %d", i, Position(want[i]))
					}
				}
				slices.Sort(want)
				checkClose(t, "SmallestLanes", lane(keys, l), want[:k], 0)
			}
			if 0 < k && k <= selectSlots {
				twin := make([]T, len(keys))
				smallestLanesGo(twin, values, slices.Repeat([]T{T(math.Inf(-1))}, lanes), k, n)
				checkClose(t, "twin", twin, keys, 0)
			}
		}
	}
}

func TestSmallestLanesPassesOverNonFinite(t *testing.T) {
	both(t, testSmallestLanesPassesOverNonFinite[float32], testSmallestLanesPassesOverNonFinite[float64])
}

func testSmallestLanesPassesOverNonFinite[T Float](t *testing.T) {
	var values []T
	for _, v := range []float64{math.Inf(-1), 2, math.NaN(), math.Inf(1), 1, math.Inf(-1)} {
		values = append(values, slices.Repeat([]T{T(v)}, Lanes[T]())...)
	}
	keys := make([]T, 3*Lanes[T]())
	SmallestLanes(keys, values, 3, 6)
	for l := range Lanes[T]() {
		if got, want := lane(keys, l), []T{key[T](1, 4), key[T](2, 1), T(math.Inf(1))}; !slices.Equal(got, want) {
			t.Errorf("lane %d: got %v, want %v", l, got, want)
		}
	}
}
