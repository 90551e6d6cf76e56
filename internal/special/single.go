package special

import (
	"math"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
)

// The kernels of this file work on a single row. Each gives the very bits that its
// counterpart gives a lane, so that a batch may take whichever is faster.

// ExtendRow sets dst to (x − origin, 1, ‖x − origin‖²), as kernel.PackPanel and kernel.SqDistPanel
// do. It needs len(x) ≤ [MaxExtend].
func ExtendRow[T fp.Float](dst, x, origin []T) {
	if len(origin) != len(x) || len(dst) != len(x)+2 || len(x) > MaxExtend {
		panic(simd.BadLength)
	}
	extendRow(dst, x, origin)
}

// MaxExtend is the greatest length of a row in [ExtendRow].
const MaxExtend = 1022

// MaxRowOrder is the greatest number of weights in [SolveRow].
const MaxRowOrder = 16

// RowWork is the number of elements that [SolveRow] works in. That is ample for every path: the assembly
// keeps the system and its shifted copy side by side, each with a few more columns.
const RowWork = 4 * MaxRowOrder * (MaxRowOrder + 5)

// SolveRow does for lane 0 of index and linear what [GatherLanes], [EliminateLanes],
// kernel.CholeskyLanes, kernel.SolveLanes and [RestoreLanes] do, and leaves the solution in x.
// The table, diagonal and the linear term are as for those.
//
// Beside H, and in assembly at no further cost, it factors what kernel.ShiftedCholeskyLanes would with
//
//	shift = baseShift + perLargest·largest·norm.
//
// It reports whether every index is below m, that matrix is definite, and ‖x‖₁ ≤ norm. Unless
// the first holds, it leaves x alone.
func SolveRow[T fp.Float](
	x, work, table []T, m int, index []int32, linear []T, diagonal bool, baseShift, perLargest, norm T,
) bool {
	n, lanes := len(x), simd.Lanes[T]()
	if n < 1 || n > MaxRowOrder || m < 1 || m > MaxTable {
		panic(simd.BadShape)
	}
	if len(work) < RowWork || len(table) < TablePosition(m, 0) || min(len(index), len(linear)) <= (n-1)*lanes {
		panic(simd.BadLength)
	}
	floor := T(fp.Tiny[T]() / fp.Roundoff[T]()) // which a pivot must exceed
	return solveRow(x, work, table, m, index, linear, diagonal, baseShift, perLargest*norm, norm, floor)
}

func extendRowGo[T fp.Float](dst, x, origin []T) {
	var sums [4]T
	for k, v := range x {
		d := v - origin[k]
		dst[k] = d
		sums[k%4] += d * d
	}
	dst[len(x)], dst[len(x)+1] = 1, (sums[0]+sums[2])+(sums[1]+sums[3])
}

func solveRowGo[T fp.Float](
	x, work, table []T, m int, index []int32, linear []T, diagonal bool, baseShift, shiftPerLargest, norm, floor T,
) bool {
	const side = MaxRowOrder
	n, lanes := len(x), simd.Lanes[T]()
	a, l := work[:side*side], work[side*side:][:side*side]
	if !firstLaneBelow[T](index, n, m) {
		return false
	}
	largest := gatherLane(a, 0, side, 1, table, index, n, diagonal)

	definite := true
	for _, shift := range [2]T{baseShift + shiftPerLargest*largest, 0} {
		for i := 1; i < n; i++ {
			var u [side]T
			border := a[i*side] - a[0]
			pivot, y := a[i*side+i]-a[i*side]-border-2*shift, linear[0]-linear[i*lanes]-border
			for j := 1; j < i; j++ {
				v := a[i*side+j] - a[j*side] - border - shift
				for k := 1; k < j; k++ {
					v -= u[k] * l[j*side+k]
				}
				u[j], l[i*side+j] = v, v*l[j*side+j]
				pivot -= v * l[i*side+j]
				y -= l[i*side+j] * x[j]
			}
			l[i*side+i], x[i], definite = 1/pivot, y, definite && pivot > floor && float64(pivot) <= fp.Huge[T]()
		}
	}
	for i := n - 1; i > 0; i-- {
		x[i] = T(x[i] * l[i*side+i]) //nolint:unconvert // the conversion forbids a fused multiply-add
		for k := n - 1; k > i; k-- {
			x[i] -= l[k*side+i] * x[k]
		}
	}
	first, sum := T(1), T(0)
	for _, v := range x[1:] {
		first, sum = first-v, sum+T(math.Abs(float64(v)))
	}
	x[0] = first
	return definite && sum+max(first, -first) <= norm
}
