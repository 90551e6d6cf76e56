package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/localcode/localcode/asm/network"
)

// A keying turns values into keys that min and max instructions can order. A
// key is a value's magnitude with its position in the low bits, less a base. The
// subtraction wraps round, so that keys below the base come after all others.
//
// Keys of float32 are ordered as unsigned integers, which is the quickest. AVX2
// cannot do that for 64 bits. So keys of float64 drop two bits, and wrap at 2⁶²,
// which leaves them all finite, positive floats.
type keying struct {
	precision
	network.Machine[reg.VecVirtual]
	last, valueBits Op // no key is greater than last
	base, offsets   Op // offsets are the next positions less the base
	step            Op // from the positions of one vector to those of the next
}

func (p precision) newKeying(step int) keying {
	room := sidelined(5)
	k := keying{precision: p, last: room[0], valueBits: room[1], base: room[2], offsets: room[3], step: room[4]}
	least, greatest, valueBits := VPMINUD, VPMAXUD, constant(1<<31-1)
	if p.size == 8 {
		least, greatest, valueBits = p.min, p.max, constant(1<<61-1)
	}
	k.Min = func(dst, x, y reg.VecVirtual) { least(y, x, dst) }
	k.Max = func(dst, x, y reg.VecVirtual) { greatest(y, x, dst) }
	k.Move = func(dst, src reg.VecVirtual) { VMOVAPS(src, dst) }
	XORQ(arg("positions"), valueBits)
	VMOVUPS(p.splatBits(valueBits), k.valueBits)
	VMOVUPS(p.splat(1<<32-1, 1<<62-1), k.last)
	VMOVUPS(p.splatBits(constant(step)), k.step)
	return k
}

// toKeys sets v to the keys of some values, given their positions less the base.
func (k keying) toKeys(v reg.Register, values Op, offsets reg.Register) {
	switch {
	case k.size == 8:
		VMOVUPS(values, v)
		VPSRLQ(U8(2), v, v)
		VANDPS(k.valueBits, v, v)
	case wide():
		VANDPS(values, k.valueBits, v)
	default:
		VMOVUPS(values, v)
		VANDPS(k.valueBits, v, v)
	}
	k.addBits(offsets, v, v)
	if k.size == 8 {
		VANDPS(k.last, v, v)
	}
}

// eachPass finds as many keys as the kernel's argument k, and gives each to use, with its place
// among them in its pass. After a pass that is not the last it calls moveOn.
func (k keying) eachPass(
	pass func(slots int) []reg.VecVirtual, use func(i int, key reg.VecVirtual), moveOn func(slots int),
) {
	sizes := []int{2, 4, 6, 9, 11, 16}
	if !wide() { // eleven, four new keys and a spare are all of the registers
		sizes = sizes[:5]
	}
	left, again, found := arg("k"), label("again"), label("found")
	VMOVUPS(zeros(1)[0], k.base)
	Label(again)
	for n, slots := range sizes {
		more, widest := label("more"), n == len(sizes)-1
		if !widest {
			CMPQ(left, U32(slots))
			JG(LabelRef(more))
		}
		best := pass(slots)
		firstOf(left, slots, func(i int) {
			k.addBits(k.base, best[i], best[i])
			use(i, best[i])
		})
		if !widest {
			JMP(LabelRef(found))
			Label(more)
			continue
		}
		VMOVUPS(result(k.addBits, best[slots-1], k.splat(1, 1)), k.base)
		moveOn(slots)
		SUBQ(U32(slots), left)
		JG(LabelRef(again))
	}
	Label(found)
}

// pass returns the least keys, in order, in each element of n vectors that lie a stride apart, and then
// two spare registers. It sorts several keys and merges them in, which takes half the work of inserting each.
func (k keying) pass(slots int, values, n reg.Register, stride int, positions reg.VecVirtual) []reg.VecVirtual {
	batches := []int{4, 1}
	if wide() && slots > 4 {
		batches = []int{8, 4, 1}
	}
	VMOVUPS(result(k.subBits, positions, k.base), k.offsets)
	registers := make([]reg.VecVirtual, slots+batches[0]+1)
	for i := range registers {
		if registers[i] = vec(); i < slots {
			VMOVUPS(k.last, registers[i])
		}
	}
	k.mergeAll(registers, slots, batches, values, n, stride)
	return registers[:slots+2]
}

// mergeAll merges the keys of n more vectors into the first slots of the registers, in batches of some sizes.
func (k keying) mergeAll(registers []reg.VecVirtual, slots int, batches []int, values, n reg.Register, stride int) {
	for _, fresh := range batches {
		countDown(n, fresh, func() {
			offset := registers[slots+fresh]
			VMOVUPS(k.offsets, offset)
			for i, v := range registers[slots:][:fresh] {
				k.toKeys(v, at(values, i*stride), offset)
				k.addBits(k.step, offset, offset)
			}
			VMOVUPS(offset, k.offsets)
			advance(fresh*stride, values)
			k.MergeIn(registers[:slots+fresh+1], slots)
		})
	}
}
