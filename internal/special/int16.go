package special

import (
	"unsafe"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
)

// MaxQuantized is the greatest length of a vector in a product of 16-bit integers.
const MaxQuantized = 1 << 14

// rowChunk is the number of rows that one assembly call multiplies by a single vector.
const rowChunk = 256

// MulInt16Panel multiplies rows of pairs from [Quantize] by a panel of them, twice
// as fast as kernel.MulPanel does float32, and maps each product to T:
//
//	c[i][l] = max(0, offsets[i] + base[l] + factor[l]·Σₖ a[i*pairs+k]·q[k][l]).
//
// The sum is exact if int32 can hold it, and the rest takes up to four roundings.
// It needs 1 ≤ 2·pairs ≤ [MaxQuantized], and treats ahead as MulPanel does.
func MulInt16Panel[T fp.Float](c []T, a, q []int32, pairs int, offsets, base, factor, ahead []T) {
	if pairs < 1 || pairs > MaxQuantized/2 {
		panic(simd.BadShape)
	}
	lanes, size := simd.Lanes[T](), int(unsafe.Sizeof(T(0)))
	simd.CheckLanes(c, len(offsets), 1)
	simd.CheckRows(len(a), len(offsets), pairs, pairs)
	if len(q) < pairs*lanes || min(len(base), len(factor)) < lanes {
		panic(simd.BadLength)
	}
	// A register block of the assembly prefetches twice in four pairs.
	block, perBlock := int16BlockRows[T](), pairs/4*2
	aheadStep := min(len(ahead)*size/max(len(offsets)/block*perBlock, 1), simd.CacheLine)
	if aheadStep == 0 {
		ahead = base // harmless to prefetch
	}
	// Each call takes whole register blocks, and fewer of them the longer the rows are.
	step := block * (2 + MaxQuantized/(pairs+32))
	for i := 0; i < len(offsets); i += step {
		next := ahead[i/block*perBlock*aheadStep/size:]
		part := offsets[i:min(i+step, len(offsets))]
		mulInt16Panel(c[i*lanes:], a[i*pairs:], q, pairs, part, base, factor, next, aheadStep)
	}
}

// int16BlockRows returns the number of rows that the assembly multiplies at once.
func int16BlockRows[T fp.Float]() int {
	if simd.Active == simd.AVX2 && fp.Is32[T]() {
		return 6
	}
	return 12
}

//nolint:unparam // the dispatch takes its parameters from the twin
func mulInt16PanelGo[T fp.Float](c []T, a, q []int32, pairs int, offsets, base, factor, ahead []T, aheadStep int) {
	_, _ = ahead, aheadStep // Go cannot prefetch
	lanes := simd.Lanes[T]()
	for i, offset := range offsets {
		for l := range lanes {
			c[i*lanes+l] = max(0, offset+base[l]+factor[l]*T(pairDot(a[i*pairs:][:pairs], q[l:], lanes)))
		}
	}
}

// MulInt16Rows is [MulInt16Panel] for one vector q, as long as a row of a:
//
//	dst[i] = max(0, offsets[i] + base + factor·Σₖ a[i*len(q)+k]·q[k]).
func MulInt16Rows[T fp.Float](dst []T, a, q []int32, offsets []T, base, factor T) {
	if len(dst) != len(offsets) || len(q) < 1 || len(q) > MaxQuantized/2 {
		panic(simd.BadLength)
	}
	simd.CheckRows(len(a), len(dst), len(q), len(q))
	for i := 0; i < len(dst); i += rowChunk {
		mulInt16Rows(dst[i:], a[i*len(q):], q, offsets[i:min(i+rowChunk, len(dst))], base, factor)
	}
}

func mulInt16RowsGo[T fp.Float](dst []T, a, q []int32, offsets []T, base, factor T) {
	for i, offset := range offsets {
		dst[i] = max(0, offset+base+factor*T(pairDot(a[i*len(q):][:len(q)], q, 1)))
	}
}

// pairDot returns the dot product of two vectors of 16-bit pairs. Those of q lie a stride apart.
func pairDot(a, q []int32, qStride int) (sum int32) {
	for k, pair := range a {
		a0, a1 := Unpair(pair)
		q0, q1 := Unpair(q[k*qStride])
		sum += a0*q0 + a1*q1
	}
	return sum
}
