package main

// eachMagnitude passes on |x| a span at a time. Elements beyond a short span are zeros.
func (p precision) eachMagnitude(use func(sizes []vector, bytes int)) {
	x := arg("x")
	p.eachSpan(arg("lenX"), group, func(bytes int) {
		sizes := load(x, 0, bytes)
		p.magnitudes(sizes)
		use(sizes, bytes)
		advance(bytes, x)
	})
}

func (p precision) addAbs() {
	p.function("addAbs", "(sums, x *T, lenX int) T", "", func() {
		sums, totals := arg("sums"), zeros(group)
		p.eachMagnitude(func(sizes []vector, bytes int) {
			each(p.add, totals[:len(sizes)], totals, sizes)
			each(p.add, sizes, sizes, load(sums, 0, bytes))
			store(sums, 0, bytes, sizes...)
			advance(bytes, sums)
		})
		total := p.fold(totals)
		for range log2(p.width()) {
			p.addPairs(total, total, total)
		}
		emit("%s F%d, %s", moves[p.size], total, frame["ret"])
	})
}

// indexMaxAbs finds the greatest magnitude, and then the first element that has it.
func (p precision) indexMaxAbs() {
	p.function("indexMaxAbs", "(x *T, lenX int) int", "", func() {
		parts := zeros(group)
		p.eachMagnitude(func(sizes []vector, _ int) {
			for v, size := range sizes {
				scope(func() {
					ordered := newVector() // clears NaN, since fmaxnm does not pass over one that signals
					p.atLeast(ordered, size, size)
					and(size, size, ordered)
					p.max(parts[v], parts[v], size)
				})
			}
		})
		greatest := parts[0]
		for _, part := range parts[1:] {
			p.max(greatest, greatest, part)
		}
		for range log2(p.width()) {
			p.encode("fmaxp", 0x6e20f400, greatest, greatest, greatest)
		}
		x, index, found := arg("x"), constant(0), newLabel("found")
		countDown(arg("lenX"), 1, func() {
			size := p.nextSplat(x)
			p.abs(size, size)
			emit("FCMP%s F%d, F%d", p.letter, greatest, size)
			emit("BEQ %s", found)
			advance(1, index)
		})
		emit("MOVD $0, %v", index)
		mark(found)
		emit("MOVD %v, %s", index, frame["ret"])
	})
}
