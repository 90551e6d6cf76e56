package special

import (
	"math"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
)

// Coarse points have 8 bits for each element, where those of [Quantize] have 16.

// CoarseBlock is the number of points that lie side by side in the operand of [ScreenCoarse].
const CoarseBlock = 16

// CoarseLimit is the greatest magnitude that [RoundCoarse] takes.
const CoarseLimit = 127 << 8

// CoarseRoom returns the length of the operand of [ScreenCoarse], for a number of points and of their elements.
func CoarseRoom(points, dim int) int {
	return (points + CoarseBlock - 1) &^ (CoarseBlock - 1) * coarseWords(dim)
}

// coarseWords returns the number of 32-bit words that a point takes, at a byte for each element.
func coarseWords(dim int) int { return (dim + 3) / 4 }

// RoundCoarse makes scale·x point i of a, with a byte for each element. No element
// moves by more than 128, and it returns the sum of their squared moves.
//
// Two elements share a 16-bit integer. One is that integer, and the other is what a shift to the left
// by 8 makes of it. The second is rounded first, so the first can allow for it.
func RoundCoarse[T fp.Float](a []int32, i int, x []T, scale float64) (sqMoves float64) {
	a = a[i/CoarseBlock*CoarseBlock*coarseWords(len(x))+i%CoarseBlock:]
	for k := range coarseWords(len(x)) {
		var four [4]float64
		for j, v := range x[4*k : min(4*k+4, len(x))] {
			four[j] = float64(v) * scale
		}
		var word int32
		for half := range 2 {
			shifted := math.RoundToEven(four[half+2] / 256)
			whole := shifted + 256*math.RoundToEven((four[half]-shifted)/256)
			word |= int32(uint16(int16(whole))) << (16 * half)
			first, second := four[half]-whole, four[half+2]-256*shifted
			sqMoves += first*first + second*second
		}
		a[k*CoarseBlock] = word
	}
	return sqMoves
}

// ScreenCoarse is [ScreenRows] for points from [RoundCoarse], and so reads half the bytes. The points
// fill whole blocks, and are at most [simd.MaxSelect]. The pairs of q are even in number.
func ScreenCoarse[T fp.Float](dst []T, a, q []int32, offsets []T, base, factor T) {
	if len(dst)%CoarseBlock != 0 || len(dst) > simd.MaxSelect || len(q) < 2 || len(q)%2 != 0 || len(q) > MaxScreen/2 {
		panic(simd.BadShape)
	}
	if len(dst) != len(offsets) || len(a) < len(dst)*len(q)/2 {
		panic(simd.BadLength)
	}
	for i := 0; i < len(dst); i += screenChunk {
		screenCoarse(dst[i:], a[i*len(q)/2:], q, offsets[i:min(i+screenChunk, len(dst))], base, factor)
	}
}

func screenCoarseGo[T fp.Float](dst []T, a, q []int32, offsets []T, base, factor T) {
	for i, offset := range offsets {
		var sum int32
		point := a[i/CoarseBlock*CoarseBlock*len(q)/2+i%CoarseBlock:]
		for k := range len(q) / 2 {
			word := point[k*CoarseBlock]
			sum += pairDot([]int32{word, word << 8 &^ 0xff0000}, q[2*k:], 1)
		}
		dst[i] = max(0, offset+base+factor*T(sum))
	}
}
