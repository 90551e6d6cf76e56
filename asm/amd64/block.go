package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These must equal the constants in package special.
const (
	blockSize    = 64
	segmentWords = 32
	queryTerms   = 3
	boxGroup     = 32
)

const (
	blockRow   = 4 * blockSize // the bytes in one word of every point
	notGreater = 0x1a          // a predicate that is true for NaN
)

// A blockTile holds in registers the sums of some queries with some vectors of a block's points.
type blockTile struct {
	queries  []reg.Register
	sums     tileSums
	row      reg.Register // the points' next word
	at       reg.Register // the bytes from the start of a query to its next word
	ahead    reg.Register // the bytes from this block to the next, if that is to be prefetched
	eightBit bool
}

func scoreBlock(name string, eightBit bool) {
	untypedFunction(name, "func(masks *uint64, scores *float32, blocks, queries, block, query *int32, "+
		"lenMasks, blockStep, words, queryLen int)")
	masks, scores, count := spill(arg("masks")), spill(arg("scores")), spill(arg("lenMasks"))
	block, query, blockBytes := spill(arg("block")), spill(arg("query")), spill(scaledArg("words", blockRow))
	ADDQ(U32(2*blockRow), blockBytes)
	var totals Mem
	if eightBit && isa != "VNNI" {
		totals = spill(alignedLocal(24))
	}
	// pick returns the address of the item whose number lies at an offset from a pointer.
	pick := func(items string, itemBytes Op, numbers reg.Register, offset int) reg.Register {
		item := word(at(numbers, offset))
		IMULQ(itemBytes, item)
		ADDQ(arg(items), item)
		return item
	}
	visit := func(height, vectors int) {
		t := blockTile{eightBit: eightBit}
		for i := range height {
			t.queries = append(t.queries, pick("queries", scaledArg("queryLen", 4), clone(query), 4*i))
		}
		first := spill(pick("blocks", blockBytes, clone(block), 0))
		if height == 1 {
			next, step := clone(block), scaledArg("blockStep", 4)
			ADDQ(step, block)
			SUBQ(step, query)
			CMPQ(count, U32(1))
			CMOVQGT(block, next)
			t.ahead = pick("blocks", blockBytes, next, 0)
			SUBQ(first, t.ahead)
		}
		repeat(spill(constant(blockRow)), vectors*vector, func() {
			t.row, t.at, t.sums = clone(first), constant(4*queryTerms), nil
			for range height {
				t.sums = append(t.sums, zeros(vectors))
			}
			if eightBit {
				t.addSegments(totals)
			} else {
				t.addWords(arg("words"))
			}
			t.score(clone(masks), clone(scores))
			ADDQ(U32(vectors*vector), first)
			ADDQ(U32(vectors*vector), scores)
			ADDQ(U32(vectors*vector/32), masks)
		})
		if ADDQ(U32(4*height), query); height > 1 {
			ADDQ(U32((height-1)*blockRow), scores)
			ADDQ(U32((height-1)*8), masks)
		}
	}
	whole := blockRow / vector
	ifLess(arg("blockStep"), 1, func() {
		tallest := 2 // vectors; twelve sums fill the registers of AVX2
		if wide() {
			tallest = whole
		}
		countDown(count, 6, func() { visit(6, tallest) })
		countDown(count, 2, func() { visit(2, 4) })
	}, func() {})
	countDown(count, 1, func() { visit(1, whole) })
	finish()
}

// addWords adds the products of a number of words.
func (t blockTile) addWords(words reg.Register) {
	for _, unroll := range []int{2, 1} {
		countDown(words, unroll, func() {
			for k := range unroll {
				t.addWord(k)
			}
			advance(unroll*blockRow, t.row)
			advance(4*unroll, t.at)
		})
	}
}

// addWord loads each operand just before its first use, so that the more numerous kind takes one register.
// Two products and then their two additions keep more of Zen's pipes busy than one of each in turn.
func (t blockTile) addWord(k int) {
	for line := 0; t.ahead != nil && line < blockRow; line += cacheLine {
		PREFETCHT0(atIndex(t.row, t.ahead, k*blockRow+line))
	}
	multiply, add, fused := VPMADDWD, VPADDD, VPDPWSSD
	if t.eightBit {
		multiply, add, fused = VPMADDUBSW, VPADDW, VPDPBUSD
	}
	queries, points := make([]reg.VecVirtual, len(t.sums)), make([]reg.VecVirtual, len(t.sums[0]))
	var waiting [][2]reg.VecVirtual // products and their sums
	for n := range len(queries) * len(points) {
		i, v := n/len(points), n%len(points)
		if len(queries) < len(points) {
			i, v = n%len(queries), n/len(queries)
		}
		if points[v] == nil {
			points[v] = load(at(t.row, k*blockRow+v*vector))
		}
		if queries[i] == nil {
			queries[i] = single.loadOne(atIndex(t.queries[i], t.at, 4*k))
		}
		if isa == "VNNI" {
			fused(queries[i], points[v], t.sums[i][v])
			continue
		}
		waiting = append(waiting, [2]reg.VecVirtual{result(multiply, points[v], queries[i]), t.sums[i][v]})
		for ; n%2 == 1 && len(waiting) > 0; waiting = waiting[1:] {
			add(waiting[0][0], waiting[0][1], waiting[0][1])
		}
	}
}

