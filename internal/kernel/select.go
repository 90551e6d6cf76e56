package kernel

import (
	"math"
	"math/bits"
)

// MaxSelect is the greatest number of values that [SmallestLanes] chooses from.
const MaxSelect = 1024

// SmallestLanes is documented in the public package.
func SmallestLanes[T Float](index []int32, least, values []T, k, n int) {
	if k > n || n > MaxSelect {
		panic(badShape)
	}
	checkLanes(least, k, 1)
	checkLanes(values, n, 1)
	if len(index) < k*Lanes[T]() {
		panic(badLength)
	}
	if k > 0 {
		smallestLanes(index, least, values, k, n, positionMask(n))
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
	if active < levelAVX512 || k < 1 || k > min(n, mostKeys) || n < selectTile || n > MaxSelect || depth < 1 || depth > deepest {
		MulPanel(values, lanes, a, aStride, panel, n, depth, ahead)
		SmallestLanes(index, least, values, k, n)
		return
	}
	checkRows(len(a), n, depth, aStride)
	if len(panel) < depth*lanes || len(values) < n*lanes || min(len(index), len(least)) < k*lanes {
		panic(badLength)
	}
	pace := min(len(ahead)*Bits[T]()/8/(n/selectTile*2*selectPrefetches), 64)
	if pace == 0 {
		ahead = panel
	}
	if whole := n / selectTile * selectTile; whole < n {
		mulPanel(values[whole*lanes:], lanes, a[whole*aStride:], aStride, panel, n-whole, depth, false, panel, 0)
	}
	mulAndSelect(index, least, values, a, aStride, panel, k, n, depth, positionMask(n), ahead, pace)
}

// Smallest is [SmallestLanes] for one problem, whose results go to lane 0. The number of values is
// a multiple of [MaxLanes].
func Smallest[T Float](index []int32, least, values []T, k int) {
	if k < 1 || k > len(values) || len(values) > MaxSelect || len(values)%MaxLanes != 0 {
		panic(badShape)
	}
	if min(len(index), len(least)) <= (k-1)*Lanes[T]() {
		panic(badLength)
	}
	smallest(index, least, values, k, positionMask(len(values)))
}

// KeyError bounds the relative difference between two normal magnitudes, out of
// n, that [SmallestLanes] puts in the wrong order.
func KeyError[T Float](n int) float64 {
	return float64((positionMask(n)+1)<<droppedBits[T]()) * 2 * Roundoff[T]()
}

// CrowdedLanes returns the lanes in which some element of values[:n]
// does not exceed the one before it by more than twice the lane's slack. It needs
// n ≤ [MaxSelect].
func CrowdedLanes[T Float](values, slack []T, n int) LaneSet {
	if n > MaxSelect {
		panic(badShape)
	}
	checkLanes(values, n, 1)
	checkLanes(slack, 1, 1)
	return LaneSet(crowdedLanes(values, slack, n))
}

// positionMask returns the low bits of a key that hold a position below n.
func positionMask(n int) int { return 1<<bits.Len(uint(max(n, MaxLanes)-1)) - 1 }

// droppedBits is the number of bits that a magnitude loses to become a key,
// before its position takes more.
func droppedBits[T Float]() int {
	if is32[T]() {
		return 0
	}
	return 2
}

// coarse returns the part of a value's key that is not its position.
func coarse[T Float](value T, positions int) uint64 {
	magnitude := math.Float64bits(float64(value)) &^ (1 << 63)
	if is32[T]() {
		magnitude = uint64(math.Float32bits(float32(value)) &^ (1 << 31))
	}
	return magnitude >> droppedBits[T]() &^ uint64(positions)
}

func smallestLanesGo[T Float](index []int32, least, values []T, k, n, positions int) {
	for l := range Lanes[T]() {
		insertLeast(index[l:], least[l:], values[l:], Lanes[T](), k, n, positions)
	}
}

// mulAndSelectGo multiplies only whole tiles. The values of any other rows are there already.
func mulAndSelectGo[T Float](index []int32, least, values, a []T, aStride int, panel []T, k, n, depth, positions int, ahead []T, pace int) {
	mulPanelGo(values, Lanes[T](), a, aStride, panel, n/selectTile*selectTile, depth, false, ahead, pace)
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
		key := coarse(value, positions)
		if key >= limit {
			continue
		}
		i := min(position, k-1) * lanes
		for ; i > 0 && key < coarse(least[i-lanes], positions); i -= lanes {
			index[i], least[i] = index[i-lanes], least[i-lanes]
		}
		index[i], least[i] = int32(position), value
		if position >= k-1 {
			limit = coarse(least[(k-1)*lanes], positions)
		}
	}
}

func crowdedLanesGo[T Float](values, slack []T, n int) (crowded uint64) {
	for i := 1; i < n; i++ {
		before := group(values, i-1)
		for l, v := range group(values, i) {
			if apart := v-before[l] > 2*slack[l]; !apart {
				crowded |= 1 << l
			}
		}
	}
	return crowded
}
