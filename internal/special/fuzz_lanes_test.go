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

// nearTies checks NearTieLanes on the results of a selection, with ties and infinities among them.
func (t trial[T]) nearTies() {
	n, lanes := t.Size("values", 1, simd.MaxSelect), simd.Lanes[T]()
	k, values := t.Size("k", 1, min(n, 80)), t.Values(n*lanes)
	for range t.Size("repeats", 0, n*lanes) {
		values[t.Rand.IntN(len(values))] = []T{0, T(math.Inf(1)), values[0], values[t.Rand.IntN(len(values))]}[t.Rand.IntN(4)]
	}
	least := make([]T, k*lanes)
	kernel.SmallestLanes(make([]int32, k*lanes), least, values, k, n)

	slack := t.Values(lanes)
	kernel.Rescale(slack, slack, 0, T(math.Ldexp(1, -t.Between("slack", 0, 30))))
	var tied simd.LaneSet
	for at := lanes; at < k*lanes; at++ {
		if apart := least[at]-least[at-lanes] > 2*slack[at%lanes]; !apart {
			tied |= 1 << (at % lanes)
		}
	}
	if got, twin := NearTieLanes(least, slack, k), nearTieLanesGo(least, slack, k); got != tied || simd.LaneSet(twin) != tied {
		t.Fatalf("NearTieLanes: %b, and %b in the twin; want %b", got, twin, tied)
	}
}

// decayed claims the exponential of an exponent that is at most 0.
func decayed[T fp.Float](exponent T) kerneltest.Claim {
	// Four roundoffs are promised, and math.Exp may be two off itself.
	want := math.Exp(float64(exponent))
	if want <= 2*fp.Tiny[T]() {
		return kerneltest.Claim{Tol: 2 * fp.Tiny[T]()}
	}
	return kerneltest.Within[T](kerneltest.SumOf(want), 4*fp.Roundoff[T]()+2*fp.Roundoff[float64](), 0)
}

// weights checks the kernels that turn distances into weights.
func (t trial[T]) weights() {
	n, lanes := t.Size("values", 1, 100), simd.Lanes[T]()
	x, origin, factor := t.Values(n*lanes), t.Values(lanes), t.Values(lanes)
	t.Compare("leastLanes", origin, kerneltest.Each(lanes, func(l int) kerneltest.Claim {
		return kerneltest.Exactly(min(origin[l], slices.Min(kerneltest.Lane(x, l))))
	}),
		func(least []T) { leastLanes(least, x, n) }, func(least []T) { leastLanesGo(least, x, n) })
	t.Compare("absSumLanes", make([]T, lanes), kerneltest.Each(lanes, func(l int) kerneltest.Claim {
		var s oracle.Sum
		for _, v := range kerneltest.Lane(x, l) {
			s.Add(math.Abs(float64(v)))
		}
		return kerneltest.Rounded[T](s, n)
	}), func(sum []T) { absSumLanes(sum, x, n) }, func(sum []T) { absSumLanesGo(sum, x, n) })
	t.Compare("scaleLanes", x, kerneltest.Each(len(x), func(at int) kerneltest.Claim { return kerneltest.Exactly(x[at] * factor[at%lanes]) }),
		func(x []T) { scaleLanes(x, factor, n) }, func(x []T) { scaleLanesGo(x, factor, n) })

	// The origin lies below the values, as a least distance does.
	for l := range lanes {
		origin[l] = slices.Min(kerneltest.Lane(x, l)) - T(math.Ldexp(1, max(t.Power, math.Ilogb(fp.Tiny[T]()))))
	}
	t.Compare("ReciprocalLanes", x, kerneltest.Each(len(x), func(at int) kerneltest.Claim {
		return kerneltest.Exactly(factor[at%lanes] / (x[at] - origin[at%lanes]))
	}),
		func(x []T) { ReciprocalLanes(x, origin, factor, n) }, func(x []T) { reciprocalLanesGo(x, origin, factor, n) })

	for l := range lanes {
		factor[l] = T(max(-math.Ldexp(t.Rand.Float64(), t.Rand.IntN(24)-12-t.Power), -fp.Huge[T]()))
	}
	t.Compare("DecayLanes", x, kerneltest.Each(len(x), func(at int) kerneltest.Claim {
		return decayed((x[at] - origin[at%lanes]) * factor[at%lanes])
	}), func(x []T) { DecayLanes(x, origin, factor, n) }, func(x []T) { decayLanesGo(x, origin, factor, n) })
}

