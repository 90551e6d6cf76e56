package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// blockOrder must equal the constant of that name in package special.
const blockOrder = 4

// factorBlock keeps a row of the block in a register of four elements.
func (p precision) factorBlock() {
	p.function("factorBlock", "func(u, reciprocal *T, stride, depth int)")
	four, pick, blend := XMM, VPERMILPS, VBLENDPS
	if p.size == 8 {
		four, pick, blend = YMM, func(ops ...Op) { VPERMPD(ops...) }, VBLENDPD
	}
	made := func(op func(...Op), operands ...Op) reg.VecVirtual {
		v := four()
		op(append(operands, v)...)
		return v
	}
	element := func(v reg.VecVirtual, i int) reg.VecVirtual { return made(pick, U8(0x55*i), v) }

	u, stride, depth := arg("u"), scaledArg("stride", p.size), arg("depth")
	block := newStrided(skipped(u, stride, depth), stride, blockOrder)
	var rows, odd [blockOrder]reg.VecVirtual // two sets of sums hide the latency of each
	for i := range rows {
		rows[i], odd[i] = made(VMOVUPS, block.at(i, 0)), four()
		VXORPS(odd[i], odd[i], odd[i])
	}
	countDown(depth, 2, func() {
		for _, sums := range [][blockOrder]reg.VecVirtual{odd, rows} {
			uk := made(VMOVUPS, at(u, 0))
			for i, sum := range sums {
				p.fnma(uk, made(p.broadcast, at(u, i*p.size)), sum)
			}
			ADDQ(stride, u)
		}
	})
	for i, row := range rows {
		p.add(odd[i], row, row)
	}

	roots := made(VMOVAPS, rows[0])
	for k, row := range rows[:blockOrder-1] {
		quotients := made(p.div, element(row, k), row)
		for i := k + 1; i < blockOrder; i++ {
			p.fnma(quotients, element(row, i), rows[i])
		}
		blend(U8(2<<k), rows[k+1], roots, roots)
	}
	p.sqrt(roots, roots)
	reciprocals := made(p.div, roots, made(p.broadcast, p.splatValue(1).AsX()))
	VMOVUPS(reciprocals, at(arg("reciprocal"), 0))
	for k, row := range rows {
		p.mul(element(reciprocals, k), row, row)
		blend(U8(1<<k), roots, row, row)
		VMOVUPS(row, block.at(k, 0))
	}
	finish()
}

// A lowerSquare is a square of the lower trapezoid l, with the place of its transpose in u.
type lowerSquare struct {
	band
	u, uStride reg.Register
	rows       reg.Register // of l, or nil if the square has them all
	diagonal   bool
}

// eachLowerSquare writes a kernel that moves each square, a band of rows at a time.
func (p precision) eachLowerSquare(name string, move func(lowerSquare)) {
	p.function(name, "func(u, l *T, uStride, lStride, rows, lo, hi int)")
	top, l, uStride, lStride := arg("u"), arg("l"), scaledArg("uStride", p.size), scaledArg("lStride", p.size)
	j, left := arg("lo"), arg("hi")
	SUBQ(j, left)
	moveBand := func(rows reg.Register) {
		s := lowerSquare{band: band{first: clone(l), stride: lStride}, u: clone(top), uStride: uStride, rows: rows}
		pointers := []reg.Register{s.first}
		if rows != nil {
			s.last = skipped(l, lStride, rows)
			SUBQ(lStride, s.last)
			pointers = append(pointers, s.last)
		}
		before, beyond := arg("rows"), clone(j)
		SUBQ(before, beyond)
		CMOVQLT(j, before)
		countDown(before, p.width(), func() {
			move(s)
			advance(vector, pointers...)
		})
		s.diagonal = true
		ifLess(beyond, 0, func() { move(s) }, func() {})
	}
	countDown(left, p.width(), func() {
		moveBand(nil)
		skipRows(l, lStride, p.width())
		advance(vector, top)
		advance(p.width(), j)
	})
	ifNonzero(left, func() { moveBand(left) })
	finish()
}

