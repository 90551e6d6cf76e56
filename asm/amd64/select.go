package main

import (
	"fmt"
	"math/bits"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func (p precision) smallestLanes() {
	p.function("smallestLanes", "func(index *int32, least, values *T, k, n, positions int)",
		"is smallestLanesGo, for k > 0.")
	k, half := p.newKeying(1), zero()
	// The keys go to least, a vector of lanes and then a pass at a time.
	repeat(constant(2), 1, func() {
		keys := arg("least")
		ADDQ(half, keys)
		k.eachPass(func(slots int) []reg.VecVirtual {
			values := arg("values")
			ADDQ(half, values)
			return k.pass(slots, values, arg("n"), group, zeros(1)[0])
		}, func(i int, key reg.VecVirtual) {
			VMOVUPS(key, at(keys, i*group))
		}, func(slots int) { advance(slots*group, keys) })
		advance(vector, half)
	})
	p.resolveKeys()
	finish()
}

// smallest deals the values to the elements of a vector, finds the least in each, and merges those.
func (p precision) smallest() {
	p.function("smallest", "func(index *int32, least, values *T, k, lenValues, positions int)",
		"is smallestGo, for k > 0.")
	k, counting := p.newKeying(p.width()), p.counting()
	index, least, values := arg("index"), arg("least"), arg("values")
	positions, indexGroup := arg("positions"), 4*group/p.size
	k.eachPass(func(slots int) []reg.VecVirtual {
		vectors := arg("lenValues")
		SHRQ(U8(bits.TrailingZeros(uint(p.width()))), vectors)
		return k.MergeLanes(k.pass(slots, clone(values), vectors, vector, load(counting)), p.width(), p.swapRuns)
	}, func(i int, key reg.VecVirtual) {
		position := GP64()
		VMOVD(key.AsX(), position.As32())
		ANDQ(positions, position)
		MOVL(position.As32(), at(index, i*indexGroup))
		p.copyOne(at(least, i*group), Mem{Base: values, Index: position, Scale: uint8(p.size)})
	}, func(slots int) {
		advance(slots*indexGroup, index)
		advance(slots*group, least)
	})
	finish()
}

// swapRuns exchanges the neighbouring runs of some elements.
func (p precision) swapRuns(dst, src reg.VecVirtual, run int) {
	const neighbours, halves = U8(0xb1), U8(0x4e)
	switch bytes := run * p.size; {
	case bytes == 4:
		VPSHUFD(neighbours, src, dst)
	case bytes == 8:
		VPSHUFD(halves, src, dst)
	case !wide():
		VPERM2F128(U8(1), src, src, dst)
	case bytes == 16:
		VSHUFF32X4(neighbours, src, src, dst)
	default:
		VSHUFF32X4(halves, src, src, dst)
	}
}

// counting declares a vector of the integers from 0, each as wide as an element.
func (p precision) counting() Mem {
	table := GLOBL(fmt.Sprint("counting", 8*p.size), RODATA|NOPTR)
	for i := range p.width() {
		if p.size == 4 {
			DATA(4*i, U32(i))
		} else {
			DATA(8*i, U64(i))
		}
	}
	return table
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
			p.copyOne(at(least, l*p.size), atIndex(values, word(at(least, l*p.size)), l*p.size))
		}
		advance(group, least)
	})
}

func (p precision) nearTieLanes() {
	p.function("nearTieLanes", "func(values, slack *T, n int) uint64")
	values, gap, apart := arg("values"), loadGroup(at(arg("slack"), 0)), p.allLanes()
	gap.combine(p.add, gap)
	i := constant(group)
	eachGroup(i, scaledArg("n", group), func() {
		step := loadGroup(atIndex(values, i, 0))
		step.apply(p.sub, atIndex(values, i, -group))
		for h := range step {
			apart[h].require(p.greater(step[h], gap[h]))
		}
	})
	apart.returnOthers()
	finish()
}
