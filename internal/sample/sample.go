// Package sample chooses rows: all of them, in a random order, or a few on which to estimate a statistic.
package sample

import "math/rand/v2"

// Indices returns, in ascending order, size of the indices below n, or all of them if they are no more.
// It cuts them into equal strata and draws one from each. Every index has the same chance, so that
// neither sorted rows nor rows in a repeating order can bias it. The seed is fixed.
//
// An index may straddle two strata. If the first has not drawn it, the second does so with the chance that
// makes up its share. That is Deville's systematic sampling.
func Indices(n, size int) []int {
	chosen := make([]int, min(n, size))
	rng := rand.New(rand.NewPCG(uint64(n), uint64(size)))
	stratum, index := int64(n), int64(len(chosen)) // their widths
	for i := range chosen {
		start := int64(i) * stratum
		before := start % index // the part of the straddling index in the stratum before
		after := (index - before) % index
		chosen[i] = int(start / index)
		if after == 0 || chosen[i-1] == chosen[i] || rng.Int64N(stratum-before) >= after {
			chosen[i] = int((start + after + rng.Int64N(stratum-after)) / index)
		}
	}
	return chosen
}

// Of returns the elements at [Indices].
func Of[E any](all []E, size int) []E { return Pick(all, Indices(len(all), size)) }

// Pick returns the elements at the given indices.
func Pick[E any](all []E, indices []int) []E {
	some := make([]E, len(indices))
	for n, i := range indices {
		some[n] = all[i]
	}
	return some
}

// All returns the indices 0, 1, …, n−1.
func All[I int | int32](n int) []I {
	indices := make([]I, n)
	for i := range indices {
		indices[i] = I(i)
	}
	return indices
}

// Shuffle puts indices in a random order.
func Shuffle(indices []int32, rng *rand.Rand) {
	rng.Shuffle(len(indices), func(a, b int) { indices[a], indices[b] = indices[b], indices[a] })
}
