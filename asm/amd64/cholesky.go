package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/reg"
)

// subtractDot sets sum -= Σ x[k]·y[k] over the lane groups in the first
// length bytes of x and y.
func (p precision) subtractDot(sum laneGroup, x, y, length reg.Register) {
	k := zero()
	eachGroup(k, length, func() {
		for h, xv := range loadGroup(atIndex(x, k, 0)) {
			p.fnma(atIndex(y, k, h*vector), xv, sum[h])
		}
	})
}

func (p precision) choleskyLanes() {
	p.function("choleskyLanes", "func(a *T, n int, relative, absolute T) uint64")
	rowJ, below, stride := arg("a"), arg("n"), scaledArg("n", group)
	relative, absolute := p.splatArg("relative"), p.splatArg("absolute")
	one, good := p.splatValue(1), p.allLanes()

	// Column by column, so that the rows below a pivot proceed independently.
	j := zero()
	eachGroup(j, stride, func() {
		diagonal := atIndex(rowJ, j, 0)
		pivot := loadGroup(diagonal)
		p.subtractDot(pivot, rowJ, rowJ, j)
		for h, v := range pivot {
			least := copyOf(absolute)
			p.fma(diagonal.Offset(h*vector), relative, least)
			good.require(h, p.greater(v, least))
			p.sqrt(v, v)
			p.div(v, one, v)
		}
		pivot.store(diagonal)

		DECQ(below)
		rowI := clone(rowJ)
		countDown(clone(below), 1, func() {
			ADDQ(stride, rowI)
			sum := loadGroup(atIndex(rowI, j, 0))
			p.subtractDot(sum, rowI, rowJ, j)
			sum.combine(p.mul, pivot)
			sum.store(atIndex(rowI, j, 0))
		})
		ADDQ(stride, rowJ)
	})
	good.returnOthers()
	finish()
}

func (p precision) solveLanes() {
	p.function("solveLanes", "func(b, l *T, n int)")
	b, row, stride := arg("b"), arg("l"), scaledArg("n", group)

	Comment("Forward: L·y = b.")
	i := zero()
	eachGroup(i, stride, func() {
		y := loadGroup(atIndex(b, i, 0))
		p.subtractDot(y, row, b, i)
		y.apply(p.mul, atIndex(row, i, 0))
		y.store(atIndex(b, i, 0))
		ADDQ(stride, row)
	})

	Comment("Backward: Lᵀ·x = y.")
	countDown(i, group, func() {
		SUBQ(stride, row)
		x := loadGroup(atIndex(b, i, -group))
		x.apply(p.mul, atIndex(row, i, -group))
		x.store(atIndex(b, i, -group))
		k, end := zero(), GP64()
		LEAQ(at(i, -group), end)
		eachGroup(k, end, func() {
			y := loadGroup(atIndex(b, k, 0))
			for h := range y {
				p.fnma(atIndex(row, k, h*vector), x[h], y[h])
			}
			y.store(atIndex(b, k, 0))
		})
	})
	finish()
}
