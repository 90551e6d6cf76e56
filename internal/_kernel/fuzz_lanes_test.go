package kernel

import (
	"cmp"
	"math"
	"slices"

	"github.com/localcode/localcode/internal/oracle"
)

// selections checks the order that the keys define against a stable sort.
func (t trial[T]) selections() {
	n, lanes := t.Size("values", 1, MaxSelect), Lanes[T]()
	k, values := t.Size("k", 1, min(n, 80)), t.values(n*lanes)
	for range t.Size("repeats", 0, n*lanes) {
		values[t.Rand.IntN(len(values))] = []T{0, T(math.Inf(1)), values[0], values[t.Rand.IntN(len(values))]}[t.Rand.IntN(4)]
	}
	sorted := func(values []T) []int32 {
		order, mask := make([]int32, len(values)), positionMask(len(values))
		for i := range order {
			order[i] = int32(i)
		}
		slices.SortStableFunc(order, func(i, j int32) int { return cmp.Compare(coarse(values[i], mask), coarse(values[j], mask)) })
		for i := 1; i < len(order); i++ {
			if a, b := math.Abs(float64(values[order[i-1]])), math.Abs(float64(values[order[i]])); b < a*(1-KeyError[T](len(values)))-Tiny[T]() {
				t.Fatalf("the keys put %v before %v", a, b)
			}
		}
		return order[:k]
	}

	index, least := [2][]int32{make([]int32, k*lanes), make([]int32, k*lanes)}, [2][]T{blank[T](k * lanes), blank[T](k * lanes)}
	SmallestLanes(index[0], least[0], values, k, n)
	smallestLanesGo(index[1], least[1], values, k, n, positionMask(n))
	l := t.Rand.IntN(lanes)
	if want := sorted(lane(values, l)); !slices.Equal(every(index[0], l, lanes), want) || !slices.Equal(index[0], index[1]) {
		t.Fatalf("SmallestLanes: %v, and %v in the twin; want %v in lane %d", index[0], index[1], want, l)
	}
	for at, position := range index[0] {
		if want := values[int(position)*lanes+at%lanes]; least[0][at] != want || least[1][at] != want {
			t.Fatalf("SmallestLanes: element %d is %v, and %v in the twin; want %v", at, least[0][at], least[1][at], want)
		}
	}

	slack := t.values(lanes)
	Rescale(slack, slack, 0, T(math.Ldexp(1, -t.Between("slack", 0, 30))))
	var crowded LaneSet
	for at := lanes; at < k*lanes; at++ {
		if apart := least[0][at]-least[0][at-lanes] > 2*slack[at%lanes]; !apart {
			crowded |= 1 << (at % lanes)
		}
	}
	if got, twin := CrowdedLanes(least[0], slack, k), crowdedLanesGo(least[0], slack, k); got != crowded || LaneSet(twin) != crowded {
		t.Fatalf("CrowdedLanes: %b, and %b in the twin; want %b", got, twin, crowded)
	}

	if values = values[:min((n+MaxLanes-1)&-MaxLanes, len(values)&-MaxLanes)]; k == 0 || k > len(values) {
		return
	}
	Smallest(index[0], least[0], values, k)
	smallestGo(index[1], least[1], values, k, positionMask(len(values)))
	if got, twin, want := every(index[0], 0, lanes), every(index[1], 0, lanes), sorted(values); !slices.Equal(got, want) || !slices.Equal(twin, want) {
		t.Fatalf("Smallest: %v, and %v in the twin; want %v", got, twin, want)
	}
}

// productSelection checks MulAndSelect against its parts, which have checks of their own.
func (t trial[T]) productSelection() {
	n, depth, lanes := t.Size("rows", 1, 120), t.Size("depth", 1, 45), Lanes[T]()
	k := t.Between("k", 1, min(n, 12))
	checkMulAndSelect(t, make([]int32, k*lanes), blank[T](k*lanes), blank[T](n*lanes), t.values(n*depth), depth, t.values(depth*lanes), nil)
}