func (p precision) packLower() {
	p.eachLowerSquare("packLower", func(s lowerSquare) {
		next, length := clone(s.first), 0
		for _, column := range p.columnsOf(func() reg.VecVirtual {
			length++
			switch {
			case s.rows != nil && s.diagonal:
				return p.first(atMost(length, s.rows)).load(at(s.nextRow(next), 0))
			case s.rows != nil:
				return load(at(s.nextRow(next), 0))
			}
			defer ADDQ(s.stride, next)
			if s.diagonal && length < p.width() {
				return p.first(constant(length)).load(at(next, 0))
			}
			return load(at(next, 0))
		}) {
			VMOVUPS(column, at(s.u, 0))
			ADDQ(s.uStride, s.u)
		}
	})
}

func (p precision) unpackLower() {
	p.eachLowerSquare("unpackLower", func(s lowerSquare) {
		rows := p.columnsOf(func() reg.VecVirtual {
			defer ADDQ(s.uStride, s.u)
			return load(at(s.u, 0))
		})
		l := clone(s.first)
		storeRow := func(i int) {
			if s.diagonal && i < len(rows)-1 {
				p.first(constant(i+1)).store(rows[i], at(l, 0))
			} else {
				VMOVUPS(rows[i], at(l, 0))
			}
			ADDQ(s.stride, l)
		}
		if s.rows != nil {
			firstOf(s.rows, len(rows)-1, storeRow)
			return
		}
		for i := range rows {
			storeRow(i)
		}
	})
}

// eliminate works on whole vectors, since a load soon after a masked or shifted store must wait for it.
// In the first of them, the elements before lo get multipliers of zero.
func eliminate() {
	untypedFunction("eliminate", "func(c *float64, stride, rows, j, p, lo, hi int, factor float64)")
	Attributes(NOSPLIT)
	p := double
	c, stride, j, pivot := arg("c"), scaledArg("stride", p.size), arg("j"), arg("p")
	element := func(row, i reg.Register) Mem { return Mem{Base: row, Index: i, Scale: uint8(p.size)} }
	row := clone(c)
	repeat(arg("rows"), 1, func() {
		x, y := clone(element(row, j)), clone(element(row, pivot))
		MOVQ(y, element(row, j))
		MOVQ(x, element(row, pivot))
		ADDQ(stride, row)
	})

	top, later, i, head := skipped(c, stride, j), arg("rows"), arg("lo"), arg("lo")
	SUBQ(j, later)
	DECQ(later)
	ANDQ(I32(-p.width()), i)
	SUBQ(i, head)
	left, factor, before := arg("hi"), p.splatArg("factor"), p.first(head)
	SUBQ(i, left)
	for _, vectors := range []int{4, 2, 1} {
		countDown(left, vectors*p.width(), func() {
			l := make([]reg.VecVirtual, vectors)
			for v := range l {
				l[v] = load(element(top, i).Offset(v * vector))
			}
			kept := copyOf(l[0])
			before.keep(kept)
			before.clear()
			VXORPS(kept, l[0], l[0])
			for v, multipliers := range l {
				p.mul(factor, multipliers, multipliers)
				if v == 0 {
					multipliers = result(p.add, kept, multipliers)
				}
				VMOVUPS(multipliers, element(top, i).Offset(v*vector))
			}
			row := clone(top)
			countDown(clone(later), 1, func() {
				ADDQ(stride, row)
				u := p.loadOne(element(row, j))
				for v, multipliers := range l {
					x := load(element(row, i).Offset(v * vector))
					p.fnma(multipliers, u, x)
					VMOVUPS(x, element(row, i).Offset(v*vector))
				}
			})
			advance(vectors*p.width(), i)
		})
	}
	finish()
}
