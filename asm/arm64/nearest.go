package main

import "math"

// nearestLanes measures a panel against two rows at a time. It numbers the rows
// from 1, so that clearing a number and taking 1 from it marks a near tie.
func (p precision) nearestLanes() {
	const signature = "(index *int32, panels, a *T, lenIndex, stride, rows, cols int, ratio, floor T)"
	p.function("nearestLanes", signature, "cols > 0", func() {
		index, panel, stride, cols := arg("index"), arg("panels"), p.strideArg("stride"), arg("cols")
		one, lanes := p.splatBits(constant(1)), group/p.size
		infinity := func() vector { return p.splatValue(math.Inf(1)) }
		countDown(arg("lenIndex"), lanes, func() {
			least, second := several(vectorsFor(group), infinity), several(vectorsFor(group), infinity)
			nearest, number := zeros(group), zeros(vectorBytes)[0]
			a, rows := arg("a"), arg("rows")
			for _, height := range []int{2, 1} {
				countDown(rows, height, func() {
					sums, spare := p.sqDistTile(panel, takeRows(a, stride, height), cols), newVector()
					for _, sum := range sums {
						p.addBits(number, number, one)
						for h, v := range sum {
							p.greater(spare, least[h], v)
							emit("VBIT V%d.B16, V%d.B16, V%d.B16", spare, number, nearest[h])
							p.max(spare, least[h], v)
							p.min(second[h], second[h], spare)
							p.min(least[h], least[h], v)
						}
					}
				})
			}

			eachWith(p.mul, least, least, p.splatArg("ratio"))
			eachWith(p.add, least, least, p.splatArg("floor"))
			each(p.greater, second, second, least)
			each(and, nearest, nearest, second)
			eachWith(p.subBits, nearest, nearest, one)
			if p == double {
				single.named("VUZP1")(nearest[0], nearest[0], nearest[1])
				single.named("VUZP1")(nearest[1], nearest[2], nearest[3])
			}
			store(index, 0, 4*lanes, nearest[:vectorsFor(4*lanes)]...)
			advance(4*lanes, index)
			emit("ADD %v<<%d, %v", cols, log2(group), panel)
		})
	})
}

// sqDistTile returns the squared distances from a panel to some rows, and moves past those.
func (p precision) sqDistTile(panel register, rows []register, cols register) [][]vector {
	sums, column := several(len(rows), func() []vector { return zeros(group) }), clone(panel)
	repeat(clone(cols), 1, func() {
		x, difference := load(column, 0, group), newVector()
		for i, row := range rows {
			v := p.nextSplat(row)
			for h, sum := range sums[i] {
				p.sub(difference, x[h], v)
				p.addProduct(sum, difference, difference)
			}
		}
		advance(group, column)
	})
	return sums
}
