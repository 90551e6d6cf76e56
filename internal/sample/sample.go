// Package sample chooses the rows on which a statistic is estimated.
package sample

import "math/rand/v2"

// Indices returns, in ascending order, size of the indices below n, or all of them if
// they are no more. It cuts them into equal strata and draws one from each, so that
// neither sorted rows nor rows in a repeating order can bias it. The seed is fixed.
func Indices(n, size int) []int {
	chosen := make([]int, min(n, size))
	rng := rand.New(rand.NewPCG(uint64(n), uint64(size)))
	edge := func(stratum int) int { return int(int64(stratum) * int64(n) / int64(len(chosen))) }
	for i := range chosen {
		chosen[i] = edge(i) + rng.IntN(edge(i+1)-edge(i))
	}
	return chosen
}

// Of returns the elements at [Indices].
func Of[E any](all []E, size int) []E {
	some := make([]E, 0, min(len(all), size))
	for _, i := range Indices(len(all), size) {
		some = append(some, all[i])
	}
	return some
}
