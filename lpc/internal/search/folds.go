package search

import (
	"hash/maphash"
	"math/rand/v2"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/transform"
)

// A Fold is rows to train on, and rows to score.
type Fold struct{ Train, Test []int }

const (
	fifths     = 5
	enoughHeld = 1400 // rows
	enoughRare = 30   // rows outside the largest group
)

// Folds divides a sample of about size rows into fifths, each with its share of every
// group. It holds out as many of those, in turn, as give enough rows. Groups, one
// for each row, count from 0.
func Folds[T kernel.Float](rows blas.Matrix[T], groups []int, size int, seed uint64) []Fold {
	sample := stratify(groups, size, seed)

	// The final fit meets every row. If one wild value would wreck it, the
	// trials must find that out, though they train on only some of the rows.
	var wild []int
	if rows.Rows*(fifths-1)/fifths > enoughHeld {
		wild = wildest(rows)
		sample = slices.DeleteFunc(sample, func(row int) bool { return slices.Contains(wild, row) })
	}

	return holdOut(rows, groups, sample, wild, enoughHeld)
}

// Split is [Folds] for training that is quick enough to take all the rows, and holds
// out fewer of them.
func Split[T kernel.Float](rows blas.Matrix[T], groups []int, seed uint64) []Fold {
	return holdOut(rows, groups, stratify(groups, rows.Rows, seed), nil, 500)
}

// holdOut holds out one fifth of the sample after another, until they make enough rows.
// Where nearly all are of one group, only the others tell trials apart, so it needs enough of
// those too. Every fold also trains on the wild rows.
func holdOut[T kernel.Float](rows blas.Matrix[T], groups, sample, wild []int, enough int) (folds []Fold) {
	parts, sizes := divide(rows, sample), make([]int, slices.Max(groups)+1)
	for part, held := 0, 0; part < fifths && (held < enough || held-slices.Max(sizes) < enoughRare); part++ {
		f := Fold{Train: slices.Clone(wild)}
		for i, row := range sample {
			if parts[i] == part {
				f.Test = append(f.Test, row)
				sizes[groups[row]]++
			} else {
				f.Train = append(f.Train, row)
			}
		}
		held += len(f.Test)
		if f.Test != nil {
			folds = append(folds, f)
		}
	}
	return folds
}

// stratify returns about size random rows, group by group. A rare group has at
// least a row for each fifth, if it has that many.
func stratify(groups []int, size int, seed uint64) (sample []int) {
	members := make([][]int, slices.Max(groups)+1)
	for _, row := range rand.New(rand.NewPCG(seed, 3)).Perm(len(groups)) {
		members[groups[row]] = append(members[groups[row]], row)
	}
	for _, rows := range members {
		share := int(int64(len(rows)) * int64(size) / int64(len(groups)))
		sample = append(sample, rows[:min(len(rows), max(share, fifths))]...)
	}
	return sample
}

// wildest returns the few rows that lie farthest from the mean: in all, and in
// any one column for its spread.
func wildest[T kernel.Float](rows blas.Matrix[T]) (wild []int) {
	const few = 8
	overall := sizes(rows, transform.Center(rows), func(z []T) T { return kernel.Dot(z, z) })
	oneColumn := sizes(rows, transform.Standardize(rows), func(z []T) T { return max(slices.Max(z), -slices.Min(z)) })
	for _, distance := range [][]T{overall, oneColumn} {
		for range few {
			farthest := slices.Index(distance, slices.Max(distance))
			distance[farthest] = -1
			if !slices.Contains(wild, farthest) {
				wild = append(wild, farthest)
			}
		}
	}
	return wild
}

// sizes measures each row after the last of some stages, which scales it. Any before
// would hide the wild values.
func sizes[T kernel.Float](rows blas.Matrix[T], stages []transform.Stage[T], measure func(z []T) T) []T {
	sizes, z := make([]T, rows.Rows), make([]T, rows.Cols)
	for i := range sizes {
		stages[len(stages)-1].Apply(z, rows.Row(i))
		sizes[i] = measure(z)
	}
	return sizes
}

// divide gives each row of the sample a fifth, in turn. Copies of a row share
// one, or a trial would be rewarded for learning its rows by heart.
func divide[T kernel.Float](rows blas.Matrix[T], sample []int) []int {
	parts, next := make([]int, len(sample)), 0
	if !repeatsByChance(rows, sample) {
		var hash maphash.Hash
		partOf := map[uint64]int{}
		for i, row := range sample {
			hash.Reset()
			for _, v := range rows.Row(row) {
				maphash.WriteComparable(&hash, v)
			}
			part, seen := partOf[hash.Sum64()]
			if !seen {
				part, next = next%fifths, next+1
				partOf[hash.Sum64()] = part
			}
			parts[i] = part
		}
	}
	if next < 2 { // one fifth would take all the rows
		for i := range parts {
			parts[i] = i % fifths
		}
	}
	return parts
}

// repeatsByChance reports whether the columns have so few values that a new row
// might well equal one in the sample, were they independent.
func repeatsByChance[T kernel.Float](rows blas.Matrix[T], sample []int) bool {
	n := float64(len(sample))
	expected, counts := n, map[T]float64{}
	for j := 0; j < rows.Cols && expected > 0.5; j++ {
		clear(counts)
		var pairs float64 // that are equal in this column
		for _, row := range sample {
			v := rows.Row(row)[j]
			pairs += 2 * counts[v]
			counts[v]++
		}
		expected *= pairs / (n * (n - 1))
	}
	return expected > 0.5
}
