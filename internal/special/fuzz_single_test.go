package special

import (
	"slices"

	"github.com/localcode/localcode/internal/kerneltest"
	"github.com/localcode/localcode/internal/simd"
)

// extendedRow checks ExtendRow.
func (t trial[T]) extendedRow() {
	dim := t.Size("columns", 0, simd.SumBlock-2)
	x, origin, differences := t.Values(dim), t.Values(dim), make([]T, dim)
	for k := range x {
		differences[k] = x[k] - origin[k]
	}
	claims := kerneltest.Each(dim, func(k int) kerneltest.Claim { return kerneltest.Exactly(differences[k]) })
	claims[dim], claims[dim+1] = kerneltest.Exactly(T(1)), kerneltest.SqDiffs(differences, make([]T, dim), 0, 1)
	t.Compare("ExtendRow", kerneltest.NaNs[T](dim+2), claims, func(dst []T) { ExtendRow(dst, x, origin) },
		func(dst []T) { extendRowGo(dst, x, origin) })
}

// rowSystem checks SolveRow against the lanes, which have checks of their own.
func (t trial[T]) rowSystem() {
	n, lanes := t.Size("order", 1, MaxRowOrder), simd.Lanes[T]()
	t.Power = min(max(t.Power, -60), 60) // a pivot near underflow fails sooner in a row than in a lane
	t.Spread = min(t.Spread, 8)
	p := rowProblem[T]{m: n + t.Rand.IntN(9), n: n, diagonal: t.OneIn("diagonal", 2), linear: t.Values(n * lanes), index: make([]int32, n*lanes)}
	p.table = t.Values(TablePosition(p.m, 0))
	for i, anchor := range t.Rand.Perm(p.m)[:n] {
		p.index[i*lanes] = int32(anchor)
	}
	p.check(t, kerneltest.NaNs[T](n), kerneltest.NaNs[T](RowWork), T(0.02+t.Rand.Float64()/2))
}

// curves checks the search among knots.
func (t trial[T]) curves() {
	list := make([]curve[T], t.Size("curves", 1, MaxCurves))
	x := t.Values(len(list))
	for j := range list {
		list[j] = curve[T]{t.Rand.IntN(len(x)), slices.Sorted(slices.Values(t.Values(1 + t.Rand.IntN(300))))}
	}
	checkLocate(t, knotsOf(list), list, x, kerneltest.NaNs[T](2*len(list)), make([]int32, 2*len(list)))
}
