package main

import "github.com/localcode/localcode/asm/network"

// A keying turns values into keys that min and max instructions can order. A key
// is a value's magnitude with its position in the low bits, less a base. The
// subtraction wraps round, so that keys below the base come after all others.
//
// Keys of float32 are ordered as unsigned integers, which NEON cannot do for 64
// bits. So keys of float64 drop two bits, and wrap at 2⁶², which leaves them all
// finite, positive floats.
type keying struct {
	precision
	network.Machine[vector]
	last, valueBits vector // no key is greater than last
	base            vector
	step            vector // from the positions of one vector to those of the next
}

func (p precision) newKeying(positions register, step int) keying {
	k, last := keying{precision: p, base: newVector()}, int64(1<<32-1)
	k.Min, k.Max, k.Move = p.named("VUMIN"), p.named("VUMAX"), move
	if p == double {
		k.Min, k.Max, last = p.min, p.max, 1<<62-1
	}
	valueBits := constant(last >> 1)
	emit("BIC %v, %v", positions, valueBits)
	k.last, k.valueBits = p.splatBits(constant(last)), p.splatBits(valueBits)
	k.step = p.splatBits(constant(int64(step)))
	return k
}

// toKeys turns values into keys, given their positions less the base.
func (k keying) toKeys(v, offset vector) {
	if k.precision == double {
		emit("VUSHR $2, %s, %[1]s", k.all(v))
	}
	and(v, v, k.valueBits)
	k.addBits(v, v, offset)
	if k.precision == double {
		and(v, v, k.last)
	}
}

// pass returns the least keys, in order, in each element of n vectors that lie a stride apart, and then
// two spare registers. It sorts several keys and merges them in, which takes half the work of inserting each.
func (k keying) pass(slots int, values, n register, stride int, positions vector) []vector {
	k.subBits(positions, positions, k.base)
	registers := append(several(slots, func() vector { return copyOf(k.last) }), several(5, newVector)...)
	for _, fresh := range []int{4, 1} {
		countDown(n, fresh, func() {
			for i, v := range registers[slots:][:fresh] {
				loadInto([]vector{v}, values, i*stride, vectorBytes)
				k.toKeys(v, positions)
				k.addBits(positions, positions, k.step)
			}
			advance(fresh*stride, values)
			k.MergeIn(registers[:slots+fresh+1], slots)
		})
	}
	return registers[:slots+2]
}

// eachPass finds as many keys as the kernel's argument k, and gives each to use in turn.
func (k keying) eachPass(pass func(slots int) []vector, use func(key vector)) {
	left, again, found := arg("k"), newLabel("again"), newLabel("found")
	emit("VMOVI $0, V%d.B16", k.base)
	mark(again)
	// The narrowest pass that finds all the rest, or else the widest.
	sizes := []int{16, 11, 9, 6, 4, 2, 0}
	for i, slots := range sizes[:len(sizes)-1] {
		ifAtLeast(left, sizes[i+1]+1, func() {
			best := pass(slots)[:slots]
			for _, key := range best {
				k.addBits(key, key, k.base)
				scope(func() { use(key) })
				emit("SUB $1, %v", left)
				emit("CBZ %v, %s", left, found)
			}
			k.addBits(k.base, best[slots-1], k.splatBits(constant(1)))
			emit("B %s", again)
		})
	}
	mark(found)
}

func (p precision) smallestLanes() {
	p.function("smallestLanes", "(index *int32, least, values *T, k, n, positions int)", "k > 0", func() {
		positions, least, values := arg("positions"), arg("least"), arg("values")
		k := p.newKeying(positions, 1)
		// The keys go to least, a vector of lanes and then a pass at a time.
		repeat(constant(group), vectorBytes, func() {
			keys := clone(least)
			k.eachPass(func(slots int) []vector {
				return k.pass(slots, clone(values), arg("n"), group, zeros(vectorBytes)[0])
			}, func(key vector) {
				store(keys, 0, vectorBytes, key)
				advance(group, keys)
			})
			advance(vectorBytes, least, values)
		})
		p.resolveKeys(positions)
	})
}

// smallest deals the values to the elements of a vector, finds the least in each, and merges those.
func (p precision) smallest() {
	p.function("smallest", "(index *int32, least, values *T, k, lenValues, positions int)", "k > 0", func() {
		index, least, values, positions := arg("index"), arg("least"), arg("values"), arg("positions")
		k := p.newKeying(positions, p.width())
		k.eachPass(func(slots int) []vector {
			vectors, counting := arg("lenValues"), zeros(vectorBytes)[0]
			emit("LSR $%d, %v", log2(p.width()), vectors)
			for i := 1; i < p.width(); i++ {
				scope(func() { emit("VMOV %v, %s", constant(int64(i)), p.element(counting, i)) })
			}
			keys := k.pass(slots, clone(values), vectors, vectorBytes, counting)
			return k.MergeLanes(keys, p.width(), func(dst, src vector, run int) {
				if run*p.size == 4 {
					emit("VREV64 %s, %s", p.all(src), p.all(dst))
				} else {
					emit("VEXT $8, V%d.B16, V%[1]d.B16, V%d.B16", src, dst)
				}
			})
		}, func(key vector) {
			position := newRegister()
			emit("VMOV %s, %v", single.element(key, 0), position)
			emit("AND %v, %v", positions, position)
			emit("MOVW.P %v, %d(%v)", position, 4*group/p.size, index)
			emit("ADD %v<<%d, %v, %[1]v", position, log2(p.size), values)
			store(least, 0, p.size, load(position, 0, p.size)...)
			advance(group, least)
		})
	})
}

// resolveKeys replaces each key in least by its value, and puts its position in index.
func (p precision) resolveKeys(positions register) {
	index, least := arg("index"), arg("least")
	repeat(arg("k"), 1, func() {
		lane := arg("values")
		repeat(constant(group), p.size, func() {
			r := newRegister()
			emit("MOVWU (%v), %v", least, r)
			emit("AND %v, %v", positions, r)
			emit("MOVW.P %v, 4(%v)", r, index)
			emit("ADD %v<<%d, %v, %[1]v", r, log2(group), lane)
			store(least, 0, p.size, load(r, 0, p.size)...)
			advance(p.size, least, lane)
		})
	})
}
