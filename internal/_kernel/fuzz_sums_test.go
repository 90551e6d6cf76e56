package kernel

import (
	"github.com/localcode/localcode/internal/oracle"
	"github.com/localcode/localcode/internal/property"
)

// dotClaim has the bound of SqDist, which lpc relies on for DotRows too.
func dotClaim[T Float](x, y []T, first int) claim {
	return within[T](products(x, y, first, 1), SqDistError[T](len(x)), len(x))
}

func (t trial[T]) vectors() {
	n := t.Size("length", 0, 1100)
	x, y, alpha := t.values(n), t.values(n), t.values(1)[0]
	t.compare("Dot", blank[T](1), map[int]claim{0: dotClaim(x, y, 0)},
		func(dst []T) { dst[0] = Dot(x, y) }, func(dst []T) { dst[0] = dotGo(x, y) })
	t.compare("SqDist", blank[T](1), map[int]claim{0: sqDiffs(x, y, 0, 1)},
		func(dst []T) { dst[0] = SqDist(x, y) }, func(dst []T) { dst[0] = sqDistGo(x, y) })
	t.compare("Axpy", y, each(n, func(j int) claim { return rounded[T](products([]T{1, alpha}, []T{y[j], x[j]}, 0, 1), 2) }),
		func(y []T) { Axpy(y, alpha, x) }, func(y []T) { axpyGo(y, alpha, x) })
	origin := t.values(1)[0]
	t.compare("Rescale", y, each(n, func(j int) claim { return exactly((x[j] - origin) * alpha) }),
		func(dst []T) { Rescale(dst, x, origin, alpha) }, func(dst []T) { rescaleGo(dst, x, origin, alpha) })
	low, high := t.values(n), t.values(n)
	t.compare("Clamp", y, each(n, func(j int) claim { return exactly(min(max(x[j], low[j]), high[j])) }),
		func(dst []T) { Clamp(dst, x, low, high) }, func(dst []T) { clampGo(dst, x, low, high) })
}

func (t trial[T]) rows() {
	m, n, k, lanes := t.Size("rows", 1, 24), t.Size("length", 0, 300), t.Size("picks", 0, 70), Lanes[T]()
	a, stride := t.matrix(m, n)
	x := [2][]T{t.values(n), t.values(n)}
	t.compare("DotRows", blank[T](m), each(m, func(i int) claim { return dotClaim(x[0], a, i*stride) }),
		func(dst []T) { DotRows(dst, x[0], a, stride) }, func(dst []T) { dotRowsGo(dst, x[0], a, stride) })
	t.compare("DotRowsTwice", blank[T](2*m), each(2*m, func(i int) claim { return dotClaim(x[i/m], a, i%m*stride) }),
		func(dst []T) { DotRowsTwice(dst[:m], dst[m:], x[0], x[1], a, stride) },
		func(dst []T) { dotRowsTwiceGo(dst[:m], dst[m:], x[0], x[1], a, stride) })
	t.compare("SqDistRows", blank[T](m), each(m, func(i int) claim { return sqDiffs(x[0], a, i*stride, 1) }),
		func(dst []T) { SqDistRows(dst, x[0], a, stride) }, func(dst []T) { sqDistRowsGo(dst, x[0], a, stride) })

	index, picked := t.indices(k*lanes, m), map[int]claim{}
	for j := range k {
		picked[j*lanes] = sqDiffs(x[0], a, int(index[j*lanes])*stride, 1)
	}
	t.compare("SqDistPicked", blank[T](k*lanes), picked,
		func(dst []T) { SqDistPicked(dst, x[0], a, stride, index, k) }, func(dst []T) { sqDistPickedGo(dst, x[0], a, stride, index, k) })

	alpha := t.values(k)
	t.compare("AddRows", x[0], each(n, func(j int) claim {
		s := sumOf(x[0][j])
		for i, weight := range alpha {
			s.AddProduct(float64(weight), float64(a[int(index[i])*stride+j]))
		}
		return rounded[T](s, k+1)
	}), func(y []T) { AddRows(y, alpha, a, stride, index[:k]) }, func(y []T) { addRowsGo(y, alpha, a, stride, index[:k]) })
	t.compare("DotPicked", blank[T](k), each(k, func(i int) claim { return dotClaim(x[0], a, int(index[i])*stride) }),
		func(dst []T) { DotPicked(dst, x[0], a, stride, index[:k]) }, func(dst []T) { dotPickedGo(dst, x[0], a, stride, index[:k]) })
}

