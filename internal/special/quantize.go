package special

import (
	"math"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
)

// Quantize rounds (x[j] − origin[j])·scale to 16-bit integers, and packs them in
// pairs, the earlier in the low half. Zeros follow an odd last one. It needs
// room for [QuantizeRoom] pairs, and may overwrite them all. An element that
// int16 cannot hold gives something meaningless.
func Quantize[T fp.Float](dst []int32, x, origin []T, scale T) {
	if len(x) != len(origin) || len(x) > MaxScreen || len(dst) < QuantizeRoom(len(x)) {
		panic(simd.BadLength)
	}
	quantize(dst, x, origin, scale)
}

// QuantizeRoom returns the number of pairs that [Quantize] may write for n elements.
func QuantizeRoom(n int) int { return (n + 15) / 16 * 8 }

func quantizeGo[T fp.Float](dst []int32, x, origin []T, scale T) {
	clear(dst[:(len(x)+1)/2])
	for j, v := range x {
		rounded := int16(math.RoundToEven(float64((v - origin[j]) * scale)))
		dst[j/2] |= int32(uint16(rounded)) << (j % 2 * 16)
	}
}

// QuantizePanel is [Quantize] for some rows of a, each with its own scale. The pairs of a row
// go to its lane of the panel, and any lanes left over get something meaningless.
func QuantizePanel[T fp.Float](panel []int32, a []T, rows, stride int, origin, scales []T) {
	lanes, cols := simd.Lanes[T](), len(origin)
	if rows < 1 || rows > lanes || cols > MaxScreen {
		panic(simd.BadShape)
	}
	simd.CheckRows(len(a), rows, cols, stride)
	if len(panel) < (cols+1)/2*lanes || len(scales) < lanes {
		panic(simd.BadLength)
	}
	const least, most = 32, simd.ChunkGroups // columns that the assembly takes
	first := 0
	for cols-first >= least {
		end := min(cols&^1, first+most)
		quantizePanel(panel[first/2*lanes:], a[first:], rows, stride, origin[first:end], scales)
		first = end
	}
	if first < cols {
		quantizePanelGo(panel[first/2*lanes:], a[first:], rows, stride, origin[first:], scales)
	}
}

func quantizePanelGo[T fp.Float](panel []int32, a []T, rows, stride int, origin, scales []T) {
	for l := range rows {
		for j := 0; j < len(origin); j += 2 {
			end := min(j+2, len(origin))
			quantizeGo(panel[j/2*simd.Lanes[T]()+l:], a[l*stride:][j:end], origin[j:end], scales[l])
		}
	}
}

// Unpair returns the two 16-bit integers of a pair.
func Unpair(pair int32) (first, second int32) { return int32(int16(pair)), pair >> 16 }
