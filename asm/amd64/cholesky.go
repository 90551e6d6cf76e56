package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A blocking divides the rows and columns of a matrix in lanes into blocks of one size, at most 4. Only the first
// block may be smaller: no terms precede it, so it needs no loop of its own.
type blocking struct {
	side            int
	first           reg.Register // the size of the first block
	stride, stride3 reg.Register // the bytes in one row, and in three
}

// blockingOf divides the kernel's order n, which is positive.
func blockingOf(side int) blocking {
	b := blocking{side, arg("n"), scaledArg("n", group), scaledArg("n", 3*group)}
	repeat(b.first, side, func() {})
	advance(side, b.first)
	return b
}

// below addresses the byte at an offset from the place that lies some rows below base.
func (b blocking) below(base reg.Register, rows, offset int) Mem {
	switch rows {
	case 0:
		return at(base, offset)
	case 3:
		return atIndex(base, b.stride3, offset)
	}
	return Mem{Base: base, Index: b.stride, Scale: uint8(rows), Disp: offset}
}

// each emits a step for each row, or each column, of the first block or of a later one.
func (b blocking) each(first bool, step func(int)) {
	if first {
		firstOf(b.first, b.side, step)
		return
	}
	for i := range b.side {
		step(i)
	}
}

// walk emits body for the first block, and then for each later one that begins before end. Body gets the
// block's start, in the same unit as end: the bytes of a row. The pointers move down with the blocks.
func (b blocking) walk(end Op, pointers []reg.Register, body func(first bool, start reg.Register)) {
	start := zero()
	body(true, start)
	IMUL3Q(U32(group), b.first, start)
	bytes := clone(b.first)
	IMULQ(b.stride, bytes)
	for _, p := range pointers {
		ADDQ(bytes, p)
	}
	loop, done := label("loop"), label("done")
	CMPQ(start, end)
	JGE(LabelRef(done))
	Label(loop)
	body(false, start)
	for _, p := range pointers {
		skipRows(p, b.stride, b.side)
	}
	advance(b.side*group, start)
	CMPQ(start, end)
	JL(LabelRef(loop))
	Label(done)
}

// A factorization is the state of choleskyLanes. It goes down by blocks of rows, and along each by square tiles,
// whose sums stay in registers. With U = L·D,
//
//	Uᵢⱼ = Aᵢⱼ − shift − Σₖ Uᵢₖ·Lⱼₖ,  Lᵢⱼ = Uᵢⱼ/Dⱼ,  Dᵢ = Uᵢᵢ − shift.
//
// A block of rows holds U until it reaches the diagonal.
type factorization struct {
	precision
	blocking
	rowsA, rowsL            reg.Register // the current block of rows
	relative, absolute, one Op
}

func (p precision) choleskyLanes() {
	p.function("choleskyLanes", "func(l, a, shift *T, n int, relative, absolute T) uint64",
		"is choleskyLanesGo, for n > 0.")
	side, room := 3, sidelined(3)
	if wide() {
		side = 4
	}
	f := factorization{p, blockingOf(side), arg("a"), arg("l"), room[0], room[1], room[2]}
	VMOVUPS(p.splatArg("relative"), f.relative)
	VMOVUPS(p.splatArg("absolute"), f.absolute)
	VMOVUPS(p.splatValue(1), f.one)
	good := p.allLanes()

	// The two vectors of lanes take turns, so that one works while the other divides.
	f.walk(f.stride, []reg.Register{f.rowsA, f.rowsL}, func(top bool, i reg.Register) {
		if !top {
			above := arg("l")
			f.walk(i, []reg.Register{above}, func(first bool, j reg.Register) {
				for h := range good {
					f.offDiagonal(first, j, above, h*vector)
				}
			})
		}
		for h := range good {
			f.diagonal(top, i, good[h], h*vector)
		}
	})
	good.returnOthers()
	finish()
}

// A square holds the vectors of a tile, by row and column.
type square [4][4]reg.VecVirtual

