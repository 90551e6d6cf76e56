package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/reg"
)

func (p precision) eliminateLanes() {
	p.function("eliminateLanes", "func(h, b, a, linear, shift *T, n int)")
	rowH, b, a, g := arg("h"), arg("b"), arg("a"), arg("linear")
	strideA, strideH := scaledArg("n", group), GP64()
	LEAQ(at(strideA, -group), strideH)
	shift, corner := loadGroup(at(arg("shift"), 0)), loadGroup(at(a, 0))
	corner.combine(p.sub, shift)

	i, rowA := zero(), clone(a)
	eachGroup(i, strideH, func() {
		ADDQ(strideA, rowA)
		edge := loadGroup(at(rowA, 0))
		edge.combine(p.sub, corner)
		rhs := loadGroup(at(g, 0))
		rhs.apply(p.sub, atIndex(g, i, group))
		rhs.combine(p.sub, edge)
		rhs.store(atIndex(b, i, 0))

		rowJ := clone(a)
		element := func(j reg.Register) laneGroup {
			ADDQ(strideA, rowJ)
			v := loadGroup(atIndex(rowA, j, group))
			v.apply(p.sub, at(rowJ, 0))
			v.combine(p.sub, edge)
			return v
		}
		j := zero()
		eachGroup(j, i, func() { element(j).store(atIndex(rowH, j, 0)) })
		diagonal := element(i)
		diagonal.combine(p.sub, shift)
		diagonal.store(atIndex(rowH, i, 0))
		ADDQ(strideH, rowH)
	})
	finish()
}

func (p precision) restoreLanes() {
	p.function("restoreLanes", "func(x, norm, peak *T, n int)")
	x, magnitude := arg("x"), p.magnitudeMask()
	first := laneGroup{p.splatValue(1), p.splatValue(1)}
	norm, peak := laneGroup(zeros(2)), laneGroup{copyOf(first[0]), copyOf(first[1])}
	measure := func(g laneGroup) {
		g.combine(VANDPS, laneGroup{magnitude, magnitude})
		norm.combine(p.add, g)
		peak.combine(p.max, g)
	}
	i := constant(group)
	eachGroup(i, scaledArg("n", group), func() {
		weight := loadGroup(atIndex(x, i, 0))
		first.combine(p.sub, weight)
		measure(weight)
	})
	first.store(at(x, 0))
	measure(first)
	norm.store(at(arg("norm"), 0))
	peak.store(at(arg("peak"), 0))
	finish()
}
