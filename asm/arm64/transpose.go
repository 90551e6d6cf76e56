package main

// columns returns the transpose of a square of vectors. If the rows are too few,
// they repeat.
func (p precision) columns(rows []vector) []vector {
	half := p.width() / 2
	for range log2(p.width()) {
		zipped := several(p.width(), newVector)
		for i := range half {
			x, y := rows[i%len(rows)], rows[(i+half)%len(rows)]
			p.named("VZIP1")(zipped[2*i], x, y)
			p.named("VZIP2")(zipped[2*i+1], x, y)
		}
		rows = zipped
	}
	return rows
}

// nextColumns reads up to a vector from each row, and moves the pointers past it.
func nextColumns(rows []register, bytes int) (block []vector) {
	for _, row := range rows {
		block = append(block, load(row, 0, bytes)...)
	}
	advance(bytes, rows...)
	return block
}

func (p precision) transpose() {
	p.function("transpose", "(dst, a *T, rows, cols, dstStride, stride int)", "", func() {
		dst, a, dstStride, stride := arg("dst"), arg("a"), p.strideArg("dstStride"), p.strideArg("stride")
		p.eachSpan(arg("rows"), vectorBytes, func(down int) {
			rows, out := takeRows(a, stride, down/p.size), clone(dst)
			p.eachSpan(arg("cols"), vectorBytes, func(across int) {
				for _, column := range p.columns(nextColumns(rows, across))[:across/p.size] {
					store(out, 0, down, column)
					advanceBy(dstStride, out)
				}
			})
			advance(down, dst)
		})
	})
}

func (p precision) packPanel() {
	p.function("packPanel", "(panel, a, origin *T, rows, lenOrigin, stride int)", "rows > 0", func() {
		panel, a, stride, last := arg("panel"), arg("a"), p.strideArg("stride"), arg("rows")
		emit("SUB $1, %v", last)
		emit("MADD %v, %v, %v, %[3]v", stride, a, last)
		repeat(constant(group), vectorBytes, func() {
			rows, origin, out := takeRows(a, stride, p.width()), arg("origin"), clone(panel)
			for _, row := range rows {
				lower(row, last)
			}
			p.eachSpan(arg("lenOrigin"), vectorBytes, func(across int) {
				block := nextColumns(rows, across)
				eachWith(p.sub, block, block, load(origin, 0, across)[0])
				for k, column := range p.columns(block)[:across/p.size] {
					store(out, k*group, vectorBytes, column)
				}
				advance(across, origin)
				advance(across/p.size*group, out)
			})
			advance(vectorBytes, panel)
		})
	})
}
