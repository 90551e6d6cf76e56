package train

import (
	"hash/maphash"
	"math/rand/v2"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/model/spec"
	"github.com/localcode/localcode/lpc/transform"
)

// A fold is rows to train on, and rows to score.
type fold struct{ train, test []int }

const (
	fifths = 5 // the parts that the rows are divided into
	// The rows held out that are enough for sampledFolds and for fullFolds, and those outside the largest stratum.
	enoughSampled, enoughFull, enoughRare = 1400, 500, 30
)

// fullFolds divides the rows into fifths, each with its share of every stratum. It holds
// out as many of those, in turn, as give enough rows.
func fullFolds[T kernel.Float](rows blas.Matrix[T], strata []int, seed uint64) []fold {
	return holdOut(rows, strata, stratify(strata, rows.Rows, seed), nil, enoughFull)
}

// sampledFolds is fullFolds for training that is too slow to take all the rows.
func sampledFolds[T kernel.Float](rows blas.Matrix[T], strata []int, opt spec.Options) []fold {
	const leastRows, mostRows = 4000, 20000
	values := 10_000_000 // in the sample
	if opt.Refine != nil && !*opt.Refine {
		values = 5_500_000 // the SVM solvers take longer over a row
	}
	sample := stratify(strata, min(mostRows, max(leastRows, values/rows.Cols)), opt.Seed)

	// The final fit meets every row. If one outlier would wreck it, the
	// trials must find that out, though they train on only some of the rows.
	var outliers []int
	if rows.Rows*(fifths-1)/fifths > enoughSampled {
		outliers = farthestRows(rows)
		sample = slices.DeleteFunc(sample, func(row int) bool { return slices.Contains(outliers, row) })
	}
	return holdOut(rows, strata, sample, outliers, enoughSampled)
}

// holdOut holds out one fifth of the sample after another, until they make enough rows.
// Where nearly all are of one stratum, only the others tell trials apart, so it needs enough of
// those too. Every fold also trains on the outliers.
func holdOut[T kernel.Float](rows blas.Matrix[T], strata, sample, outliers []int, enough int) (folds []fold) {
	parts, sizes := divide(rows, sample), make([]int, slices.Max(strata)+1)
	for part, held := 0, 0; part < fifths && (held < enough || held-slices.Max(sizes) < enoughRare); part++ {
		f := fold{train: slices.Clone(outliers)}
		for i, row := range sample {
			if parts[i] == part {
				f.test = append(f.test, row)
				sizes[strata[row]]++
			} else {
				f.train = append(f.train, row)
			}
		}
		held += len(f.test)
		if f.test != nil {
			folds = append(folds, f)
		}
	}
	return folds
}

// stratify returns about size random rows, stratum by stratum. A rare stratum has at
// least a row for each fifth, if it has that many.
func stratify(strata []int, size int, seed uint64) (sample []int) {
	members := make([][]int, slices.Max(strata)+1)
	for _, row := range rand.New(rand.NewPCG(seed, 3)).Perm(len(strata)) {
		members[strata[row]] = append(members[strata[row]], row)
	}
	for _, rows := range members {
		share := int(int64(len(rows)) * int64(size) / int64(len(strata)))
		sample = append(sample, rows[:min(len(rows), max(share, fifths))]...)
	}
	return sample
}

// farthestRows returns the few rows that lie farthest from the mean: in all, and in
// any one column for its spread.
func farthestRows[T kernel.Float](rows blas.Matrix[T]) (chosen []int) {
	const few = 8
	distances, z := make([]T, rows.Rows), make([]T, rows.Cols)
	choose := func(scaling []transform.Stage[T], distance func() T) {
		for i := range distances {
			scaling[len(scaling)-1].Apply(z, rows.Row(i)) // any stage before it would hide the outliers
			distances[i] = distance()
		}
		for range few {
			farthest := slices.Index(distances, slices.Max(distances))
			distances[farthest] = -1
			if !slices.Contains(chosen, farthest) {
				chosen = append(chosen, farthest)
			}
		}
	}
	choose(transform.Center(rows), func() T { return kernel.Dot(z, z) })
	choose(transform.Standardize(rows), func() T { return max(slices.Max(z), -slices.Min(z)) })
	return chosen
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
