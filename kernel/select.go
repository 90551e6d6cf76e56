package kernel

import (
	"math"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
)

// SmallestLanes finds in each lane the k of values[:n] that have the least
// magnitudes. It writes them to least[:k] in ascending order, and their
// positions to index[:k]. It needs k ≤ n ≤ 1024.
//
// It orders keys: magnitudes whose low bits are replaced by their positions, so
// that a network of min and max instructions sorts both at once. Magnitudes
// that differ only in those bits may therefore come in either order. Infinities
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

// The assembly multiplies a tile of rows for half the lanes at a time, and prefetches a few times in each.
const (
	selectTile       = 8
	selectPrefetches = 3
)

// MulAndSelect is [MulPanel] of n rows into the values, and then [SmallestLanes] of those. It gives the
// same bits, and with few columns and AVX-512 it selects in the time that the product takes.
func MulAndSelect[T Float](index []int32, least, values, a []T, aStride int, panel []T, k, n, depth int, ahead []T) {
	const mostKeys, deepest = 11, 40
	lanes := Lanes[T]()
	if simd.Active < simd.AVX512 || k < 1 || k > min(n, mostKeys) || n < selectTile || n > simd.MaxSelect || depth < 1 || depth > deepest {
		MulPanel(values, lanes, a, aStride, panel, n, depth, ahead)
		SmallestLanes(index, least, values, k, n)
		return
	}
	simd.CheckRows(len(a), n, depth, aStride)
	if len(panel) < depth*lanes || len(values) < n*lanes || min(len(index), len(least)) < k*lanes {
		panic(simd.BadLength)
	}
	aheadStep := min(len(ahead)*Bits[T]()/8/(n/selectTile*2*selectPrefetches), 64)
	if aheadStep == 0 {
		ahead = panel
	}
	if whole := n / selectTile * selectTile; whole < n {
		mulPanel(values[whole*lanes:], lanes, a[whole*aStride:], aStride, panel, n-whole, depth, false, panel, 0)
	}
	mulAndSelect(index, least, values, a, aStride, panel, k, n, depth, simd.PositionMask(n), ahead, aheadStep)
}

// Smallest is [SmallestLanes] for one problem, whose results go to lane 0. The number of values is
// a multiple of [simd.MaxLanes].
func Smallest[T Float](index []int32, least, values []T, k int) {
	if k < 1 || k > len(values) || len(values) > simd.MaxSelect || len(values)%simd.MaxLanes != 0 {
		panic(simd.BadShape)
	}
	if min(len(index), len(least)) <= (k-1)*Lanes[T]() {
		panic(simd.BadLength)
	}
	smallest(index, least, values, k, simd.PositionMask(len(values)))
}

// keyMagnitude returns the part of a value's key that is not its position.
func keyMagnitude[T Float](value T, positions int) uint64 {
	magnitude := math.Float64bits(float64(value)) &^ (1 << 63)
	if fp.Is32[T]() {
		magnitude = uint64(math.Float32bits(float32(value)) &^ (1 << 31))
	}
	return magnitude >> simd.DroppedBits[T]() &^ uint64(positions)
}

func smallestLanesGo[T Float](index []int32, least, values []T, k, n, positions int) {
	for l := range Lanes[T]() {
		insertLeast(index[l:], least[l:], values[l:], Lanes[T](), k, n, positions)
	}
}

// mulAndSelectGo multiplies only whole tiles. The values of any other rows are there already.
func mulAndSelectGo[T Float](index []int32, least, values, a []T, aStride int, panel []T, k, n, depth, positions int, ahead []T, aheadStep int) {
	mulPanelGo(values, Lanes[T](), a, aStride, panel, n/selectTile*selectTile, depth, false, ahead, aheadStep)
	smallestLanesGo(index, least, values, k, n, positions)
}

func smallestGo[T Float](index []int32, least, values []T, k, positions int) {
	insertLeast(index, least, values, 1, k, len(values), positions)
}

// insertLeast keeps the k least of n values, which lie a stride apart, in lane 0.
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
