package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// nearestLanes measures a panel against four rows at a time. It numbers the rows
// from 1, so that clearing a number and taking 1 from it marks a near tie.
func (p precision) nearestLanes() {
	p.function("nearestLanes", "func(index *int32, panels, a *T, lenIndex, stride, rows, cols int, ratio, floor T)")
	index, panel, stride := arg("index"), arg("panels"), scaledArg("stride", p.size)
	room := sidelined(8)
	least, second, nearest, number, one := room[0:2], room[2:4], room[4:6], room[6], room[7]
	VMOVUPS(p.splat(1, 1), one)
	lanes := group / p.size
	countDown(arg("lenIndex"), lanes, func() {
		infinity, none := p.splat(0xff<<23, 0x7ff<<52), zeros(1)[0]
		for h := range 2 {
			VMOVUPS(infinity, least[h])
			VMOVUPS(infinity, second[h])
			VMOVUPS(none, nearest[h])
		}
		VMOVUPS(none, number)

		a, rows := arg("a"), arg("rows")
		for _, height := range []int{4, 1} {
			countDown(rows, height, func() {
				sums := p.sqDistTile(panel, a, stride, height)
				skipRows(a, stride, height)
				for h := range 2 {
					best, next, winner, row := fetch(least[h]), fetch(second[h]), fetch(nearest[h]), fetch(number)
					for _, sum := range sums {
						p.addBits(one, row, row)
						p.greater(best, sum[h]).replace(winner, row)
						p.min(result(p.max, best, sum[h]), next, next)
						p.min(sum[h], best, best)
					}
					VMOVUPS(best, least[h])
					VMOVUPS(next, second[h])
					VMOVUPS(winner, nearest[h])
					if h == 1 {
						VMOVUPS(row, number)
					}
				}
			})
		}

		winners := laneGroup{fetch(nearest[0]), fetch(nearest[1])}
		for h, winner := range winners {
			limit := p.splatArg("floor")
			p.fma(least[h], p.splatArg("ratio"), limit)
			p.greater(fetch(second[h]), limit).keep(winner)
			p.subBits(one, winner, winner)
		}
		if p.size == 4 {
			winners.store(at(index, 0))
		} else {
			VMOVUPS(lowWords(winners), at(index, 0))
		}
		advance(4*lanes, index)
		ADDQ(scaledArg("cols", group), panel)
	})
	finish()
}

// sqDistTile returns the squared distances from a panel to some rows of a, over the argument cols.
func (p precision) sqDistTile(panel, a, stride reg.Register, height int) []laneGroup {
	sums := make([]laneGroup, height)
	for i := range sums {
		sums[i] = laneGroup(zeros(2))
	}
	column, rows := clone(panel), newStrided(a, stride, height)
	repeat(arg("cols"), 1, func() {
		x := loadGroup(at(column, 0))
		for i, sum := range sums {
			v := p.loadOne(rows.at(i, 0))
			for h := range sum {
				sqDist.step(p, sum[h], x[h], v)
			}
		}
		advance(group, column)
		advance(p.size, rows.bases...)
	})
	return sums
}

// fetch copies a sidelined vector to a new register.
func fetch(src Op) reg.VecVirtual {
	v := vec()
	VMOVUPS(src, v)
	return v
}

// replace sets the chosen elements of dst to those of src.
func (m mask) replace(dst, src reg.VecVirtual) {
	if wide() {
		m.move(src, m.bits, dst)
	} else {
		VBLENDVPS(m.bits, src, dst, dst)
	}
}
