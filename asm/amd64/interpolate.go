package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/reg"
)

// eachPosition emits body for each element of the argument positions, with the address in a of
// the row before it, the stride in bytes, and its fraction of the way to the next row.
func (p precision) eachPosition(a reg.Register, body func(row, stride reg.Register, fraction reg.VecVirtual)) {
	positions, last, stride := arg("positions"), arg("last"), scaledArg("stride", p.size)
	// A fraction becomes the low bits of a float whose last place is worth 2⁻¹⁶.
	offset := p.splatValue(0x1p7)
	if p.size == 8 {
		offset = p.splatValue(0x1p36)
	}
	low := p.splat(0xffff, 0xffff)
	countDown(arg("lenPositions"), 1, func() {
		row, fraction := GP64(), vec()
		MOVWQZX(at(positions, 2), row)
		CMPQ(row, last)
		CMOVQGT(last, row)
		IMULQ(stride, row)
		ADDQ(a, row)
		VBROADCASTSS(at(positions, 0), fraction)
		VANDPS(low, fraction, fraction)
		VORPS(offset, fraction, fraction)
		p.sub(offset, fraction, fraction)
		body(row, stride, fraction)
		advance(4, positions)
	})
}

// eachStrip emits body for each strip of 16 elements of the argument x, with
// its number of vectors and the addresses of the strip in x and in a.
func (p precision) eachStrip(body func(vectors int, x, a reg.Register)) {
	const padding = 16 // must equal simd.Padding
	x, a := arg("x"), arg("a")
	countDown(arg("stride"), padding, func() {
		body(padding/p.width(), x, a)
		advance(padding*p.size, x, a)
	})
}

func (p precision) addBetween() {
	p.function("addBetween", "func(x, a *T, positions *uint32, lenPositions, stride, last int)")
	p.eachStrip(func(vectors int, x, a reg.Register) {
		// Two sums for each vector do not wait for each other.
		sums, slopes := zeros(vectors), zeros(vectors)
		p.eachPosition(a, func(row, stride reg.Register, fraction reg.VecVirtual) {
			for v := range vectors {
				before := load(at(row, v*vector))
				p.add(before, sums[v], sums[v])
				p.sub(atIndex(row, stride, v*vector), before, before)
				p.fnma(before, fraction, slopes[v])
			}
		})
		for v, sum := range sums {
			p.add(slopes[v], sum, sum)
			p.add(at(x, v*vector), sum, sum)
			VMOVUPS(sum, at(x, v*vector))
		}
	})
	finish()
}

func (p precision) spreadBetween() {
	p.function("spreadBetween", "func(a, x *T, positions *uint32, lenPositions, stride, last int)")
	p.eachStrip(func(vectors int, x, a reg.Register) {
		strip := make([]reg.VecVirtual, vectors)
		for v := range strip {
			strip[v] = load(at(x, v*vector))
		}
		p.eachPosition(a, func(row, stride reg.Register, fraction reg.VecVirtual) {
			for v, xv := range strip {
				part := result(p.mul, xv, fraction)
				rest := result(p.sub, xv, part)
				p.add(at(row, v*vector), rest, rest)
				p.add(atIndex(row, stride, v*vector), part, part)
				VMOVUPS(rest, at(row, v*vector))
				VMOVUPS(part, atIndex(row, stride, v*vector))
			}
		})
	})
	finish()
}
