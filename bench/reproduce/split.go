package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// A share is how much of each class to train on: a fraction if it is below 1,
// and otherwise a number of rows.
type share float64

// of returns the training rows of a class of n. It leaves one to test on,
// unless that is the only one.
func (s share) of(n int) int {
	rows := float64(s)
	if s < 1 {
		rows = math.Round(rows * float64(n))
	}
	return min(n, max(1, int(min(rows, float64(n-1)))))
}

func (s share) String() string {
	if s < 1 {
		return fmt.Sprintf("%.3g%% of each class", 100*float64(s))
	}
	return fmt.Sprintf("%g rows of each class", float64(s))
}

// shuffledClasses returns the rows of each class, in random order.
func shuffledClasses(ex examples, seed uint64) [][]int {
	classes := make([][]int, countClasses(ex))
	for _, i := range rand.New(rand.NewPCG(seed, 0)).Perm(len(ex.Labels)) {
		classes[ex.Labels[i]] = append(classes[ex.Labels[i]], i)
	}
	return classes
}

// splitByClass draws a share of each class for training, and leaves the rest.
func splitByClass(ex examples, s share, seed uint64) (train, test examples) {
	var drawn, left []int
	for _, rows := range shuffledClasses(ex, seed) {
		n := s.of(len(rows))
		drawn, left = append(drawn, rows[:n]...), append(left, rows[n:]...)
	}
	return pick(ex, drawn), pick(ex, left)
}

// subsample returns about n of the examples, with the classes in proportion.
func subsample(ex examples, n int, seed uint64) examples {
	if len(ex.Labels) <= n {
		return ex
	}
	sample, _ := splitByClass(ex, share(n)/share(len(ex.Labels)), seed)
	return sample
}

// fold deals each class round into a number of parts, and holds out one part.
func fold(ex examples, part, parts int, seed uint64) (train, heldOut examples) {
	var kept, held []int
	for n, i := range slices.Concat(shuffledClasses(ex, seed)...) {
		if n%parts == part {
			held = append(held, i)
		} else {
			kept = append(kept, i)
		}
	}
	return pick(ex, kept), pick(ex, held)
}

// pick copies the given examples, in their original order.
func pick(ex examples, rows []int) examples {
	slices.Sort(rows)
	labels := make([]int, len(rows))
	for n, i := range rows {
		labels[n] = ex.Labels[i]
	}
	return examples{Rows: ex.Rows.Select(rows), Labels: labels}
}
