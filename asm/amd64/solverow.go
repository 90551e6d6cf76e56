package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const side = 16 // must equal special.MaxRowOrder

// The work of solveRow is columns of side cells, and a cell is two elements. At first those are a pair
// from the table. Later one belongs to the system, and the other to the shifted system.
const (
	// The first side columns are A, and then L·D. As many more are L.
	factors = side

	pivots   = 2 * side     // the diagonal of A, and then D
	edges    = pivots + 1   // the first column of A, less its first element
	forward  = edges + 1    // the linear term, and then L⁻¹b
	solution = forward + 1  // D⁻¹ times that
	places   = solution + 1 // for each anchor I, I·(I + 1) and 2I
)

// A rowSystem is the state of solveRow. Its time is that of the chain of pivots, and the rest
// of a column goes beside that in vectors. A system of order n takes the last n rows and columns,
// so that each step has the same code whatever the order.
type rowSystem struct {
	precision
	work        reg.Register
	start       reg.Register // side − n
	startColumn reg.Register // its address
}

func (p precision) solveRow() {
	p.function("solveRow",
		"func(x, work, table *T, index *int32, linear *T, lenX, m int, diagonal bool, baseShift, shiftPerLargest, norm, floor T) bool")
	s := rowSystem{p, arg("work"), constant(side), GP64()}
	advance(cacheLine-1, s.work)
	ANDQ(I32(-cacheLine), s.work)
	SUBQ(arg("lenX"), s.start)
	IMUL3Q(U32(s.columnBytes()), s.start, s.startColumn)
	ADDQ(s.work, s.startColumn)

	s.gather()
	shift := p.splatArg("baseShift")
	p.fma(s.sumDegrees(), p.splatArg("shiftPerLargest"), shift)
	if p.size == 4 {
		VPSLLQ(U8(32), shift, shift)
	} else {
		VPSLLDQ(U8(8), shift, shift)
	}
	s.eliminate(shift)
	passed := s.factor(shift).toBits()
	s.solveBack()
	small := s.restore().toBits()
	ANDQ(passed, small)
	SHRQ(U8(1), passed)
	ANDQ(passed, small)
	ANDQ(U8(1), small)
	Store(small.As8(), ReturnIndex(0))
	finish()
	Label("refused")
	finishWith(false)
}

func (s rowSystem) cellBytes() int   { return 2 * s.size }
func (s rowSystem) columnBytes() int { return side * s.cellBytes() }

func (s rowSystem) at(row, column int) Mem {
	return at(s.work, row*s.cellBytes()+column*s.columnBytes())
}

// fromStart is at, for a row counted from the first of the system.
func (s rowSystem) fromStart(row, column int) Mem {
	offset := GP64()
	IMUL3Q(U32(s.cellBytes()), s.start, offset)
	return s.at(row, column).Idx(offset, 1)
}

// tops returns the first row of each vector that has some of the rows from one on.
func (s rowSystem) tops(from int) (rows []int) {
	cells := vector / s.cellBytes()
	for row := from / cells * cells; row < side; row += cells {
		rows = append(rows, row)
	}
	return rows
}

// upwards emits body for each of some rows, from the last, until it has passed the row skip below the start.
func (s rowSystem) upwards(rows []int, skip int, body func(row int)) {
	done := label("done")
	for _, row := range slices.Backward(rows) {
		body(row)
		CMPQ(s.start, I32(row-skip))
		JGE(LabelRef(done))
	}
	Label(done)
}

func everyRow() (rows []int) {
	for row := range side {
		rows = append(rows, row)
	}
	return rows
}

// spread returns the cell at src in every cell of a vector.
func (s rowSystem) spread(src Mem) reg.VecVirtual {
	v := vec()
	pairTable{precision: s.precision}.put(v, 0, src)
	return v
}

// values returns the first element of each cell, twice.
func (s rowSystem) values(cells Op) reg.VecVirtual {
	v := vec()
	if s.size == 4 {
		VMOVSLDUP(cells, v)
	} else {
		VMOVDDUP(cells, v)
	}
	return v
}

// weights is values for the second element.
func (s rowSystem) weights(cells reg.Register) reg.VecVirtual {
	if s.size == 8 {
		return result(VUNPCKHPD, cells, cells)
	}
	v := vec()
	VMOVSHDUP(cells, v)
	return v
}

func (s rowSystem) copyCell(src Mem, dsts ...Mem) {
	move, r := MOVQ, reg.Register(GP64())
	if s.size == 8 {
		move, r = func(from, to Op) { VMOVUPS(from, to) }, XMM()
	}
	move(src, r)
	for _, dst := range dsts {
		move(r, dst)
	}
}