// addSegments adds the products of 8-bit words. Without VNNI, the totals wait on the stack while
// the registers sum each half of a segment modulo 2¹⁶, which is exact if its true sum fits.
func (t blockTile) addSegments(totals Mem) {
	left := spill(arg("words"))
	repeat(left, segmentWords, func() {
		for i, row := range t.sums {
			negatedSums := single.loadOne(atIndex(t.queries[i], t.at, 0))
			if isa == "VNNI" {
				excess := result(VPMADDWD, negatedSums, single.splat(128<<16|128, 0))
				for _, sum := range row {
					VPADDD(excess, sum, sum)
				}
				continue
			}
			for _, sum := range row {
				VPSLLW(U8(7), negatedSums, sum)
			}
		}
		advance(4, t.at)
		t.addWords(atMost(segmentWords, left))
		if isa == "VNNI" {
			return
		}
		ones := single.splat(1<<16|1, 0)
		eachTotal := func(do func(sum reg.VecVirtual, total Mem)) {
			base := clone(totals)
			for n, sum := range slices.Concat(t.sums...) {
				do(sum, at(base, n*vector))
			}
		}
		for _, sum := range slices.Concat(t.sums...) {
			VPMADDWD(ones, sum, sum)
		}
		done := arg("words")
		SUBQ(left, done)
		ifNonzero(done, func() { eachTotal(func(sum reg.VecVirtual, total Mem) { VPADDD(total, sum, sum) }) })
		ifLess(left, segmentWords+1, func() {}, func() {
			eachTotal(func(sum reg.VecVirtual, total Mem) { VMOVUPS(sum, total) })
		})
	})
}

// score turns the sums into scores, and those into bits of the masks. The row has reached the offsets.
func (t blockTile) score(masks, scores reg.Register) {
	for i, row := range t.sums {
		factor, bias := single.loadOne(at(t.queries[i], 0)), single.loadOne(at(t.queries[i], 4))
		cutoff := single.loadOne(at(t.queries[i], 8))
		for v, sum := range row {
			VCVTDQ2PS(sum, sum)
			VFMADD213PS(bias, factor, sum)
			score := load(at(t.row, v*vector))
			VFMADD231PS(at(t.row, blockRow+v*vector), sum, score)
			VMOVUPS(score, at(scores, i*blockRow+v*vector))
			if bits := single.compare(notGreater, score, cutoff).toBits(); wide() {
				MOVW(bits.As16(), at(masks, 8*i+2*v))
			} else {
				MOVB(bits.As8(), at(masks, 8*i+v))
			}
		}
	}
}

func sqDistBoxes() {
	untypedFunction("sqDistBoxes", "func(dst, x, boxes *float32, lenDst, lenX int)")
	dst, boxes := arg("dst"), arg("boxes")
	countDown(arg("lenDst"), boxGroup, func() {
		x, sums := arg("x"), zeros(4*boxGroup/vector)
		repeat(arg("lenX"), 1, func() {
			element := single.loadOne(at(x, 0))
			for v, sum := range sums {
				nearest := result(VMINPS, result(VMAXPS, element, at(boxes, v*vector)), at(boxes, 4*boxGroup+v*vector))
				gap := result(VSUBPS, element, nearest)
				VFMADD231PS(gap, gap, sum)
			}
			advance(4, x)
			advance(8*boxGroup, boxes)
		})
		for v, sum := range sums {
			VMOVUPS(sum, at(dst, v*vector))
		}
		advance(4*boxGroup, dst)
	})
	finish()
}

// maskAtMost goes from the last vector to the first, so that each one's bits enter at the bottom.
func (p precision) maskAtMost() {
	p.function("maskAtMost", "func(values *T, limit T, lenValues int) uint64", "is maskAtMostGo, for whole vectors.")
	values, n, limit, mask := arg("values"), arg("lenValues"), p.splatArg("limit"), zero()
	countDown(n, p.width(), func() {
		last := load(Mem{Base: values, Index: n, Scale: uint8(p.size), Disp: -vector})
		SHLQ(U8(p.width()), mask)
		ORQ(p.compare(atMostOrdered, last, limit).toBits(), mask)
	})
	Store(mask, ReturnIndex(0))
	finish()
}
