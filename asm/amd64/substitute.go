package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// offsetArg loads the address of an element of a slice, whose index is the argument nameAt.
func (p precision) offsetArg(name string) reg.Register {
	r := arg(name)
	LEAQ(Mem{Base: r, Index: arg(name + "At"), Scale: uint8(p.size)}, r)
	return r
}

// skipped returns first + n·step.
func skipped(first, step, n Op) reg.Register {
	r := clone(n)
	IMULQ(step, r)
	ADDQ(first, r)
	return r
}

// A rowSolver is the state of the kernel substituteRows, in a strip of columns that begins at x.
type rowSolver struct {
	precision
	x, xStep, rowStep, colStep reg.Register
	a, scale, scaleStep        Op
}

func (p precision) substituteRows() {
	p.function("substituteRows", "func(x, a, scale *T, xAt, xStep, aAt, rowStep, colStep, scaleAt, scaleStep, known, rows, cols int)")
	s := rowSolver{
		precision: p, x: p.offsetArg("x"), a: spill(p.offsetArg("a")), scale: spill(p.offsetArg("scale")),
		xStep: scaledArg("xStep", p.size), scaleStep: spill(scaledArg("scaleStep", p.size)),
		rowStep: scaledArg("rowStep", p.size), colStep: scaledArg("colStep", p.size),
	}
	cols := arg("cols")
	whole := func(vectors int) {
		countDown(cols, vectors*p.width(), func() {
			s.strip(vectors, nil)
			advance(vectors*vector, s.x)
		})
	}
	// rest takes all the columns, if they need that many vectors.
	rest := func(vectors int) {
		ifLess(cols, (vectors-1)*p.width()+1, func() {}, func() {
			SUBQ(U32((vectors-1)*p.width()), cols)
			last := p.first(cols)
			s.strip(vectors, &last)
			finish()
		})
	}
	if wide() {
		whole(4)
		for vectors := 4; vectors > 0; vectors-- {
			rest(vectors)
		}
	} else { // a mask takes a register, and its stores are slow
		// A strip of one vector is slow, so four go as two pairs.
		pairs := label("pairs")
		countDown(cols, 3*p.width(), func() {
			CMPQ(cols, U32(4*p.width()))
			JEQ(LabelRef(pairs))
			s.strip(3, nil)
			advance(3*vector, s.x)
		})
		Label(pairs)
		whole(2)
		whole(1)
		rest(1)
	}
	finish()
}

// strip solves for some vectors of each row. If there is a mask, it limits the last.
func (s rowSolver) strip(vectors int, last *mask) {
	i, left := arg("known"), arg("rows")
	SUBQ(i, left)
	for _, height := range []int{4, 1} {
		countDown(left, height, func() {
			s.tile(i, height, vectors, last)
			advance(height, i)
		})
	}
}

// tile solves for the rows from i. They take the products of the earlier rows, and then of each other.
func (s rowSolver) tile(i reg.Register, height, vectors int, last *mask) {
	loadRow := func(x reg.Register) []reg.VecVirtual {
		row := make([]reg.VecVirtual, vectors)
		for v := range row {
			if last != nil && v == vectors-1 {
				row[v] = last.load(at(x, v*vector))
			} else {
				row[v] = load(at(x, v*vector))
			}
		}
		ADDQ(s.xStep, x)
		return row
	}
	sums, x := make(tileSums, height), skipped(s.x, s.xStep, i)
	for r := range sums {
		sums[r] = loadRow(x)
	}
	a := newStrided(skipped(s.a, s.rowStep, i), s.rowStep, height)
	// eliminate takes multiples of a solved row from the rows from first on, and goes to the next column of a.
	eliminate := func(solved []reg.VecVirtual, first int) {
		for r := first; r < height; r++ {
			factor := s.loadOne(a.at(r, 0))
			for v, sum := range sums[r] {
				s.fnma(solved[v], factor, sum)
			}
		}
		for _, base := range a.bases {
			ADDQ(s.colStep, base)
		}
	}
	MOVQ(s.x, x)
	ifNonzero(i, func() {
		repeat(clone(i), 1, func() { eliminate(loadRow(x), 0) })
	})
	scale := skipped(s.scale, s.scaleStep, i)
	for r, row := range sums {
		factor := s.loadOne(at(scale, 0))
		for v, sum := range row {
			s.mul(factor, sum, sum)
			if last != nil && v == vectors-1 {
				last.store(sum, at(x, v*vector))
			} else {
				VMOVUPS(sum, at(x, v*vector))
			}
		}
		if r < height-1 {
			eliminate(row, r+1)
			ADDQ(s.xStep, x)
			ADDQ(s.scaleStep, scale)
		}
	}
}
