package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// extendRow keeps the four sums of sqDistPanel, which adds any last terms to the first.
func (p precision) extendRow() {
	p.function("extendRow", "func(dst, x, origin *T, lenX int)")
	dst, x, origin, n, sums := arg("dst"), arg("x"), arg("origin"), arg("lenX"), zeros(4)
	for _, steps := range []int{4, 1} {
		countDown(n, steps, func() {
			for k := range steps {
				d := result(p.sub, p.loadOne(at(x, k*p.size)), p.loadOne(at(origin, k*p.size)))
				p.storeOne(d.AsX(), at(dst, k*p.size))
				p.fma(d, d, sums[k])
			}
			advance(steps*p.size, dst, x, origin)
		})
	}
	p.storeOne(p.splatValue(1).AsX(), at(dst, 0))
	p.storeOne(p.fold(sums).AsX(), at(dst, p.size))
	finish()
}

func (p precision) mulRow() {
	p.function("mulRow", "func(dst, x, a *T, lenDst, lenX, stride int, add bool)")
	dst, a, n, stride := arg("dst"), arg("a"), arg("lenDst"), scaledArg("stride", p.size)
	for _, vectors := range []int{8, 4, 2} {
		countDown(n, vectors*p.width(), func() {
			sums, x, row := zeros(vectors), arg("x"), clone(a)
			repeat(arg("lenX"), 1, func() {
				factor := p.loadOne(at(x, 0))
				for v, sum := range sums {
					p.fma(at(row, v*vector), factor, sum)
				}
				advance(p.size, x)
				ADDQ(stride, row)
			})
			ifNonzero(arg("add"), func() {
				for v, sum := range sums {
					p.add(at(dst, v*vector), sum, sum)
				}
			})
			for v, sum := range sums {
				VMOVUPS(sum, at(dst, v*vector))
			}
			advance(vectors*vector, dst, a)
		})
	}
	finish()
}

// fanOut must equal the constant of that name in package special.
const fanOut = 16

func (p precision) locate() {
	p.function("locate", "func(index *int32, weight, x, keys *T, plan *int32, lenPlan int) int")
	index, weight, x, keys, plan, n := arg("index"), arg("weight"), arg("x"), arg("keys"), arg("plan"), zero()
	end, half, one, nothing := scaledArg("lenPlan", 4), p.splatValue(0.5), p.splatValue(1).AsX(), zeros(1)[0].AsX()
	ADDQ(plan, end)
	Label("curve")
	element, first, levels, k, node := word(at(plan, 0)), word(at(plan, 4)), word(at(plan, 8)), zero(), GP64()
	v := result(p.mul, p.loadOne(Mem{Base: x, Index: element, Scale: uint8(p.size)}), half)
	advance(12, plan)
	below := GP64()
	repeat(levels, 1, func() {
		SHLQ(U8(4), k)
		MOVL(at(plan, 0), node.As32())
		ADDQ(k, node)
		// The keys ascend, so the highest bit counts those after the first that lie below v.
		MOVQ(U32(1), below)
		for i := 0; i < fanOut; i += p.width() {
			bits := p.greater(v, Mem{Base: keys, Index: node, Scale: uint8(p.size), Disp: i * p.size}).toBits()
			if i > 0 {
				SHLQ(U8(i), bits)
			}
			ORQ(bits, below)
		}
		POPCNTQ(below, below)
		DECQ(below)
		ADDQ(below, k)
		advance(4, plan)
	})
	ADDQ(below, node)
	low := p.cell(Mem{Base: keys, Index: node, Scale: uint8(p.size)})
	high := p.cell(Mem{Base: keys, Index: node, Scale: uint8(p.size), Disp: p.size})
	p.sub(low, high, high)
	p.sub(low, v.AsX(), low)
	p.div(high, low, low)
	p.max(nothing, low, low) // the first operand wins over a NaN
	p.sub(low, one, high)
	p.storeOne(high, Mem{Base: weight, Index: n, Scale: uint8(p.size)})
	p.storeOne(low, Mem{Base: weight, Index: n, Scale: uint8(p.size), Disp: p.size})
	ADDQ(k, first)
	MOVL(first.As32(), Mem{Base: index, Index: n, Scale: 4})
	INCQ(first)
	MOVL(first.As32(), Mem{Base: index, Index: n, Scale: 4, Disp: 4})
	advance(2, n)
	CMPQ(plan, end)
	JB(LabelRef("curve"))
	Store(n, ReturnIndex(0))
	finish()
}

// word loads 32 bits without a sign.
func word(src Mem) reg.GPVirtual {
	r := GP64()
	MOVL(src, r.As32())
	return r
}

// cell returns 16 bytes whose elements all equal the one at src.
func (p precision) cell(src Mem) reg.VecVirtual {
	v := XMM()
	if p.size == 4 {
		VBROADCASTSS(src, v)
	} else {
		VMOVDDUP(src, v)
	}
	return v
}