// gather copies the pairs to both triangles of the matrix, and leaves zeros on its diagonal
// and in the part of a vector that lies above the system.
func (s rowSystem) gather() {
	table, index, linear, diagonal, nothing := arg("table"), arg("index"), arg("linear"), arg("diagonal"), zeros(1)[0]
	pair := func(position reg.Register) Mem { return Mem{Base: table, Index: position, Scale: uint8(s.size)} }
	indexGroup, top, m := 4*group/s.size, GP64(), arg("m")
	ADDQ(scaledArg("lenX", indexGroup), index)
	ADDQ(scaledArg("lenX", group), linear)
	IMUL3Q(U32(s.cellBytes()), s.start, top)
	ANDQ(I32(-vector), top)
	VMOVUPS(nothing, s.at(0, forward).Idx(top, 1))
	for _, row := range s.tops(0) {
		VMOVUPS(nothing, s.at(row, pivots))
	}
	s.upwards(everyRow(), 0, func(j int) {
		VMOVUPS(nothing, s.at(0, j).Idx(top, 1))
		VMOVUPS(nothing, s.at(s.tops(j)[0], j))
		s.copyOne(s.at(j, forward), at(linear, (j-side)*group))
		twice := word(at(index, (j-side)*indexGroup))
		CMPQ(twice, m)
		JAE(LabelRef("refused"))
		start := clone(twice).(reg.GPVirtual)
		IMULQ(twice, start)
		ADDQ(twice, start)
		ADDQ(twice, twice)
		MOVL(start.As32(), s.at(j, places))
		MOVL(twice.As32(), s.at(j, places).Offset(4))
		ifNonzero(diagonal, func() {
			own := clone(start)
			ADDQ(twice, own)
			s.copyCell(pair(own), s.at(j, pivots))
		})
		for i := j + 1; i < side; i++ {
			// The greater of the two positions is that in the lower triangle.
			one, other := word(s.at(i, places)), word(s.at(i, places).Offset(4))
			ADDQ(twice, one)
			ADDQ(start, other)
			CMPQ(one, other)
			CMOVQLT(other, one)
			s.copyCell(pair(one), s.at(i, j), s.at(j, i))
		}
	})
}

// eachColumn emits body with the address of each column, from the one skip after the start up to end.
func (s rowSystem) eachColumn(skip, end int, body func(column Mem)) {
	column, last, loop, done := GP64(), GP64(), label("loop"), label("done")
	LEAQ(at(s.startColumn, skip*s.columnBytes()), column)
	LEAQ(s.at(0, end), last)
	CMPQ(column, last)
	JAE(LabelRef(done))
	Label(loop)
	body(at(column, 0))
	advance(s.columnBytes(), column)
	CMPQ(column, last)
	JB(LabelRef(loop))
	Label(done)
}

// sumDegrees finishes the diagonal of A, and returns the greatest magnitude in A.
func (s rowSystem) sumDegrees() reg.VecVirtual {
	magnitude, largest := s.magnitudeMask(), zeros(1)[0]
	s.upwards(s.tops(0), 0, func(row int) {
		sum, most := s.values(s.at(row, pivots)), zeros(1)[0]
		s.eachColumn(0, side, func(column Mem) {
			pairs := load(column.Offset(row * s.cellBytes()))
			s.add(pairs, sum, sum)
			s.max(result(VANDPS, pairs, magnitude), most, most)
		})
		diagonal := s.weights(sum)
		VMOVUPS(diagonal, s.at(row, pivots))
		s.max(s.values(most), largest, largest)
		s.max(result(VANDPS, diagonal, magnitude), largest, largest)
	})
	for run, other := 2, vec(); run < s.width(); run *= 2 {
		s.swapRuns(other, largest, run)
		s.max(other, largest, largest)
	}
	return largest
}

// eliminate removes the constraint from the diagonal and the linear term. The rest waits for factor.
func (s rowSystem) eliminate(shift reg.VecVirtual) {
	corner, linear := s.spread(s.fromStart(0, pivots)), s.loadOne(at(arg("linear"), 0))
	twice := result(s.add, shift, shift)
	s.upwards(s.tops(0), 0, func(row int) {
		column := s.values(at(s.startColumn, row*s.cellBytes()))
		edge := result(s.sub, column, corner)
		VMOVUPS(edge, s.at(row, edges))
		VMOVUPS(result(s.sub, result(s.sub, linear, s.values(s.at(row, forward))), edge), s.at(row, forward))
		pivot := result(s.sub, result(s.sub, load(s.at(row, pivots)), column), edge)
		VMOVUPS(result(s.sub, pivot, twice), s.at(row, pivots))
	})
}

