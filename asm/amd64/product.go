package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func (p precision) packColumns() {
	p.function("packColumns", "func(panels, b *T, rows, cols, panelStride, stride int)",
		"is, for positive sizes and with zeros in the lanes left over,", "",
		"\tfor k := range rows { for j := range cols { panels[j/lanes*panelStride:][k][j%lanes] = b[k*stride+j] } }")
	panel, panelStride := arg("panels"), scaledArg("panelStride", p.size)
	b, stride, cols := arg("b"), scaledArg("stride", p.size), arg("cols")
	repeat(cols, 2*p.width(), func() {
		low, high := atMost(p.width(), cols), atMost(2*p.width(), cols)
		SUBQ(low, high)
		dst, row, lanes := clone(panel), clone(b), laneSet{p.first(low), p.first(high)}
		repeat(arg("rows"), 1, func() {
			laneGroup{lanes[0].load(at(row, 0)), lanes[1].load(at(row, vector))}.store(at(dst, 0))
			advance(group, dst)
			ADDQ(stride, row)
		})
		advance(group, b)
		ADDQ(panelStride, panel)
	})
	finish()
}

func (p precision) mulPanels() {
	p.function("mulPanels",
		"func(c, a, b *T, rows, cols, depth, cStride, aStride, bStride, panelStride int, alpha T, add bool)",
		"is, for positive sizes and with c taken as zero unless add is set,", "",
		"\tfor i := range rows { for j := range cols { for k := range depth {",
		"\t\tc[i*cStride+j] += alpha * a[i*aStride+k] * b[j/lanes*panelStride+k*bStride+j%lanes] } } }")
	// Six rows of two panels need fewer loads than twelve rows of one.
	widths := []int{2}
	if wide() {
		widths = []int{4, 2}
	}
	bStride, panelStride := scaledArg("bStride", p.size), scaledArg("panelStride", p.size)
	// A tile's rows of a stay in the first cache while the panels pass.
	p.eachTile([]int{6, 4, 2, 1}, func(t tile) {
		c, cols := clone(t.c), arg("cols")
		t.c = c
		b := panels{arg("b"), bStride, panelStride}
		for _, vectors := range widths {
			countDown(cols, vectors*p.width(), func() {
				t.update(b, vectors, nil)
				advance(vectors*vector, c)
				for range vectors / 2 {
					ADDQ(panelStride, b.first)
				}
			})
		}
		ifNonzero(cols, func() {
			ifLess(cols, p.width()+1, func() {
				last := p.first(cols)
				t.update(b, 1, &last)
			}, func() {
				SUBQ(U32(p.width()), cols)
				last := p.first(cols)
				t.update(b, 2, &last)
			})
		})
	})
	finish()
}

// panels addresses the right-hand side of a product.
type panels struct{ first, rowStride, panelStride reg.Register }

// update adds alpha times the product with some vectors of b to the tile of c,
// or to zero unless add is set. If there is a mask, it limits the last vector.
func (t tile) update(b panels, vectors int, last *mask) {
	masked := func(v int) bool { return last != nil && v == vectors-1 }
	get := func(v int, src Mem) reg.VecVirtual {
		if masked(v) {
			return last.load(src)
		}
		return load(src)
	}
	row := clone(b.first)
	t.multiply(vectors, func(_, _ int) []reg.VecVirtual {
		bk := make([]reg.VecVirtual, vectors)
		for v := range bk {
			if v < 2 {
				bk[v] = get(v, at(row, v*vector))
			} else {
				bk[v] = get(v, atIndex(row, b.panelStride, (v-2)*vector))
			}
		}
		ADDQ(b.rowStride, row)
		return bk
	}, func(sums tileSums, add reg.Register) {
		alpha := t.splatArg("alpha")
		addTo := func(old func(v int, c Mem) reg.VecVirtual) {
			// A load stalls behind a masked store to its bytes, even those that the mask leaves out.
			// Narrow rows overlap in that way, so their stores wait for all the loads.
			var waiting []reg.VecVirtual
			t.eachSum(sums, func(v int, sum reg.VecVirtual, c Mem) {
				total := old(v, c)
				t.fma(sum, alpha, total)
				if masked(v) {
					waiting = append(waiting, total)
				} else {
					VMOVUPS(total, c)
				}
			})
			if last != nil {
				t.eachSum(sums, func(v int, _ reg.VecVirtual, c Mem) {
					if masked(v) {
						last.store(waiting[0], c)
						waiting = waiting[1:]
					}
				})
			}
		}
		ifLess(add, 1,
			func() { addTo(func(int, Mem) reg.VecVirtual { return zeros(1)[0] }) },
			func() { addTo(get) })
	})
}
