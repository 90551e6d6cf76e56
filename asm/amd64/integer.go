package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// pairVectors returns the number of vectors that hold 32 bits from each lane.
func (p precision) pairVectors() int { return 8 / p.size }

// addPairProducts adds to each 32-bit sum the products of two pairs of int16.
func addPairProducts(sum, a reg.VecVirtual, b Op) {
	if isa == "VNNI" {
		VPDPWSSD(b, a, sum)
	} else {
		VPADDD(result(VPMADDWD, a, b), sum, sum)
	}
}

// toFloats converts vectors of 32-bit integers to vectors of elements.
func (p precision) toFloats(sums []reg.VecVirtual) (floats []reg.VecVirtual) {
	for _, sum := range sums {
		if p.size == 4 {
			VCVTDQ2PS(sum, sum)
			floats = append(floats, sum)
			continue
		}
		low, high := halves(sum)
		first, second := vec(), vec()
		VCVTDQ2PD(low, first)
		VCVTDQ2PD(high, second)
		floats = append(floats, first, second)
	}
	return floats
}

func (p precision) mulInt16Panel() {
	p.function("mulInt16Panel",
		"func(c *T, a, q *int32, offsets, base, factor, ahead *T, lenOffsets, pairs, aheadStep int)",
		"is mulInt16PanelGo, for pairs > 0.")
	c, offsets, rows := spill(arg("c")), spill(arg("offsets")), spill(arg("lenOffsets"))
	a, stride := arg("a"), scaledArg("pairs", 4)
	vectors, ahead := p.pairVectors(), arg("ahead")
	tallest := 12 // must equal int16BlockRows in package special
	if !wide() {
		tallest /= vectors
	}
	for _, height := range []int{tallest, 4, 1} {
		countDown(rows, height, func() {
			tile, q, pairs, sums := newStrided(a, stride, height), arg("q"), arg("pairs"), zeros(height*vectors)
			for _, unroll := range []int{4, 1} {
				countDown(pairs, unroll, func() {
					for k := range unroll {
						if height == tallest && k%2 == 1 {
							PREFETCHT1(at(ahead, 0))
							ADDQ(arg("aheadStep"), ahead)
						}
						b := make([]reg.VecVirtual, vectors)
						for v := range b {
							b[v] = load(at(q, (k*vectors+v)*vector))
						}
						for i := range height {
							pair := single.loadOne(tile.at(i, 4*k))
							for v := range b {
								addPairProducts(sums[i*vectors+v], pair, b[v])
							}
						}
					}
					advance(4*unroll, tile.bases...)
					advance(unroll*vectors*vector, q)
				})
			}
			base, factor, dst, offset := arg("base"), arg("factor"), clone(c), clone(offsets)
			for i := range height {
				for h, product := range p.toFloats(sums[i*vectors:][:vectors]) {
					v := result(p.add, p.loadOne(at(offset, i*p.size)), at(base, h*vector))
					p.fma(at(factor, h*vector), product, v)
					VMOVUPS(result(p.max, v, zeros(1)[0]), at(dst, i*group+h*vector))
				}
			}
			ADDQ(U32(height*group), c)
			ADDQ(U32(height*p.size), offsets)
			skipRows(a, stride, height)
		})
	}
	finish()
}

