package main

// blockOrder must equal the constant of that name in package special.
const blockOrder = 4

func (p precision) factorBlock() {
	p.function("factorBlock", "(u, reciprocal *T, stride, depth int)", "", func() {
		bytes, u, stride, depth := blockOrder*p.size, arg("u"), p.strideArg("stride"), arg("depth")
		at := func(row []vector, i int) string { return p.element(row[i/p.width()], i%p.width()) }
		splat := func(row []vector, i int) vector {
			v := newVector()
			emit("VDUP %s, %s", at(row, i), p.all(v))
			return v
		}
		block := takeRows(skipped(u, stride, depth), stride, blockOrder)
		var rows [][]vector
		for _, row := range block {
			rows = append(rows, load(row, 0, bytes))
		}
		countDown(depth, 1, func() {
			uk := load(u, 0, bytes)
			for i, row := range rows {
				eachWith(p.subProduct, row, uk, splat(uk, i))
			}
			advanceBy(stride, u)
		})

		roots, reciprocals := zeros(bytes), zeros(bytes)
		for k, row := range rows {
			emit("VMOV %s, %s", at(row, k), at(roots, k))
			if k == blockOrder-1 {
				break
			}
			scope(func() {
				quotients := several(len(row), newVector)
				eachWith(p.div, quotients, row, splat(row, k))
				for i := k + 1; i < blockOrder; i++ {
					eachWith(p.subProduct, rows[i], quotients, splat(row, i))
				}
			})
		}
		one := p.splat("$1.0")
		for v, root := range roots {
			p.unary("fsqrt", 0x6ea1f800, root, root)
			p.div(reciprocals[v], one, root)
		}
		store(arg("reciprocal"), 0, bytes, reciprocals...)
		for k, row := range rows {
			eachWith(p.mul, row, row, splat(reciprocals, k))
			emit("VMOV %s, %s", at(roots, k), at(row, k))
			store(block[k], 0, bytes, row...)
		}
	})
}

// transposeLower writes packLower, or unpackLower if back is set. It takes a band of rows of l at a time:
// whole squares up to the diagonal, and then single elements.
func (p precision) transposeLower(name string, back bool) {
	p.function(name, "(u, l *T, uStride, lStride, rows, lo, hi int)", "", func() {
		top, l, uStride, lStride := arg("u"), arg("l"), p.strideArg("uStride"), p.strideArg("lStride")
		j, left, rows := arg("lo"), arg("hi"), arg("rows")
		emit("SUB %v, %v", j, left)
		p.eachSpan(left, vectorBytes, func(down int) {
			band, u, before := takeRows(l, lStride, down/p.size), clone(top), clone(j)
			// move transposes the next columns of the rows of the band from first on.
			move := func(first, last, across int) {
				from, to := band[first:last], takeRows(clone(u), uStride, across/p.size)
				advance(first*p.size, to...)
				width, height := across, (last-first)*p.size
				if back {
					from, to, width, height = to, from, height, width
				}
				for i, v := range p.columns(nextColumns(from, width))[:len(to)] {
					store(to[i], 0, height, v)
				}
				if back {
					advance(across, to...)
				}
			}
			lower(before, rows)
			p.eachSpan(before, vectorBytes, func(across int) {
				move(0, len(band), across)
				emit("ADD %v<<%d, %v", uStride, log2(across/p.size), u)
			})
			diagonal := clone(rows)
			emit("SUB %v, %v", j, diagonal)
			ifAtLeast(diagonal, 1, func() {
				for column := range band {
					for row := column; row < len(band); row++ {
						scope(func() { move(row, row+1, p.size) })
					}
					advanceBy(uStride, u)
				}
			})
			advance(down, top)
			advance(down/p.size, j)
		})
	})
}

func eliminate() {
	const signature = "(c *T, stride, rows, j, p, lo, hi int, factor T)"
	p := double
	p.functionNamed("eliminateNEON", "eliminate", signature, "", func() {
		c, stride, rows, j := arg("c"), p.strideArg("stride"), arg("rows"), arg("j")
		u, pivot := sum(c, p.strideArg("j")), sum(c, p.strideArg("p"))
		scope(func() {
			u := clone(u)
			times(rows, func() {
				x, y := load(u, 0, p.size), load(pivot, 0, p.size)
				store(u, 0, p.size, y...)
				store(pivot, 0, p.size, x...)
				advanceBy(stride, u)
				advanceBy(stride, pivot)
			})
		})
		emit("SUB %v, %v", j, rows)
		advance(-1, rows)
		u = skipped(u, stride, j)
		l, left, factor := skipped(sum(c, p.strideArg("lo")), stride, j), arg("hi"), p.splatArg("factor")
		emit("SUB %v, %v", arg("lo"), left)
		p.eachSpan(left, group, func(bytes int) {
			multipliers, row, uk := load(l, 0, bytes), clone(l), clone(u)
			eachWith(p.mul, multipliers, multipliers, factor)
			store(l, 0, bytes, multipliers...)
			times(rows, func() {
				advanceBy(stride, row)
				advanceBy(stride, uk)
				x := load(row, 0, bytes)
				eachWith(p.subProduct, x, multipliers, p.splatAt(uk))
				store(row, 0, bytes, x...)
			})
			advance(bytes, l)
		})
	})
}
