package special

import (
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
)

// MaxTable is the greatest order of a table in [GatherLanes].
const MaxTable = 1 << 15

// TablePosition returns where the entry for element (i, j) begins in a table of
// [GatherLanes], which holds the lower triangle row by row.
func TablePosition(i, j int) int { return max(i, j)*(max(i, j)+1) + 2*min(i, j) }

// GatherLanes builds in each lane the n×n principal submatrix of a symmetric
// m×m table that index[:n] selects. The table holds an entry of two numbers for each element:
// its value, then a weight that both ends add to their diagonals, as the edges
// of a subgraph add to its degrees. With I the lane's indices,
//
//	a[i][j] = value(Iᵢ, Iⱼ),  j < i
//	a[i][i] = value(Iᵢ, Iᵢ) + Σ_{j≠i} weight(Iᵢ, Iⱼ).
//
// The flag diagonal says whether to use the table's own diagonal; if not, value(Iᵢ, Iᵢ) counts as 0.
// Only the lower triangle of a is written, and largest gets the greatest magnitude in it.
func GatherLanes[T fp.Float](a, largest, table []T, m int, index []int32, n int, diagonal bool) {
	checkGather(a, largest, table, m, index, n)
	if !gatherLanes(a, largest, table, m, index, n, diagonal) {
		panic(simd.BadIndex)
	}
}

// GatherFirstLane is [GatherLanes] for lane 0 alone, which takes less time. What
// the other lanes hold afterwards means nothing.
func GatherFirstLane[T fp.Float](a, largest, table []T, m int, index []int32, n int, diagonal bool) {
	checkGather(a, largest, table, m, index, n)
	if !firstLaneBelow[T](index, n, m) {
		panic(simd.BadIndex)
	}
	gatherFirstLane(a, largest, table, index, n, diagonal)
}

// firstLaneBelow reports whether lane 0 of index[:n] is from 0 up to m throughout.
func firstLaneBelow[T fp.Float](index []int32, n, m int) bool {
	for i := range n {
		if uint(index[i*simd.Lanes[T]()]) >= uint(m) {
			return false
		}
	}
	return true
}

func checkGather[T fp.Float](a, largest, table []T, m int, index []int32, n int) {
	simd.CheckOrder(a, n)
	simd.CheckLanes(largest, 1, 1)
	if m < 1 || m > MaxTable {
		panic(simd.BadShape)
	}
	if len(table) < TablePosition(m, 0) || len(index) < n*simd.Lanes[T]() {
		panic(simd.BadLength)
	}
}

// EliminateLanes removes the constraint from
//
//	minimise ½·xᵀAx + linearᵀx  subject to  Σx = 1
//
// in each lane, by substituting x₀ = 1 − x₁ − … − xₙ₋₁. What remains is the
// system H·(x₁, …, xₙ₋₁) = b of order n−1. H is positive definite exactly when A
// is so on the plane of the constraint. Only lower triangles are read and
// written, and n must be at least 1.
func EliminateLanes[T fp.Float](h, b, a, linear []T, n int) {
	simd.CheckOrder(a, n)
	simd.CheckOrder(h, n-1)
	simd.CheckLanes(b, n-1, 1)
	simd.CheckLanes(linear, n, 1)
	eliminateLanes(h, b, a, linear, n)
}

// RestoreLanes undoes the substitution of [EliminateLanes]: it sets x[0] so that
// x[:n] sums to 1 in each lane. It needs 1 ≤ n ≤ [simd.MaxOrder].
//
// It also sets the shift for kernel.ShiftedCholeskyLanes, from how far the errors of the linear term (its slack)
// and of A disturb the gradient, relative to the size of x. The shift is not finite unless x is:
//
//	shift = (perSlack·slack + perLargest·largest·‖x‖₁) / max(1, ‖x‖∞).
func RestoreLanes[T fp.Float](x, shift, slack, largest []T, perSlack, perLargest T, n int) {
	if n < 1 || n > simd.MaxOrder {
		panic(simd.BadShape)
	}
	simd.CheckLanes(x, n, 1)
	if min(len(shift), len(slack), len(largest)) < simd.Lanes[T]() {
		panic(simd.BadLength)
	}
	restoreLanes(x, shift, slack, largest, perSlack, perLargest, n)
}

func gatherLanesGo[T fp.Float](a, largest, table []T, m int, index []int32, n int, diagonal bool) (inRange bool) {
	lanes := simd.Lanes[T]()
	if !simd.AllBelow(index[:n*lanes], m) {
		return false
	}
	for l := range lanes {
		largest[l] = gatherLane(a, l, n*lanes, lanes, table, index, n, diagonal)
	}
	return true
}

func gatherFirstLaneGo[T fp.Float](a, largest, table []T, index []int32, n int, diagonal bool) {
	lanes := simd.Lanes[T]()
	largest[0] = gatherLane(a, 0, n*lanes, lanes, table, index, n, diagonal)
}

// gatherLane builds the matrix of lane l, with element (i, j) at a[i*down+j*across+l].
func gatherLane[T fp.Float](a []T, l, down, across int, table []T, index []int32, n int, diagonal bool) (largest T) {
	lanes := simd.Lanes[T]()
	for i := range n {
		row, sum := int(index[i*lanes+l]), T(0)
		if diagonal {
			sum = table[TablePosition(row, row)]
		}
		for j := range i {
			entry := table[TablePosition(row, int(index[j*lanes+l])):][:2]
			a[i*down+j*across+l], sum, largest = entry[0], sum+entry[1], max(largest, entry[0], -entry[0])
			a[j*(down+across)+l] += entry[1]
		}
		a[i*(down+across)+l] = sum
	}
	for i := range n {
		v := a[i*(down+across)+l]
		largest = max(largest, v, -v)
	}
	return largest
}

func eliminateLanesGo[T fp.Float](h, b, a, linear []T, n int) {
	lanes := simd.Lanes[T]()
	for l := range lanes {
		corner := a[l]
		for i := 1; i < n; i++ {
			border := a[i*n*lanes+l] - corner
			b[(i-1)*lanes+l] = linear[l] - linear[i*lanes+l] - border
			row := h[(i-1)*(n-1)*lanes+l:]
			for j := 1; j <= i; j++ {
				row[(j-1)*lanes] = a[(i*n+j)*lanes+l] - a[j*n*lanes+l] - border
			}
		}
	}
}

func restoreLanesGo[T fp.Float](x, shift, slack, largest []T, perSlack, perLargest T, n int) {
	lanes := simd.Lanes[T]()
	for l := range lanes {
		first, sum, most := T(1), T(0), T(1)
		for i := 1; i < n; i++ {
			v := x[i*lanes+l]
			first, sum, most = first-v, sum+max(v, -v), max(most, v, -v)
		}
		sum, most = sum+max(first, -first), max(most, first, -first)
		x[l], shift[l] = first, (perSlack*slack[l]+perLargest*largest[l]*sum)/most
	}
}
