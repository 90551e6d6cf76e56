package main

// A keying turns values into keys that min and max instructions can order. A key
// is a value's magnitude with its position in the low bits, less a base. The
// subtraction wraps round, so that keys below the base come after all others.
//
// Keys of float32 are ordered as unsigned integers, which NEON cannot do for 64
// bits. So keys of float64 drop two bits, and wrap at 2⁶², which leaves them all
// finite, positive floats.
type keying struct {
	precision
	least, greatest      operation
	last, valueBits, one vector // no key is greater than last
}

func (p precision) newKeying(positions register) keying {
	k, last := keying{precision: p, least: p.named("VUMIN"), greatest: p.named("VUMAX")}, int64(1<<32-1)
	if p == double {
		k.least, k.greatest, last = p.min, p.max, 1<<62-1
	}
	valueBits := constant(last >> 1)
	emit("BIC %v, %v", positions, valueBits)
	k.last, k.valueBits, k.one = p.splatBits(constant(last)), p.splatBits(valueBits), p.splatBits(constant(1))
	return k
}

// key returns the keys of a vector of values, given their position less the base.
func (k keying) key(values register, offset vector) vector {
	v := load(values, 0, vectorBytes)[0]
	if k.precision == double {
		emit("VUSHR $2, %s, %[1]s", k.all(v))
	}
	and(v, v, k.valueBits)
	k.addBits(v, v, offset)
	if k.precision == double {
		and(v, v, k.last)
	}
	return v
}

// pass returns the least keys from the base on, in order and with the base added
// back, for one vector of lanes.
func (k keying) pass(slots int, first register, base vector) []vector {
	values, offset := clone(first), zeros(vectorBytes)[0]
	k.subBits(offset, offset, base)
	best := several(slots, func() vector { return copyOf(k.last) })
	repeat(arg("n"), 1, func() {
		// Each slot takes the new key or its predecessor's, or keeps its own. Going
		// from the last, none waits for another.
		key, displaced := k.key(values, offset), newVector()
		for i := slots - 1; i > 0; i-- {
			k.greatest(displaced, best[i-1], key)
			k.least(best[i], best[i], displaced)
		}
		k.least(best[0], best[0], key)
		k.addBits(offset, offset, k.one)
		advance(group, values)
	})
	eachWith(k.addBits, best, best, base)
	return best
}

// passSlots lists the numbers of keys that one pass over the values can find.
var passSlots = []int{2, 4, 6, 8, 11, 16}

func (p precision) smallestLanes() {
	p.function("smallestLanes", "(index *int32, least, values *T, k, n, positions int)", "k > 0", func() {
		positions, least, values := arg("positions"), arg("least"), arg("values")
		keying := p.newKeying(positions)
		// The keys go to least, a vector of lanes and then a pass at a time.
		repeat(constant(group), vectorBytes, func() {
			keys, k, base := clone(least), arg("k"), zeros(vectorBytes)[0]
			find := func(slots int, found string) {
				best := keying.pass(slots, values, base)
				for _, key := range best {
					store(keys, 0, vectorBytes, key)
					advance(group, keys)
					emit("SUB $1, %v", k)
					emit("CBZ %v, %s", k, found)
				}
				p.addBits(base, best[slots-1], keying.one)
			}
			again, found := newLabel("again"), newLabel("found")
			mark(again)
			// The narrowest pass that finds all the rest, or else the widest.
			for i := len(passSlots) - 1; i > 0; i-- {
				ifAtLeast(k, passSlots[i-1]+1, func() {
					find(passSlots[i], found)
					emit("B %s", again)
				})
			}
			find(passSlots[0], found)
			mark(found)
			advance(vectorBytes, least, values)
		})
		p.resolveKeys(positions)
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
