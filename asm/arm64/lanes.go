package main

import "math"

// eachOfX runs body on each of the n groups of x, which it may change and store.
func eachOfX(body func(x register, g []vector)) {
	x := arg("x")
	countDown(arg("n"), 1, func() {
		body(x, load(x, 0, group))
		advance(group, x)
	})
}

// folding generates total = op(total, f(x[i])) over all i.
func (p precision) folding(name, total string, op operation, f func(g []vector)) {
	p.function(name, "("+total+", x *T, n int)", "", func() {
		sum := load(arg(total), 0, group)
		eachOfX(func(_ register, g []vector) {
			f(g)
			each(op, sum, sum, g)
		})
		store(arg(total), 0, group, sum...)
	})
}

func (p precision) leastLanes()  { p.folding("leastLanes", "least", p.minNumber, func([]vector) {}) }
func (p precision) absSumLanes() { p.folding("absSumLanes", "sum", p.add, p.magnitudes) }

func (p precision) magnitudes(g []vector) {
	for _, v := range g {
		p.abs(v, v)
	}
}

func (p precision) scaleLanes() {
	p.function("scaleLanes", "(x, factor *T, n int)", "", func() {
		factor := load(arg("factor"), 0, group)
		eachOfX(func(x register, g []vector) {
			each(p.mul, g, g, factor)
			store(x, 0, group, g...)
		})
	})
}

// shifted sets x[i][l] = f(x[i][l] − origin[l], factor[l]), where f works in place.
func (p precision) shifted(f func(v, factor vector)) {
	origin, factor := arg("origin"), arg("factor")
	eachOfX(func(x register, g []vector) {
		for i, v := range g {
			scope(func() {
				p.sub(v, v, loadVector(origin, i*vectorBytes))
				f(v, loadVector(factor, i*vectorBytes))
			})
		}
		store(x, 0, group, g...)
	})
}

func (p precision) reciprocalLanes() {
	p.function("reciprocalLanes", "(x, origin, factor *T, n int)", "", func() {
		p.shifted(func(v, factor vector) { p.div(v, factor, v) })
	})
}

// decayLanes writes an exponent as n·ln 2 + r, sums the series of eʳ, and adds
// n to the exponent of the sum.
func (p precision) decayLanes() {
	p.function("decayLanes", "(x, origin, factor *T, n int)", "", func() {
		mantissa, degree, lowest := 23, 7, -87.0
		ln2 := float64(float32(math.Ln2))
		ln2Rest := math.Ln2 - ln2
		if p == double {
			mantissa, degree, lowest = 52, 13, -708
			ln2, ln2Rest = math.Ln2, math.Ln2-0x1.62e42fefa39efp-1
		}
		// Adding the rounder leaves n in the low bits of the sum.
		floor, rounder := p.splatValue(lowest), p.splatValue(math.Ldexp(1.5, mantissa))
		log2e, zero := p.splatValue(math.Log2E), p.splatValue(0)
		parts, terms := []vector{p.splatValue(ln2), p.splatValue(ln2Rest)}, make([]vector, degree+1)
		for k := range terms {
			terms[k] = p.splatValue(1 / math.Gamma(float64(k+1)))
		}
		p.shifted(func(r, factor vector) {
			p.mul(r, r, factor)
			p.min(r, r, zero)
			inRange, rounded, n, sum, next := factor, copyOf(rounder), newVector(), copyOf(terms[degree]), newVector()
			p.greater(inRange, r, floor)
			p.addProduct(rounded, r, log2e)
			p.sub(n, rounded, rounder)
			for _, part := range parts {
				p.subProduct(r, n, part)
			}
			for k := degree - 1; k >= 0; k-- {
				move(next, terms[k])
				p.addProduct(next, sum, r)
				sum, next = next, sum
			}
			emit("VSHL $%d, %s, %[2]s", mantissa, p.all(rounded))
			p.addBits(sum, sum, rounded)
			and(r, sum, inRange)
		})
	})
}

func (p precision) nearTieLanes() {
	p.function("nearTieLanes", "(values, slack *T, n int) uint64", "", func() {
		values, n, gap, allSet := arg("values"), arg("n"), load(arg("slack"), 0, group), constant(-1)
		each(p.add, gap, gap, gap)
		apart := several(len(gap), func() vector { return p.splatBits(allSet) })
		emit("SUB $1, %v", n)
		countDown(n, 1, func() {
			step := load(values, group, group)
			each(p.sub, step, step, load(values, 0, group))
			each(p.greater, step, step, gap)
			each(and, apart, apart, step)
			advance(group, values)
		})
		emit("MOVD %v, %s", p.clearLanes(apart), frame["ret"])
	})
}

func prefetch() {
	single.functionNamed("prefetchNEON", "prefetch", "(x *byte, lenX int)", "", func() {
		x := arg("x")
		repeat(arg("lenX"), cacheLine, func() {
			emit("PRFM (%v), PLDL1KEEP", x)
			advance(cacheLine, x)
		})
	})
}