func (t trial[T]) gather() {
	n, m, diagonal, lanes := t.Size("order", 1, 24), t.Size("table", 1, 60), t.OneIn("diagonal", 2), simd.Lanes[T]()
	table, index, claims := t.Values(TablePosition(m, 0)), t.Indices(n*lanes, m), map[int]kerneltest.Claim{}
	pair := func(i, j, l int) []T { return table[TablePosition(int(index[i*lanes+l]), int(index[j*lanes+l])):] }
	size, largest := n*n*lanes, make([]kerneltest.Claim, lanes)
	kerneltest.EachLower[T](n, func(at, i, j, l int) {
		var s oracle.Sum
		if i != j || diagonal {
			s.Add(float64(pair(i, j, l)[0]))
		}
		c := kerneltest.Claim{Exact: s}
		for other := 0; i == j && other < n; other++ {
			if other != i {
				s.Add(float64(pair(i, other, l)[1]))
			}
			c = kerneltest.Rounded[T](s, n)
		}
		most := max(largest[l].Exact.Value(), math.Abs(s.Value()))
		claims[at], largest[l] = c, kerneltest.Claim{Exact: kerneltest.SumOf(most), Tol: max(largest[l].Tol, c.Tol+fp.Roundoff[float64]()*most)}
	})
	for l, c := range largest {
		claims[size+l] = c
	}
	t.Compare("GatherLanes", kerneltest.NaNs[T](size+lanes), claims,
		func(a []T) { GatherLanes(a[:size], a[size:], table, m, index, n, diagonal) },
		func(a []T) { gatherLanesGo(a[:size], a[size:], table, m, index, n, diagonal) })

	first, dst := map[int]kerneltest.Claim{}, kerneltest.NaNs[T](size+lanes)
	for at, c := range claims {
		if at%lanes == 0 {
			first[at/lanes] = c
		}
	}
	t.Compare("GatherFirstLane", kerneltest.NaNs[T](n*n+1), first,
		func(a []T) {
			GatherFirstLane(dst[:size], dst[size:], table, m, index, n, diagonal)
			copy(a, kerneltest.Lane(dst, 0))
		},
		func(a []T) {
			gatherFirstLaneGo(dst[:size], dst[size:], table, index, n, diagonal)
			copy(a, kerneltest.Lane(dst, 0))
		})
}

// constraint checks the kernels that remove Σx = 1 and bring it back.
func (t trial[T]) constraint() {
	n, lanes := t.Size("order", 1, 24), simd.Lanes[T]()
	a, g, size, claims := t.Values(n*n*lanes), t.Values(n*lanes), (n-1)*(n-1)*lanes, map[int]kerneltest.Claim{}
	kerneltest.EachLower[T](n-1, func(at, i, j, l int) {
		element := func(i, j int) T { return a[(i*n+j)*lanes+l] }
		claims[at] = kerneltest.Rounded[T](kerneltest.SumOf(element(i+1, j+1), -element(j+1, 0), -element(i+1, 0),
			element(0, 0)), 3)
		claims[size+i*lanes+l] = kerneltest.Rounded[T](kerneltest.SumOf(g[l], -g[(i+1)*lanes+l], -element(i+1, 0),
			element(0, 0)), 3)
	})
	t.Compare("EliminateLanes", kerneltest.NaNs[T](size+(n-1)*lanes), claims,
		func(h []T) { EliminateLanes(h[:size], h[size:], a, g, n) }, func(h []T) {
			eliminateLanesGo(h[:size], h[size:],
				a, g, n)
		})

	// The shift lies after x. The inputs are the slack and the largest element.
	x, inputs := append(t.Values(n*lanes), kerneltest.NaNs[T](lanes)...), kerneltest.NaNs[T](2*lanes)
	for i := range inputs {
		inputs[i] = T(t.Rand.Float64())
	}
	clear(claims)
	for l := range lanes {
		rest, first := kerneltest.Lane(x[lanes:n*lanes], l), kerneltest.SumOf[T](1)
		first.AddScaled(-1, kerneltest.SumOf(rest...))
		claims[l] = kerneltest.Rounded[T](first, n)
		norm, most := math.Abs(first.Value())+first.Size-1, max(1, math.Abs(first.Value()))
		for _, v := range rest {
			most = max(most, math.Abs(float64(v)))
		}
		// The error of x₀, under n²u of the greatest element, enters above and below the line.
		shift := (3*float64(inputs[l]) + 5*float64(inputs[lanes+l])*norm) / most
		claims[n*lanes+l] = kerneltest.Within[T](kerneltest.SumOf(shift), float64(2*n*n+2*n+8)*fp.Roundoff[T](), 4)
	}
	t.Compare("RestoreLanes", x, claims,
		func(x []T) { RestoreLanes(x, x[n*lanes:], inputs, inputs[lanes:], 3, 5, n) },
		func(x []T) { restoreLanesGo(x, x[n*lanes:], inputs, inputs[lanes:], 3, 5, n) })
}
