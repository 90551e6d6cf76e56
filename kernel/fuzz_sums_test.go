package kernel

import (
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/kerneltest"
	"github.com/localcode/localcode/internal/oracle"
	"github.com/localcode/localcode/internal/property"
	"github.com/localcode/localcode/internal/simd"
)

// dotClaim has the bound of SqDist, which lpc relies on for DotRows too.
func dotClaim[T Float](x, y []T, first int) kerneltest.Claim {
	return kerneltest.Within[T](kerneltest.Products(x, y, first, 1), simd.SqDistError[T](len(x)), len(x))
}

func (t trial[T]) vectors() {
	n := t.Size("length", 0, 1100)
	x, y, alpha := t.Values(n), t.Values(n), t.Values(1)[0]
	t.Compare("Dot", kerneltest.NaNs[T](1), map[int]kerneltest.Claim{0: dotClaim(x, y, 0)},
		func(dst []T) { dst[0] = Dot(x, y) }, func(dst []T) { dst[0] = dotGo(x, y) })
	t.Compare("SqDist", kerneltest.NaNs[T](1), map[int]kerneltest.Claim{0: kerneltest.SqDiffs(x, y, 0, 1)},
		func(dst []T) { dst[0] = SqDist(x, y) }, func(dst []T) { dst[0] = sqDistGo(x, y) })
	t.Compare("Axpy", y, kerneltest.Each(n, func(j int) kerneltest.Claim {
		return kerneltest.Rounded[T](kerneltest.Products([]T{1, alpha}, []T{y[j], x[j]}, 0, 1), 2)
	}),
		func(y []T) { Axpy(y, alpha, x) }, func(y []T) { axpyGo(y, alpha, x) })
	origin := t.Values(1)[0]
	t.Compare("Rescale", y, kerneltest.Each(n, func(j int) kerneltest.Claim { return kerneltest.Exactly((x[j] - origin) * alpha) }),
		func(dst []T) { Rescale(dst, x, origin, alpha) }, func(dst []T) { rescaleGo(dst, x, origin, alpha) })
}

func (t trial[T]) rows() {
	m, n, k, lanes := t.Size("rows", 1, 24), t.Size("length", 0, 300), t.Size("picks", 0, 70), Lanes[T]()
	a, stride := t.Matrix(m, n)
	x := [2][]T{t.Values(n), t.Values(n)}
	t.Compare("DotRows", kerneltest.NaNs[T](m), kerneltest.Each(m, func(i int) kerneltest.Claim { return dotClaim(x[0], a, i*stride) }),
		func(dst []T) { DotRows(dst, x[0], a, stride) }, func(dst []T) { dotRowsGo(dst, x[0], a, stride) })
	t.Compare("DotRowsTwice", kerneltest.NaNs[T](2*m), kerneltest.Each(2*m, func(i int) kerneltest.Claim { return dotClaim(x[i/m], a, i%m*stride) }),
		func(dst []T) { DotRowsTwice(dst[:m], dst[m:], x[0], x[1], a, stride) },
		func(dst []T) { dotRowsTwiceGo(dst[:m], dst[m:], x[0], x[1], a, stride) })
	t.Compare("SqDistRows", kerneltest.NaNs[T](m), kerneltest.Each(m, func(i int) kerneltest.Claim { return kerneltest.SqDiffs(x[0], a, i*stride, 1) }),
		func(dst []T) { SqDistRows(dst, x[0], a, stride) }, func(dst []T) { sqDistRowsGo(dst, x[0], a, stride) })

	index, picked := t.Indices(k*lanes, m), map[int]kerneltest.Claim{}
	for j := range k {
		picked[j*lanes] = kerneltest.SqDiffs(x[0], a, int(index[j*lanes])*stride, 1)
	}
	t.Compare("SqDistPicked", kerneltest.NaNs[T](k*lanes), picked,
		func(dst []T) { SqDistPicked(dst, x[0], a, stride, index, k) }, func(dst []T) {
			sqDistPickedGo(dst, x[0], a,
				stride, index, k)
		})

	alpha := t.Values(k)
	t.Compare("AddRows", x[0], kerneltest.Each(n, func(j int) kerneltest.Claim {
		s := kerneltest.SumOf(x[0][j])
		for i, weight := range alpha {
			s.AddProduct(float64(weight), float64(a[int(index[i])*stride+j]))
		}
		return kerneltest.Rounded[T](s, k+1)
	}), func(y []T) { AddRows(y, alpha, a, stride, index[:k]) }, func(y []T) { addRowsGo(y, alpha, a, stride, index[:k]) })
	if len(a) > 0 {
		sums, claims := make([]oracle.Sum, len(a)), map[int]kerneltest.Claim{}
		for at, v := range a {
			sums[at] = kerneltest.SumOf(v)
		}
		for i, weight := range alpha {
			for j, v := range x[0] {
				at := int(index[i])*stride + j
				sums[at].AddProduct(float64(weight), float64(v))
				claims[at] = kerneltest.Rounded[T](sums[at], k+1)
			}
		}
		t.Compare("SpreadRows", a, claims,
			func(a []T) { SpreadRows(a, stride, index[:k], alpha, x[0]) },
			func(a []T) { spreadRowsGo(a, stride, index[:k], alpha, x[0]) })
	}
	t.Compare("DotPicked", kerneltest.NaNs[T](k), kerneltest.Each(k, func(i int) kerneltest.Claim { return dotClaim(x[0], a, int(index[i])*stride) }),
		func(dst []T) { DotPicked(dst, x[0], a, stride, index[:k]) }, func(dst []T) {
			dotPickedGo(dst, x[0], a, stride,
				index[:k])
		})
}

