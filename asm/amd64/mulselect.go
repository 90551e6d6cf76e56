package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/localcode/localcode/asm/network"
)

// These must equal the constants of the same names in package kernel.
const (
	selectBlockRows  = 8
	selectPrefetches = 3
)

// mulAndSelect merges the keys of one tile of rows while it multiplies the next. The merge
// runs on units that the product leaves idle, but only if their instructions alternate.
func (p precision) mulAndSelect() {
	p.functionWithFrame("mulAndSelect",
		"func(index *int32, least, values, a, panel, ahead *T, k, n, depth, aStride, positions, aheadStep int)",
		"is mulAndSelectGo, for k from 1 to 11 and n from 8 on. Three times in a tile it",
		"prefetches from ahead, and moves on by aheadStep.")
	half, ahead := zero(), arg("ahead")
	repeat(constant(2), 1, func() {
		found := label("found")
		for _, slots := range []int{6, 9, 11} {
			more := label("more")
			CMPQ(arg("k"), U32(slots))
			JG(LabelRef(more))
			best, keys := p.newKeying(1).multiplyingPass(slots, half, ahead), arg("least")
			firstOf(arg("k"), slots, func(i int) { VMOVUPS(best[i], atIndex(keys, half, i*group)) })
			JMP(LabelRef(found))
			Label(more)
		}
		Label(found)
		advance(vector, half)
	})
	p.resolveKeys()
	finish()
}

// multiplyingPass is pass for one half of the lanes, with no base. It computes the values of whole tiles.
func (k keying) multiplyingPass(slots int, half, ahead reg.Register) []reg.VecVirtual {
	registers := make([]reg.VecVirtual, slots+selectBlockRows+1)
	for i := range registers {
		registers[i] = copyOf(k.last.(reg.Register))
	}
	// The product needs the registers of these constants.
	room := alignedLocal(2)
	VMOVUPS(k.step, at(room, 0))
	VMOVUPS(k.last, at(room, vector))
	k.step, k.last = at(room, 0), at(room, vector)
	offsets := k.offsets.(reg.Register)
	VXORPS(offsets, offsets, offsets)
	values, a, n, stride := arg("values"), arg("a"), arg("n"), scaledArg("aStride", k.size)
	ADDQ(half, values)
	countDown(n, selectBlockRows, func() {
		panel := arg("panel")
		ADDQ(half, panel)
		others := k.planMerge(registers, slots)
		for i := range selectPrefetches {
			others = slices.Insert(others, i*len(others)/selectPrefetches, func() {
				PREFETCHT1(at(ahead, 0))
				ADDQ(arg("aheadStep"), ahead)
			})
		}
		sums, step := k.productBeside(others, newStrided(a, stride, selectBlockRows), panel), load(at(room, 0))
		for i, sum := range sums {
			VMOVUPS(sum, at(values, i*group))
			k.toKeys(registers[slots+i], sum, offsets)
			k.addBits(step, offsets, offsets)
		}
		advance(selectBlockRows*group, values)
		skipRows(a, stride, selectBlockRows)
	})
	k.MergeIn(registers, slots)
	k.mergeAll(registers, slots, []int{4, 1}, values, n, group)
	return registers[:slots]
}

// planMerge returns a function for each instruction that MergeIn would emit.
func (k keying) planMerge(registers []reg.VecVirtual, slots int) (plan []func()) {
	network.Machine[reg.VecVirtual]{
		Min:  func(dst, x, y reg.VecVirtual) { plan = append(plan, func() { k.Min(dst, x, y) }) },
		Max:  func(dst, x, y reg.VecVirtual) { plan = append(plan, func() { k.Max(dst, x, y) }) },
		Move: func(dst, src reg.VecVirtual) { plan = append(plan, func() { k.Move(dst, src) }) },
	}.MergeIn(registers, slots)
	return plan
}

// productBeside returns the products of a tile of rows with a vector of the panel. It spreads
// some other instructions over the first steps, whether the depth needs those steps or not.
func (p precision) productBeside(others []func(), tile strided, panel reg.Register) []reg.VecVirtual {
	const shared = 18 // 16 columns, and the two that make a product a distance
	sums, depth := zeros(selectBlockRows), arg("depth")
	step := func(j int) {
		x := load(at(panel, j*group))
		for i, sum := range sums {
			p.fmaBroadcast(tile.at(i, j*p.size), x, sum)
		}
	}
	for j := range shared {
		absent := label("absent")
		CMPQ(depth, U32(j))
		JLE(LabelRef(absent))
		step(j)
		Label(absent)
		for _, emit := range others[j*len(others)/shared : (j+1)*len(others)/shared] {
			emit()
		}
	}
	SUBQ(U32(shared), depth)
	countDown(depth, 1, func() {
		step(shared)
		advance(p.size, tile.bases...)
		advance(group, panel)
	})
	return sums
}
