package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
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
	least, greatest func(...Op)
	last            Mem // no key is greater
	valueBits, one  Mem
}

func (p precision) newKeying() keying {
	k := keying{precision: p, least: VPMINUD, greatest: VPMAXUD}
	valueBits := constant(1<<31 - 1)
	if p.size == 8 {
		k.least, k.greatest, valueBits = p.min, p.max, constant(1<<61-1)
	}
	XORQ(arg("positions"), valueBits)
	k.valueBits = spillVector(p.splatBits(valueBits))
	k.last, k.one = spillVector(p.splat(1<<32-1, 1<<62-1)), spillVector(p.splat(1, 1))
	return k
}

// toKeys replaces values by their keys, given their positions less the base.
func (k keying) toKeys(v, offsets reg.Register) {
	if k.size == 8 {
		VPSRLQ(U8(2), v, v)
	}
	VANDPS(k.valueBits, v, v)
	k.addBits(offsets, v, v)
	if k.size == 8 {
		VANDPS(k.last, v, v)
	}
}

// passSlots lists the numbers of keys that one pass over the values can find.
// Eleven, four new keys and a spare are all of AVX2's registers.
func passSlots() []int {
	if wide() {
		return []int{2, 4, 6, 8, 11, 16}
	}
	return []int{2, 4, 6, 8, 11}
}

func (p precision) smallestLanes() {
	p.function("smallestLanes", "func(index *int32, least, values *T, k, n, positions int)", "is smallestLanesGo, for k > 0.")
	keying, base, half := p.newKeying(), AllocLocal(vector), zero()
	// The keys go to least, a vector of lanes and then a pass at a time.
	repeat(constant(2), 1, func() {
		keys, k, pass := arg("least"), arg("k"), label("pass")
		ADDQ(half, keys)
		VMOVUPS(zeros(1)[0], base)
		Label(pass)
		for i, slots := range passSlots() {
			more, final := label("more"), i == len(passSlots())-1
			if !final {
				CMPQ(k, U32(slots))
				JG(LabelRef(more))
			}
			values := arg("values")
			ADDQ(half, values)
			best := keying.pass(slots, values, base)
			firstOf(k, slots, func(i int) {
				p.addBits(base, best[i], best[i])
				VMOVUPS(best[i], at(keys, i*group))
			})
			if !final {
				JMP(LabelRef("found"))
				Label(more)
				continue
			}
			VMOVUPS(result(p.addBits, best[slots-1], keying.one), base)
			advance(slots*group, keys)
			SUBQ(U32(slots), k)
			JG(LabelRef(pass))
		}
		Label("found")
		advance(vector, half)
	})
	p.resolveKeys()
	finish()
}

// pass returns the least keys of one vector of lanes, in order. It sorts four
// keys at a time and merges them in, which takes half the work of inserting each.
func (k keying) pass(slots int, values reg.Register, base Mem) []reg.VecVirtual {
	const batch = 4
	offsets, subtract := AllocLocal(vector), VPSUBD
	if k.size == 8 {
		subtract = VPSUBQ
	}
	VMOVUPS(result(subtract, zeros(1)[0], base), offsets)
	registers := make([]reg.VecVirtual, slots+batch+1)
	for i := range registers {
		registers[i] = load(k.last)
	}
	n := arg("n")
	for _, fresh := range []int{batch, 1} {
		countDown(n, fresh, func() {
			offset := registers[slots+batch]
			VMOVUPS(offsets, offset)
			for i, v := range registers[slots:][:fresh] {
				VMOVUPS(at(values, i*group), v)
				k.toKeys(v, offset)
				k.addBits(k.one, offset, offset)
			}
			VMOVUPS(offset, offsets)
			advance(fresh*group, values)
			k.mergeIn(registers[:slots+fresh+1], slots)
		})
	}
	return registers[:slots]
}

// mergeIn leaves the least keys of the registers, in order, in the first slots
// of them, which are in order already. The last register is spare.
func (k keying) mergeIn(registers []reg.VecVirtual, slots int) {
	wire, spare := slices.Clone(registers[:len(registers)-1]), registers[len(registers)-1]
	steps, least := keepLeast(slots, len(wire)-slots)
	for _, s := range steps {
		low, high := wire[s.low], wire[s.high]
		if s.needLow {
			k.least(high, low, spare)
			wire[s.low], spare = spare, low
		}
		if s.needHigh {
			k.greatest(high, low, high)
		}
	}
	// Each key goes home, once whatever is there has moved aside.
	for slot, w := range least {
		home := registers[slot]
		if wire[w] == home {
			continue
		}
		if other := slices.IndexFunc(least, func(w int) bool { return wire[w] == home }); other >= 0 {
			free := slices.IndexFunc(registers, func(r reg.VecVirtual) bool {
				return !slices.ContainsFunc(least, func(w int) bool { return wire[w] == r })
			})
			VMOVAPS(home, registers[free])
			wire[least[other]] = registers[free]
		}
		VMOVAPS(wire[w], home)
		wire[w] = home
	}
}

// resolveKeys replaces each key in least by its value, and puts its position in index.
func (p precision) resolveKeys() {
	index, least, values, positions := arg("index"), arg("least"), arg("values"), arg("positions")
	lanes := group / p.size
	repeat(arg("k"), 1, func() {
		for l := range lanes {
			r := GP64()
			MOVL(at(least, l*p.size), r.As32())
			ANDQ(positions, r)
			MOVL(r.As32(), at(index, 4*l))
			IMUL3Q(U32(group), r, r)
			if p.size == 4 {
				MOVL(atIndex(values, r, l*p.size), r.As32())
				MOVL(r.As32(), at(least, l*p.size))
			} else {
				MOVQ(atIndex(values, r, l*p.size), r)
				MOVQ(r, at(least, l*p.size))
			}
		}
		advance(4*lanes, index)
		advance(group, least)
	})
}

func (p precision) crowdedLanes() {
	p.function("crowdedLanes", "func(values, slack *T, n int) uint64")
	values, gap, apart := arg("values"), loadGroup(at(arg("slack"), 0)), p.allLanes()
	gap.combine(p.add, gap)
	i := constant(group)
	eachGroup(i, scaledArg("n", group), func() {
		step := loadGroup(atIndex(values, i, 0))
		step.apply(p.sub, atIndex(values, i, -group))
		for h := range step {
			apart.require(h, p.greater(step[h], gap[h]))
		}
	})
	apart.returnOthers()
	finish()
}