func (t trial[T]) panels() {
	depth, lanes := t.Size("depth", 1, depthChunk+80), Lanes[T]()
	rows := t.Size("rows", 1, min(130, 8+2048/depth))
	panel, x := t.Values(depth*lanes), t.Values(depth)
	t.Compare("SqDistPanel", kerneltest.NaNs[T](lanes), kerneltest.Each(lanes, func(l int) kerneltest.Claim { return kerneltest.SqDiffs(x, panel, l, lanes) }),
		func(dst []T) { SqDistPanel(dst, x, panel) }, func(dst []T) { sqDistPanelGo(dst, x, panel) })

	a, aStride := t.Matrix(rows, depth)
	c, cStride := t.Matrix(rows, lanes)
	claims, ahead := map[int]kerneltest.Claim{}, make([]T, t.Size("ahead", 0, 4096))
	for at := range rows * lanes {
		i, l := at/lanes, at%lanes
		claims[i*cStride+l] = kerneltest.Within[T](kerneltest.Products(a[i*aStride:][:depth], panel, l, lanes),
			simd.MulError[T](depth), depth)
	}
	t.Compare("MulPanel", c, claims,
		func(c []T) { MulPanel(c, cStride, a, aStride, panel, rows, depth, ahead) },
		func(c []T) { mulPanelGo(c, cStride, a, aStride, panel, rows, depth, false, nil, 0) })
}

func (t trial[T]) matrixProducts() {
	depth, cols, lanes := t.Size("depth", 1, 300), t.Size("columns", 1, 300), Lanes[T]()
	rows := t.Size("rows", 1, min(110, 4+(1<<16)/(depth*cols)))
	a, aStride := t.Matrix(rows, depth)
	b, bStride := t.Matrix(depth, cols)
	c, cStride := t.Matrix(rows, cols)

	panels := kerneltest.NaNs[T]((cols + lanes - 1) / lanes * lanes * depth)
	t.Compare("PackColumns", panels, kerneltest.Each(len(panels), func(at int) kerneltest.Claim {
		if j := at/(depth*lanes)*lanes + at%lanes; j < cols {
			return kerneltest.Exactly(b[at/lanes%depth*bStride+j])
		}
		return kerneltest.Claim{}
	}), func(p []T) { PackColumns(p, b, bStride, depth, cols) }, func(p []T) { packColumnsGo(p, depth*lanes, b, bStride, depth, cols) })
	PackColumns(panels, b, bStride, depth, cols)

	alpha, add, claims := property.Pick[T](t.Case, "alpha", 1, -1, 0.3), t.OneIn("add", 2), map[int]kerneltest.Claim{}
	for at := range rows * cols {
		i, j, s := at/cols, at%cols, oracle.Sum{}
		if s.AddScaled(float64(alpha), kerneltest.Products(a[i*aStride:][:depth], b, j, bStride)); add {
			s.Add(float64(c[i*cStride+j]))
		}
		claims[i*cStride+j] = kerneltest.Within[T](s, simd.MulError[T](depth)+2*fp.Roundoff[T](), depth+2)
	}
	t.Compare("MulPanels", c, claims,
		func(c []T) { MulPanels(c, cStride, a, aStride, panels, rows, cols, depth, alpha, add) },
		func(c []T) {
			mulPanelsGo(c, cStride, a, aStride, panels, lanes, depth*lanes, rows, cols, depth, alpha, add)
		})
	t.Compare("MulMatrix", c, claims,
		func(c []T) { MulMatrix(c, cStride, a, aStride, b, bStride, rows, cols, depth, alpha, add) },
		func(c []T) { mulPanelsGo(c, cStride, a, aStride, b, bStride, lanes, rows, cols, depth, alpha, add) })
}

func (t trial[T]) copies() {
	rows, cols, lanes := t.Size("rows", 1, 70), t.Size("columns", 1, 280), Lanes[T]()
	a, stride := t.Matrix(rows, cols)
	dst, dstStride := t.Matrix(cols, rows)
	claims := map[int]kerneltest.Claim{}
	for at := range rows * cols {
		claims[at%cols*dstStride+at/cols] = kerneltest.Exactly(a[at/cols*stride+at%cols])
	}
	t.Compare("Transpose", dst, claims,
		func(dst []T) { Transpose(dst, dstStride, a, stride, rows, cols) }, func(dst []T) {
			transposeGo(dst, dstStride,
				a, stride, rows, cols)
		})

	origin, rows := t.Values(cols), min(rows, lanes)
	t.Compare("PackPanel", kerneltest.NaNs[T](cols*lanes), kerneltest.Each(cols*lanes, func(at int) kerneltest.Claim {
		return kerneltest.Exactly(a[min(at%lanes, rows-1)*stride+at/lanes] - origin[at/lanes])
	}), func(p []T) { PackPanel(p, a, rows, stride, origin) }, func(p []T) { packPanelGo(p, a, rows, stride, origin) })
}

func (t trial[T]) rowProduct() {
	depth, n := t.Size("depth", 1, simd.SumBlock-1), simd.MaxLanes*t.Size("groups", 0, 12)
	x := t.Values(depth)
	a, stride := t.Matrix(depth, n)
	t.Compare("MulRow", kerneltest.NaNs[T](n), kerneltest.Each(n, func(i int) kerneltest.Claim {
		return kerneltest.Within[T](kerneltest.Products(x, a, i, stride), simd.MulError[T](depth), depth)
	}), func(dst []T) { MulRow(dst, x, a, stride) }, func(dst []T) { mulRowGo(dst, x, a, stride, false) })
}
