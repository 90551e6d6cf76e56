package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// gatherPairs loads one vector's worth of pairs from table, at the 32-bit
// positions in memory, and returns their first and second members. Scalar
// loads beat the gather instructions on AMD, and on Intel with current microcode.
func (p precision) gatherPairs(table reg.Register, positions Mem) (first, second reg.VecVirtual) {
	pair := func(i int) Mem {
		r := GP64()
		MOVL(positions.Offset(4*i), r.As32())
		if p.size == 8 {
			ADDQ(r, r)
		}
		return Mem{Base: table, Index: r, Scale: 8}
	}
	// fetch returns a vector that holds the given pairs, in order.
	fetch := func(pairs ...int) reg.VecVirtual {
		var v reg.VecVirtual
		for slot, i := range pairs {
			next, mask := YMM(), 1<<slot
			if p.size == 8 {
				VBROADCASTF128(pair(i), next)
				mask = 3 << (2 * slot)
			} else {
				VBROADCASTSD(pair(i), next)
			}
			if slot > 0 {
				VBLENDPD(U8(mask), next, v, next)
			}
			v = next
		}
		return v
	}
	first, second = YMM(), YMM()
	if p.size == 8 {
		even, odd := fetch(0, 2), fetch(1, 3)
		VUNPCKLPD(odd, even, first)
		VUNPCKHPD(odd, even, second)
	} else {
		even, odd := fetch(0, 1, 4, 5), fetch(2, 3, 6, 7)
		VSHUFPS(U8(0x88), odd, even, first)
		VSHUFPS(U8(0xdd), odd, even, second)
	}
	return first, second
}

func (p precision) gatherLanes() {
	p.function("gatherLanes", "func(a, largest, table *T, index *int32, n, m int)", "is gatherLanesGo.")
	indexGroup := 4 * group / p.size
	positions := AllocLocal(indexGroup)
	row, table, indexI, stride := arg("a"), arg("table"), arg("index"), scaledArg("n", group)
	m := YMM()
	VMOVQ(arg("m"), m.AsX())
	VPBROADCASTD(m.AsX(), m)
	magnitude := p.splat(1<<31-1, 1<<63-1)
	largest := laneGroup(zeros(2))
	track := func(h int, v reg.VecVirtual) {
		VANDPS(magnitude, v, v)
		p.max(v, largest[h], largest[h])
	}

	i := zero()
	eachGroup(i, stride, func() {
		starts := make([]reg.VecVirtual, indexGroup/vector)
		for v := range starts {
			starts[v] = YMM()
			VPMULLD(at(indexI, v*vector), m, starts[v])
		}
		// entry fetches table[index[i]][index[j]] for each vector of lanes.
		entry := func(indexJ reg.Register, use func(h int, value, weight reg.VecVirtual)) {
			for v, start := range starts {
				sum := YMM()
				VPADDD(at(indexJ, v*vector), start, sum)
				VMOVDQU(sum, positions.Offset(v*vector))
			}
			for h := range 2 {
				value, weight := p.gatherPairs(table, positions.Offset(h*indexGroup/2))
				use(h, value, weight)
			}
		}
		var diagonalI laneGroup
		entry(indexI, func(h int, value, _ reg.VecVirtual) { diagonalI[h] = value })

		j, indexJ, rowJ := zero(), arg("index"), arg("a")
		eachGroup(j, i, func() {
			entry(indexJ, func(h int, value, weight reg.VecVirtual) {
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
	finish()
}

func (p precision) eliminateLanes() {
	p.function("eliminateLanes", "func(h, b, a, linear, shift *T, n int)", "is eliminateLanesGo.")
	rowH, b, a, g := arg("h"), arg("b"), arg("a"), arg("linear")
	strideA, strideH := scaledArg("n", group), GP64()
	LEAQ(at(strideA, -group), strideH)
	shift, corner := loadGroup(at(arg("shift"), 0)), loadGroup(at(a, 0))
	corner.combine(p.sub, shift)

	i, rowA := zero(), clone(a)
	eachGroup(i, strideH, func() {
		ADDQ(strideA, rowA)
		edge := loadGroup(at(rowA, 0))
		edge.combine(p.sub, corner)
		rhs := loadGroup(at(g, 0))
		rhs.apply(p.sub, atIndex(g, i, group))
		rhs.combine(p.sub, edge)
		rhs.store(atIndex(b, i, 0))

		rowJ := clone(a)
		element := func(j reg.Register) laneGroup {
			ADDQ(strideA, rowJ)
			v := loadGroup(atIndex(rowA, j, group))
			v.apply(p.sub, at(rowJ, 0))
			v.combine(p.sub, edge)
			return v
		}
		j := zero()
		eachGroup(j, i, func() { element(j).store(atIndex(rowH, j, 0)) })
		diagonal := element(i)
		diagonal.combine(p.sub, shift)
		diagonal.store(atIndex(rowH, i, 0))
		ADDQ(strideH, rowH)
	})
	finish()
}
