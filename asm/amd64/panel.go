package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// stepBits is the number of fractional bits in mulPanel's aheadStep. It must equal
// the constant of that name in package kernel.
const stepBits = 16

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
	p.function("mulPanel", "func(c, a, panel, ahead *T, rows, depth, cStride, aStride, aheadStep int, add bool)",
		"is, for depth > 0 and with c taken as zero unless add is set,", "",
		"\tfor i := range rows { for l := range lanes { c[i*cStride+l] += dot(a[i*aStride:][:depth], panel[:depth][l]) } }", "",
		"Every four steps of a tile it prefetches from ahead, and moves on by aheadStep for",
		"each row of the tile, but by no more than a cache line.")
	heights := []int{6, 4, 2, 1}
	if wide() {
		heights = []int{12, 8, 4, 2, 1}
	}
	ahead, fetched := arg("ahead"), zero()
	p.eachTile(heights, func(t tile) {
		panel, aheadStep := arg("panel"), spill(atMost(cacheLine<<stepBits, scaledArg("aheadStep", t.height)))
		t.multiply(2, func(k, steps int) []reg.VecVirtual {
			if k == 0 && steps > 1 {
				offset := clone(fetched)
				SHRQ(U8(stepBits), offset)
				PREFETCHT1(atIndex(ahead, offset, 0))
				ADDQ(aheadStep, fetched)
			}
			b := loadGroup(at(panel, k*group))
			if k == steps-1 {
				advance(steps*group, panel)
			}
			return b[:]
		}, func(sums tileSums, add reg.Register) {
			ifNonzero(add, func() {
				t.eachSum(sums, func(_ int, sum reg.VecVirtual, c Mem) { p.add(c, sum, sum) })
			})
			t.eachSum(sums, func(_ int, sum reg.VecVirtual, c Mem) { VMOVUPS(sum, c) })
		})
	})
	finish()
}
