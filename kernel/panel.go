package kernel

import "github.com/localcode/localcode/internal/simd"

// depthChunk is the greatest depth of one assembly call. It is whole blocks of sums, so that
// splitting changes no bit.
const depthChunk = 16 * simd.SumBlock

// stepBits is the number of fractional bits in the distance between MulPanel's prefetches, which is
// often less than a byte.
const stepBits = 16

// SqDistPanel computes the squared distance from x to the vector in each lane of the panel:
//
//	dst[l] = Σₖ (x[k] − panel[k][l])²,  k < len(x), l < Lanes.
func SqDistPanel[T Float](dst, x, panel []T) {
	simd.CheckLanes(dst, 1, 1)
	simd.CheckLanes(panel, len(x), 1)
	if len(x) <= simd.ChunkGroups {
		sqDistPanel(dst, x, panel)
		return
	}
	var part [simd.MaxLanes]T
	dst = simd.Group(dst, 0)
	clear(dst)
	for k := 0; k < len(x); k += simd.ChunkGroups {
		sqDistPanel(part[:], x[k:min(k+simd.ChunkGroups, len(x))], panel[k*len(dst):])
		axpy(dst, 1, part[:len(dst)])
	}
}

func sqDistPanelGo[T Float](dst, x, panel []T) {
	lanes := Lanes[T]()
	var sums [4][simd.MaxLanes]T
	for k, v := range x {
		sum := sums[k%4][:lanes]
		for l, p := range panel[k*lanes:][:lanes] {
			sum[l] += (v - p) * (v - p)
		}
	}
	for l := range lanes {
		dst[l] = (sums[0][l] + sums[2][l]) + (sums[1][l] + sums[3][l])
	}
}

// MulPanel multiplies a rows×depth matrix by a panel:
//
//	c[i*cStride+l] = Σₖ a[i*aStride+k]·panel[k][l],  i < rows, l < Lanes.
//
// An element's bits depend only on its own row and lane. The products are summed in blocks of 64,
// so its error is at most (min(depth, 64) + depth/64 + 1)·u·Σₖ |a[i*aStride+k]·panel[k][l]|, where u
// is the unit roundoff.
//
// While it works it prefetches ahead, or as much of it as there is time for. Pass the memory that
// will be read next, or nil. It changes no result.
func MulPanel[T Float](c []T, cStride int, a []T, aStride int, panel []T, rows, depth int, ahead []T) {
	lanes := Lanes[T]()
	simd.CheckRows(len(c), rows, lanes, cStride)
	simd.CheckRows(len(a), rows, depth, aStride)
	simd.CheckLanes(panel, depth, 1)
	if depth == 0 {
		for i := range rows {
			clear(c[i*cStride:][:lanes])
		}
		return
	}
	const rowChunk = 120 // whole register blocks
	// Four steps of one row are a unit of work, and aheadStep is its share of ahead: at most a cache line.
	var aheadStep, fetched int64
	if units := int64(rows) * int64(depth/4); len(ahead) > 0 && units > 0 {
		aheadStep = min(int64(len(ahead))*int64(Bits[T]()/8)<<stepBits/units, simd.CacheLine<<stepBits)
	} else {
		ahead = panel // harmless to prefetch, whereas nil costs a page walk
	}
	for k := 0; k < depth; k += depthChunk {
		for i := 0; i < rows; i += rowChunk {
			rows, depth := min(rowChunk, rows-i), min(depthChunk, depth-k)
			next := ahead[fetched>>stepBits/int64(Bits[T]()/8):]
			mulPanel(c[i*cStride:], cStride, a[i*aStride+k:], aStride, panel[k*lanes:],
				rows, depth, k > 0, next, int(aheadStep))
			fetched += aheadStep * int64(rows*(depth/4))
		}
	}
}

// mulPanelGo adds to c if add is set. The assembly also prefetches ahead, in steps of aheadStep.
//
//nolint:unparam // the assembly takes its arguments from this signature
func mulPanelGo[T Float](
	c []T, cStride int, a []T, aStride int, panel []T, rows, depth int, add bool, ahead []T, aheadStep int,
) {
	_, _ = ahead, aheadStep // Go cannot prefetch
	lanes := Lanes[T]()
	for i := range rows {
		ci, ai := c[i*cStride:][:lanes], a[i*aStride:][:depth]
		if !add {
			clear(ci)
		}
		for k := 0; k < depth; k += simd.SumBlock {
			for l := 0; l < lanes; l += 8 {
				addProducts8((*[8]T)(ci[l:]), ai[k:min(k+simd.SumBlock, depth)], panel[k*lanes+l:], lanes)
			}
		}
	}
}

// addProducts8 adds Σₖ a[k]·b[k*stride+l] to c[l] for eight lanes, which is as
// many sums as stay in registers.
func addProducts8[T Float](c *[8]T, a, b []T, stride int) {
	var s0, s1, s2, s3, s4, s5, s6, s7 T
	for k, v := range a {
		p := (*[8]T)(b[k*stride:])
		s0 += v * p[0]
		s1 += v * p[1]
		s2 += v * p[2]
		s3 += v * p[3]
		s4 += v * p[4]
		s5 += v * p[5]
		s6 += v * p[6]
		s7 += v * p[7]
	}
	*c = [8]T{c[0] + s0, c[1] + s1, c[2] + s2, c[3] + s3, c[4] + s4, c[5] + s5, c[6] + s6, c[7] + s7}
}

// MulRow multiplies a row vector by a len(x)×len(dst) matrix:
//
//	dst[i] = Σₖ x[k]·a[k*stride+i].
//
// It gives the bits that [MulPanel] gives for the transpose of a and a lane that holds x, without
// the work of the other lanes. The length of dst must be a multiple of 32 up to 1024, and that of x
// from 1 to 1024.
func MulRow[T Float](dst, x, a []T, stride int) {
	if len(dst)%simd.MaxLanes != 0 || len(dst) > simd.MaxSelect || len(x) < 1 || len(x) > depthChunk {
		panic(simd.BadShape)
	}
	simd.CheckRows(len(a), len(x), len(dst), stride)
	for k := 0; k < len(x); k += simd.SumBlock {
		mulRow(dst, x[k:min(k+simd.SumBlock, len(x))], a[min(k*stride, len(a)):], stride, k > 0)
	}
}

func mulRowGo[T Float](dst, x, a []T, stride int, add bool) {
	if !add {
		clear(dst)
	}
	for i := 0; i < len(dst); i += 8 {
		addProducts8((*[8]T)(dst[i:]), x, a[i:], stride)
	}
}
