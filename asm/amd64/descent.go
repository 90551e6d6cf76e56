package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// eachPicked emits body for each element of the argument index, with the address
// of the row of a that it picks, and its own position.
func (p precision) eachPicked(a reg.Register, body func(row, i reg.Register)) {
	index, stride, i := arg("index"), scaledArg("stride", p.size), zero()
	countDown(arg("lenIndex"), 1, func() {
		row := GP64()
		MOVL(Mem{Base: index, Index: i, Scale: 4}, row.As32())
		IMULQ(stride, row)
		ADDQ(a, row)
		body(row, i)
		INCQ(i)
	})
}

func (p precision) spreadRows() {
	p.function("spreadRows", "func(a, alpha, x *T, index *int32, lenIndex, lenX, stride int)", "is, for whole vectors,", "",
		"\tfor i := range lenIndex { axpy(a[index[i]*stride:][:lenX], alpha[i], x) }")
	a, alpha, x, n := arg("a"), arg("alpha"), arg("x"), arg("lenX")
	// A strip of x stays in registers while the rows pass.
	for _, vectors := range []int{8, 4, 2, 1} {
		countDown(n, vectors*p.width(), func() {
			strip := make([]reg.VecVirtual, vectors)
			for v := range strip {
				strip[v] = load(at(x, v*vector))
			}
			p.eachPicked(a, func(row, i reg.Register) {
				factor := p.loadOne(Mem{Base: alpha, Index: i, Scale: uint8(p.size)})
				for v, xv := range strip {
					sum := load(at(row, v*vector))
					p.fma(xv, factor, sum)
					VMOVUPS(sum, at(row, v*vector))
				}
			})
			advance(vectors*vector, a, x)
		})
	}
	finish()
}

func (p precision) dotPicked() {
	p.function("dotPicked", "func(dst, x, a *T, index *int32, lenIndex, lenX, stride int)", "is", "",
		"\tfor i := range lenIndex { dst[i] = dot(x, a[index[i]*stride:][:lenX]) }")
	dst, x := arg("dst"), arg("x")
	p.eachPicked(arg("a"), func(row, i reg.Register) {
		sum := p.reduce(dot, x, []reg.Register{row}, arg("lenX"), 2)[0]
		p.storeOne(sum, Mem{Base: dst, Index: i, Scale: uint8(p.size)})
	})
	finish()
}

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
	const padding = 16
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

func (p precision) adam() {
	p.function("adam", "func(w, grad, mean, square *T, lenW int, rate, decayFactor, oneMinusBeta1, oneMinusBeta2, epsilon T)", "is adamGo for whole vectors.")
	w, g, mean, square := arg("w"), arg("grad"), arg("mean"), arg("square")
	rate, decayFactor, oneMinusBeta1, oneMinusBeta2, epsilon := p.splatArg("rate"), p.splatArg("decayFactor"), p.splatArg("oneMinusBeta1"), p.splatArg("oneMinusBeta2"), p.splatArg("epsilon")
	nothing := zeros(1)[0]
	countDown(arg("lenW"), p.width(), func() {
		gradient, m, v := result(p.add, epsilon, at(g, 0)), load(at(mean, 0)), load(at(square, 0))
		VMOVUPS(nothing, at(g, 0))
		p.fma(result(p.sub, gradient, m), oneMinusBeta1, m)
		p.fma(result(p.sub, result(p.mul, gradient, gradient), v), oneMinusBeta2, v)
		VMOVUPS(m, at(mean, 0))
		VMOVUPS(v, at(square, 0))
		p.add(epsilon, v, v)
		p.sqrt(v, v)
		weight := result(p.mul, decayFactor, at(w, 0))
		p.fnma(result(p.div, m, v), rate, weight)
		VMOVUPS(weight, at(w, 0))
		advance(vector, w, g, mean, square)
	})
	finish()
}
