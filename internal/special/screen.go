package special

import (
	"math"
	"unsafe"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
)

// MaxScreen is the greatest length of a vector in a product of 16-bit integers.
const MaxScreen = 1 << 14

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
	const least, most = 32, simd.Chunk / simd.MaxLanes // columns that the assembly takes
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

// Unpair returns the two 16-bit integers of a pair.
func Unpair(pair int32) (first, second int32) { return int32(int16(pair)), pair >> 16 }

// ScreenPanel multiplies rows of pairs from [Quantize] by a panel of them, twice
// as fast as kernel.MulPanel does float32, and maps each product to T:
//
//	c[i][l] = max(0, offsets[i] + base[l] + factor[l]·Σₖ a[i*pairs+k]·q[k][l]).
//
// The sum is exact if int32 can hold it, and the rest takes up to four roundings.
// It needs 1 ≤ 2·pairs ≤ [MaxScreen], and treats ahead as MulPanel does.
func ScreenPanel[T fp.Float](c []T, a, q []int32, pairs int, offsets, base, factor, ahead []T) {
	if pairs < 1 || pairs > MaxScreen/2 {
		panic(simd.BadShape)
	}
	lanes, size := simd.Lanes[T](), int(unsafe.Sizeof(T(0)))
	simd.CheckLanes(c, len(offsets), 1)
	simd.CheckRows(len(a), len(offsets), pairs, pairs)
	if len(q) < pairs*lanes || min(len(base), len(factor)) < lanes {
		panic(simd.BadLength)
	}
	// A tile of the assembly prefetches twice in four pairs.
	tile, perTile := screenTile[T](), pairs/4*2
	aheadStep := min(len(ahead)*size/max(len(offsets)/tile*perTile, 1), 64)
	if aheadStep == 0 {
		ahead = base
	}
	step := tile * (2 + MaxScreen/(pairs+32))
	for i := 0; i < len(offsets); i += step {
		next := ahead[i/tile*perTile*aheadStep/size:]
		screenPanel(c[i*lanes:], a[i*pairs:], q, pairs, offsets[i:min(i+step, len(offsets))], base, factor, next, aheadStep)
	}
}

// ScreenRows is [ScreenPanel] for one vector q, as long as a row of a:
//
//	dst[i] = max(0, offsets[i] + base + factor·Σₖ a[i*len(q)+k]·q[k]).
func ScreenRows[T fp.Float](dst []T, a, q []int32, offsets []T, base, factor T) {
	if len(dst) != len(offsets) || len(q) < 1 || len(q) > MaxScreen/2 {
		panic(simd.BadLength)
	}
	simd.CheckRows(len(a), len(dst), len(q), len(q))
	const step = 256
	for i := 0; i < len(dst); i += step {
		screenRows(dst[i:], a[i*len(q):], q, offsets[i:min(i+step, len(dst))], base, factor)
	}
}

// screenTile returns the number of rows that the assembly multiplies at once.
func screenTile[T fp.Float]() int {
	if simd.Active == simd.AVX2 && fp.Is32[T]() {
		return 6
	}
	return 12
}

func quantizeGo[T fp.Float](dst []int32, x, origin []T, scale T) {
	clear(dst[:(len(x)+1)/2])
	for j, v := range x {
		rounded := int16(math.RoundToEven(float64((v - origin[j]) * scale)))
		dst[j/2] |= int32(uint16(rounded)) << (j % 2 * 16)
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

//nolint:unparam // the dispatch takes its parameters from the twin
func screenPanelGo[T fp.Float](c []T, a, q []int32, pairs int, offsets, base, factor, ahead []T, aheadStep int) {
	_, _ = ahead, aheadStep // Go cannot prefetch
	lanes := simd.Lanes[T]()
	for i, offset := range offsets {
		for l := range lanes {
			c[i*lanes+l] = max(0, offset+base[l]+factor[l]*T(pairDot(a[i*pairs:][:pairs], q[l:], lanes)))
		}
	}
}

func screenRowsGo[T fp.Float](dst []T, a, q []int32, offsets []T, base, factor T) {
	for i, offset := range offsets {
		dst[i] = max(0, offset+base+factor*T(pairDot(a[i*len(q):][:len(q)], q, 1)))
	}
}

func pairDot(a, q []int32, qStride int) (sum int32) {
	for k, pair := range a {
		a0, a1 := Unpair(pair)
		q0, q1 := Unpair(q[k*qStride])
		sum += a0*q0 + a1*q1
	}
	return sum
}
