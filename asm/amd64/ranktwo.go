package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/reg"
)

// vectorBlock must equal special.VectorBlock.
const vectorBlock = 8

func updateAndMul() {
	untypedFunction("updateAndMul", "func(dst, a, p, x, q, y, v *float64, lenV, stride int, symmetric bool)")
	height := 2 // each row takes four registers
	if wide() {
		height = 4
	}
	for first := 0; first < vectorBlock; first += height {
		double.updateAndMulRows(first, height)
	}
	finish()
}

// updateAndMulRows takes some rows of the block, a vector of each at a time.
func (p precision) updateAndMulRows(first, height int) {
	splats := func(name string) []reg.VecVirtual {
		base, all := arg(name), make([]reg.VecVirtual, height)
		for i := range all {
			all[i] = p.loadOne(at(base, (first+i)*p.size))
		}
		return all
	}
	rows := make([]reg.Register, height)
	for i := range rows {
		rows[i] = scaledArg("stride", (first+i)*p.size)
		ADDQ(arg("a"), rows[i])
	}
	dst, x, y, v, j := arg("dst"), arg("x"), arg("y"), arg("v"), zero()
	ps, qs, dots := splats("p"), splats("q"), zeros(height)
	step := func(mirror func(i int, updated reg.VecVirtual)) {
		xj, yj, vj := load(atIndex(x, j, 0)), load(atIndex(y, j, 0)), load(atIndex(v, j, 0))
		for i, row := range rows {
			aij := load(atIndex(row, j, 0))
			p.fnma(xj, ps[i], aij)
			p.fnma(yj, qs[i], aij)
			VMOVUPS(aij, atIndex(row, j, 0))
			p.fma(vj, aij, dots[i])
			mirror(i, aij)
		}
	}

	plain, mirrored := arg("lenV"), zero()
	ifNonzero(arg("symmetric"), func() {
		LEAQ(at(plain, -vectorBlock), mirrored)
		SUBQ(mirrored, plain)
	})
	countDown(plain, p.width(), func() {
		step(func(int, reg.VecVirtual) {})
		advance(vector, j)
	})
	ifNonzero(mirrored, func() {
		vs := splats("v")
		repeat(mirrored, p.width(), func() {
			sum := load(atIndex(dst, j, 0))
			step(func(i int, updated reg.VecVirtual) { p.fma(updated, vs[i], sum) })
			VMOVUPS(sum, atIndex(dst, j, 0))
			advance(vector, j)
		})
	})
	for i, dot := range dots {
		total, place := p.sum(dot), at(dst, (first+i)*p.size)
		VADDSD(place, total, total)
		p.storeOne(total, place)
	}
}
