package main

// The work of solveRow is a square of vectors, and two more rows of them. Element 0 of a vector
// belongs to the system, and element 1 to the shifted one.
const (
	side     = 16 // must equal special.MaxRowOrder
	workRow  = side * vectorBytes
	forward  = side * workRow    // L⁻¹b
	solution = forward + workRow // D⁻¹ times that, and then x
)

func (p precision) solveRow() {
	p.function("solveRow", "(x, work, table *T, index *int32, linear *T, lenX, m int, diagonal bool, baseShift, shiftPerLargest, norm, floor T) bool", "", func() {
		emit("MOVB ZR, %s", frame["ret"])
		scope(func() {
			index, m, anchor := arg("index"), arg("m"), newRegister()
			repeat(arg("lenX"), 1, func() {
				emit("MOVWU.P %d(%v), %v", 4*group/p.size, index, anchor)
				emit("CMP %v, %v", m, anchor)
				emit("BHS refused")
			})
		})
		work, n, shift, one := arg("work"), arg("lenX"), p.splatArg("baseShift"), p.splatValue(1)
		scope(func() {
			largest := p.gather(work, arg("index"), n, constant(workRow), vectorBytes, vectorBytes)
			p.addProduct(shift, largest, p.splatArg("shiftPerLargest"))
			emit("VMOV ZR, %s", p.element(shift, 0))
		})
		good := p.splatBits(constant(-1))
		scope(func() { p.factor(work, n, shift, one, good) })
		scope(func() { p.solveBack(work, n) })

		x, next, first, norm := arg("x"), clone(work), copyOf(one), p.splatValue(0)
		emit("SUB $1, %v", n)
		countDown(n, 1, func() {
			advance(vectorBytes, next)
			advance(p.size, x)
			weight := loadVector(next, solution)
			store(x, 0, p.size, weight)
			p.sub(first, first, weight)
			p.abs(weight, weight)
			p.add(norm, norm, weight)
		})
		store(arg("x"), 0, p.size, first)
		p.abs(first, first)
		p.add(norm, norm, first)
		p.atLeast(norm, p.splatArg("norm"), norm)
		and(norm, norm, good)
		passed, shifted := newRegister(), newRegister()
		emit("VMOV %s, %v", p.element(norm, 0), passed)
		emit("VMOV %s, %v", p.element(good, 1), shifted)
		emit("AND %v, %v", shifted, passed)
		emit("AND $1, %v", passed)
		emit("MOVB %v, %s", passed, frame["ret"])
		mark("refused")
	})
}

// factor eliminates the constraint and factors what is left, in place beside the first column
// of A. It solves forwards on the way, and clears the elements of good that meet a bad pivot.
func (p precision) factor(work, n register, shift, one, good vector) {
	linear, row, diagonal, slot, order := arg("linear"), clone(work), clone(work), clone(work), clone(n)
	corner, first, floor, reciprocal := loadVector(work, 0), p.splatAt(linear), p.splatArg("floor"), newVector()
	emit("SUB $1, %v", order)
	countUp(order, func(earlier register) {
		advance(group, linear)
		advance(workRow, row)
		advance(workRow+vectorBytes, diagonal)
		advance(vectorBytes, slot)
		edge, y, pivot, element := loadVector(row, 0), p.splatAt(linear), loadVector(diagonal, 0), newVector()
		p.sub(pivot, pivot, edge)
		p.sub(edge, edge, corner)
		p.sub(y, first, y)
		p.sub(y, y, edge)
		for _, v := range []vector{edge, shift, shift} {
			p.sub(pivot, pivot, v)
		}
		// fetch loads from the work into a register that lasts for one instruction.
		spare := newVector()
		fetch := func(offset int) vector {
			loadInto([]vector{spare}, work, offset, vectorBytes)
			return spare
		}
		done, u := newLabel("done"), make([]vector, side)
		emit("CBZ %v, %s", earlier, done)
		for j := 1; j < side-1; j++ {
			u[j] = loadVector(row, j*vectorBytes)
			for _, v := range []vector{fetch(j * workRow), edge, shift} {
				p.sub(u[j], u[j], v)
			}
			for k := 1; k < j; k++ {
				p.subProduct(u[j], u[k], fetch(j*workRow+k*vectorBytes))
			}
			use := func(reciprocal vector) {
				p.mul(element, u[j], reciprocal)
				store(row, j*vectorBytes, vectorBytes, element)
				p.subProduct(pivot, element, u[j])
				p.subProduct(y, element, fetch(forward+j*vectorBytes))
			}
			// The chain of pivots runs through the last element, which must not wait for memory.
			more := newLabel("more")
			emit("CMP $%d, %v", j, earlier)
			emit("BGT %s", more)
			use(reciprocal)
			emit("B %s", done)
			mark(more)
			use(fetch(j * (workRow + vectorBytes)))
		}
		mark(done)
		p.div(reciprocal, one, pivot)
		store(diagonal, 0, vectorBytes, reciprocal)
		store(slot, forward, vectorBytes, y)
		p.mul(y, y, reciprocal)
		store(slot, solution, vectorBytes, y)
		p.mul(element, reciprocal, pivot) // NaN if the pivot is infinite
		p.mul(element, element, pivot)
		p.greater(element, element, floor)
		and(good, good, element)
	})
}

// solveBack finishes the solution, with all of it in registers.
func (p precision) solveBack(work, n register) {
	x := make([]vector, side)
	for i := 1; i < side; i++ {
		x[i] = loadVector(work, solution+i*vectorBytes)
	}
	for k := side - 1; k > 0; k-- {
		ifAtLeast(n, k+1, func() {
			for i := k - 1; i > 0; i-- {
				scope(func() { p.subProduct(x[i], x[k], loadVector(work, k*workRow+i*vectorBytes)) })
			}
			store(work, solution+k*vectorBytes, vectorBytes, x[k])
		})
	}
}