// shifted returns a function that reads A − shift from the tile at byte j of the current rows. Half is the offset
// of a vector in its group.
func (f factorization) shifted(j reg.Register, half int) func(r, c int, diagonal bool) reg.VecVirtual {
	a, shift := clone(f.rowsA), result(f.sub, zeros(1)[0], at(arg("shift"), half))
	ADDQ(j, a)
	return func(r, c int, diagonal bool) reg.VecVirtual {
		element := f.below(a, r, c*group+half)
		if diagonal {
			return result(f.add, result(f.add, shift, shift), element)
		}
		return result(f.add, shift, element)
	}
}

// offDiagonal computes the tile of U at byte j of the current rows. The rows of L that match its columns begin
// at above.
func (f factorization) offDiagonal(first bool, j, above reg.Register, half int) {
	var u square
	shifted, rows, others := f.shifted(j, half), clone(f.rowsL), clone(above)
	begin := func(c int) {
		for r := range f.side {
			u[r][c] = shifted(r, c, false)
		}
	}
	if !first {
		f.each(false, begin)
		repeat(clone(j), group, func() {
			column := f.column(rows, half)
			for c := range f.side {
				l := load(f.below(others, c, half))
				for r, v := range column {
					f.fnma(l, v, u[r][c])
				}
			}
			advance(group, rows, others)
		})
	}
	f.each(first, func(c int) {
		if first {
			begin(c)
		}
		for k := range c {
			l := load(f.below(others, c, k*group+half))
			for r := range f.side {
				f.fnma(l, u[r][k], u[r][c])
			}
		}
		for r := range f.side {
			VMOVUPS(u[r][c], f.below(rows, r, c*group+half))
		}
	})
}

// column loads a vector from each row of a block.
func (f factorization) column(rows reg.Register, half int) []reg.VecVirtual {
	v := make([]reg.VecVirtual, f.side)
	for r := range v {
		v[r] = load(f.below(rows, r, half))
	}
	return v
}

// diagonal turns the current rows from U into L, and factors their last tile, at byte i. It removes the lanes
// that fail from good.
func (f factorization) diagonal(first bool, i reg.Register, good mask, half int) {
	var u square
	shifted, rows := f.shifted(i, half), clone(f.rowsL)
	begin := func(r int) {
		for c := range r + 1 {
			u[r][c] = shifted(r, c, c == r)
		}
	}
	if !first {
		f.each(false, begin)
		pivot := arg("l")
		repeat(clone(i), group, func() {
			column, reciprocal := f.column(rows, half), load(at(pivot, half))
			for c, v := range column {
				l := result(f.mul, v, reciprocal)
				VMOVUPS(l, f.below(rows, c, half))
				for r := c; r < f.side; r++ {
					f.fnma(l, column[r], u[r][c])
				}
			}
			ADDQ(f.stride, pivot)
			advance(group, rows, pivot)
		})
	}
	reciprocals := make([]reg.VecVirtual, f.side)
	f.each(first, func(r int) {
		if first {
			begin(r)
		}
		for c := range r {
			for k := range c {
				f.fnma(f.below(rows, c, k*group+half), u[r][k], u[r][c])
			}
			l := result(f.mul, u[r][c], reciprocals[c])
			VMOVUPS(l, f.below(rows, r, c*group+half))
			f.fnma(l, u[r][c], u[r][r])
		}
		least, one := vec(), vec()
		VMOVUPS(f.absolute, least)
		f.fma(f.relative, shifted(r, r, true), least)
		good.require(f.greater(u[r][r], least))
		VMOVUPS(f.one, one)
		reciprocals[r] = result(f.div, one, u[r][r])
		VMOVUPS(reciprocals[r], f.below(rows, r, r*group+half))
	})
}

// A substitution is the state of solveLanes. It finds a block of unknowns at a time, for some right-hand sides.
// The way back is the way forward with the rows and columns of L exchanged, and everything counted from the end.
type substitution struct {
	precision
	blocking
	count        int // of right-hand sides
	b, l, length reg.Register
	back         bool
}

