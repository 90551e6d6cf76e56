package main

func (p precision) axpy() {
	p.function("axpy", "(y *T, alpha T, x *T, lenX int)", "", func() {
		y, alpha, x := arg("y"), p.splatArg("alpha"), arg("x")
		p.eachSpan(arg("lenX"), group, func(bytes int) {
			sums := load(y, 0, bytes)
			eachWith(p.addProduct, sums, load(x, 0, bytes), alpha)
			store(y, 0, bytes, sums...)
			advance(bytes, y, x)
		})
	})
}

func (p precision) rescale() {
	p.function("rescale", "(dst, x *T, origin, factor T, lenX int)", "", func() {
		dst, x, origin, factor := arg("dst"), arg("x"), p.splatArg("origin"), p.splatArg("factor")
		p.eachSpan(arg("lenX"), group, func(bytes int) {
			span := load(x, 0, bytes)
			eachWith(p.sub, span, span, origin)
			eachWith(p.mul, span, span, factor)
			store(dst, 0, bytes, span...)
			advance(bytes, dst, x)
		})
	})
}

func (p precision) clamp() {
	p.function("clamp", "(dst, x, low, high *T, lenX int)", "", func() {
		dst, x, low, high := arg("dst"), arg("x"), arg("low"), arg("high")
		p.eachSpan(arg("lenX"), group, func(bytes int) {
			span, held := load(x, 0, bytes), load(low, 0, bytes)
			each(p.max, held, held, span)
			each(p.min, held, held, load(high, 0, bytes))
			each(p.sub, span, span, span)
			each(p.add, held, held, span)
			store(dst, 0, bytes, held...)
			advance(bytes, dst, x, low, high)
		})
	})
}

func (p precision) addRows() {
	p.function("addRows", "(y, alpha, a *T, index *int32, lenIndex, lenY, stride int)", "", func() {
		y, a, stride := arg("y"), arg("a"), p.strideArg("stride")
		// A span of y stays in registers while the rows pass.
		p.eachSpan(arg("lenY"), 2*group, func(bytes int) {
			sums, alpha, index := load(y, 0, bytes), arg("alpha"), arg("index")
			countDown(arg("lenIndex"), 1, func() {
				eachWith(p.addProduct, sums, load(pickRow(a, stride, index), 0, bytes), p.nextSplat(alpha))
				advance(4, index)
			})
			store(y, 0, bytes, sums...)
			advance(bytes, y, a)
		})
	})
}