func (t trial[T]) panels() {
	depth, lanes := t.Size("depth", 1, depthChunk+80), Lanes[T]()
	rows := t.Size("rows", 1, min(130, 8+2048/depth))
	panel, x := t.values(depth*lanes), t.values(depth)
	t.compare("SqDistPanel", blank[T](lanes), each(lanes, func(l int) claim { return sqDiffs(x, panel, l, lanes) }),
		func(dst []T) { SqDistPanel(dst, x, panel) }, func(dst []T) { sqDistPanelGo(dst, x, panel) })

	a, aStride := t.matrix(rows, depth)
	c, cStride := t.matrix(rows, lanes)
	claims, ahead := map[int]claim{}, make([]T, t.Size("ahead", 0, 4096))
	for at := range rows * lanes {
		i, l := at/lanes, at%lanes
		claims[i*cStride+l] = within[T](products(a[i*aStride:][:depth], panel, l, lanes), MulError[T](depth), depth)
	}
	t.compare("MulPanel", c, claims,
		func(c []T) { MulPanel(c, cStride, a, aStride, panel, rows, depth, ahead) },
		func(c []T) { mulPanelGo(c, cStride, a, aStride, panel, rows, depth, false, nil, 0) })
}

func (t trial[T]) products() {
	depth, cols, lanes := t.Size("depth", 1, 300), t.Size("columns", 1, 300), Lanes[T]()
	rows := t.Size("rows", 1, min(110, 4+(1<<16)/(depth*cols)))
	a, aStride := t.matrix(rows, depth)
	b, bStride := t.matrix(depth, cols)
	c, cStride := t.matrix(rows, cols)

	panels := blank[T]((cols + lanes - 1) / lanes * lanes * depth)
	t.compare("PackColumns", panels, each(len(panels), func(at int) claim {
		if j := at/(depth*lanes)*lanes + at%lanes; j < cols {
			return exactly(b[at/lanes%depth*bStride+j])
		}
		return claim{}
	}), func(p []T) { PackColumns(p, b, bStride, depth, cols) }, func(p []T) { packColumnsGo(p, depth*lanes, b, bStride, depth, cols) })
	PackColumns(panels, b, bStride, depth, cols)

	alpha, add, claims := property.Pick[T](t.Case, "alpha", 1, -1, 0.3), t.OneIn("add", 2), map[int]claim{}
	for at := range rows * cols {
		i, j, s := at/cols, at%cols, oracle.Sum{}
		if s.AddScaled(float64(alpha), products(a[i*aStride:][:depth], b, j, bStride)); add {
			s.Add(float64(c[i*cStride+j]))
		}
		claims[i*cStride+j] = within[T](s, MulError[T](depth)+2*Roundoff[T](), depth+2)
	}
	t.compare("MulPanels", c, claims,
		func(c []T) { MulPanels(c, cStride, a, aStride, panels, rows, cols, depth, alpha, add) },
		func(c []T) {
			mulPanelsGo(c, cStride, a, aStride, panels, lanes, depth*lanes, rows, cols, depth, alpha, add)
		})
	t.compare("MulMatrix", c, claims,
		func(c []T) { MulMatrix(c, cStride, a, aStride, b, bStride, rows, cols, depth, alpha, add) },
		func(c []T) { mulPanelsGo(c, cStride, a, aStride, b, bStride, lanes, rows, cols, depth, alpha, add) })
}

func (t trial[T]) copies() {
	rows, cols, lanes := t.Size("rows", 1, 70), t.Size("columns", 1, 280), Lanes[T]()
	a, stride := t.matrix(rows, cols)
	dst, dstStride := t.matrix(cols, rows)
	claims := map[int]claim{}
	for at := range rows * cols {
		claims[at%cols*dstStride+at/cols] = exactly(a[at/cols*stride+at%cols])
	}
	t.compare("Transpose", dst, claims,
		func(dst []T) { Transpose(dst, dstStride, a, stride, rows, cols) }, func(dst []T) { transposeGo(dst, dstStride, a, stride, rows, cols) })

	origin, rows := t.values(cols), min(rows, lanes)
	t.compare("PackPanel", blank[T](cols*lanes), each(cols*lanes, func(at int) claim {
		return exactly(a[min(at%lanes, rows-1)*stride+at/lanes] - origin[at/lanes])
	}), func(p []T) { PackPanel(p, a, rows, stride, origin) }, func(p []T) { packPanelGo(p, a, rows, stride, origin) })
}