// weights checks the kernels that turn distances into weights.
func (t trial[T]) weights() {
	n, lanes := t.Size("values", 1, 100), Lanes[T]()
	x, origin, factor := t.values(n*lanes), t.values(lanes), t.values(lanes)
	t.compare("leastLanes", origin, each(lanes, func(l int) claim { return exactly(min(origin[l], slices.Min(lane(x, l)))) }),
		func(least []T) { leastLanes(least, x, n) }, func(least []T) { leastLanesGo(least, x, n) })
	t.compare("absSumLanes", make([]T, lanes), each(lanes, func(l int) claim {
		var s oracle.Sum
		for _, v := range lane(x, l) {
			s.Add(math.Abs(float64(v)))
		}
		return rounded[T](s, n)
	}), func(sum []T) { absSumLanes(sum, x, n) }, func(sum []T) { absSumLanesGo(sum, x, n) })
	t.compare("scaleLanes", x, each(len(x), func(at int) claim { return exactly(x[at] * factor[at%lanes]) }),
		func(x []T) { scaleLanes(x, factor, n) }, func(x []T) { scaleLanesGo(x, factor, n) })

	// The origin lies below the values, as a least distance does.
	for l := range lanes {
		origin[l] = slices.Min(lane(x, l)) - T(math.Ldexp(1, max(t.power, math.Ilogb(Tiny[T]()))))
	}
	t.compare("ReciprocalLanes", x, each(len(x), func(at int) claim { return exactly(factor[at%lanes] / (x[at] - origin[at%lanes])) }),
		func(x []T) { ReciprocalLanes(x, origin, factor, n) }, func(x []T) { reciprocalLanesGo(x, origin, factor, n) })

	for l := range lanes {
		factor[l] = T(max(-math.Ldexp(t.Rand.Float64(), t.Rand.IntN(24)-12-t.power), -Huge[T]()))
	}
	t.compare("DecayLanes", x, each(len(x), func(at int) claim {
		// Four roundoffs are promised, and math.Exp may be two off itself.
		want := math.Exp(float64((x[at] - origin[at%lanes]) * factor[at%lanes]))
		if want <= 2*Tiny[T]() {
			return claim{tol: 2 * Tiny[T]()}
		}
		return within[T](sumOf(want), 4*Roundoff[T]()+2*Roundoff[float64](), 0)
	}), func(x []T) { DecayLanes(x, origin, factor, n) }, func(x []T) { decayLanesGo(x, origin, factor, n) })
}

// lower visits where each element of the lower triangles of order n lies, with its row and column.
func lower[T Float](n int, visit func(at, i, j, l int)) {
	lanes := Lanes[T]()
	for at := range n * n * lanes {
		if i, j := at/lanes/n, at/lanes%n; j <= i {
			visit(at, i, j, at%lanes)
		}
	}
}

func (t trial[T]) gather() {
	n, m, diagonal, lanes := t.Size("order", 1, 24), t.Size("table", 1, 60), t.OneIn("diagonal", 2), Lanes[T]()
	table, index, claims := t.values(TablePosition(m, 0)), t.indices(n*lanes, m), map[int]claim{}
	pair := func(i, j, l int) []T { return table[TablePosition(int(index[i*lanes+l]), int(index[j*lanes+l])):] }
	size, largest := n*n*lanes, make([]claim, lanes)
	lower[T](n, func(at, i, j, l int) {
		var s oracle.Sum
		if i != j || diagonal {
			s.Add(float64(pair(i, j, l)[0]))
		}
		c := claim{exact: s}
		for other := 0; i == j && other < n; other++ {
			if other != i {
				s.Add(float64(pair(i, other, l)[1]))
			}
			c = rounded[T](s, n)
		}
		most := max(largest[l].exact.Value(), math.Abs(s.Value()))
		claims[at], largest[l] = c, claim{sumOf(most), max(largest[l].tol, c.tol+Roundoff[float64]()*most)}
	})
	for l, c := range largest {
		claims[size+l] = c
	}
	t.compare("GatherLanes", blank[T](size+lanes), claims,
		func(a []T) { GatherLanes(a[:size], a[size:], table, m, index, n, diagonal) },
		func(a []T) { gatherLanesGo(a[:size], a[size:], table, m, index, n, diagonal) })

	first, dst := map[int]claim{}, blank[T](size+lanes)
	for at, c := range claims {
		if at%lanes == 0 {
			first[at/lanes] = c
		}
	}
	t.compare("GatherFirstLane", blank[T](n*n+1), first,
		func(a []T) {
			GatherFirstLane(dst[:size], dst[size:], table, m, index, n, diagonal)
			copy(a, lane(dst, 0))
		},
		func(a []T) {
			gatherFirstLaneGo(dst[:size], dst[size:], table, index, n, diagonal)
			copy(a, lane(dst, 0))
		})
}

