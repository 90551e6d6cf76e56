package main

import (
	. "github.com/mmcloughlin/avo/build"
)

func (p precision) addOffsets() {
	p.function("addOffsets", "func(sum *float64, x *T, origin *float64, lenX int, weight float64) float64",
		"is addOffsetsGo, for a multiple of 8 elements.")
	sum, x, origin, weight := arg("sum"), arg("x"), arg("origin"), double.splatArg("weight")
	squares, step := zeros(2), group/double.size
	countDown(arg("lenX"), step, func() {
		sums := loadGroup(at(sum, 0))
		for h := range sums {
			offset := vec()
			if p.size == 4 {
				VCVTPS2PD(at(x, h*vector/2), offset)
			} else {
				VMOVUPS(at(x, h*vector), offset)
			}
			double.sub(at(origin, h*vector), offset, offset)
			double.fma(offset, weight, sums[h])
			double.fma(offset, offset, squares[h])
		}
		sums.store(at(sum, 0))
		advance(group, sum, origin)
		advance(step*p.size, x)
	})
	sqLength := double.sum(double.fold(squares))
	VZEROUPPER() // before the store, which is an SSE instruction
	Store(sqLength, ReturnIndex(0))
	RET()
}
