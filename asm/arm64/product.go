package main

// These must equal simd.SumBlock, and stepBits in package kernel.
const (
	sumBlock = 64
	stepBits = 16
)

// unroll is the number of steps that a tile takes on one load from each row of a.
const unroll = 4

// A tile is a part of a product c = a·b whose sums fit in registers. Four rows of
// a group take 16 sums, 4 vectors of b, and up to 8 of a.
type tile struct {
	precision
	height, bytes             int
	c, a, b                   register // its corner in each matrix
	cStride, aStride, bStride register
}

// newTile begins at the kernel's arguments c and a.
func (p precision) newTile(bStride register) tile {
	return tile{
		precision: p, c: arg("c"), a: arg("a"),
		cStride: p.strideArg("cStride"), aStride: p.strideArg("aStride"), bStride: bStride,
	}
}

// moveDown goes on to the rows below the tile.
func (t tile) moveDown() {
	emit("ADD %v<<%d, %v", t.cStride, log2(t.height), t.c)
	emit("ADD %v<<%d, %v", t.aStride, log2(t.height), t.a)
}

// multiply emits the loop over the kernel's argument depth. It sums a block of
// products at a time, and adds alpha times that to c, which starts as zero unless
// add is set. Each unrolled run of steps begins with a call of meanwhile.
func (t tile) multiply(alpha vector, meanwhile func()) {
	a, b, depth, add := takeRows(clone(t.a), t.aStride, t.height), clone(t.b), arg("depth"), boolArg("add")
	repeat(depth, sumBlock, func() {
		sums, left := several(t.height, func() []vector { return zeros(t.bytes) }), constant(sumBlock)
		lower(left, depth)
		countDown(left, unroll, func() {
			meanwhile()
			t.steps(sums, a, b, unroll)
		})
		countDown(left, 1, func() { t.steps(sums, a, b, 1) })

		c := clone(t.c)
		for _, row := range sums {
			scope(func() {
				total := zeros(t.bytes)
				ifAtLeast(add, 1, func() { loadInto(total, c, 0, t.bytes) })
				eachWith(t.addProduct, total, row, alpha)
				store(c, 0, t.bytes, total...)
				advanceBy(t.cStride, c)
			})
		}
		emit("MOVD $1, %v", add)
	})
}

// steps adds the next n products to each sum, and moves the pointers past them.
func (t tile) steps(sums [][]vector, a []register, b register, n int) {
	var factors [][]vector
	for _, row := range a {
		factors = append(factors, load(row, 0, n*t.size))
	}
	advance(n*t.size, a...)
	for k := range n {
		scope(func() {
			bk := load(b, 0, t.bytes)
			advanceBy(t.bStride, b)
			for i, row := range sums {
				for v, sum := range row {
					t.addMultiple(sum, bk[v], factors[i][k/t.width()], k%t.width())
				}
			}
		})
	}
}

func (p precision) mulPanel() {
	p.function("mulPanel", "(c, a, panel, ahead *T, rows, depth, cStride, aStride, aheadStep int, add bool)", "depth > 0", func() {
		t, one, ahead, fetched := p.newTile(constant(group)), p.splat("$1.0"), arg("ahead"), constant(0)
		t.b, t.bytes = arg("panel"), group
		eachHeight(arg("rows"), func(height int) {
			t.height = height
			aheadStep := arg("aheadStep")
			emit("LSL $%d, %v", log2(height), aheadStep)
			scope(func() { lower(aheadStep, constant(cacheLine<<stepBits)) })
			t.multiply(one, func() {
				line := newRegister()
				emit("ADD %v>>%d, %v, %v", fetched, stepBits, ahead, line)
				emit("PRFM (%v), PLDL2KEEP", line)
				advanceBy(aheadStep, fetched)
			})
			t.moveDown()
		})
	})
}

func (p precision) mulPanels() {
	p.function("mulPanels", "(c, a, b *T, rows, cols, depth, cStride, aStride, bStride, panelStride int, alpha T, add bool)", "depth > 0", func() {
		t, alpha, panelStride := p.newTile(p.strideArg("bStride")), p.splatArg("alpha"), p.strideArg("panelStride")
		// A tile's rows of a stay in the first cache while the panels pass.
		eachHeight(arg("rows"), func(height int) {
			t.height = height
			part := t
			part.c, part.b = clone(t.c), arg("b")
			p.eachSpan(arg("cols"), group, func(bytes int) {
				part.bytes = bytes
				part.multiply(alpha, func() {})
				advance(bytes, part.c)
				if bytes == group {
					advanceBy(panelStride, part.b)
				} else {
					advance(bytes, part.b)
				}
			})
			t.moveDown()
		})
	})
}
