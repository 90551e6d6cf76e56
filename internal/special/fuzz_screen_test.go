package special

import (
	"math"
	"slices"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/kerneltest"
	"github.com/localcode/localcode/internal/oracle"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
)

// quantized returns the pairs of a random vector of a length, having checked them both ways.
func (t trial[T]) quantized(n int, length float64) []int32 {
	t.Power, t.Spread = 0, 0
	x, origin := t.Values(n), t.Values(n)
	scale, pairs := T(length/math.Sqrt(kernel.SqDist64(x, origin)+0x1p-20)), make([]int32, QuantizeRoom(n))
	unpacked := func(quantize func(dst []int32, x, origin []T, scale T)) func([]T) {
		return func(dst []T) {
			copy(pairs, t.Indices(len(pairs), math.MaxInt32))
			quantize(pairs, x, origin, scale)
			for j, v := range unpairAll(pairs)[:len(dst)] {
				dst[j] = T(v)
			}
		}
	}
	t.Compare("Quantize", kerneltest.NaNs[T](n+n%2), kerneltest.Each(n+n%2, func(j int) kerneltest.Claim {
		if j == n {
			return kerneltest.Claim{}
		}
		return kerneltest.Exactly(math.RoundToEven(float64((x[j] - origin[j]) * scale)))
	}), unpacked(Quantize[T]), unpacked(quantizeGo[T]))
	return pairs[:(n+1)/2]
}

func (t trial[T]) screens() {
	n, rows, lanes := t.Size("length", 1, 150), t.Size("rows", 1, 40), simd.Lanes[T]()
	pairs := (n + 1) / 2
	var a, q []int32
	for range rows {
		a = append(a, t.quantized(n, 32700)...)
	}
	for range lanes {
		q = append(q, t.quantized(n, 32700)...)
	}
	panel := make([]int32, len(q))
	kernel.Transpose(panel, lanes, q, pairs, lanes, pairs)

	offsets, base, factor := t.Values(rows), t.Values(lanes), t.Values(lanes)
	kernel.Rescale(factor, factor, 0, -0x1p-27)
	wideA, wideQ := unpairAll(a), unpairAll(q)
	score := func(i, l int) kerneltest.Claim {
		return screened(offsets[i], base[l], factor[l],
			kerneltest.Products(wideA[2*i*pairs:][:n], wideQ, 2*l*pairs, 1).Value())
	}
	ahead := make([]T, t.Size("ahead", 0, 4096))
	t.Compare("ScreenPanel", kerneltest.NaNs[T](rows*lanes), kerneltest.Each(rows*lanes, func(at int) kerneltest.Claim { return score(at/lanes, at%lanes) }),
		func(c []T) { ScreenPanel(c, a, panel, pairs, offsets, base, factor, ahead) },
		func(c []T) { screenPanelGo(c, a, panel, pairs, offsets, base, factor, nil, 0) })
	t.Compare("ScreenRows", kerneltest.NaNs[T](rows), kerneltest.Each(rows, func(i int) kerneltest.Claim { return score(i, 0) }),
		func(dst []T) { ScreenRows(dst, a, q[:pairs], offsets, base[0], factor[0]) },
		func(dst []T) { screenRowsGo(dst, a, q[:pairs], offsets, base[0], factor[0]) })
}

// coarseScreen checks ScreenCoarse on any bytes, with a query short enough for the sums.
func (t trial[T]) coarseScreen() {
	dim, rows := t.Size("length", 1, 150), CoarseBlock*t.Size("blocks", 1, 5)
	a, q := make([]int32, CoarseRoom(rows, dim)), t.quantized(4*coarseWords(dim), 2000)
	for i := range a {
		a[i] = int32(t.Rand.Uint32())
	}
	offsets, scalars := t.Values(rows), t.Values(2)
	base, factor := scalars[0], scalars[1]*-0x1p-27
	t.Compare("ScreenCoarse", kerneltest.NaNs[T](rows), kerneltest.Each(rows, func(i int) kerneltest.Claim {
		return screened(offsets[i], base, factor, kerneltest.Products(unfold(a, i, dim), unpairAll(q), 0, 1).Value())
	}), func(dst []T) { ScreenCoarse(dst, a, q, offsets, base, factor) }, func(dst []T) { screenCoarseGo(dst, a, q, offsets, base, factor) })
}

// quantizedPanel holds each lane to Quantize, which has checks of its own.
func (t trial[T]) quantizedPanel() {
	cols, lanes := t.Size("length", 1, 150), simd.Lanes[T]()
	rows, pairs := t.Size("rows", 1, lanes), (cols+1)/2
	t.Power, t.Spread = 0, 0
	a, origin, scales := t.Values(rows*cols), t.Values(cols), make([]T, lanes)
	for l := range rows {
		scales[l] = T(32700 / math.Sqrt(kernel.SqDist64(a[l*cols:][:cols], origin)+0x1p-20))
	}
	panel, twin, want := make([]int32, pairs*lanes), make([]int32, pairs*lanes), make([]int32, QuantizeRoom(cols))
	QuantizePanel(panel, a, rows, cols, origin, scales)
	quantizePanelGo(twin, a, rows, cols, origin, scales)
	for l := range rows {
		Quantize(want, a[l*cols:][:cols], origin, scales[l])
		if !slices.Equal(kerneltest.Every(panel, l, lanes), want[:pairs]) || !slices.Equal(kerneltest.Every(twin, l, lanes), want[:pairs]) {
			t.Fatalf("QuantizePanel: lane %d is %v, and %v in the twin; want %v", l, kerneltest.Every(panel, l, lanes),
				kerneltest.Every(twin, l, lanes), want[:pairs])
		}
	}
}

// screened returns what a screen should make of a product.
func screened[T fp.Float](offset, base, factor T, product float64) kerneltest.Claim {
	s := kerneltest.SumOf(offset, base)
	s.AddProduct(float64(factor), product)
	c := kerneltest.Rounded[T](s, 4)
	if s.Value() < 0 {
		c.Exact = oracle.Sum{}
	}
	return c
}
