package main

// An anchor has what it takes to find its pairs in the table, in bytes.
type anchor struct{ row, column register }

// anchorAt loads an index, and returns the offsets of its row and its column in the table.
func (p precision) anchorAt(index register) anchor {
	a := anchor{newRegister(), newRegister()}
	emit("MOVWU (%v), %v", index, a.column)
	emit("MADD %v, %[1]v, %[1]v, %v", a.column, a.row)
	emit("LSL $%d, %v", log2(p.size), a.row)
	emit("LSL $%d, %v", log2(2*p.size), a.column)
	return a
}

// pairOf returns the value and the weight of two anchors, in every element. Of the two
// positions that they might have, the greater is that in the lower triangle.
func (p precision) pairOf(table register, a, b anchor) (value, weight vector) {
	value, weight = newVector(), newVector()
	scope(func() {
		one, other := sum(a.row, b.column), sum(b.row, a.column)
		emit("CMP %v, %v", other, one)
		emit("CSEL LT, %v, %v, %[2]v", other, one)
		advanceBy(table, one)
		emit("VLD2R (%v), [%s, %s]", one, p.all(value), p.all(weight))
	})
	return value, weight
}

// gather builds one matrix, whose elements are cells of some bytes, a step apart in a row and a
// stride apart in a column. It returns the greatest magnitude.
func (p precision) gather(a, index, n, stride register, step, bytes int) vector {
	table, diagonal, largest, indexStep := arg("table"), boolArg("diagonal"), p.splatValue(0), 4*group/p.size
	track := func(v vector) {
		p.abs(v, v)
		p.max(largest, largest, v)
	}
	eachDiagonal := func(count register, body func(element register)) {
		scope(func() {
			element := clone(a)
			times(count, func() {
				body(element)
				advanceBy(stride, element)
				advance(step, element)
			})
		})
	}
	scope(func() {
		row, own := clone(a), clone(index)
		countUp(n, func(i register) {
			first, total, element, other := p.anchorAt(own), p.splatValue(0), clone(row), clone(index)
			ifAtLeast(diagonal, 1, func() {
				value, _ := p.pairOf(table, first, first)
				move(total, value)
			})
			eachDiagonal(i, func(earlier register) {
				value, weight := p.pairOf(table, first, p.anchorAt(other))
				store(element, 0, bytes, value)
				track(value)
				p.add(total, total, weight)
				p.add(weight, weight, load(earlier, 0, bytes)[0])
				store(earlier, 0, bytes, weight)
				advance(step, element)
				advance(indexStep, other)
			})
			store(element, 0, bytes, total)
			advanceBy(stride, row)
			advance(indexStep, own)
		})
	})
	eachDiagonal(n, func(element register) { track(load(element, 0, bytes)[0]) })
	return largest
}

// gatherLanes takes one lane at a time, since NEON has no gather.
func (p precision) gatherLanes() {
	p.function("gatherLanes", "(a, largest, table *T, index *int32, n, m int, diagonal bool) bool", "", func() {
		scope(func() {
			index, greatest, r := arg("index"), zeros(vectorBytes)[0], newRegister()
			times(arg("n"), func() {
				for _, v := range load(index, 0, 4*group/p.size) {
					single.named("VUMAX")(greatest, greatest, v)
				}
				advance(4*group/p.size, index)
			})
			emit("MOVB ZR, %s", frame["ret"])
			m := arg("m")
			for i := range single.width() {
				emit("VMOV %s, %v", single.element(greatest, i), r)
				emit("CMP %v, %v", m, r)
				emit("BHS refused")
			}
			emit("MOVB %v, %s", constant(1), frame["ret"])
		})
		p.gatherFirst(group / p.size)
		mark("refused")
	})
}

func (p precision) gatherFirstLane() {
	p.function("gatherFirstLane", "(a, largest, table *T, index *int32, n int, diagonal bool)", "", func() {
		p.gatherFirst(1)
	})
}

func (p precision) gatherFirst(lanes int) {
	a, largest, index := arg("a"), arg("largest"), arg("index")
	repeat(constant(int64(lanes)), 1, func() {
		store(largest, 0, p.size, p.gather(a, index, arg("n"), rowBytes(), group, p.size))
		advance(p.size, a, largest)
		advance(4, index)
	})
}

func (p precision) eliminateLanes() {
	p.function("eliminateLanes", "(h, b, a, linear *T, n int)", "", func() {
		rowH, b, a, rowA := arg("h"), arg("b"), arg("a"), arg("a")
		linear, stride, order := arg("linear"), rowBytes(), arg("n")
		corner, first := load(a, 0, group), load(linear, 0, group)
		emit("SUB $1, %v", order)
		countUp(order, func(i register) {
			advanceBy(stride, rowA)
			advance(group, linear)
			edge, right := load(rowA, 0, group), load(linear, 0, group)
			each(p.sub, edge, edge, corner)
			each(p.sub, right, first, right)
			each(p.sub, right, right, edge)
			store(b, 0, group, right...)

			h, element, rowJ, columns := clone(rowH), clone(rowA), clone(a), clone(i)
			advance(1, columns)
			repeat(columns, 1, func() {
				advanceBy(stride, rowJ)
				v := load(element, group, group)
				each(p.sub, v, v, load(rowJ, 0, group))
				each(p.sub, v, v, edge)
				store(h, 0, group, v...)
				advance(group, h, element)
			})
			advance(group, b)
			advanceBy(stride, rowH)
			advance(-group, rowH)
		})
	})
}

func (p precision) restoreLanes() {
	p.function("restoreLanes", "(x, shift, slack, largest *T, perSlack, perLargest T, n int)", "", func() {
		x, n, one := arg("x"), arg("n"), func() vector { return p.splatValue(1) }
		first, peak, norm := several(group/vectorBytes, one), several(group/vectorBytes, one), zeros(group)
		measure := func(g []vector) {
			p.magnitudes(g)
			each(p.add, norm, norm, g)
			each(p.max, peak, peak, g)
		}
		emit("SUB $1, %v", n)
		countDown(n, 1, func() {
			advance(group, x)
			weight := load(x, 0, group)
			each(p.sub, first, first, weight)
			measure(weight)
		})
		store(arg("x"), 0, group, first...)
		measure(first)

		shift := load(arg("largest"), 0, group)
		eachWith(p.mul, shift, shift, p.splatArg("perLargest"))
		each(p.mul, shift, shift, norm)
		eachWith(p.addProduct, shift, load(arg("slack"), 0, group), p.splatArg("perSlack"))
		each(p.div, shift, shift, peak)
		store(arg("shift"), 0, group, shift...)
	})
}
