package main

// vectorBlock must equal special.VectorBlock.
const vectorBlock = 8

func updateAndMul() {
	const signature, height = "(dst, a, p, x, q, y, v *T, lenV, stride int, symmetric bool)", 4
	double.functionNamed("updateAndMulNEON", "updateAndMul", signature, "", func() {
		a, stride := arg("a"), double.strideArg("stride")
		for first := 0; first < vectorBlock; first += height {
			scope(func() { double.updateAndMulRows(first, takeRows(a, stride, height)) })
		}
	})
}

// updateAndMulRows takes some rows of the block, a vector of each at a time.
func (p precision) updateAndMulRows(first int, rows []register) {
	splats := func(name string) []vector {
		src := arg(name)
		advance(first*p.size, src)
		return several(len(rows), func() vector { return p.nextSplat(src) })
	}
	dst, x, y, v := arg("dst"), arg("x"), arg("y"), arg("v")
	ps, qs, dots := splats("p"), splats("q"), zeros(len(rows)*vectorBytes)
	step := func(mirror func(i int, updated vector)) {
		xj, yj, vj := loadVector(x, 0), loadVector(y, 0), loadVector(v, 0)
		for i, row := range rows {
			aij := loadVector(row, 0)
			p.subProduct(aij, xj, ps[i])
			p.subProduct(aij, yj, qs[i])
			store(row, 0, vectorBytes, aij)
			p.addProduct(dots[i], aij, vj)
			mirror(i, aij)
		}
		advance(vectorBytes, rows...)
		advance(vectorBytes, x, y, v)
	}

	plain, mirrored := arg("lenV"), constant(0)
	ifAtLeast(boolArg("symmetric"), 1, func() {
		emit("SUB $%d, %v, %v", vectorBlock, plain, mirrored)
		emit("SUB %v, %v", mirrored, plain)
	})
	countDown(plain, p.width(), func() { step(func(int, vector) {}) })
	ifAtLeast(mirrored, 1, func() {
		vs, sums := splats("v"), clone(dst)
		repeat(mirrored, p.width(), func() {
			sum := loadVector(sums, vectorBlock*p.size)
			step(func(i int, updated vector) { p.addProduct(sum, updated, vs[i]) })
			store(sums, vectorBlock*p.size, vectorBytes, sum)
			advance(vectorBytes, sums)
		})
	})
	for i := 0; i < len(dots); i += 2 {
		p.addPairs(dots[i], dots[i], dots[i+1])
		p.add(dots[i], dots[i], loadVector(dst, (first+i)*p.size))
		store(dst, (first+i)*p.size, vectorBytes, dots[i])
	}
}
