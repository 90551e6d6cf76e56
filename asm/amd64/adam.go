package main

import (
	. "github.com/mmcloughlin/avo/build"
)

func (p precision) adam() {
	p.function("adam",
		"func(w, grad, mean, square *T, lenW int, rate, decayFactor, oneMinusBeta1, oneMinusBeta2, epsilon T)",
		"is adamGo for whole vectors.")
	w, g, mean, square := arg("w"), arg("grad"), arg("mean"), arg("square")
	rate, decayFactor := p.splatArg("rate"), p.splatArg("decayFactor")
	oneMinusBeta1, oneMinusBeta2 := p.splatArg("oneMinusBeta1"), p.splatArg("oneMinusBeta2")
	epsilon := p.splatArg("epsilon")
	nothing := zeros(1)[0]
	countDown(arg("lenW"), p.width(), func() {
		gradient, m, v := result(p.add, epsilon, at(g, 0)), load(at(mean, 0)), load(at(square, 0))
		VMOVUPS(nothing, at(g, 0))
		p.fma(result(p.sub, gradient, m), oneMinusBeta1, m)
		p.fma(result(p.sub, result(p.mul, gradient, gradient), v), oneMinusBeta2, v)
		VMOVUPS(m, at(mean, 0))
		VMOVUPS(v, at(square, 0))
		p.add(epsilon, v, v)
		p.sqrt(v, v)
		weight := result(p.mul, decayFactor, at(w, 0))
		p.fnma(result(p.div, m, v), rate, weight)
		VMOVUPS(weight, at(w, 0))
		advance(vector, w, g, mean, square)
	})
	finish()
}
