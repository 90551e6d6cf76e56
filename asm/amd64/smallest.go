package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	classes   = 32 // MaxLanes in package kernel
	sortBlock = 16 // keys that are ranked together
)

// smallest divides the keys into classes by their positions, and ranks the least of each. The k-th
// of those is a threshold that few keys pass, all of them in the first k classes. It sorts
// those. No branch depends on the data, unless the threshold passes over sortBlock keys.
func (p precision) smallest() {
	p.function("smallest", "func(index *int32, least, values, work *T, k, lenValues, positions int)", "is smallestGo, for k from 1 to 32.")
	bytes := scaledArg("lenValues", p.size)
	keys, passed, sorted := arg("work"), arg("work"), arg("work")
	ADDQ(bytes, passed)
	LEAQ(Mem{Base: sorted, Index: bytes, Scale: 2, Disp: sortBlock * p.size}, sorted)
	p.classify(keys, passed, bytes)
	var count reg.Register
	if wide() {
		count = p.compress(passed, keys, p.threshold(passed))
	} else {
		p.sortKeys(sorted, passed, constant(classes))
		count = p.sift(passed, keys, sorted)
	}
	for i := 0; i < sortBlock; i += p.width() {
		VMOVUPS(p.splat(1<<31-1, 1<<62-1), Mem{Base: passed, Index: count, Scale: uint8(p.size), Disp: i * p.size})
	}
	p.sortKeys(sorted, passed, count)

	index, least, values, positions := arg("index"), arg("least"), arg("values"), arg("positions")
	repeat(arg("k"), 1, func() {
		position := word(at(sorted, 0))
		ANDQ(positions, position)
		MOVL(position.As32(), at(index, 0))
		p.storeKey(p.loadKey(Mem{Base: values, Index: position, Scale: uint8(p.size)}), at(least, 0))
		advance(p.size, sorted)
		advance(4*group/p.size, index)
		advance(group, least)
	})
	finish()
}

// threshold returns the k-th of the least keys of the classes, in every element.
func (p precision) threshold(least reg.Register) reg.VecVirtual {
	greater, largest := VPCMPGTD, VPMAXUD
	if p.size == 8 {
		greater, largest = VPCMPGTQ, VPMAXUQ
	}
	k, threshold := p.splatBits(arg("k")), zeros(1)[0]
	for block := 0; block < classes; block += sortBlock {
		own, ranks := p.rank(at(least, block*p.size), least, constant(classes))
		for v, key := range own {
			among := K()
			greater(ranks[v], k, among)
			largest(key, threshold, among, threshold)
		}
	}
	p.broadcast(p.across(largest, threshold), threshold)
	return threshold
}

// compress copies the keys, which end where passed begins, that are at most the threshold. It returns their number.
func (p precision) compress(passed, keys reg.Register, threshold reg.VecVirtual) reg.Register {
	compare, pack := VPCMPD, VPCOMPRESSD_Z
	if p.size == 8 {
		compare, pack = VPCMPQ, VPCOMPRESSQ_Z
	}
	count, next := zero(), label("next")
	Label(next)
	for v := range 2 {
		key, near := load(at(keys, v*vector)), mask{p, K()}
		compare(U8(2), threshold, key, near.bits)
		pack(key, near.bits, key)
		VMOVUPS(key, Mem{Base: passed, Index: count, Scale: uint8(p.size)})
		n := near.toBits()
		POPCNTQ(n, n)
		ADDQ(n, count)
	}
	advance(2*vector, keys)
	CMPQ(keys, passed)
	JB(LabelRef(next))
	return count
}

// sift is compress without that instruction. It looks only at the first k of the sorted classes.
func (p precision) sift(passed, keys, sorted reg.Register) reg.Register {
	count, threshold, best := zero(), p.loadKey(Mem{Base: sorted, Index: arg("k"), Scale: uint8(p.size), Disp: -p.size}), clone(sorted)
	INCQ(threshold)
	repeat(arg("k"), 1, func() {
		member := word(at(best, 0))
		ANDQ(U8(classes-1), member)
		LEAQ(Mem{Base: keys, Index: member, Scale: uint8(p.size)}, member)
		next := label("next")
		Label(next)
		key := p.loadKey(at(member, 0))
		p.storeKey(key, Mem{Base: passed, Index: count, Scale: uint8(p.size)})
		CMPQ(key, threshold)
		ADCQ(U8(0), count)
		advance(classes*p.size, member)
		CMPQ(member, passed)
		JB(LabelRef(next))
		advance(p.size, best)
	})
	return count
}

