package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The work of solveRow is a square of cells of 16 bytes, and a few more rows of them. Element 0 of a
// cell belongs to the system, and element 1 to the shifted one.
const (
	side    = 16 // MaxRowOrder in package kernel
	cell    = 16
	cellRow = side * cell

	places   = side * cellRow     // for each anchor I, I·(I + 1) and 2I
	forward  = places + cellRow   // L⁻¹b
	solution = forward + cellRow  // D⁻¹ times that, and then x
	overflow = solution + cellRow // the part of a row of L·D that the registers cannot hold
	scalars  = overflow + cellRow

	heldInRegisters = 8
)

// A rowSystem is the state of solveRow. A system of this order has too little work to fill a
// vector, and its time is that of its chain of pivots. So the code is scalar but for the shift.
type rowSystem struct {
	precision
	work reg.Register
}

func (p precision) solveRow() {
	p.function("solveRow", "func(x, work, table *T, index *int32, linear *T, lenX, lanes int, diagonal bool, slack, perLargest, norm, floor T) bool")
	s, end := rowSystem{p, arg("work")}, scaledArg("lenX", cell)
	shift, one, floor := s.at(scalars), s.at(scalars+cell), s.at(scalars+2*cell)
	VMOVUPS(p.splatValue(1).AsX(), one)
	VMOVUPS(p.splatArg("floor").AsX(), floor)
	largest, shifts := s.gather(end), p.splatArg("slack").AsX()
	p.fma(largest, p.splatArg("perLargest").AsX(), shifts)
	VPSLLDQ(U8(p.size), shifts, shifts)
	VMOVUPS(shifts, shift)

	passed := GP64()
	p.signBits(s.factor(end, shift, one, floor), passed.As32())
	s.solveBack(end)

	x, first, norm, magnitude := arg("x"), loadCell(one), zeros(1)[0].AsX(), p.magnitudeMask().AsX()
	s.eachCell(1, end, func(i, _ reg.Register) {
		weight := loadCell(atIndex(s.work, i, solution))
		advance(p.size, x)
		p.storeOne(weight, at(x, 0))
		p.sub(weight, first, first)
		p.add(cellOf(VANDPS, weight, magnitude), norm, norm)
	})
	p.storeOne(first, at(arg("x"), 0))
	p.add(cellOf(VANDPS, first, magnitude), norm, norm)
	p.cmp(U8(0x12), p.splatArg("norm").AsX(), norm, norm) // at most
	small := GP64()
	p.signBits(norm, small.As32())
	ANDQ(passed, small)
	SHRQ(U8(1), passed)
	ANDQ(passed, small)
	ANDQ(U8(1), small)
	Store(small.As8(), ReturnIndex(0))
	finish()
}

func (s rowSystem) at(offset int) Mem { return at(s.work, offset) }

func cellOf(op func(...Op), a reg.Register, b Op) reg.VecVirtual {
	v := XMM()
	op(b, a, v)
	return v
}

func loadCell(src Mem) reg.VecVirtual {
	v := XMM()
	VMOVUPS(src, v)
	return v
}

// unrolled emits body(j) for j from 0 on, while j·cell is less than end.
func unrolled(end reg.Register, body func(j int)) {
	done := label("done")
	for j := range side - 1 {
		CMPQ(end, U32(j*cell))
		JLE(LabelRef(done))
		body(j)
	}
	Label(done)
}

// eachCell emits body for each i = first·cell, … below end, with the address of that row of the work.
func (s rowSystem) eachCell(first int, end reg.Register, body func(i, row reg.Register)) {
	i, row, loop, done := constant(first*cell), clone(s.work), label("loop"), label("done")
	advance(first*cellRow, row)
	CMPQ(i, end)
	JGE(LabelRef(done))
	Label(loop)
	body(i, row)
	advance(cell, i)
	advance(cellRow, row)
	CMPQ(i, end)
	JL(LabelRef(loop))
	Label(done)
}

