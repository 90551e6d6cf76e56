package special

import (
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
)

// fractionBits is the number of bits after the point in a [FixedPoint].
const fractionBits = 16

// FixedPoint rounds a position among the rows of a table, below 2¹⁶, to 16.16 fixed point.
func FixedPoint(position float64) uint32 { return uint32(position*(1<<fractionBits) + 0.5) }

// split returns the row at or before a fixed-point position, up to the last, and the fraction after that.
func split[T fp.Float](position uint32, last int) (row int, fraction T) {
	return min(int(position>>fractionBits), last), T(position%(1<<fractionBits)) / (1 << fractionBits)
}

// AddBetween interpolates linearly in the table a, whose rows are as long as x. For each
// position k + f from [FixedPoint], it adds (1 − f)·a[k] + f·a[k+1] to x. A k with no row after it
// counts as the last that has one. The length of x is a positive multiple of [simd.Padding].
func AddBetween[T fp.Float](x, a []T, positions []uint32) {
	if len(positions) > 0 {
		addBetween(x, a, positions, len(x), lastInterval(len(a), len(x), len(positions)))
	}
}

func addBetweenGo[T fp.Float](x, a []T, positions []uint32, stride, last int) {
	for _, position := range positions {
		row, fraction := split[T](position, last)
		rows := a[row*stride:]
		for j := range x {
			x[j] += (1 - fraction) * rows[j]
			x[j] += fraction * rows[stride+j]
		}
	}
}

// SpreadBetween is the transpose of [AddBetween]: it adds (1 − f)·x to a[k] and f·x to a[k+1].
func SpreadBetween[T fp.Float](a, x []T, positions []uint32) {
	if len(positions) > 0 {
		spreadBetween(a, x, positions, len(x), lastInterval(len(a), len(x), len(positions)))
	}
}

func spreadBetweenGo[T fp.Float](a, x []T, positions []uint32, stride, last int) {
	for _, position := range positions {
		row, fraction := split[T](position, last)
		rows := a[row*stride:]
		for j, v := range x {
			rows[j] += (1 - fraction) * v
			rows[stride+j] += fraction * v
		}
	}
}

// lastInterval checks a table, and returns its last row but one. The work must suit one assembly call.
func lastInterval(length, cols, positions int) int {
	if cols == 0 || cols%simd.Padding != 0 || length/2 < cols || int64(cols)*int64(positions) > 8*simd.Chunk {
		panic(simd.BadLength)
	}
	return length/cols - 2
}
