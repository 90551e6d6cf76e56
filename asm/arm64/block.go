package main

// These must equal the constants in package special.
const (
	blockSize    = 64
	segmentWords = 32
	queryTerms   = 3
	boxGroup     = 32
)

const blockRow = 4 * blockSize // the bytes in one word of every point

// scoreBlock takes one or two queries through a block, a group of points at a time.
func scoreBlock(name string, eightBit bool) {
	const signature = "(masks *uint64, scores *float32, blocks, queries, block, query *int32, " +
		"lenMasks, blockStep, words, queryLen int)"
	single.functionNamed(name+"NEON", name, signature, "", func() {
		masks, scores, count := arg("masks"), arg("scores"), arg("lenMasks")
		block, query, blockStep := arg("block"), arg("query"), single.strideArg("blockStep")
		blockBytes, queryBytes := arg("words"), single.strideArg("queryLen")
		advance(2, blockBytes)
		emit("LSL $%d, %v", log2(blockRow), blockBytes)
		visit := func(height int) {
			base := arg("queries")
			queries := several(height, func() register {
				defer advance(4, query)
				return pickRow(base, queryBytes, query)
			})
			first := pickRow(arg("blocks"), blockBytes, block)
			repeat(constant(blockRow), group, func() {
				row, totals := clone(first), several(height, func() []vector { return zeros(group) })
				scope(func() { addBlockProducts(totals, row, queries, eightBit) })
				for i, sums := range totals {
					scope(func() { emit("MOVH %v, %d(%v)", scoreSums(sums, row, queries[i]), 8*i, masks) })
					store(scores, i*blockRow, group, sums...)
				}
				advance(group, first, scores)
				advance(2, masks)
			})
			advance(8*(height-1), masks)
			advance(blockRow*(height-1), scores)
			advanceBy(blockStep, block)
			emit("SUB %v, %v", blockStep, query)
		}
		alone := newLabel("alone")
		emit("CBNZ %v, %s", blockStep, alone)
		countDown(count, 2, func() { visit(2) })
		mark(alone)
		countDown(count, 1, func() { visit(1) })
	})
}

// addBlockProducts sums each element of a word apart, and adds neighbouring sums at the end of
// a segment. Eight-bit points have their sign bits flipped back, so it skips the queries' sums.
func addBlockProducts(totals [][]vector, row register, queries []register, eightBit bool) {
	var words []register
	for _, query := range queries {
		words = append(words, clone(query))
	}
	advance(4*queryTerms, words...)
	left, signBits := arg("words"), single.splatBits(constant(0x80808080))
	repeat(left, segmentWords, func() {
		sums, n := several(len(totals), func() []vector { return zeros(2 * group) }), constant(segmentWords)
		if lower(n, left); eightBit {
			advance(4, words...)
		}
		repeat(n, 1, func() {
			points := load(row, 0, group)
			for i, word := range words {
				query := single.nextSplat(word)
				for v, point := range points {
					if !eightBit {
						addProducts(sums[i][2*v:], point, query)
						continue
					}
					if i == 0 {
						emit("VEOR V%d.B16, V%d.B16, V%[2]d.B16", signBits, point)
					}
					instruction(0x0e208000, sums[i][2*v], point, query, "smlal v%d.8h, v%d.8b, v%d.8b")
					instruction(0x4e208000, sums[i][2*v+1], point, query, "smlal2 v%d.8h, v%d.16b, v%d.16b")
				}
			}
			advance(blockRow, row)
		})
		for i, parts := range sums {
			for v, total := range totals[i] {
				low, high := parts[2*v], parts[2*v+1]
				if eightBit {
					emit("VADDP V%d.H8, V%d.H8, V%[2]d.H8", high, low)
					instruction(0x4e606800, total, low, 0, "sadalp v%d.4s, v%d.8h")
				} else {
					single.named("VADDP")(low, low, high)
					single.addBits(total, total, low)
				}
			}
		}
	})
}

// scoreSums replaces the sums by their scores, and returns their mask. The row has reached the offsets.
func scoreSums(sums []vector, row, query register) register {
	terms := clone(query)
	factor, bias, cutoff := single.nextSplat(terms), single.nextSplat(terms), single.nextSplat(terms)
	steps := load(row, blockRow, group)
	beyond := several(len(sums), func() vector { return copyOf(bias) })
	for v, sum := range sums {
		single.convert(sum, sum)
		single.addProduct(beyond[v], factor, sum)
	}
	loadInto(sums, row, 0, group)
	each(single.addProduct, sums, steps, beyond)
	eachWith(single.greater, beyond, sums, cutoff)

	// Each vector's four bits go below those of the later ones.
	weights, bits := newVector(), zeros(vectorBytes)[0]
	emit("VMOVQ $0x200000001, $0x800000004, V%d", weights)
	for v := len(beyond) - 1; v >= 0; v-- {
		and(beyond[v], beyond[v], weights)
		emit("VSHL $4, %s, %[1]s", single.all(bits))
		single.addBits(bits, bits, beyond[v])
	}
	emit("VADDV %s, V%d", single.all(bits), bits)
	emit("VMOV %s, %v", single.element(bits, 0), terms)
	emit("MVN %v, %[1]v", terms)
	return terms
}

func sqDistBoxes() {
	single.functionNamed("sqDistBoxesNEON", "sqDistBoxes", "(dst, x, boxes *float32, lenDst, lenX int)", "", func() {
		const bytes = 4 * boxGroup
		dst, boxes := arg("dst"), arg("boxes")
		countDown(arg("lenDst"), boxGroup, func() {
			x, sums := arg("x"), zeros(bytes)
			repeat(arg("lenX"), 1, func() {
				element, gaps := single.nextSplat(x), load(boxes, 0, bytes)
				eachWith(single.max, gaps, gaps, element)
				each(single.min, gaps, gaps, load(boxes, bytes, bytes))
				eachWith(single.sub, gaps, gaps, element)
				each(single.addProduct, sums, gaps, gaps)
				advance(2*bytes, boxes)
			})
			store(dst, 0, bytes, sums...)
			advance(bytes, dst)
		})
	})
}

// maskAtMost goes from the last group to the first, so that each one's bits enter at the bottom.
func (p precision) maskAtMost() {
	p.function("maskAtMost", "(values *T, limit T, lenValues int) uint64", "whole groups", func() {
		values, limit, mask, lanes := arg("values"), p.splatArg("limit"), constant(0), group/p.size
		advanceBy(p.strideArg("lenValues"), values)
		countDown(arg("lenValues"), lanes, func() {
			advance(-group, values)
			span := load(values, 0, group)
			for _, v := range span {
				p.atLeast(v, limit, v)
			}
			beyond := p.clearLanes(span)
			emit("EOR $%d, %v", 1<<lanes-1, beyond)
			emit("ORR %v<<%d, %v, %[1]v", mask, lanes, beyond)
		})
		emit("MOVD %v, %s", mask, frame["ret"])
	})
}