func (p precision) solveLanes() {
	p.function("solveLanes", "func(b, l *T, n, count int)", "is solveLanesGo, for n > 0.")
	next, left := spill(arg("b")), arg("count")
	for _, count := range []int{4, 1} {
		side := 4
		if count > 1 && !wide() {
			side = 3
		}
		countDown(left, count, func() {
			s := substitution{p, blockingOf(side), count, clone(next), arg("l"), scaledArg("n", group), false}
			Comment("Forward: L·y = b.")
			s.walk(s.length, []reg.Register{s.l}, s.block)

			Comment("Backward: Lᵀ·x = D⁻¹·y.")
			skipRows(s.b, s.stride, count)
			MOVQ(s.b, next)
			s.l, s.back = arg("n"), true
			IMULQ(s.stride, s.l)
			ADDQ(arg("l"), s.l)
			SUBQ(U32(group), s.l)
			SUBQ(U32(group), s.b)
			NEGQ(s.stride)
			NEGQ(s.stride3)
			s.walk(s.length, nil, s.block)
		})
	}
	finish()
}

// element addresses a vector of the element of L, or of Lᵀ on the way back, in row r and column c from base.
func (s substitution) element(base reg.Register, r, c, half int) Mem {
	if s.back {
		return s.below(base, c, half-r*group)
	}
	return s.below(base, r, half+c*group)
}

// unknown addresses a vector of element r from base, in right-hand side j.
func (s substitution) unknown(base reg.Register, j, r, half int) Mem {
	if s.back {
		r = -r
	}
	return s.below(base, j, half+r*group)
}

// block finds the unknowns from byte i on. One right-hand side takes both vectors of lanes at once, for enough
// independent sums.
func (s substitution) block(first bool, i reg.Register) {
	if s.count == 1 {
		s.solve(first, i, 0, vector)
		return
	}
	s.solve(first, i, 0)
	s.solve(first, i, vector)
}

// solve is block for the vectors at some offsets in a group.
func (s substitution) solve(first bool, i reg.Register, halves ...int) {
	x, terms, known := make([]square, len(halves)), clone(s.l), clone(s.b)
	unknown, diagonal := clone(s.b), GP64()
	if s.back {
		SUBQ(i, terms)
		SUBQ(i, unknown)
		MOVQ(i, diagonal)
		IMULQ(arg("n"), diagonal)
		NEGQ(diagonal)
		ADDQ(terms, diagonal)
	} else {
		ADDQ(i, unknown)
	}
	begin := func(r int) {
		for h, half := range halves {
			for j := range s.count {
				x[h][r][j] = load(s.unknown(unknown, j, r, half))
				if s.back {
					s.mul(s.element(diagonal, r, r, half), x[h][r][j], x[h][r][j])
				}
			}
		}
	}
	if !first {
		s.each(false, begin)
		repeat(clone(i), group, func() {
			for h, half := range halves {
				s.subtractKnown(&x[h], terms, known, half)
			}
			LEAQ(s.element(terms, 0, 1, 0), terms)
			LEAQ(s.unknown(known, 0, 1, 0), known)
		})
	}
	s.each(first, func(r int) {
		if first {
			begin(r)
		}
		for h, half := range halves {
			for c := range r {
				l := load(s.element(terms, r, c, half))
				for j := range s.count {
					s.fnma(l, x[h][c][j], x[h][r][j])
				}
			}
			for j := range s.count {
				VMOVUPS(x[h][r][j], s.unknown(unknown, j, r, half))
			}
		}
	})
}

// subtractKnown subtracts from x the terms of one known element of each right-hand side.
func (s substitution) subtractKnown(x *square, terms, known reg.Register, half int) {
	column := make([]Op, s.side)
	for r := range column {
		if column[r] = s.element(terms, r, 0, half); s.count > 1 {
			column[r] = load(s.element(terms, r, 0, half))
		}
	}
	for j := range s.count {
		v := load(s.unknown(known, j, 0, half))
		for r, l := range column {
			s.fnma(l, v, x[r][j])
		}
	}
}
