package kernel

import "github.com/localcode/localcode/internal/simd"

// The shape of the kernel that multiplies and selects at once.
const (
	selectBlockRows  = 8  // rows that it multiplies at a time, for half the lanes
	selectPrefetches = 3  // in each such product
	maxFusedKeys     = 11 // as many as stay in registers beside those rows
	maxFusedDepth    = 40 // in a deeper product the selection takes too small a share to be worth hiding
)

// MulAndSelect multiplies an n×depth matrix by a panel, and selects the k least results in each lane.
// It gives the same bits as
//
//	MulPanel(values, Lanes[T](), a, aStride, panel, n, depth, ahead)
//	SmallestLanes(index, least, values, k, n)
//
// With AVX-512, k ≤ 11 and depth ≤ 40, it selects while it multiplies, which is faster.
func MulAndSelect[T Float](index []int32, least, values, a []T, aStride int, panel []T, k, n, depth int, ahead []T) {
	lanes := Lanes[T]()
	if simd.Active < simd.AVX512 || !canFuse(k, n, depth) {
		MulPanel(values, lanes, a, aStride, panel, n, depth, ahead)
		SmallestLanes(index, least, values, k, n)
		return
	}
	simd.CheckRows(len(a), n, depth, aStride)
	if len(panel) < depth*lanes || len(values) < n*lanes || min(len(index), len(least)) < k*lanes {
		panic(simd.BadLength)
	}
	aheadStep := min(len(ahead)*Bits[T]()/8/(n/selectBlockRows*2*selectPrefetches), simd.CacheLine)
	if aheadStep == 0 {
		ahead = panel // harmless to prefetch
	}
	if whole := n / selectBlockRows * selectBlockRows; whole < n {
		mulPanel(values[whole*lanes:], lanes, a[whole*aStride:], aStride, panel, n-whole, depth, false, panel, 0)
	}
	mulAndSelect(index, least, values, a, aStride, panel, k, n, depth, simd.PositionMask(n), ahead, aheadStep)
}

// canFuse reports whether the kernel takes a problem of this size.
func canFuse(k, n, depth int) bool {
	return 1 <= k && k <= min(n, maxFusedKeys) &&
		selectBlockRows <= n && n <= simd.MaxSelect &&
		1 <= depth && depth <= maxFusedDepth
}

// mulAndSelectGo multiplies only whole register blocks. The values of any other rows are there already.
func mulAndSelectGo[T Float](
	index []int32, least, values, a []T, aStride int, panel []T,
	k, n, depth, positions int, ahead []T, aheadStep int,
) {
	mulPanelGo(values, Lanes[T](), a, aStride, panel, n/selectBlockRows*selectBlockRows, depth, false, ahead, aheadStep)
	smallestLanesGo(index, least, values, k, n, positions)
}
