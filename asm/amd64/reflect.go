package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/reg"
)

func reflectRows() {
	untypedFunction("reflectRows", "func(a, v *float64, rows, lenV, stride int, tau float64)")
	p, a, v, count := double, arg("a"), arg("v"), arg("rows")
	stride, tau, parts := scaledArg("stride", p.size), p.splatArg("tau"), vectorBlock/p.width()
	for _, height := range []int{4, 2, 1} {
		countDown(count, height, func() {
			rows := make([]reg.Register, height)
			for i := range rows {
				rows[i] = clone(a)
				ADDQ(stride, a)
			}
			pass := func(do func(i, part int, vj, aij reg.VecVirtual), stores bool) {
				j := zero()
				repeat(arg("lenV"), vectorBlock, func() {
					for part := range parts {
						vj := load(atIndex(v, j, part*vector))
						for i, row := range rows {
							aij := load(atIndex(row, j, part*vector))
							if do(i, part, vj, aij); stores {
								VMOVUPS(aij, atIndex(row, j, part*vector))
							}
						}
					}
					advance(parts*vector, j)
				})
			}
			dots, w := zeros(height*parts), make([]reg.VecVirtual, height)
			pass(func(i, part int, vj, aij reg.VecVirtual) { p.fma(vj, aij, dots[i*parts+part]) }, false)
			for i := range w {
				w[i] = vec()
				p.broadcast(p.sum(p.fold(dots[i*parts:][:parts])), w[i])
				p.mul(tau, w[i], w[i])
			}
			pass(func(i, _ int, vj, aij reg.VecVirtual) { p.fnma(vj, w[i], aij) }, true)
		})
	}
	finish()
}