// gather builds A, and returns its greatest magnitude.
func (s rowSystem) gather(end reg.Register) reg.Register {
	table, index, magnitude, largest := arg("table"), arg("index"), s.magnitudeMask().AsX(), zeros(1)[0].AsX()
	pair := func(position reg.Register) Mem { return Mem{Base: table, Index: position, Scale: uint8(s.size)} }
	s.eachCell(0, end, func(i, row reg.Register) {
		twice := word(at(index, 0))
		start := clone(twice)
		IMULQ(twice, start)
		ADDQ(twice, start)
		ADDQ(twice, twice)
		MOVQ(start, atIndex(s.work, i, places))
		MOVQ(twice, atIndex(s.work, i, places+8))
		diagonal := zeros(1)[0].AsX()
		ifNonzero(arg("diagonal"), func() {
			own := clone(start)
			ADDQ(twice, own)
			VMOVAPS(s.cell(pair(own)), diagonal)
		})
		unrolled(i, func(j int) {
			// The greater of the two positions is that in the lower triangle.
			one, other := clone(s.at(places+j*cell)), clone(s.at(places+j*cell+8))
			ADDQ(twice, one)
			ADDQ(start, other)
			CMPQ(one, other)
			CMOVQLT(other, one)
			value, weight, earlier := s.cell(pair(one)), s.cell(pair(one).Offset(s.size)), s.at(j*(cellRow+cell))
			VMOVUPS(value, at(row, j*cell))
			s.max(cellOf(VANDPS, value, magnitude), largest, largest)
			s.add(weight, diagonal, diagonal)
			VMOVUPS(cellOf(s.add, weight, earlier), earlier)
		})
		VMOVUPS(diagonal, atIndex(row, i, 0))
		ADDQ(scaledArg("lanes", 4), index)
	})
	s.eachCell(0, end, func(i, row reg.Register) { s.max(cellOf(VANDPS, magnitude, atIndex(row, i, 0)), largest, largest) })
	return largest
}

// factor eliminates the constraint and factors what is left, in place beside the first column
// of A. It solves forwards on the way. The result is all ones where every pivot was good.
func (s rowSystem) factor(end reg.Register, shift, one, floor Mem) reg.Register {
	linear, next, step, good := arg("linear"), arg("linear"), scaledArg("lanes", s.size), zeros(1)[0].AsX()
	VPCMPEQD(good, good, good)
	reciprocal := zeros(1)[0].AsX() // of the latest pivot
	s.eachCell(1, end, func(i, row reg.Register) {
		ADDQ(step, next)
		edge := cellOf(s.sub, loadCell(at(row, 0)), s.at(0))
		y := cellOf(s.sub, cellOf(s.sub, s.cell(at(linear, 0)), s.cell(at(next, 0))), edge)
		pivot := cellOf(s.sub, cellOf(s.sub, loadCell(atIndex(row, i, 0)), at(row, 0)), edge)
		s.sub(shift, pivot, pivot)
		s.sub(shift, pivot, pivot)
		var held [side]reg.VecVirtual
		done := label("done")
		CMPQ(i, U32(cell))
		JE(LabelRef(done))
		for j := 1; j < side-1; j++ {
			u := cellOf(s.sub, cellOf(s.sub, cellOf(s.sub, loadCell(at(row, j*cell)), s.at(j*cellRow)), edge), shift)
			for k := 1; k < j; k++ {
				if earlier := held[k]; earlier != nil {
					s.fnma(s.at(j*cellRow+k*cell), earlier, u)
				} else {
					s.fnma(s.at(j*cellRow+k*cell), loadCell(s.at(overflow+k*cell)), u)
				}
			}
			use := func(reciprocal Op) {
				element := cellOf(s.mul, u, reciprocal)
				VMOVUPS(element, at(row, j*cell))
				s.fnma(element, u, pivot)
				s.fnma(s.at(forward+j*cell), element, y)
			}
			// The chain of pivots runs through the last element, which must not wait for memory.
			more := label("more")
			CMPQ(i, U32((j+1)*cell))
			JG(LabelRef(more))
			use(reciprocal)
			JMP(LabelRef(done))
			Label(more)
			if use(s.at(j * (cellRow + cell))); j <= heldInRegisters {
				held[j] = u
			} else {
				VMOVUPS(u, s.at(overflow+j*cell))
			}
		}
		Label(done)
		positive := XMM()
		s.div(pivot, loadCell(one), reciprocal)
		VMOVUPS(reciprocal, atIndex(row, i, 0))
		VMOVUPS(y, atIndex(s.work, i, forward))
		VMOVUPS(cellOf(s.mul, y, reciprocal), atIndex(s.work, i, solution))
		s.cmp(U8(0x1e), floor, cellOf(s.mul, cellOf(s.mul, reciprocal, pivot), pivot), positive) // NaN if it is infinite
		VANDPS(positive, good, good)
	})
	return good
}

// solveBack finishes the solution, with all of it in registers.
func (s rowSystem) solveBack(end reg.Register) {
	var x [side]reg.VecVirtual
	for i := 1; i < side; i++ {
		x[i] = loadCell(s.at(solution + i*cell))
	}
	for k := side - 1; k > 0; k-- {
		absent := label("absent")
		CMPQ(end, U32(k*cell))
		JLE(LabelRef(absent))
		for i := k - 1; i > 0; i-- {
			s.fnma(s.at(k*cellRow+i*cell), x[k], x[i])
		}
		VMOVUPS(x[k], s.at(solution+k*cell))
		Label(absent)
	}
}
