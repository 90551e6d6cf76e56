package main

import (
	"math/bits"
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
	least, greatest      func(...Op)
	last, valueBits, one Op // no key is greater than last
	base, offsets        Op // offsets are the next position less the base
}

func (p precision) newKeying() keying {
	room := sidelined(5)
	k := keying{p, VPMINUD, VPMAXUD, room[0], room[1], room[2], room[3], room[4]}
	valueBits := constant(1<<31 - 1)
	if p.size == 8 {
		k.least, k.greatest, valueBits = p.min, p.max, constant(1<<61-1)
	}
	XORQ(arg("positions"), valueBits)
	VMOVUPS(p.splatBits(valueBits), k.valueBits)
	VMOVUPS(p.splat(1<<32-1, 1<<62-1), k.last)
	VMOVUPS(p.splat(1, 1), k.one)
	return k
}

// loadKeys sets v to the keys of some values, given their positions less the base.
func (k keying) loadKeys(v reg.Register, values Mem, offsets reg.Register) {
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
	keying, half := p.newKeying(), zero()
	base := keying.base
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
			best := keying.pass(slots, values)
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
func (k keying) pass(slots int, values reg.Register) []reg.VecVirtual {
	const batch = 4
	offsets := k.offsets
	VMOVUPS(result(k.subBits, zeros(1)[0], k.base), offsets)
	registers := make([]reg.VecVirtual, slots+batch+1)
	for i := range registers {
		registers[i] = vec()
		VMOVUPS(k.last, registers[i])
	}
	n := arg("n")
	for _, fresh := range []int{batch, 1} {
		countDown(n, fresh, func() {
			offset := registers[slots+batch]
			VMOVUPS(offsets, offset)
			for i, v := range registers[slots:][:fresh] {
				k.loadKeys(v, at(values, i*group), offset)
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

// resolveKeys replaces each key in least by its value, and puts its position in
// index. The keys first become offsets into the values, a vector at a time.
func (p precision) resolveKeys() {
	lanes, positions, shift := group/p.size, p.splatBits(arg("positions")), U8(bits.TrailingZeros(uint(group)))
	index, least := arg("index"), arg("least")
	repeat(arg("k"), 1, func() {
		g := laneGroup{result(VANDPS, positions, at(least, 0)), result(VANDPS, positions, at(least, vector))}
		if p.size == 4 {
			g.store(at(index, 0))
		} else {
			VMOVUPS(lowWords(g), at(index, 0))
		}
		for _, v := range g {
			VPSLLD(shift, v, v)
		}
		g.store(at(least, 0))
		advance(4*lanes, index)
		advance(group, least)
	})

	least, values := arg("least"), arg("values")
	repeat(arg("k"), 1, func() {
		for l := range lanes {
			r := GP64()
			MOVL(at(least, l*p.size), r.As32())
			if p.size == 4 {
				MOVL(atIndex(values, r, l*p.size), r.As32())
				MOVL(r.As32(), at(least, l*p.size))
			} else {
				MOVQ(atIndex(values, r, l*p.size), r)
				MOVQ(r, at(least, l*p.size))
			}
		}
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
