package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// summarize returns op across the whole vectors of x, after each has been through f.
func (p precision) summarize(op func(...Op), first reg.VecVirtual, f func(reg.VecVirtual)) {
	x, n, second := arg("x"), arg("n"), YMM()
	VMOVAPS(first, second)
	results := []reg.VecVirtual{first, second}
	for _, vectors := range []int{2, 1} {
		countDown(n, vectors*p.width(), func() {
			for i, result := range results[:vectors] {
				v := load(at(x, i*vector))
				f(v)
				op(v, result, result)
			}
			advance(vectors*vector, x)
		})
	}
	op(second, first, first)
	result := p.across(op, first)
	VZEROUPPER()
	Store(result, ReturnIndex(0))
	RET()
}

func (p precision) least() {
	p.function("least", "func(x *T, n int) T", "is leastGo, for an n that fills whole vectors.")
	p.summarize(p.min, p.splat(math.Float32bits(float32(math.Inf(1))), math.Float64bits(math.Inf(1))), func(reg.VecVirtual) {})
}

func (p precision) absSum() {
	p.function("absSum", "func(x *T, n int) T", "is absSumGo, for an n that fills whole vectors.")
	magnitude := p.splat(1<<31-1, 1<<63-1)
	p.summarize(p.add, zeros(1)[0], func(v reg.VecVirtual) { VANDPS(magnitude, v, v) })
}

// shifted generates dst[j] = f(x[j] − origin, factor).
func (p precision) shifted(name, formula string, f func(v, factor reg.VecVirtual) reg.VecVirtual) {
	p.function(name, "func(dst, x *T, origin, factor T, n int)", "is", "", "\tfor j := range n { dst[j] = "+formula+" }")
	x, origin, factor := arg("x"), p.splatArg("origin"), p.splatArg("factor")
	p.elementwise(arg("dst"), x, arg("n"), func(fetch func(reg.Register) reg.VecVirtual) reg.VecVirtual {
		v := fetch(x)
		p.sub(origin, v, v)
		return f(v, factor)
	})
	finish()
}

func (p precision) rescale() {
	p.shifted("rescale", "(x[j] - origin) * factor", func(v, factor reg.VecVirtual) reg.VecVirtual {
		p.mul(factor, v, v)
		return v
	})
}

func (p precision) reciprocal() {
	p.shifted("reciprocal", "factor / (x[j] - origin)", func(v, factor reg.VecVirtual) reg.VecVirtual {
		p.div(v, factor, v)
		return v
	})
}

// exp writes v = n·ln 2 + r, sums the series of eʳ, and adds n to the exponent.
func (p precision) exp() {
	mantissa, degree, lowest, shift, addBits := 23, 7, -87.0, VPSLLD, VPADDD
	ln2 := float64(float32(math.Ln2))
	ln2Rest := math.Ln2 - ln2
	if p.size == 8 {
		mantissa, degree, lowest, shift, addBits = 52, 13, -708, VPSLLQ, VPADDQ
		ln2, ln2Rest = math.Ln2, math.Ln2-0x1.62e42fefa39efp-1
	}
	table, used := GLOBL(fmt.Sprint("expConstants", 8*p.size), RODATA|NOPTR), 0
	constant := func(v float64) Mem {
		if p.size == 4 {
			DATA(used, U32(math.Float32bits(float32(v))))
		} else {
			DATA(used, U64(math.Float64bits(v)))
		}
		used += p.size
		return table.Offset(used - p.size)
	}
	// Adding the rounder leaves n in the low bits of the sum.
	floor, rounder, log2e := constant(lowest), constant(math.Ldexp(1.5, mantissa)), constant(math.Log2E)
	parts, terms := []Mem{constant(ln2), constant(ln2Rest)}, make([]Mem, degree+1)
	for k := range terms {
		terms[k] = constant(1 / math.Gamma(float64(k+1)))
	}

	p.shifted("exp", "exp(min((x[j] - origin) * factor, 0))", func(r, factor reg.VecVirtual) reg.VecVirtual {
		p.mul(factor, r, r)
		p.min(r, zeros(1)[0], r)
		inRange, rounded, n := YMM(), p.loadOne(rounder), YMM()
		p.cmp(greater, p.loadOne(floor), r, inRange)
		p.fma(p.loadOne(log2e), r, rounded)
		p.sub(p.loadOne(rounder), rounded, n)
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
		addBits(rounded, sum, sum)
		VANDPS(inRange, sum, sum)
		return sum
	})
}
