package main

// offsetArg loads the address of an element of a slice, whose index is the argument nameAt.
func (p precision) offsetArg(name string) register {
	r := arg(name)
	scope(func() { advanceBy(p.strideArg(name+"At"), r) })
	return r
}

// skipped returns first + n·step.
func skipped(first, step, n register) register {
	r := newRegister()
	emit("MADD %v, %v, %v, %v", step, first, n, r)
	return r
}

func (p precision) substituteRows() {
	const signature = "(x, a, scale *T, xAt, xStep, aAt, rowStep, colStep, scaleAt, scaleStep, known, rows, cols int)"
	p.function("substituteRows", signature, "", func() {
		x, a, scale := p.offsetArg("x"), p.offsetArg("a"), p.offsetArg("scale")
		xStep, scaleStep := p.strideArg("xStep"), p.strideArg("scaleStep")
		rowStep, colStep := p.strideArg("rowStep"), p.strideArg("colStep")

		// tile solves for the rows from i. They take the products of the earlier rows, and then of each other.
		tile := func(i register, height, bytes int) {
			xk, ai := skipped(x, xStep, i), takeRows(skipped(a, rowStep, i), rowStep, height)
			loadRow := func() []vector {
				defer advanceBy(xStep, xk)
				return load(xk, 0, bytes)
			}
			sums := several(height, loadRow)
			eliminate := func(solved []vector, first int) {
				for r := first; r < height; r++ {
					scope(func() { eachWith(p.subProduct, sums[r], solved, p.splatAt(ai[r])) })
					advanceBy(colStep, ai[r])
				}
			}
			emit("MOVD %v, %v", x, xk)
			times(i, func() { eliminate(loadRow(), 0) })
			si := skipped(scale, scaleStep, i)
			for r, row := range sums {
				scope(func() { eachWith(p.mul, row, row, p.splatAt(si)) })
				store(xk, 0, bytes, row...)
				eliminate(row, r+1)
				advanceBy(xStep, xk)
				advanceBy(scaleStep, si)
			}
		}
		p.eachSpan(arg("cols"), group, func(bytes int) {
			i, left := arg("known"), arg("rows")
			emit("SUB %v, %v", i, left)
			for _, height := range []int{4, 1} {
				countDown(left, height, func() {
					tile(i, height, bytes)
					advance(height, i)
				})
			}
			advance(bytes, x)
		})
	})
}
