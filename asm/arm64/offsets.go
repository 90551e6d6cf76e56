package main

func (p precision) addOffsets() {
	const signature = "(sum *float64, x *T, origin *float64, lenX int, weight float64) float64"
	p.function("addOffsets", signature, "a multiple of 8 elements", func() {
		sum, x, origin, weight := arg("sum"), arg("x"), arg("origin"), double.splatArg("weight")
		squares, step := zeros(group), group/double.size
		countDown(arg("lenX"), step, func() {
			sums, offsets := load(sum, 0, group), load(x, 0, step*p.size)
			if p == single {
				offsets = widen(offsets)
			}
			each(double.sub, offsets, offsets, load(origin, 0, group))
			eachWith(double.addProduct, sums, offsets, weight)
			each(double.addProduct, squares, offsets, offsets)
			store(sum, 0, group, sums...)
			advance(group, sum, origin)
			advance(step*p.size, x)
		})
		each(double.add, squares[:2], squares[:2], squares[2:])
		double.add(squares[0], squares[0], squares[1])
		double.addPairs(squares[0], squares[0], squares[0])
		emit("FMOVD F%d, %s", squares[0], frame["ret"])
	})
}

// widen returns a span of float32 as float64.
func widen(span []vector) (wide []vector) {
	for _, v := range span {
		low, high := newVector(), newVector()
		instruction(0x0e617800, low, v, 0, "fcvtl v%d.2d, v%d.2s")
		instruction(0x4e617800, high, v, 0, "fcvtl2 v%d.2d, v%d.4s")
		wide = append(wide, low, high)
	}
	return wide
}
