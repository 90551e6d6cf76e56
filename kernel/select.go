package kernel

import (
	"math"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
)

// SmallestLanes is a top-k selection in each lane. It finds the k of values[:n] that have the least
// magnitudes, writes them to least[:k] in ascending order of magnitude, and writes their positions to
// index[:k]. All three are panels. It needs k ≤ n ≤ 1024.
//
// It sorts keys: magnitudes whose low bits are replaced by their positions, so that a network of min
// and max instructions sorts both at once. Magnitudes that differ only in those bits, which are at
// most the last 10 of a float32 or 12 of a float64, come in the order of their positions. Infinities
// and NaNs come last.
func SmallestLanes[T Float](index []int32, least, values []T, k, n int) {
	if k > n || n > simd.MaxSelect {
		panic(simd.BadShape)
	}
	simd.CheckLanes(least, k, 1)
	simd.CheckLanes(values, n, 1)
	if len(index) < k*Lanes[T]() {
		panic(simd.BadLength)
	}
	if k > 0 {
		smallestLanes(index, least, values, k, n, simd.PositionMask(n))
	}
}

func smallestLanesGo[T Float](index []int32, least, values []T, k, n, positions int) {
	for l := range Lanes[T]() {
		insertLeast(index[l:], least[l:], values[l:], Lanes[T](), k, n, positions)
	}
}

// Smallest is [SmallestLanes] for one plain slice of values. It writes lane 0 of the panels index and
// least. The number of values must be a multiple of 32 up to 1024, and k from 1 to that number.
func Smallest[T Float](index []int32, least, values []T, k int) {
	if k < 1 || k > len(values) || len(values) > simd.MaxSelect || len(values)%simd.MaxLanes != 0 {
		panic(simd.BadShape)
	}
	if min(len(index), len(least)) <= (k-1)*Lanes[T]() {
		panic(simd.BadLength)
	}
	smallest(index, least, values, k, simd.PositionMask(len(values)))
}

func smallestGo[T Float](index []int32, least, values []T, k, positions int) {
	insertLeast(index, least, values, 1, k, len(values), positions)
}

// insertLeast selects by insertion sort. It keeps the k least of n values, which lie a stride apart, in lane 0.
func insertLeast[T Float](index []int32, least, values []T, stride, k, n, positions int) {
	lanes, limit := Lanes[T](), uint64(math.MaxUint64)
	for position := range n {
		value := values[position*stride]
		key := keyMagnitude(value, positions)
		if key >= limit {
			continue
		}
		i := min(position, k-1) * lanes
		for ; i > 0 && key < keyMagnitude(least[i-lanes], positions); i -= lanes {
			index[i], least[i] = index[i-lanes], least[i-lanes]
		}
		index[i], least[i] = int32(position), value
		if position >= k-1 {
			limit = keyMagnitude(least[(k-1)*lanes], positions)
		}
	}
}

// keyMagnitude returns the part of a value's sort key that is not its position. The bits of the
// position are those set in positions.
func keyMagnitude[T Float](value T, positions int) uint64 {
	magnitude := math.Float64bits(float64(value)) &^ (1 << 63)
	if fp.Is32[T]() {
		magnitude = uint64(math.Float32bits(float32(value)) &^ (1 << 31))
	}
	return magnitude >> simd.DroppedBits[T]() &^ uint64(positions)
}
