package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These must equal the constants of the same names in package kernel.
const (
	positionBits = 10 // low bits of a key that hold a position
	selectSlots  = 12 // keys that fit in registers
)

func (p precision) smallestLanes() {
	p.function("smallestLanes", "func(keys, values, floor *T, k, n int)",
		"writes, for each lane and in ascending order, the k least",
		"keys above floor[l] among key(values[i][l], i), i < n. It needs 0 < k ≤ 12.")
	// The registers are all taken, so the constants live on the stack.
	valueBits, one := AllocLocal(vector), AllocLocal(vector)
	VMOVUPS(p.splat(1<<32-1<<positionBits, 1<<64-1<<positionBits), valueBits)
	VMOVUPS(p.splat(1, 1), one)

	keys, values, floor, k := arg("keys"), arg("values"), arg("floor"), arg("k")
	halves := GP64()
	MOVQ(U32(2), halves)
	countDown(halves, 1, func() {
		next := label("next")
		for slots := 1; slots <= selectSlots; slots++ {
			other := label("other")
			CMPQ(k, U32(slots))
			JNE(LabelRef(other))
			for i, key := range p.insertAll(slots, clone(values), at(floor, 0), valueBits, one) {
				VMOVUPS(key, at(keys, i*group))
			}
			JMP(LabelRef(next))
			Label(other)
		}
		Label(next)
		advance(vector, keys, values, floor)
	})
	finish()
}

// insertAll runs an insertion sort with no branches on one vector of lanes.
func (p precision) insertAll(slots int, values reg.Register, floor, valueBits, one Mem) []reg.VecVirtual {
	best := []reg.VecVirtual{p.splat(math.Float32bits(float32(math.Inf(1))), math.Float64bits(math.Inf(1)))}
	for len(best) < slots {
		v := YMM()
		VMOVAPS(best[0], v)
		best = append(best, v)
	}
	position := zeros(1)[0]
	countDown(arg("n"), 1, func() {
		key, t := load(at(values, 0)), YMM()
		VANDPS(valueBits, key, key)
		VORPS(position, key, key)
		// A key at or below the floor becomes NaN. Given a NaN, min and max
		// return their first operand, so it displaces nothing.
		p.cmp(lessOrEqual, floor, key, t)
		VORPS(t, key, key)
		for i := slots - 1; i > 0; i-- {
			p.max(key, best[i-1], t)
			p.min(best[i], t, best[i])
		}
		p.min(best[0], key, best[0])
		VPADDD(one, position, position)
		advance(group, values)
	})
	return best
}
