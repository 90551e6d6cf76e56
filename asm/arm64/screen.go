package main

func (p precision) quantize() {
	p.function("quantize", "(dst *int32, x, origin *T, scale T, lenX int)", "", func() {
		dst, x, origin, scale := arg("dst"), arg("x"), arg("origin"), p.splatArg("scale")
		p.eachSpan(arg("lenX"), group, func(bytes int) {
			span, shorts := load(x, 0, bytes), 2*min(bytes, vectorBytes)/p.size
			each(p.sub, span, span, load(origin, 0, bytes))
			eachWith(p.mul, span, span, scale)
			for _, v := range span {
				p.round(v, v)
				if p == double {
					instruction(0x0ea12800, v, v, 0, "xtn v%d.2s, v%d.2d")
				}
				instruction(0x0e612800, v, v, 0, "xtn v%d.4h, v%d.4s")
				store(dst, 0, max(shorts, 4), v) // a zero follows an odd last one
				advance(shorts, dst)
			}
			advance(bytes, x, origin)
		})
	})
}

// addProducts adds the products of eight 16-bit integers to two vectors of four sums.
func addProducts(sums []vector, x, y vector) {
	instruction(0x0e608000, sums[0], x, y, "smlal v%d.4s, v%d.4h, v%d.4h")
	instruction(0x4e608000, sums[1], x, y, "smlal2 v%d.4s, v%d.8h, v%d.8h")
}

// toFloats converts four 32-bit integers to one vector or two.
func (p precision) toFloats(v vector) []vector {
	floats := []vector{v}
	if p == double {
		floats = append(floats, newVector())
		instruction(0x4f20a400, floats[1], v, 0, "sxtl2 v%d.2d, v%d.4s")
		instruction(0x0f20a400, v, v, 0, "sxtl v%d.2d, v%d.2s")
	}
	for _, f := range floats {
		p.convert(f, f)
	}
	return floats
}

// bound sets v = max(0, v + base + factor·product).
func (p precision) bound(v, base, factor, product vector) {
	scope(func() {
		p.add(v, v, base)
		p.addProduct(v, factor, product)
		p.maxNumber(v, v, zeros(vectorBytes)[0])
	})
}

func (p precision) screenRows() {
	p.function("screenRows", "(dst *T, a, q *int32, offsets *T, base, factor T, lenOffsets, lenQ int)", "", func() {
		dst, a, offsets := arg("dst"), arg("a"), arg("offsets")
		stride, base, factor := single.strideArg("lenQ"), p.splatArg("base"), p.splatArg("factor")
		eachHeight(arg("lenOffsets"), func(height int) {
			rows, q := takeRows(a, stride, height), arg("q")
			sums := several(height, func() []vector { return zeros(group) })
			single.eachSpan(arg("lenQ"), 2*vectorBytes, func(bytes int) {
				query := load(q, 0, bytes)
				for i, row := range rows {
					scope(func() {
						for v, pairs := range load(row, 0, bytes) {
							addProducts(sums[i][2*v:], pairs, query[v])
						}
					})
				}
				advance(bytes, append(rows, q)...)
			})
			for _, parts := range sums {
				scope(func() {
					each(single.addBits, parts[:2], parts, parts[2:])
					single.addBits(parts[0], parts[0], parts[1])
					emit("VADDV %s, V%d", single.all(parts[0]), parts[0])
					v := p.nextSplat(offsets)
					p.bound(v, base, factor, p.toFloats(parts[0])[0])
					p.storeSums(dst, p.size, []vector{v})
				})
			}
		})
	})
}

// screenPanel sums the two members of a pair apart, since NEON has no instruction that adds their products.
func (p precision) screenPanel() {
	p.function("screenPanel", "(c *T, a, q *int32, offsets, base, factor *T, lenOffsets, pairs int)", "pairs > 0", func() {
		c, a, offsets, base := arg("c"), arg("a"), arg("offsets"), arg("base")
		factor, rows, stride := arg("factor"), arg("lenOffsets"), single.strideArg("pairs")
		bytes := 4 * group / p.size // of a pair from each lane
		for _, height := range []int{3, 1} {
			countDown(rows, height, func() {
				tile, q := takeRows(a, stride, height), arg("q")
				sums := several(height, func() []vector { return zeros(2 * bytes) })
				repeat(arg("pairs"), 1, func() {
					queries := load(q, 0, bytes)
					for i, row := range tile {
						pair := single.nextSplat(row)
						for v := range queries {
							addProducts(sums[i][2*v:], queries[v], pair)
						}
					}
					advance(bytes, q)
				})
				for _, parts := range sums {
					scope(func() {
						offset, at := p.nextSplat(offsets), 0
						for ; len(parts) > 0; parts = parts[2:] {
							scope(func() {
								single.named("VADDP")(parts[0], parts[0], parts[1])
								for _, product := range p.toFloats(parts[0]) {
									v := copyOf(offset)
									p.bound(v, loadVector(base, at), loadVector(factor, at), product)
									store(c, at, vectorBytes, v)
									at += vectorBytes
								}
							})
						}
						advance(group, c)
					})
				}
			})
		}
	})
}
