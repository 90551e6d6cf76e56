package kernel

import "slices"

// rowProducts checks ExtendRow and MulRow.
func (t trial[T]) rowProducts() {
	dim, n := t.Size("columns", 0, SumBlock-2), MaxLanes*t.Size("groups", 0, 12)
	x, origin, differences := t.values(dim), t.values(dim), make([]T, dim)
	for k := range x {
		differences[k] = x[k] - origin[k]
	}
	claims := each(dim, func(k int) claim { return exactly(differences[k]) })
	claims[dim], claims[dim+1] = exactly(T(1)), sqDiffs(differences, make([]T, dim), 0, 1)
	t.compare("ExtendRow", blank[T](dim+2), claims, func(dst []T) { ExtendRow(dst, x, origin) }, func(dst []T) { extendRowGo(dst, x, origin) })

	x = t.values(dim + 1)
	a, stride := t.matrix(dim+1, n)
	t.compare("MulRow", blank[T](n), each(n, func(i int) claim {
		return within[T](products(x, a, i, stride), MulError[T](dim+1), dim+1)
	}), func(dst []T) { MulRow(dst, x, a, stride) }, func(dst []T) { mulRowGo(dst, x, a, stride, false) })
}

// rowSystem checks SolveRow against the lanes, which have checks of their own.
func (t trial[T]) rowSystem() {
	n, lanes := t.Size("order", 1, MaxRowOrder), Lanes[T]()
	t.power = min(max(t.power, -60), 60) // a pivot near underflow fails sooner in a row than in a lane
	t.spread = min(t.spread, 8)
	p := rowProblem[T]{m: n + t.Rand.IntN(9), n: n, diagonal: t.OneIn("diagonal", 2), linear: t.values(n * lanes), index: make([]int32, n*lanes)}
	p.table = t.values(TablePosition(p.m, 0))
	for i, anchor := range t.Rand.Perm(p.m)[:n] {
		p.index[i*lanes] = int32(anchor)
	}
	p.check(t, blank[T](n), blank[T](RowWork), T(0.02+t.Rand.Float64()/2))
}

// curves checks the search among knots.
func (t trial[T]) curves() {
	list, knots := make([]Curve[T], t.Size("curves", 1, curveGroup)), 0
	x := t.values(len(list))
	for j := range list {
		list[j] = Curve[T]{t.Rand.IntN(len(x)), slices.Sorted(slices.Values(t.values(1 + t.Rand.IntN(300))))}
		knots += len(list[j].Knots)
	}
	checkLocate(t, NewCurves(list, len(x), make([]T, knots), 1, 1), list, x, blank[T](2*len(list)), make([]int32, 2*len(list)))
}
