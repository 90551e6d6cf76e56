package main

// padding must equal simd.Padding, of which the length of a table's rows is a multiple.
const padding = 16

// fractionBits must equal the constant of that name in package special.
const fractionBits = 16

// eachStrip emits body for strips of the columns of the arguments x and a. A strip of x stays in
// registers while the positions pass.
func (p precision) eachStrip(body func(x, a register, bytes int)) {
	x, a, cols := arg("x"), arg("a"), arg("stride")
	for bytes := 2 * group; bytes >= padding*p.size; bytes /= 2 {
		countDown(cols, bytes/p.size, func() {
			body(x, a, bytes)
			advance(bytes, x, a)
		})
	}
}

// eachNeighbor emits body twice for each element k + f of the argument positions: with row k of a
// and the weight 1 − f, and then with row k + 1 and the weight f. Those are the twins' steps, so
// the bits are the same.
func (p precision) eachNeighbor(a register, body func(row register, weight vector)) {
	positions, last, stride := arg("positions"), arg("last"), p.strideArg("stride")
	one, unit := p.splatValue(1), p.splatValue(1.0/(1<<fractionBits))
	countDown(arg("lenPositions"), 1, func() {
		row, low := newRegister(), newRegister()
		emit("MOVHU.P 2(%v), %v", positions, low)
		emit("MOVHU.P 2(%v), %v", positions, row)
		lower(row, last)
		emit("MADD %v, %v, %v, %[3]v", stride, a, row)

		fraction, rest := p.splatBits(low), newVector()
		p.convert(fraction, fraction)
		p.mul(fraction, fraction, unit)
		p.sub(rest, one, fraction)

		scope(func() { body(row, rest) })
		advanceBy(stride, row)
		body(row, fraction)
	})
}

func (p precision) addBetween() {
	p.function("addBetween", "(x, a *T, positions *uint32, lenPositions, stride, last int)", "", func() {
		p.eachStrip(func(x, a register, bytes int) {
			sums := load(x, 0, bytes)
			p.eachNeighbor(a, func(row register, weight vector) {
				eachWith(p.addProduct, sums, load(row, 0, bytes), weight)
			})
			store(x, 0, bytes, sums...)
		})
	})
}

func (p precision) spreadBetween() {
	p.function("spreadBetween", "(a, x *T, positions *uint32, lenPositions, stride, last int)", "", func() {
		p.eachStrip(func(x, a register, bytes int) {
			strip := load(x, 0, bytes)
			p.eachNeighbor(a, func(row register, weight vector) {
				sums := load(row, 0, bytes)
				eachWith(p.addProduct, sums, strip, weight)
				store(row, 0, bytes, sums...)
			})
		})
	})
}
