package main

// extendRow keeps the four sums of sqDistPanel, which adds any last terms to the first.
func (p precision) extendRow() {
	p.function("extendRow", "(dst, x, origin *T, lenX int)", "", func() {
		dst, x, origin, n, sums := arg("dst"), arg("x"), arg("origin"), arg("lenX"), zeros(group)
		for _, steps := range []int{len(sums), 1} {
			countDown(n, steps, func() {
				for k, sum := range sums[:steps] {
					d := load(x, k*p.size, p.size)[0]
					p.sub(d, d, load(origin, k*p.size, p.size)[0])
					store(dst, k*p.size, p.size, d)
					p.addProduct(sum, d, d)
				}
				advance(steps*p.size, dst, x, origin)
			})
		}
		store(dst, 0, p.size, p.splatValue(1))
		store(dst, p.size, p.size, p.fold(sums))
	})
}

func (p precision) mulRow() {
	p.function("mulRow", "(dst, x, a *T, lenDst, lenX, stride int, add bool)", "", func() {
		dst, a, n, stride, add := arg("dst"), arg("a"), arg("lenDst"), p.strideArg("stride"), boolArg("add")
		for _, bytes := range []int{4 * group, 2 * group} {
			countDown(n, bytes/p.size, func() {
				sums, x, row := zeros(bytes), arg("x"), clone(a)
				eachGroup := func(src register, body func(sums, g []vector)) {
					for at := 0; at < bytes; at += group {
						scope(func() { body(sums[at/vectorBytes:][:group/vectorBytes], load(src, at, group)) })
					}
				}
				repeat(arg("lenX"), 1, func() {
					factor := p.nextSplat(x)
					eachGroup(row, func(sums, g []vector) { eachWith(p.addProduct, sums, g, factor) })
					advanceBy(stride, row)
				})
				ifAtLeast(add, 1, func() { eachGroup(dst, func(sums, g []vector) { each(p.add, sums, sums, g) }) })
				store(dst, 0, bytes, sums...)
				advance(bytes, dst, a)
			})
		}
	})
}

// fanOut must equal the constant of that name in package special.
const fanOut = 16

func (p precision) locate() {
	p.function("locate", "(index *int32, weight, x, keys *T, plan *int32, lenPlan int) int", "", func() {
		index, weight, x, keys := arg("index"), arg("weight"), arg("x"), arg("keys")
		plan, left, n := arg("plan"), arg("lenPlan"), constant(0)
		half, one, zero := p.splatValue(0.5), p.splatValue(1), p.splatValue(0)
		repeat(left, 3, func() {
			element, first, levels := nextWord(plan), nextWord(plan), nextWord(plan)
			k, node, below := constant(0), newRegister(), newRegister()
			emit("SUB %v, %v", levels, left)
			emit("ADD %v<<%d, %v, %[1]v", element, log2(p.size), x)
			v := p.splatAt(element)
			p.mul(v, v, half)
			repeat(levels, 1, func() {
				emit("LSL $%d, %v", log2(fanOut), k)
				emit("ADD %v, %v, %v", nextWord(plan), k, node)
				emit("ADD %v<<%d, %v, %[1]v", node, log2(p.size), keys)
				// Each key below v gives −1 in each of its words. The first does not count.
				masks := load(node, 0, fanOut*p.size)
				for _, key := range masks {
					p.greater(key, v, key)
				}
				emit("VMOV ZR, %s", p.element(masks[0], 0))
				for n := len(masks) / 2; n > 0; n /= 2 {
					each(single.addBits, masks[:n], masks, masks[n:])
				}
				emit("VADDV %s, V%d", single.all(masks[0]), masks[0])
				emit("VMOV %s, %v", single.element(masks[0], 0), below)
				emit("NEGW %v, %[1]v", below)
				emit("LSR $%d, %v", log2(p.size/4), below)
				advanceBy(below, k)
			})
			emit("ADD %v<<%d, %v", below, log2(p.size), node)
			low, high := load(node, 0, p.size)[0], load(node, p.size, p.size)[0]
			p.sub(high, high, low)
			p.sub(low, v, low)
			p.div(low, low, high)
			p.maxNumber(low, low, zero)
			p.sub(high, one, low)
			store(weight, 0, p.size, high)
			store(weight, p.size, p.size, low)
			advanceBy(k, first)
			emit("MOVW.P %v, 4(%v)", first, index)
			advance(1, first)
			emit("MOVW.P %v, 4(%v)", first, index)
			advance(2*p.size, weight)
			advance(2, n)
		})
		emit("MOVD %v, %s", n, frame["ret"])
	})
}

// nextWord loads 32 bits without a sign, and moves src past them.
func nextWord(src register) register {
	r := newRegister()
	emit("MOVWU.P 4(%v), %v", src, r)
	return r
}
