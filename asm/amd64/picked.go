package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// eachPicked emits body for each element of the argument index, with the address
// of the row of a that it picks, and its own position.
func (p precision) eachPicked(a reg.Register, body func(row, i reg.Register)) {
	index, stride, i := arg("index"), scaledArg("stride", p.size), zero()
	countDown(arg("lenIndex"), 1, func() {
		row := GP64()
		MOVL(Mem{Base: index, Index: i, Scale: 4}, row.As32())
		IMULQ(stride, row)
		ADDQ(a, row)
		body(row, i)
		INCQ(i)
	})
}

func (p precision) spreadRows() {
	p.function("spreadRows", "func(a, alpha, x *T, index *int32, lenIndex, lenX, stride int)", "is, for whole vectors,",
		"",
		"\tfor i := range lenIndex { axpy(a[index[i]*stride:][:lenX], alpha[i], x) }")
	a, alpha, x, n := arg("a"), arg("alpha"), arg("x"), arg("lenX")
	// A strip of x stays in registers while the rows pass.
	for _, vectors := range []int{8, 4, 2, 1} {
		countDown(n, vectors*p.width(), func() {
			strip := make([]reg.VecVirtual, vectors)
			for v := range strip {
				strip[v] = load(at(x, v*vector))
			}
			p.eachPicked(a, func(row, i reg.Register) {
				factor := p.loadOne(Mem{Base: alpha, Index: i, Scale: uint8(p.size)})
				for v, xv := range strip {
					sum := load(at(row, v*vector))
					p.fma(xv, factor, sum)
					VMOVUPS(sum, at(row, v*vector))
				}
			})
			advance(vectors*vector, a, x)
		})
	}
	finish()
}

func (p precision) dotPicked() {
	p.function("dotPicked", "func(dst, x, a *T, index *int32, lenIndex, lenX, stride int)", "is", "",
		"\tfor i := range lenIndex { dst[i] = dot(x, a[index[i]*stride:][:lenX]) }")
	dst, x := arg("dst"), arg("x")
	p.eachPicked(arg("a"), func(row, i reg.Register) {
		sum := p.reduce(dot, x, []reg.Register{row}, arg("lenX"), 2)[0]
		p.storeOne(sum, Mem{Base: dst, Index: i, Scale: uint8(p.size)})
	})
	finish()
}