// constraint checks the kernels that remove Σx = 1 and bring it back.
func (t trial[T]) constraint() {
	n, lanes := t.Size("order", 1, 24), Lanes[T]()
	a, g, size, claims := t.values(n*n*lanes), t.values(n*lanes), (n-1)*(n-1)*lanes, map[int]claim{}
	lower[T](n-1, func(at, i, j, l int) {
		element := func(i, j int) T { return a[(i*n+j)*lanes+l] }
		claims[at] = rounded[T](sumOf(element(i+1, j+1), -element(j+1, 0), -element(i+1, 0), element(0, 0)), 3)
		claims[size+i*lanes+l] = rounded[T](sumOf(g[l], -g[(i+1)*lanes+l], -element(i+1, 0), element(0, 0)), 3)
	})
	t.compare("EliminateLanes", blank[T](size+(n-1)*lanes), claims,
		func(h []T) { EliminateLanes(h[:size], h[size:], a, g, n) }, func(h []T) { eliminateLanesGo(h[:size], h[size:], a, g, n) })

	// The risk lies after x. The inputs are the slack and the largest element.
	x, inputs := append(t.values(n*lanes), blank[T](lanes)...), blank[T](2*lanes)
	for i := range inputs {
		inputs[i] = T(t.Rand.Float64())
	}
	clear(claims)
	for l := range lanes {
		rest, first := lane(x[lanes:n*lanes], l), sumOf[T](1)
		first.AddScaled(-1, sumOf(rest...))
		claims[l] = rounded[T](first, n)
		norm, most := math.Abs(first.Value())+first.Size-1, max(1, math.Abs(first.Value()))
		for _, v := range rest {
			most = max(most, math.Abs(float64(v)))
		}
		// The error of x₀, under n²u of the greatest element, enters above and below the line.
		risk := (3*float64(inputs[l]) + 5*float64(inputs[lanes+l])*norm) / most
		claims[n*lanes+l] = within[T](sumOf(risk), float64(2*n*n+2*n+8)*Roundoff[T](), 4)
	}
	t.compare("RestoreLanes", x, claims,
		func(x []T) { RestoreLanes(x, x[n*lanes:], inputs, inputs[lanes:], 3, 5, n) },
		func(x []T) { restoreLanesGo(x, x[n*lanes:], inputs, inputs[lanes:], 3, 5, n) })
}

// cholesky multiplies out each way's factors and solutions. One lane is spoilt.
func (t trial[T]) cholesky() {
	n, lanes := t.Size("order", 1, 32), Lanes[T]()
	plain := trial[T]{Case: t.Case}
	a, b, shift, bad := blank[T](n*n*lanes), plain.values(n*lanes), make([]T, lanes), t.Rand.IntN(lanes)
	// A = uuᵀ + ridge·I, whose condition is up to 1/(16n²·roundoff).
	u, ridge := plain.values(n*lanes), max(math.Ldexp(1, -t.Size("ridge", 0, 50)), float64(16*n*n)*Roundoff[T]())
	lower[T](n, func(at, i, j, l int) {
		v := math.Tanh(float64(u[i*lanes+l])) * math.Tanh(float64(u[j*lanes+l]))
		if i == j {
			v += ridge
		}
		a[at], shift[l] = T(math.Ldexp(v, t.power/4)), T(math.Ldexp(ridge/float64(4*n+4), t.power/4)*float64(l%2))
	})
	shift[bad] = []T{T(math.NaN()), T(math.Inf(1)), a[bad]}[t.Rand.IntN(3)]

	factors, x := [2][]T{blank[T](len(a)), blank[T](len(a))}, [2][]T{slices.Clone(b), slices.Clone(b)}
	failed := [2]LaneSet{
		ShiftedCholeskyLanes(factors[0], a, shift, n),
		LaneSet(choleskyLanesGo(factors[1], a, shift, n, relativePivot[T](n), T(Tiny[T]()))),
	}
	SolveLanes(x[0], factors[0], n)
	solveLanesGo(x[1], factors[1], n)
	l := (bad + 1 + t.Rand.IntN(lanes-1)) % lanes
	for way, name := range ways {
		if failed[way] != 1<<bad {
			t.Fatalf("ShiftedCholeskyLanes %s: the lanes %b failed, want only lane %d", name, failed[way], bad)
		}
		t.checkFactor(name, lane(a, l), lane(factors[way], l), lane(x[way], l), lane(b, l), shift[l])
	}
}

// checkFactor holds LDLᵀ to n + 6 roundings of |L|D|Lᵀ|: n + 1 as usual, two for the
// reciprocal and the shift, and three in this check. The substitutions add 2n.
func (t trial[T]) checkFactor(name string, a, factor, x, b []T, shift T) {
	n := len(x)
	element := func(i, k int) float64 {
		if i == k {
			return 1
		}
		return float64(factor[i*n+k])
	}
	for i := range n {
		var image oracle.Sum
		for j := range n {
			var s oracle.Sum
			for k := range min(i, j) + 1 {
				s.AddProduct(element(i, k)/float64(factor[k*n+k]), element(j, k))
			}
			image.AddScaled(float64(x[j]), s)
			want := float64(a[max(i, j)*n+min(i, j)]) - float64(shift)
			if i == j {
				want -= float64(shift)
			}
			if !(s.Miss(want) <= rounded[T](s, n+6).tol+2*Roundoff[T]()*float64(shift)) {
				t.Fatalf("ShiftedCholeskyLanes %s: element (%d, %d) of the product is %v, want %v", name, i, j, s.Value(), want)
			}
		}
		if !(image.Miss(float64(b[i])) <= rounded[T](image, 2*n+6).tol) {
			t.Fatalf("SolveLanes %s: element %d of the product is %v, want %v", name, i, image.Value(), b[i])
		}
	}
}
