package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// sumBlock is the number of products that mulPanel sums in registers before
// it adds them to c. It must equal the constant of that name in package kernel.
const sumBlock = 64

// strided addresses consecutive rows of a matrix with few registers.
type strided struct {
	bases  []reg.Register // every third row
	stride reg.Register
}

func newStrided(first, stride reg.Register, rows int) strided {
	s := strided{bases: []reg.Register{clone(first)}, stride: stride}
	for i := 3; i < rows; i += 3 {
		base := GP64()
		LEAQ(s.at(i-1, 0), base)
		ADDQ(stride, base)
		s.bases = append(s.bases, base)
	}
	return s
}

func (s strided) at(row, offset int) Mem {
	if row%3 == 0 {
		return at(s.bases[row/3], offset)
	}
	return Mem{Base: s.bases[row/3], Index: s.stride, Scale: uint8(row % 3), Disp: offset}
}

// skipRows moves a pointer down by a number of rows.
func skipRows(pointer, stride reg.Register, rows int) {
	bytes := GP64()
	IMUL3Q(U32(rows), stride, bytes)
	ADDQ(bytes, pointer)
}

// transposeHalves transposes the square block in the low halves of v, and
// the one in the high halves.
func transposeHalves(v []reg.VecVirtual) []reg.VecVirtual {
	unpack := func(op func(...Op), a, b reg.VecVirtual) reg.VecVirtual {
		r := YMM()
		op(b, a, r)
		return r
	}
	pairs := func(a, b reg.VecVirtual) []reg.VecVirtual {
		return []reg.VecVirtual{unpack(VUNPCKLPD, a, b), unpack(VUNPCKHPD, a, b)}
	}
	if len(v) == 2 {
		return pairs(v[0], v[1])
	}
	left := pairs(unpack(VUNPCKLPS, v[0], v[1]), unpack(VUNPCKLPS, v[2], v[3]))
	return append(left, pairs(unpack(VUNPCKHPS, v[0], v[1]), unpack(VUNPCKHPS, v[2], v[3]))...)
}

func (p precision) packPanel() {
	p.function("packPanel", "func(panel, a, origin *T, depth, stride int)",
		"is, for a depth that fills whole 16-byte blocks,", "",
		"\tfor k := range depth { for l := range lanes { panel[k][l] = a[l*stride+k] - origin[k] } }")
	side := p.width() / 2
	a, stride := arg("a"), scaledArg("stride", p.size)
	for half := range 2 {
		panel, origin := arg("panel"), arg("origin")
		rows := newStrided(a, stride, p.width())
		countDown(arg("depth"), side, func() {
			block := make([]reg.VecVirtual, side)
			for i := range block {
				block[i] = YMM()
				VBROADCASTF128(rows.at(i, 0), block[i])
				VINSERTF128(U8(1), rows.at(side+i, 0), block[i], block[i])
			}
			for k, column := range transposeHalves(block) {
				shift := YMM()
				p.broadcast(at(origin, k*p.size), shift)
				p.sub(shift, column, column)
				VMOVUPS(column, at(panel, k*group+half*vector))
			}
			advance(side*p.size, append(rows.bases, origin)...)
			advance(side*group, panel)
		})
		if half == 0 {
			skipRows(a, stride, p.width())
		}
	}
	finish()
}

func (p precision) sqDistPanel() {
	p.function("sqDistPanel", "func(dst, x, panel *T, depth int)", "is", "",
		"\tfor l := range lanes { dst[l] = sqDist(x[:depth], panel[:depth][l]) }")
	const unroll = 4
	x, panel, depth := arg("x"), arg("panel"), arg("depth")
	acc := [2][]reg.VecVirtual{zeros(unroll), zeros(unroll)}
	for _, steps := range []int{unroll, 1} {
		countDown(depth, steps, func() {
			for k := range steps {
				xv := YMM()
				p.broadcast(at(x, k*p.size), xv)
				for h := range acc {
					sqDist.step(p, acc[h][k], xv, at(panel, k*group+h*vector))
				}
			}
			advance(steps*p.size, x)
			advance(steps*group, panel)
		})
	}
	laneGroup{p.fold(acc[0]), p.fold(acc[1])}.store(at(arg("dst"), 0))
	finish()
}

func (p precision) mulPanel() {
	p.function("mulPanel", "func(c, a, panel *T, rows, depth, cStride, aStride, add int)",
		"is, for depth > 0 and with c taken as zero unless add is 1,", "",
		"\tfor i := range rows { for l := range lanes { c[i*cStride+l] += dot(a[i*aStride:][:depth], panel[:depth][l]) } }")
	c, a, rows := arg("c"), arg("a"), arg("rows")
	cStride, aStride := scaledArg("cStride", p.size), scaledArg("aStride", p.size)
	// Six rows fill the registers: 12 sums, 2 vectors of the panel, 2 broadcasts.
	for _, height := range []int{6, 4, 1} {
		countDown(rows, height, func() {
			p.productTile(c, cStride, newStrided(a, aStride, height), height)
			skipRows(c, cStride, height)
			skipRows(a, aStride, height)
		})
	}
	finish()
}

// productTile multiplies height rows of a by the panel.
func (p precision) productTile(c, cStride reg.Register, a strided, height int) {
	panel, depth, add := arg("panel"), arg("depth"), arg("add")
	block := label("block")
	Label(block)
	steps := GP64()
	MOVQ(U32(sumBlock), steps)
	CMPQ(depth, steps)
	CMOVQLT(depth, steps)

	sums := make([]laneGroup, height)
	for i := range sums {
		sums[i] = laneGroup(zeros(2))
	}
	for _, unroll := range []int{4, 1} {
		countDown(steps, unroll, func() {
			for k := range unroll {
				b := loadGroup(at(panel, k*group))
				for i, sum := range sums {
					aik := YMM()
					p.broadcast(a.at(i, k*p.size), aik)
					p.fma(b[0], aik, sum[0])
					p.fma(b[1], aik, sum[1])
				}
			}
			advance(unroll*p.size, a.bases...)
			advance(unroll*group, panel)
		})
	}

	eachRow := func(do func(sum laneGroup, row Mem)) {
		row := clone(c)
		for i, sum := range sums {
			if i > 0 {
				ADDQ(cStride, row)
			}
			do(sum, at(row, 0))
		}
	}
	ifNonzero(add, func() {
		eachRow(func(sum laneGroup, row Mem) { sum.apply(p.add, row) })
	})
	eachRow(laneGroup.store)
	MOVQ(U32(1), add)
	SUBQ(U32(sumBlock), depth)
	JG(LabelRef(block))
}
