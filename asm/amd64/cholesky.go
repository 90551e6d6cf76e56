package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// maxOrder must equal simd.MaxOrder.
const maxOrder = 64

// rowBlock is the number of elements of a row that a factorisation keeps in registers.
const rowBlock = 10

// A factorization is the state of choleskyLanes.
type factorization struct {
	precision
	stride             reg.Register
	relative, absolute Op
	earlier            reg.Register // room for the blocks of a row that have left the registers
}

func (p precision) choleskyLanes() {
	p.functionWithFrame("choleskyLanes", "func(l, a, shift *T, n int, relative, absolute T) uint64")
	room := sidelined(3)
	f := factorization{p, scaledArg("n", group), room[0], room[1], alignedLocal(maxOrder)}
	VMOVUPS(p.splatArg("relative"), f.relative)
	VMOVUPS(p.splatArg("absolute"), f.absolute)
	one, good := room[2], p.allLanes()
	VMOVUPS(p.splatValue(1), one)

	// The two vectors of lanes take turns, so that one works while the other divides.
	i, rowA, rowL := zero(), arg("a"), arg("l")
	eachGroup(i, f.stride, func() {
		for h := range 2 {
			shift := result(p.sub, zeros(1)[0], at(arg("shift"), h*vector))
			pivot := result(p.add, result(p.add, shift, shift), atIndex(rowA, i, h*vector))
			least := vec()
			VMOVUPS(f.absolute, least)
			p.fma(f.relative, pivot, least)
			f.row(at(rowL, h*vector), at(rowA, h*vector), i, shift, pivot)
			good[h].require(p.greater(pivot, least))
			VMOVUPS(one, least)
			VMOVUPS(result(p.div, least, pivot), atIndex(rowL, i, h*vector))
		}
		ADDQ(f.stride, rowA)
		ADDQ(f.stride, rowL)
	})
	good.returnOthers()
	finish()
}

// row computes the part of a row of L that lies left of the diagonal, which is
// length bytes, for one vector of lanes. With u the same row of L·D,
//
//	uⱼ = aⱼ + shift − Σₖ uₖ·L[j][k],  lⱼ = uⱼ/Dⱼ,  pivot −= uⱼ·lⱼ.
func (f factorization) row(l, a Mem, length, shift, pivot reg.Register) {
	block, done := label("block"), label("done")
	start, left, rowJ := zero(), clone(length), arg("l")
	Label(block)
	u := make([]reg.VecVirtual, rowBlock)
	for j := range u {
		CMPQ(left, U32(j*group))
		JLE(LabelRef(done))
		u[j] = result(f.add, shift, a.Idx(start, 1).Offset(j*group))
		first := label("first")
		TESTQ(start, start)
		JZ(LabelRef(first))
		f.subtractEarlier(u[j], at(rowJ, l.Disp), start)
		Label(first)
		for k := range j {
			f.fnma(at(rowJ, l.Disp+k*group), u[k], u[j])
		}
		element := result(f.mul, u[j], at(rowJ, l.Disp+j*group))
		VMOVUPS(element, l.Idx(start, 1).Offset(j*group))
		f.fnma(element, u[j], pivot)
		ADDQ(f.stride, rowJ)
	}
	slot := clone(start)
	SHRQ(U8(1), slot)
	for j, v := range u {
		VMOVUPS(v, atIndex(f.earlier, slot, j*vector))
	}
	advance(rowBlock*group, start, rowJ)
	SUBQ(U32(rowBlock*group), left)
	JMP(LabelRef(block))
	Label(done)
}

// subtractEarlier subtracts from sum the terms of the earlier blocks, which are
// the given bytes of a row of L that lie before end.
func (f factorization) subtractEarlier(sum reg.VecVirtual, end Mem, bytes reg.Register) {
	u, back := clone(f.earlier), clone(bytes)
	NEGQ(back)
	loop := label("loop")
	Label(loop)
	for k := range rowBlock {
		f.fnma(end.Idx(back, 1).Offset(k*group), load(at(u, k*vector)), sum)
	}
	advance(rowBlock*vector, u)
	advance(rowBlock*group, back)
	JL(LabelRef(loop))
}

func (p precision) solveLanes() {
	p.function("solveLanes", "func(b, l *T, n int)")
	b, row, stride := arg("b"), arg("l"), scaledArg("n", group)

	Comment("Forward: L·y = b.")
	i := zero()
	eachGroup(i, stride, func() {
		y, k := loadGroup(atIndex(b, i, 0)), zero()
		eachGroup(k, i, func() {
			for h, v := range loadGroup(atIndex(row, k, 0)) {
				p.fnma(atIndex(b, k, h*vector), v, y[h])
			}
		})
		y.store(atIndex(b, i, 0))
		ADDQ(stride, row)
	})

	Comment("Backward: Lᵀ·x = D⁻¹·y.")
	end := clone(row)
	countDown(i, group, func() {
		SUBQ(stride, row)
		x := loadGroup(atIndex(b, i, -group))
		x.apply(p.mul, atIndex(row, i, -group))
		k, below := clone(stride), clone(end)
		loop, done := label("loop"), label("done")
		Label(loop)
		CMPQ(k, i)
		JLE(LabelRef(done))
		SUBQ(U32(group), k)
		SUBQ(stride, below)
		for h, v := range loadGroup(atIndex(below, i, -group)) {
			p.fnma(atIndex(b, k, h*vector), v, x[h])
		}
		JMP(LabelRef(loop))
		Label(done)
		x.store(atIndex(b, i, -group))
	})
	finish()
}
