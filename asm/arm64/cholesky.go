package main

// rowBytes returns the size of a row of n×n matrices in lanes.
func rowBytes() register {
	r := arg("n")
	emit("LSL $%d, %v", log2(group), r)
	return r
}

// subtractProducts takes n products of groups from sum. The pointers move by a
// step, in bytes, after each.
func (p precision) subtractProducts(sum []vector, x, xStep, y, yStep, n register) {
	times(n, func() {
		each(p.subProduct, sum, load(x, 0, group), load(y, 0, group))
		advanceBy(xStep, x)
		advanceBy(yStep, y)
	})
}

func (p precision) choleskyLanes() {
	p.function("choleskyLanes", "(l, a, shift *T, n int, relative, absolute T) uint64", "", func() {
		l, li, ai, stride, next := arg("l"), arg("l"), arg("a"), rowBytes(), constant(group)
		shift, relative := load(arg("shift"), 0, group), p.splatArg("relative")
		absolute, one := p.splatArg("absolute"), p.splat("$1.0")
		allSet := constant(-1)
		definite := several(len(shift), func() vector { return p.splatBits(allSet) })
		countUp(arg("n"), func(i register) {
			// Row i holds that of L·D until its pivot is known.
			aij, lj := clone(ai), clone(l)
			countUp(i, func(j register) {
				u, lik := load(aij, 0, group), clone(li)
				each(p.sub, u, u, shift)
				p.subtractProducts(u, lik, next, clone(lj), next, j)
				store(lik, 0, group, u...)
				advance(group, aij)
				advanceBy(stride, lj)
			})

			pivot, bound := load(aij, 0, group), several(len(shift), newVector)
			each(p.add, bound, shift, shift)
			each(p.sub, pivot, pivot, bound)
			eachWith(p.mul, bound, pivot, relative)
			eachWith(p.add, bound, bound, absolute)
			lij, ljj := clone(li), clone(l)
			times(i, func() {
				u, scaled := load(lij, 0, group), load(ljj, 0, group)
				each(p.mul, scaled, scaled, u)
				each(p.subProduct, pivot, scaled, u)
				store(lij, 0, group, scaled...)
				advance(group, lij, ljj)
				advanceBy(stride, ljj)
			})
			each(p.greater, bound, pivot, bound)
			each(and, definite, definite, bound)
			for _, v := range pivot {
				p.div(v, one, v)
			}
			store(lij, 0, group, pivot...)
			advanceBy(stride, li)
			advanceBy(stride, ai)
		})
		emit("MOVD %v, %s", p.clearLanes(definite), frame["ret"])
	})
}

// clearLanes returns a bit for each lane in which a comparison came out false.
func (p precision) clearLanes(masks []vector) register {
	set, r := constant(0), newRegister()
	for lane := range group / p.size {
		emit("VMOV %s, %v", p.element(masks[lane/p.width()], lane%p.width()), r)
		emit("BFI $%d, %v, $1, %v", lane, r, set)
	}
	emit("EOR $%d, %v", 1<<(group/p.size)-1, set)
	return set
}

func (p precision) solveLanes() {
	p.function("solveLanes", "(b, l *T, n, count int)", "", func() {
		b, stride := arg("b"), rowBytes()
		countDown(arg("count"), 1, func() {
			p.substitute(b, stride)
			advanceBy(stride, b)
		})
	})
}

// substitute solves for the right-hand side at b.
func (p precision) substitute(b, stride register) {
	li, next := arg("l"), constant(group)
	countUp(arg("n"), func(i register) {
		bk, bi := clone(b), newRegister()
		emit("ADD %v<<%d, %v, %v", i, log2(group), bk, bi)
		sum := load(bi, 0, group)
		p.subtractProducts(sum, clone(li), next, bk, next, i)
		store(bi, 0, group, sum...)
		advanceBy(stride, li)
	})

	// The way back runs up each column from the last row.
	bottom, last, up, back := li, clone(b), newRegister(), constant(-group)
	emit("NEG %v, %v", stride, up)
	advanceBy(stride, last)
	advance(-group, last)
	bi, lii := clone(last), clone(bottom)
	countUp(arg("n"), func(below register) {
		advance(-group, bottom, lii)
		sum := load(bi, 0, group)
		each(p.mul, sum, sum, load(lii, 0, group))
		p.subtractProducts(sum, clone(bottom), up, clone(last), back, below)
		store(bi, 0, group, sum...)
		advance(-group, bi)
		advanceBy(up, lii)
	})
}
