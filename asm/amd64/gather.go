package main

import (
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

// fetch loads a vector's worth of pairs, at the 32-bit positions in memory, and
// returns their first and second members.
func (t pairTable) fetch(positions Mem) (first, second reg.VecVirtual) {
	// Each 16-byte block of a result comes from the same block of two vectors.
	sources, perBlock := [2]reg.VecVirtual{vec(), vec()}, 8/t.size
	for i := range t.width() {
		r := GP64()
		MOVL(positions.Offset(4*i), r.As32())
		if t.size == 8 {
			ADDQ(r, r)
		}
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
	p.function("gatherLanes", "func(a, largest, table *T, index *int32, n, m int) bool")
	indexGroup := 4 * group / p.size
	returnUnlessBelow(arg("index"), scaledArg("n", indexGroup), arg("m"))

	positions, table := AllocLocal(indexGroup), p.newPairTable(arg("table"))
	// entry fetches the pair for two groups of indices, for each vector of lanes.
	entry := func(indexI, indexJ reg.Register, use func(h int, value, weight reg.VecVirtual)) {
		for v := 0; v < indexGroup; v += vector {
			i := load(at(indexI, v))
			row, column := result(VPMAXUD, i, at(indexJ, v)), result(VPMINUD, i, at(indexJ, v))
			start := result(VPADDD, result(VPMULLD, row, row), row)
			VPSRLD(U8(1), start, start)
			VMOVUPS(result(VPADDD, start, column), positions.Offset(v))
		}
		for h := range 2 {
			value, weight := table.fetch(positions.Offset(h * indexGroup / 2))
			use(h, value, weight)
		}
	}
	magnitude, largest := p.magnitudeMask(), laneGroup(zeros(2))
	track := func(h int, v reg.VecVirtual) {
		VANDPS(magnitude, v, v)
		p.max(v, largest[h], largest[h])
	}

	i, row, indexI, stride := zero(), arg("a"), arg("index"), scaledArg("n", group)
	eachGroup(i, stride, func() {
		var diagonalI laneGroup
		entry(indexI, indexI, func(h int, value, _ reg.VecVirtual) { diagonalI[h] = value })
		j, indexJ, rowJ := zero(), arg("index"), arg("a")
		eachGroup(j, i, func() {
			entry(indexI, indexJ, func(h int, value, weight reg.VecVirtual) {
				VMOVUPS(value, atIndex(row, j, h*vector))
				track(h, value)
				p.add(weight, diagonalI[h], diagonalI[h])
				p.add(atIndex(rowJ, j, h*vector), weight, weight)
				VMOVUPS(weight, atIndex(rowJ, j, h*vector))
			})
			advance(indexGroup, indexJ)
			ADDQ(stride, rowJ)
		})
		diagonalI.store(atIndex(row, i, 0))
		advance(indexGroup, indexI)
		ADDQ(stride, row)
	})

	j, rowJ := zero(), arg("a")
	eachGroup(j, stride, func() {
		for h, v := range loadGroup(atIndex(rowJ, j, 0)) {
			track(h, v)
		}
		ADDQ(stride, rowJ)
	})
	largest.store(at(arg("largest"), 0))
	finishWith(true)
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
