package main

const (
	classes   = 32 // MaxLanes in package kernel
	sortBlock = 16 // keys that are ranked together
)

// smallest divides the keys into classes by their positions, and sorts the least of each. The k-th
// of those is a threshold that few keys pass, all of them in the first k classes. It sorts those too.
func (p precision) smallest() {
	p.function("smallest", "(index *int32, least, values, work *T, k, lenValues, positions int)", "k from 1 to 32", func() {
		keys, bytes, positions := arg("work"), p.strideArg("lenValues"), arg("positions")
		passed := sum(keys, bytes)
		sorted := sum(passed, bytes)
		advance(sortBlock*p.size, sorted)
		scope(func() { p.classify(keys, passed, positions) })
		p.sortKeys(sorted, passed, constant(classes))

		count, threshold, best := constant(0), sum(sorted, p.strideArg("k")), clone(sorted)
		emit("%s %d(%v), %[3]v", p.keyLoad(), -p.size, threshold)
		repeat(arg("k"), 1, func() {
			member, key, next := newRegister(), newRegister(), newLabel("next")
			emit("%s.P %d(%v), %v", p.keyLoad(), p.size, best, member)
			emit("AND $%d, %v", classes-1, member)
			emit("ADD %v<<%d, %v, %[1]v", member, log2(p.size), keys)
			mark(next)
			emit("%s (%v), %v", p.keyLoad(), member, key)
			p.storeKey(key, passed, count)
			emit("CMP %v, %v", threshold, key)
			emit("CINC LS, %v, %[1]v", count)
			advance(classes*p.size, member)
			emit("CMP %v, %v", passed, member)
			emit("BLO %s", next)
		})
		emit("ADD %v<<%d, %v, %v", count, log2(p.size), passed, best)
		last := p.lastKey()
		store(best, 0, sortBlock*p.size, several(sortBlock/p.width(), func() vector { return last })...)
		p.sortKeys(sorted, passed, count)

		index, least, values := arg("index"), arg("least"), arg("values")
		repeat(arg("k"), 1, func() {
			position := newRegister()
			emit("%s.P %d(%v), %v", p.keyLoad(), p.size, sorted, position)
			emit("AND %v, %v", positions, position)
			emit("MOVW.P %v, %d(%v)", position, 4*group/p.size, index)
			emit("ADD %v<<%d, %v, %[1]v", position, log2(p.size), values)
			store(least, 0, p.size, load(position, 0, p.size)...)
			advance(group, least)
		})
	})
}

// lastKey returns keys that no other exceeds.
func (p precision) lastKey() vector {
	return p.splatBits(constant(map[precision]int64{single: 1<<31 - 1, double: 1<<62 - 1}[p]))
}

func (p precision) keyLoad() string { return map[precision]string{single: "MOVWU", double: "MOVD"}[p] }

func (p precision) storeKey(key, array, i register) {
	emit("%s %v, (%v)(%v<<%d)", map[precision]string{single: "MOVW", double: "MOVD"}[p], key, array, i, log2(p.size))
}

// classify writes the keys of the values, and the least key of each class.
func (p precision) classify(keys, least, positions register) {
	k, values, next, offset := p.newKeying(positions), arg("values"), clone(keys), zeros(vectorBytes)[0]
	for i := 1; i < p.width(); i++ {
		scope(func() { emit("VMOV %v, %s", constant(int64(i)), p.element(offset, i)) })
	}
	step, best := p.splatBits(constant(int64(p.width()))), several(classes/p.width(), func() vector { return copyOf(k.last) })
	repeat(arg("lenValues"), classes, func() {
		for _, b := range best {
			scope(func() {
				key := k.key(values, offset)
				store(next, 0, vectorBytes, key)
				k.least(b, b, key)
				p.addBits(offset, offset, step)
				advance(vectorBytes, values, next)
			})
		}
	})
	store(least, 0, classes*p.size, best...)
}

// sortKeys puts each of n different keys at the place that the number of lesser ones gives it.
// It reads up to a whole block, in which any others must be greater.
func (p precision) sortKeys(dst, src, n register) {
	scope(func() {
		block := clone(src)
		repeat(clone(n), sortBlock, func() {
			own, ranks, other, greater := load(block, 0, sortBlock*p.size), zeros(sortBlock*p.size), clone(src), newVector()
			repeat(clone(n), 4, func() {
				for range 4 {
					key := p.nextSplat(other)
					for v := range own {
						p.greaterBits(greater, own[v], key)
						p.subBits(ranks[v], ranks[v], greater)
					}
				}
			})
			key, place := newRegister(), newRegister()
			for j := range sortBlock {
				emit("%s.P %d(%v), %v", p.keyLoad(), p.size, block, key)
				emit("VMOV %s, %v", p.element(ranks[j/p.width()], j%p.width()), place)
				p.storeKey(key, dst, place)
			}
		})
	})
}