func (p precision) mulInt16Rows() {
	p.function("mulInt16Rows", "func(dst *T, a, q *int32, offsets *T, base, factor T, lenOffsets, lenQ int)")
	integers := single
	integers.add = VPADDD
	products := reduction{step: func(_ precision, sum, x reg.VecVirtual, y Op) { addPairProducts(sum, x, y) }}
	dst, a, q := arg("dst"), arg("a"), arg("q")
	offsets, rows, stride := arg("offsets"), arg("lenOffsets"), scaledArg("lenQ", 4)
	base, factor, floor, convert := p.splatArg("base"), p.splatArg("factor"), zeros(1)[0], VCVTDQ2PS
	four := func(v reg.VecVirtual) reg.Register { return v.AsX() }
	if p.size == 8 {
		convert, four = VCVTDQ2PD, func(v reg.VecVirtual) reg.Register { return v.AsY() }
	}
	for _, height := range []int{4, 1} {
		countDown(rows, height, func() {
			ys := make([]reg.Register, height)
			for i := range ys {
				ys[i] = clone(a)
				ADDQ(stride, a)
			}
			parts, sums, v := integers.accumulate(products, q, ys, arg("lenQ"), 2), vec(), vec()
			if height == 1 {
				convert(integers.sum(parts[0]), four(sums))
				p.broadcast(at(offsets, 0), v)
			} else {
				convert(fourSums(parts), four(sums))
				VMOVUPS(at(offsets, 0), four(v))
			}
			p.add(four(base), four(v), four(v))
			p.fma(four(sums), four(factor), four(v))
			p.max(four(floor), four(v), four(v))
			if height == 1 {
				p.storeOne(v.AsX(), at(dst, 0))
			} else {
				VMOVUPS(four(v), at(dst, 0))
			}
			advance(height*p.size, dst, offsets)
		})
	}
	finish()
}

// fourSums returns the sums of the 32-bit integers in each of four vectors. Transposing
// as it adds takes half the work of four separate sums.
func fourSums(v []reg.VecVirtual) reg.Register {
	halve := func(low, high func(...Op), a, b reg.VecVirtual) reg.VecVirtual {
		return result(VPADDD, result(low, a, b), result(high, a, b))
	}
	pairs := func(a, b reg.VecVirtual) reg.VecVirtual { return halve(VPUNPCKLDQ, VPUNPCKHDQ, a, b) }
	return foldTo128(VPADDD, halve(VPUNPCKLQDQ, VPUNPCKHQDQ, pairs(v[0], v[1]), pairs(v[2], v[3])))
}

// int8Block must equal special.Int8Block.
const int8Block = 16

func (p precision) mulInt8Rows() {
	p.function("mulInt8Rows", "func(dst *T, a, q *int32, offsets *T, base, factor T, lenOffsets, lenQ int)")
	const blockBytes = 4 * int8Block
	integers := single
	integers.add = VPADDD
	dst, a, offsets := arg("dst"), arg("a"), arg("offsets")
	rows, stride := arg("lenOffsets"), scaledArg("lenQ", blockBytes/2)
	for _, blocks := range []int{2, 1} {
		countDown(rows, blocks*int8Block, func() {
			// Eight sums keep the multipliers busy.
			sums, tile := make([][]reg.VecVirtual, blocks*blockBytes/vector), newStrided(a, stride, blocks)
			q, pairs := arg("q"), arg("lenQ")
			for v := range sums {
				sums[v] = zeros(8 / len(sums))
			}
			for _, unroll := range []int{4, 1} {
				countDown(pairs, 2*unroll, func() {
					for k := range unroll {
						whole, shifted := single.loadOne(at(q, 8*k)), single.loadOne(at(q, 8*k+4))
						for v, parts := range sums {
							words := load(tile.at(v*vector/blockBytes, k*blockBytes+v*vector%blockBytes))
							addPairProducts(parts[2*k%len(parts)], whole, words)
							VPSLLW(U8(8), words, words)
							addPairProducts(parts[(2*k+1)%len(parts)], shifted, words)
						}
					}
					advance(unroll*blockBytes, tile.bases...)
					advance(8*unroll, q)
				})
			}
			base, factor, floor := p.splatArg("base"), p.splatArg("factor"), zeros(1)[0]
			for _, parts := range sums {
				for _, product := range p.toFloats([]reg.VecVirtual{integers.fold(parts)}) {
					v := result(p.add, base, at(offsets, 0))
					p.fma(factor, product, v)
					VMOVUPS(result(p.max, v, floor), at(dst, 0))
					advance(vector, dst, offsets)
				}
			}
			skipRows(a, stride, blocks)
		})
	}
	finish()
}
