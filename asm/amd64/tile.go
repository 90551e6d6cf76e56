package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// sumBlock is the number of products that a tile sums in registers before it
// adds them to c. It must equal simd.SumBlock.
const sumBlock = 64

// A tile is a part of a product c = a·b whose sums fit in registers. Six rows
// of two vectors fill those of AVX2: 12 sums, 2 vectors of b and 2 broadcasts.
type tile struct {
	precision
	height        int
	a, c, cStride Op
	aStride       reg.Register
}

// tileSums holds the vectors of each row of a tile.
type tileSums [][]reg.VecVirtual

// eachTile covers the rows of the kernel's arguments a and c with tiles of the
// heights, which descend to 1.
func (p precision) eachTile(heights []int, do func(tile)) {
	rows := spill(arg("rows"))
	t := tile{precision: p, a: spill(arg("a")), c: spill(arg("c"))}
	t.aStride, t.cStride = scaledArg("aStride", p.size), spill(scaledArg("cStride", p.size))
	for _, t.height = range heights {
		countDown(rows, t.height, func() {
			do(t)
			skipRows(t.c, t.cStride, t.height)
			skipRows(t.a, t.aStride, t.height)
		})
	}
}

// multiply emits the loop over the kernel's argument depth. At step k of an
// unrolled run, nextRow loads the vectors of the next row of b. Each block of
// sums goes to flush, with a register that is zero if they are to replace c.
func (t tile) multiply(
	vectors int, nextRow func(k, steps int) []reg.VecVirtual, flush func(sums tileSums, add reg.Register),
) {
	a, depth, add := newStrided(t.a, t.aStride, t.height), arg("depth"), arg("add")
	repeat(depth, sumBlock, func() {
		sums := make(tileSums, t.height)
		for i := range sums {
			sums[i] = zeros(vectors)
		}
		left := atMost(sumBlock, depth)
		for _, steps := range []int{4, 1} {
			countDown(left, steps, func() {
				for k := range steps {
					b := nextRow(k, steps)
					for i, row := range sums {
						aik := t.loadOne(a.at(i, k*t.size))
						for v, sum := range row {
							t.fma(b[v], aik, sum)
						}
					}
				}
				advance(steps*t.size, a.bases...)
			})
		}
		flush(sums, add)
		MOVQ(U32(1), add)
	})
}

// eachSum pairs each sum, which is vector v of its row, with its place in c.
func (t tile) eachSum(sums tileSums, do func(v int, sum reg.VecVirtual, c Mem)) {
	c := clone(t.c)
	for i, row := range sums {
		if i > 0 {
			ADDQ(t.cStride, c)
		}
		for v, sum := range row {
			do(v, sum, at(c, v*vector))
		}
	}
}