// classify writes the keys of the values, and the least key of each class.
func (p precision) classify(keys, least, bytes reg.Register) {
	bits, lesser := constant(1<<31-1), VPMINUD
	if p.size == 8 {
		bits, lesser = constant(1<<61-1), p.min
	}
	XORQ(arg("positions"), bits)
	valueBits, position, step := p.splatBits(bits), load(p.counting()), p.splat(uint32(p.width()), uint64(p.width()))
	best := make([]reg.VecVirtual, classes/p.width())
	for v := range best {
		best[v] = p.splat(1<<31-1, 1<<62-1)
	}
	values, offset := arg("values"), zero()
	repeat(clone(bytes), classes*p.size, func() {
		for v := range best {
			key := load(atIndex(values, offset, v*vector))
			if p.size == 8 {
				VPSRLQ(U8(2), key, key)
			}
			VANDPS(valueBits, key, key)
			VORPS(position, key, key)
			VMOVUPS(key, atIndex(keys, offset, v*vector))
			lesser(key, best[v], best[v])
			p.addBits(step, position, position)
		}
		advance(classes*p.size, offset)
	})
	for v := range best {
		VMOVUPS(best[v], at(least, v*vector))
	}
}

// sortKeys puts each of n different keys at the place that the number of lesser ones gives it.
// It reads up to a whole block, in which any others must be greater.
func (p precision) sortKeys(dst, src, n reg.Register) {
	places, block := alignedLocal(sortBlock/p.width()), clone(src)
	repeat(clone(n), sortBlock, func() {
		_, ranks := p.rank(at(block, 0), src, n)
		for v, rank := range ranks {
			VMOVUPS(rank, at(places, v*vector))
		}
		for j := range sortBlock {
			p.storeKey(p.loadKey(at(block, j*p.size)), Mem{Base: dst, Index: word(at(places, j*p.size)), Scale: uint8(p.size)})
		}
		advance(sortBlock*p.size, block)
	})
}

// rank returns a block of keys, and how many of n others are less than each.
func (p precision) rank(block Mem, others, n reg.Register) (own, ranks []reg.VecVirtual) {
	vectors := sortBlock / p.width()
	for v := range vectors {
		own = append(own, load(block.Offset(v*vector)))
	}
	parts := max(1, 4/vectors) // of each count, so that the additions do not wait for each other
	counts, one, other := zeros(vectors*parts), p.splat(1, 1), clone(others)
	repeat(clone(n), sortBlock, func() {
		for j := range sortBlock {
			key := p.loadOne(at(other, j*p.size))
			for v := range own {
				p.countGreater(counts[v*parts+j%parts], own[v], key, one)
			}
		}
		advance(sortBlock*p.size, other)
	})
	integers := p
	integers.add = p.addBits
	for v := range own {
		ranks = append(ranks, integers.fold(counts[v*parts:][:parts]))
	}
	return own, ranks
}

// countGreater adds 1 to the elements of count where the integer a exceeds b.
func (p precision) countGreater(count, a, b, one reg.VecVirtual) {
	greater := VPCMPGTD
	if p.size == 8 {
		greater = VPCMPGTQ
	}
	if wide() {
		k := K()
		greater(b, a, k)
		p.addBits(one, count, k, count)
	} else {
		p.subBits(result(greater, a, b), count, count)
	}
}

// loadKey reads an element's bits.
func (p precision) loadKey(src Mem) reg.GPVirtual {
	if p.size == 4 {
		return word(src)
	}
	return clone(src).(reg.GPVirtual)
}

func (p precision) storeKey(key reg.GPVirtual, dst Mem) {
	if p.size == 4 {
		MOVL(key.As32(), dst)
	} else {
		MOVQ(key, dst)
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