// factor computes L a column at a time, and solves forwards on the way. It returns the
// elements whose pivots were all good.
func (s rowSystem) factor(shift reg.VecVirtual) mask {
	room := sidelined(2)
	one, floor, good := room[0], room[1], s.first(constant(s.width()))
	VMOVUPS(s.splatValue(1), one)
	VMOVUPS(s.splatArg("floor"), floor)
	// The chain runs through the pivot and the element of L beside it, which must not wait for memory.
	pivot, beside := s.spread(s.fromStart(1, pivots)), zeros(1)[0]
	for j := 1; j < side; j++ {
		absent, reciprocal := label("absent"), vec()
		CMPQ(s.start, U32(j))
		JGE(LabelRef(absent))
		VMOVUPS(one, reciprocal)
		s.div(pivot, reciprocal, reciprocal)
		good.require(s.greater(result(s.mul, result(s.mul, reciprocal, pivot), pivot), floor)) // NaN if it is infinite
		y := s.spread(s.at(j, forward))
		s.storeOne(result(s.mul, y, reciprocal).AsX(), s.at(j, solution))
		if j+1 < side {
			VMOVAPS(s.spread(s.at(j+1, pivots)), pivot)
			for rows := range slices.Chunk(s.tops(j+1), 4) {
				for v, u := range s.column(j, rows, shift, beside) {
					l, pivots, forward := result(s.mul, u, reciprocal), s.at(rows[v], pivots), s.at(rows[v], forward)
					VMOVUPS(u, s.at(rows[v], j))
					VMOVUPS(l, s.at(rows[v], factors+j))
					s.subtractFrom(pivots, l, u)
					s.subtractFrom(forward, l, y)
				}
			}
			u := s.spread(s.at(j+1, j))
			s.mul(reciprocal, u, beside)
			s.fnma(beside, u, pivot)
		}
		Label(absent)
	}
	return good
}

func (s rowSystem) subtractFrom(sum Mem, x, y reg.VecVirtual) {
	v := load(sum)
	s.fnma(x, y, v)
	VMOVUPS(v, sum)
}

// column returns some vectors of column j of L·D, given the element of L to the left of its pivot.
func (s rowSystem) column(j int, rows []int, shift, beside reg.VecVirtual) (u []reg.VecVirtual) {
	head := s.loadOne(at(s.startColumn, j*s.cellBytes()))
	for _, row := range rows {
		v := s.values(s.at(row, j))
		for _, term := range []Op{head, s.at(row, edges), shift} {
			s.sub(term, v, v)
		}
		u = append(u, v)
	}
	s.eachColumn(1, j-1, func(column Mem) {
		l := s.spread(column.Offset(factors*s.columnBytes() + j*s.cellBytes()))
		for v, row := range rows {
			s.fnma(column.Offset(row*s.cellBytes()), l, u[v])
		}
	})
	for v, row := range rows {
		s.fnma(s.at(row, j-1), beside, u[v])
	}
	return u
}

// solveBack writes all but the first weight, and keeps them in registers.
func (s rowSystem) solveBack() {
	ifLess(s.start, side-1, func() {
		end := arg("x")
		ADDQ(scaledArg("lenX", s.size), end)
		var x [side]reg.VecVirtual
		s.upwards(everyRow()[1:], 1, func(i int) {
			x[i] = XMM()
			s.storeOne(s.at(i, solution), x[i])
			for k := side - 1; k > i; k-- {
				s.fnmaOne(s.at(k, factors+i), x[k], x[i])
			}
			s.storeOne(x[i], at(end, (i-side)*s.size))
		})
	}, func() {})
}

// restore writes the first weight, and reports whether the norm of them all is small enough.
func (s rowSystem) restore() mask {
	x, rest, first, norm, magnitude := arg("x"), arg("lenX"), s.splatValue(1), zeros(1)[0], s.magnitudeMask()
	DECQ(rest)
	countDown(rest, 1, func() {
		advance(s.size, x)
		weight := s.loadOne(at(x, 0))
		s.sub(weight, first, first)
		s.add(result(VANDPS, weight, magnitude), norm, norm)
	})
	s.storeOne(first.AsX(), at(arg("x"), 0))
	s.add(result(VANDPS, first, magnitude), norm, norm)
	return s.compare(atMostOrdered, norm, s.splatArg("norm"))
}
