package main

import (
	. "github.com/mmcloughlin/avo/build"
)

func (p precision) eliminateLanes() {
	p.function("eliminateLanes", "func(h, b, a, linear *T, n int)")
	rowH, b, a, g := arg("h"), arg("b"), arg("a"), arg("linear")
	strideA, strideH := scaledArg("n", group), GP64()
	LEAQ(at(strideA, -group), strideH)
	corner := loadGroup(at(a, 0))

	i, rowA := zero(), clone(a)
	eachGroup(i, strideH, func() {
		ADDQ(strideA, rowA)
		edge := loadGroup(at(rowA, 0))
		edge.combine(p.sub, corner)
		rhs := loadGroup(at(g, 0))
		rhs.apply(p.sub, atIndex(g, i, group))
		rhs.combine(p.sub, edge)
		rhs.store(atIndex(b, i, 0))

		j, end, rowJ := zero(), clone(i), clone(a)
		INCQ(end)
		eachGroup(j, end, func() {
			ADDQ(strideA, rowJ)
			v := loadGroup(atIndex(rowA, j, group))
			v.apply(p.sub, at(rowJ, 0))
			v.combine(p.sub, edge)
			v.store(atIndex(rowH, j, 0))
		})
		ADDQ(strideH, rowH)
	})
	finish()
}

func (p precision) restoreLanes() {
	p.function("restoreLanes", "func(x, shift, slack, largest *T, perSlack, perLargest T, n int)")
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

	shift, perSlack, perLargest := loadGroup(at(arg("largest"), 0)), p.splatArg("perSlack"), p.splatArg("perLargest")
	shift.combine(p.mul, laneGroup{perLargest, perLargest})
	shift.combine(p.mul, norm)
	for h, slack := range loadGroup(at(arg("slack"), 0)) {
		p.fma(slack, perSlack, shift[h])
	}
	shift.combine(p.div, peak)
	shift.store(at(arg("shift"), 0))
	finish()
}
