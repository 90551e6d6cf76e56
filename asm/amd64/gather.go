package main

import (
	"iter"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A pairTable fetches pairs of elements from a table. Scalar loads beat the
// gather instructions on AMD, and on Intel with current microcode.
type pairTable struct {
	precision
	base  reg.Register
	slots []reg.Register // in AVX-512, the mask of each pair of a vector but the first
}

func (p precision) newPairTable(base reg.Register) pairTable {
	t := pairTable{precision: p, base: base}
	for slot := 1; wide() && slot < p.width()/2; slot++ {
		k := K()
		KMOVQ(constant(t.slotBits(slot)), k)
		t.slots = append(t.slots, k)
	}
	return t
}

// slotBits returns a bit for each 8 bytes that a pair of a vector fills.
func (t pairTable) slotBits(slot int) int {
	words := t.size / 4
	return (1<<words - 1) << (slot * words)
}

// put sets one pair of v. The first overwrites all of v.
func (t pairTable) put(v reg.VecVirtual, slot int, pair Mem) {
	broadcast := VBROADCASTSD
	switch {
	case t.size == 8 && wide():
		broadcast = VBROADCASTF64X2
	case t.size == 8:
		broadcast = func(ops ...Op) { VBROADCASTF128(ops[0], ops[1]) }
	}
	switch {
	case slot == 0:
		broadcast(pair, v)
	case wide():
		broadcast(pair, t.slots[slot-1], v)
	default:
		next := vec()
		broadcast(pair, next)
		VBLENDPD(U8(t.slotBits(slot)), next, v, v)
	}
}

// eachWord yields n 32-bit words of memory in registers. It loads two at once,
// since loads are what a gather waits for.
func eachWord(src Mem, n int) iter.Seq2[int, reg.Register] {
	return func(yield func(int, reg.Register) bool) {
		for i := 0; i < n; i += 2 {
			low, high := GP64(), GP64()
			MOVQ(src.Offset(4*i), high)
			MOVL(high.As32(), low.As32())
			SHRQ(U8(32), high)
			if !yield(i, low) || !yield(i+1, high) {
				return
			}
		}
	}
}

// fetch loads a vector's worth of pairs, at the 32-bit positions in memory, which
// count 8 bytes. It returns their first and second members.
func (t pairTable) fetch(positions Mem) (first, second reg.VecVirtual) {
	// Each 16-byte block of a result comes from the same block of two vectors.
	sources, perBlock := [2]reg.VecVirtual{vec(), vec()}, 8/t.size
	for i, r := range eachWord(positions, t.width()) {
		t.put(sources[i/perBlock%2], i/(2*perBlock)*perBlock+i%perBlock, Mem{Base: t.base, Index: r, Scale: 8})
	}
	if t.size == 8 {
		return result(VUNPCKLPD, sources[0], sources[1]), result(VUNPCKHPD, sources[0], sources[1])
	}
	first, second = vec(), vec()
	VSHUFPS(U8(0x88), sources[1], sources[0], first)
	VSHUFPS(U8(0xdd), sources[1], sources[0], second)
	return first, second
}

func (p precision) gatherLanes() {
	p.function("gatherLanes", "func(a, largest, table *T, index *int32, n, m int, diagonal bool) bool")
	indexGroup := 4 * group / p.size
	returnUnlessBelow(arg("index"), scaledArg("n", indexGroup), arg("m"))
	p.locatePairs(indexGroup)

	table := p.newPairTable(arg("table"))
	p.assemble(2, func(row, _, j reg.Register) (values, weights laneGroup) {
		for h := range 2 {
			values[h], weights[h] = table.fetch(atIndex(row, j, h*indexGroup/2))
		}
		return values, weights
	})
	finishWith(true)
}

// gatherFirstLane gives lane 0's matrix to all the lanes of the first vector.
func (p precision) gatherFirstLane() {
	p.function("gatherFirstLane", "func(a, largest, table *T, index *int32, n int, diagonal bool)")
	table, index := arg("table"), arg("index")
	member := func(offset reg.Register) reg.Register {
		r := clone(offset)
		if p.size == 8 {
			SHRQ(U8(1), r)
		}
		MOVL(atIndex(index, r, 0), r.(reg.GPVirtual).As32())
		return r
	}
	p.assemble(1, func(_, i, j reg.Register) (values, weights laneGroup) {
		first, low := member(i), member(j)
		high := clone(first)
		CMPQ(first, low)
		CMOVQLT(low, high)
		CMOVQLT(first, low)
		LEAQ(Mem{Base: high, Index: low, Scale: 2}, low)
		IMULQ(high, high)
		ADDQ(high, low)
		pair := Mem{Base: table, Index: low, Scale: uint8(p.size)}
		return laneGroup{p.loadOne(pair)}, laneGroup{p.loadOne(pair.Offset(p.size))}
	})
	finish()
}

// assemble builds a and largest in the first vectors of each group. It gets the
// pairs for row i and column j, which count bytes along a row, from entry.
func (p precision) assemble(vectors int, entry func(row, i, j reg.Register) (values, weights laneGroup)) {
	magnitude, largest := p.magnitudeMask(), zeros(vectors)
	track := func(h int, v reg.VecVirtual) {
		VANDPS(magnitude, v, v)
		p.max(v, largest[h], largest[h])
	}
	i, row, stride := zero(), arg("a"), scaledArg("n", group)
	eachGroup(i, stride, func() {
		diagonal := zeros(vectors)
		ifNonzero(arg("diagonal"), func() {
			values, _ := entry(row, i, i)
			for h := range vectors {
				VMOVAPS(values[h], diagonal[h])
			}
		})
		j, rowJ := zero(), arg("a")
		eachGroup(j, i, func() {
			values, weights := entry(row, i, j)
			for h := range vectors {
				VMOVUPS(values[h], atIndex(row, j, h*vector))
				track(h, values[h])
				p.add(weights[h], diagonal[h], diagonal[h])
				VMOVUPS(result(p.add, weights[h], atIndex(rowJ, j, h*vector)), atIndex(rowJ, j, h*vector))
			}
			ADDQ(stride, rowJ)
		})
		for h, v := range diagonal {
			VMOVUPS(v, atIndex(row, i, h*vector))
		}
		ADDQ(stride, row)
	})

	j, rowJ := zero(), arg("a")
	eachGroup(j, stride, func() {
		for h := range vectors {
			track(h, load(atIndex(rowJ, j, h*vector)))
		}
		ADDQ(stride, rowJ)
	})
	for h, v := range largest {
		VMOVUPS(v, at(arg("largest"), h*vector))
	}
}

// locatePairs writes to each element of a the positions of its pairs in the
// table. A pass of its own spares the scalar loads a wait on vector stores.
func (p precision) locatePairs(indexGroup int) {
	i, row, indexI, stride := zero(), arg("a"), arg("index"), scaledArg("n", group)
	eachGroup(i, stride, func() {
		j, end, indexJ := zero(), clone(i), arg("index")
		INCQ(end)
		eachGroup(j, end, func() {
			for v := 0; v < indexGroup; v += vector {
				first, second := load(at(indexI, v)), load(at(indexJ, v))
				high, low := result(VPMAXUD, first, second), result(VPMINUD, first, second)
				start := result(VPADDD, result(VPMULLD, high, high), high)
				if p.size == 4 {
					VPSRLD(U8(1), start, start)
				} else {
					VPADDD(low, low, low)
				}
				VMOVUPS(result(VPADDD, start, low), atIndex(row, j, v))
			}
			advance(indexGroup, indexJ)
		})
		advance(indexGroup, indexI)
		ADDQ(stride, row)
	})
}

// returnUnlessBelow ends the kernel with false unless the 32-bit integers in
// some bytes of index are all below a limit, as unsigned numbers.
func returnUnlessBelow(index, bytes, limit reg.Register) {
	greatest := zeros(1)[0]
	countDown(bytes, vector, func() {
		VPMAXUD(at(index, 0), greatest, greatest)
		advance(vector, index)
	})
	r, below := GP64(), label("below")
	VMOVD(single.across(VPMAXUD, greatest), r.As32())
	CMPQ(r, limit)
	JLT(LabelRef(below))
	finishWith(false)
	Label(below)
}

// finishWith ends a kernel whose result is a bool.
func finishWith(ok bool) {
	r := GP64()
	if MOVQ(U32(0), r); ok {
		INCQ(r)
	}
	Store(r.As8(), ReturnIndex(0))
	finish()
}
