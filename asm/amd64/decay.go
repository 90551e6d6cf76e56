package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// eachOfX emits body for the address of each of the n groups of x.
func eachOfX(body func(element Mem)) {
	x := arg("x")
	countDown(arg("n"), 1, func() {
		body(at(x, 0))
		advance(group, x)
	})
}

func (p precision) leastLanes() {
	p.function("leastLanes", "func(least, x *T, n int)")
	least := loadGroup(at(arg("least"), 0))
	eachOfX(func(element Mem) {
		for h, v := range loadGroup(element) {
			p.min(least[h], v, least[h]) // the first operand wins over a NaN
		}
	})
	least.store(at(arg("least"), 0))
	finish()
}

func (p precision) absSumLanes() {
	p.function("absSumLanes", "func(sum, x *T, n int)")
	sum, magnitude := loadGroup(at(arg("sum"), 0)), p.magnitudeMask()
	eachOfX(func(element Mem) {
		g := loadGroup(element)
		g.combine(VANDPS, laneGroup{magnitude, magnitude})
		sum.combine(p.add, g)
	})
	sum.store(at(arg("sum"), 0))
	finish()
}

func (p precision) scaleLanes() {
	p.function("scaleLanes", "func(x, factor *T, n int)")
	factor := loadGroup(at(arg("factor"), 0))
	eachOfX(func(element Mem) {
		g := loadGroup(element)
		g.combine(p.mul, factor)
		g.store(element)
	})
	finish()
}

// shiftedLanes generates x[i][l] = f(x[i][l] − origin[l], factor[l]).
func (p precision) shiftedLanes(name string, f func(v, factor reg.VecVirtual) reg.VecVirtual) {
	p.function(name, "func(x, origin, factor *T, n int)")
	origin, factor := loadGroup(at(arg("origin"), 0)), loadGroup(at(arg("factor"), 0))
	eachOfX(func(element Mem) {
		g := loadGroup(element)
		g.combine(p.sub, origin)
		laneGroup{f(g[0], factor[0]), f(g[1], factor[1])}.store(element)
	})
	finish()
}

func (p precision) reciprocalLanes() {
	p.shiftedLanes("reciprocalLanes", func(v, factor reg.VecVirtual) reg.VecVirtual { return result(p.div, factor, v) })
}

// decayLanes writes an exponent as n·ln 2 + r, sums the series of eʳ, and adds
// n to the exponent of the sum.
func (p precision) decayLanes() {
	mantissa, degree, lowest, shift := 23, 7, -87.0, VPSLLD
	ln2 := float64(float32(math.Ln2))
	ln2Rest := math.Ln2 - ln2
	if p.size == 8 {
		mantissa, degree, lowest, shift = 52, 13, -708, VPSLLQ
		ln2, ln2Rest = math.Ln2, math.Ln2-0x1.62e42fefa39efp-1
	}
	table, used := GLOBL(fmt.Sprint("expConstants", 8*p.size), RODATA|NOPTR), 0
	entry := func(v float64) Mem {
		if p.size == 4 {
			DATA(used, U32(math.Float32bits(float32(v))))
		} else {
			DATA(used, U64(math.Float64bits(v)))
		}
		used += p.size
		return table.Offset(used - p.size)
	}
	// Adding the rounder leaves n in the low bits of the sum.
	floor, rounder, log2e := entry(lowest), entry(math.Ldexp(1.5, mantissa)), entry(math.Log2E)
	parts, terms := []Mem{entry(ln2), entry(ln2Rest)}, make([]Mem, degree+1)
	for k := range terms {
		terms[k] = entry(1 / math.Gamma(float64(k+1)))
	}

	p.shiftedLanes("decayLanes", func(r, factor reg.VecVirtual) reg.VecVirtual {
		p.mul(factor, r, r)
		p.min(r, zeros(1)[0], r)
		inRange, rounded := p.greater(r, p.loadOne(floor)), p.loadOne(rounder)
		p.fma(p.loadOne(log2e), r, rounded)
		n := result(p.sub, rounded, p.loadOne(rounder))
		for _, part := range parts {
			p.fnma(p.loadOne(part), n, r)
		}
		sum := p.loadOne(terms[degree])
		for k := degree - 1; k >= 0; k-- {
			next := p.loadOne(terms[k])
			p.fma(sum, r, next)
			sum = next
		}
		shift(U8(mantissa), rounded, rounded)
		p.addBits(rounded, sum, sum)
		inRange.keep(sum)
		return sum
	})
}
