package model

import (
	"hash/maphash"
	"math/rand/v2"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/kernel"
)

// A fold is rows to train on, and rows to score.
type fold struct{ train, test []int }

const (
	fifths     = 5
	enoughHeld = 1400 // rows
)

// newFolds divides a sample of the rows into fifths, each with its share of
// every class. It holds out as many of those, in turn, as give enough rows.
func newFolds[T kernel.Float](rows blas.Matrix[T], classes classes, opt Options) (folds []fold) {
	values := 10_000_000
	if opt.Refine != nil && !*opt.Refine {
		values = 5_500_000 // the SVM solvers take longer over a row
	}
	sample := stratify(classes, min(20000, max(4000, values/rows.Cols)), opt.Seed)

	// The final fit meets every row. If one wild value would wreck it, the
	// trials must find that out, though they train on only some of the rows.
	var wild []int
	if rows.Rows*(fifths-1)/fifths > enoughHeld {
		wild = wildest(rows)
		sample = slices.DeleteFunc(sample, func(row int) bool { return slices.Contains(wild, row) })
	}

	parts := divide(rows, sample)
	for part, held := 0, 0; part < fifths && held < enoughHeld; part++ {
		f := fold{train: slices.Clone(wild)}
		for i, row := range sample {
			if parts[i] == part {
				f.test = append(f.test, row)
			} else {
				f.train = append(f.train, row)
			}
		}
		if held += len(f.test); f.test != nil {
			folds = append(folds, f)
		}
	}
	return folds
}

// stratify returns about size random rows, class by class. A rare class has at
// least a row for each fifth, if it has that many.
func stratify(classes classes, size int, seed uint64) (sample []int) {
	members := make([][]int, len(classes.labels))
	for _, row := range rand.New(rand.NewPCG(seed, 3)).Perm(len(classes.of)) {
		members[classes.of[row]] = append(members[classes.of[row]], row)
	}
	for _, rows := range members {
		share := int(int64(len(rows)) * int64(size) / int64(len(classes.of)))
		sample = append(sample, rows[:min(len(rows), max(share, fifths))]...)
	}
	return sample
}

// wildest returns the few rows that lie farthest from the mean: in all, and in
// any one column for its spread.
func wildest[T kernel.Float](rows blas.Matrix[T]) (wild []int) {
	const few = 8
	mean, deviation := moments(rows)
	overall, oneColumn := make([]float64, rows.Rows), make([]float64, rows.Rows)
	weights := make([]float64, rows.Cols)
	for j, d := range deviation {
		weights[j] = 1 / max(d*d, 1e-300)
	}
	for i := range rows.Rows {
		var sum, most float64
		for j, v := range rows.Row(i) {
			sq := (float64(v) - mean[j]) * (float64(v) - mean[j])
			if sum += sq; sq*weights[j] > most {
				most = sq * weights[j]
			}
		}
		overall[i], oneColumn[i] = sum, most
	}
	for _, distance := range [][]float64{overall, oneColumn} {
		for range few {
			farthest := slices.Index(distance, slices.Max(distance))
			if distance[farthest] = -1; !slices.Contains(wild, farthest) {
				wild = append(wild, farthest)
			}
		}
	}
	return wild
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
