package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func (p precision) quantize() {
	p.function("quantize", "func(dst *int32, x, origin *T, scale T, lenX int)",
		"is quantizeGo, but writes whole vectors.")
	dst, x, origin, scale, n := arg("dst"), arg("x"), arg("origin"), p.splatArg("scale"), arg("lenX")
	step := func(v int, fetch func(Mem) reg.VecVirtual) {
		scaled := result(p.mul, result(p.sub, fetch(at(x, v*vector)), fetch(at(origin, v*vector))), scale)
		p.storeShorts(scaled, at(dst, 2*v*p.width()))
	}
	for _, vectors := range []int{4, 1} {
		countDown(n, vectors*p.width(), func() {
			for v := range vectors {
				step(v, load)
			}
			advance(vectors*vector, x, origin)
			advance(2*vectors*p.width(), dst)
		})
	}
	ifNonzero(n, func() { step(0, p.first(n).load) })
	finish()
}

// storeShorts rounds the elements of v to 16-bit integers, and stores those.
func (p precision) storeShorts(v reg.VecVirtual, dst Mem) {
	switch {
	case wide() && p.size == 4:
		VCVTPS2DQ(v, v)
		VPMOVDW(v, dst)
	case wide():
		VCVTPD2DQ(v, v.AsY())
		VPMOVDW(v.AsY(), dst)
	case p.size == 4:
		VCVTPS2DQ(v, v)
		low, high := halves(v)
		VPACKSSDW(high, low, low)
		VMOVDQU(low, dst)
	default:
		VCVTPD2DQY(v, v.AsX())
		VPACKSSDW(v.AsX(), v.AsX(), v.AsX())
		VMOVQ(v.AsX(), dst)
	}
}

// quantizePanel rounds a square of pairs, a row to a vector, and transposes that.
func (p precision) quantizePanel() {
	p.function("quantizePanel", "func(panel *int32, a, origin, scales *T, rows, lenOrigin, stride int)",
		"is quantizePanelGo, for rows of an even length from 32 on.")
	side, laneBytes := single.width(), 4*group/p.size
	b, part, scales := p.rowsArg(), spill(arg("panel")), arg("scales")
	repeat(constant(p.pairVectors()), 1, func() {
		left, column := arg("lenOrigin"), zero()
		repeat(left, 2*side, func() {
			// The last square overlaps the one before, which spares it masks.
			back := atMost(2*side, left)
			LEAQ(Mem{Base: column, Index: back, Scale: 1, Disp: -2 * side}, column)
			origin, next, lane := arg("origin"), clone(b.first), 0
			columns := single.columnsOf(func() reg.VecVirtual {
				row, scale := b.nextRow(next), p.loadOne(at(scales, lane*p.size))
				lane++
				element := func(base reg.Register, j int) Mem {
					return Mem{Base: base, Index: column, Scale: uint8(p.size), Disp: j * p.size}
				}
				var words [2]reg.VecVirtual
				for h := range words {
					words[h] = p.toWords(func(j int) reg.VecVirtual {
						centered := result(p.sub, load(element(row, h*side+j)), element(origin, h*side+j))
						return result(p.mul, centered, scale)
					})
				}
				return result(VPACKSSDW, words[0], words[1])
			})
			panel := GP64()
			IMUL3Q(U32(laneBytes/2), column, panel)
			ADDQ(part, panel)
			for c, v := range columns {
				// Packing takes two pairs from each half in turn.
				VMOVUPS(v, at(panel, (c/2%2*side/2+c/4*2+c%2)*laneBytes))
			}
			advance(2*side, column)
		})
		skipRows(b.first, b.stride, side)
		advance(side*p.size, scales)
		ADDQ(U32(vector), part)
	})
	finish()
}

// toWords returns a vector of 32-bit integers. It rounds the vectors that begin at the elements it asks for.
func (p precision) toWords(from func(element int) reg.VecVirtual) reg.VecVirtual {
	low := from(0)
	if p.size == 4 {
		VCVTPS2DQ(low, low)
		return low
	}
	if high := from(p.width()); wide() {
		VCVTPD2DQ(low, low.AsY())
		VCVTPD2DQ(high, high.AsY())
		VINSERTF64X4(U8(1), high.AsY(), low, low)
	} else {
		VCVTPD2DQY(low, low.AsX())
		VCVTPD2DQY(high, high.AsX())
		VINSERTF128(U8(1), high.AsX(), low, low)
	}
	return low
}
