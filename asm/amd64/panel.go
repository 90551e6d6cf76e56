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

func newStrided(first Op, stride reg.Register, rows int) strided {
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
func skipRows(pointer, stride Op, rows int) {
	bytes := GP64()
	IMUL3Q(U32(rows), stride, bytes)
	ADDQ(bytes, pointer)
}

func (p precision) sqDistPanel() {
	p.function("sqDistPanel", "func(dst, x, panel *T, lenX int)", "is", "",
		"\tfor l := range lanes { dst[l] = sqDist(x, panel[:lenX][l]) }")
	const unroll = 4
	x, panel, depth := arg("x"), arg("panel"), arg("lenX")
	acc := [2][]reg.VecVirtual{zeros(unroll), zeros(unroll)}
	for _, steps := range []int{unroll, 1} {
		countDown(depth, steps, func() {
			for k := range steps {
				xv := vec()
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
	p.function("mulPanel", "func(c, a, panel, ahead *T, rows, depth, cStride, aStride, pace int, add bool)",
		"is, for depth > 0 and with c taken as zero unless add is set,", "",
		"\tfor i := range rows { for l := range lanes { c[i*cStride+l] += dot(a[i*aStride:][:depth], panel[:depth][l]) } }", "",
		"Every four steps of a tile it prefetches from ahead, and moves that on by pace bytes.")
	c, a, rows := spill(arg("c")), spill(arg("a")), spill(arg("rows"))
	t := productTile{precision: p, c: c, cStride: spill(scaledArg("cStride", p.size)), ahead: arg("ahead"), pace: arg("pace")}
	aStride := scaledArg("aStride", p.size)
	// Six rows fill AVX2's registers: 12 sums, 2 vectors of the panel, 2 broadcasts.
	heights := []int{6, 4, 1}
	if wide() {
		heights = []int{12, 4, 1}
	}
	for _, height := range heights {
		countDown(rows, height, func() {
			t.multiply(newStrided(a, aStride, height), height)
			skipRows(c, t.cStride, height)
			skipRows(a, aStride, height)
		})
	}
	finish()
}

// A productTile is the state that mulPanel keeps from one tile to the next.
type productTile struct {
	precision
	c, cStride  Mem
	ahead, pace reg.Register
}

// multiply multiplies height rows of a by the panel.
func (t productTile) multiply(a strided, height int) {
	panel, depth, add := arg("panel"), arg("depth"), GP64()
	Load(Param("add"), add)
	repeat(depth, sumBlock, func() {
		sums := make([]laneGroup, height)
		for i := range sums {
			sums[i] = laneGroup(zeros(2))
		}
		steps := atMost(sumBlock, depth)
		for _, unroll := range []int{4, 1} {
			countDown(steps, unroll, func() {
				if unroll > 1 {
					PREFETCHT1(at(t.ahead, 0))
					ADDQ(t.pace, t.ahead)
				}
				for k := range unroll {
					b := loadGroup(at(panel, k*group))
					for i, sum := range sums {
						aik := t.loadOne(a.at(i, k*t.size))
						t.fma(b[0], aik, sum[0])
						t.fma(b[1], aik, sum[1])
					}
				}
				advance(unroll*t.size, a.bases...)
				advance(unroll*group, panel)
			})
		}

		eachRow := func(do func(sum laneGroup, row Mem)) {
			row := clone(t.c)
			for i, sum := range sums {
				if i > 0 {
					ADDQ(t.cStride, row)
				}
				do(sum, at(row, 0))
			}
		}
		ifNonzero(add, func() {
			eachRow(func(sum laneGroup, row Mem) { sum.apply(t.add, row) })
		})
		eachRow(laneGroup.store)
		MOVQ(U32(1), add)
	})
}
