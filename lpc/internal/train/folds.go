package train

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
)

// A fold is rows to train on, and rows to score.
type fold struct{ train, test []int }

const (
	// The rows held out that are enough to tell trials apart, and those outside the largest stratum.
	enoughHeld, enoughRare = 500, 30
	// Likewise, those beyond which more would only cost time.
	plentyHeld, plentyRare = 20000, 2000
)

// newFolds holds out the validation rows if there are any. Otherwise it divides the examples into
// fifths, or smaller parts if they are many, and holds out one after another until they make enough rows.
func newFolds[T kernel.Float](ctx context.Context, ex examples[T], strata []int, seed uint64) ([]fold, error) {
	if all := sample.All[int](ex.Rows.Rows); ex.known < len(all) {
		return []fold{{all[:ex.known], all[ex.known:]}}, nil
	}
	byStratum := stratify(rand.New(rand.NewPCG(seed, 3)).Perm(ex.known), strata)
	order, rare := slices.Concat(byStratum...), ex.known-len(byStratum[len(byStratum)-1])
	n, units := max(5, min(ex.known/plentyHeld, rare/plentyRare)), ex.units
	if ex.Groups != nil {
		if err := checkGroups(units, byStratum, ex.Targets == nil); err != nil {
			return nil, err
		}
	} else if slices.Min(units) == slices.Max(units) {
		units = order // the rows are all alike
	}
	parts, sizes, folds := divide(ctx, order, units, n), make([]int, len(byStratum)), []fold(nil)
	for part, held := 0, 0; part < n && (held < enoughHeld || held-slices.Max(sizes) < enoughRare); part++ {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		f := fold{train: make([]int, 0, len(order))}
		for _, row := range order {
			if parts[units[row]] == part {
				f.test = append(f.test, row)
				sizes[strata[row]]++
			} else {
				f.train = append(f.train, row)
			}
		}
		if held += len(f.test); f.test != nil {
			folds = append(folds, f)
		}
	}
	return folds, nil
}

// checkGroups refuses groups so few that no trial could be judged. A class that lies in one group is
// never both learnt and tested.
func checkGroups(groups []int, byStratum [][]int, classifies bool) error {
	if slices.Min(groups) == slices.Max(groups) {
		return fmt.Errorf("%w: every row has the same one of Data.Groups, so none can be held out", lpc.ErrShape)
	}
	spread := slices.DeleteFunc(slices.Clone(byStratum), func(rows []int) bool {
		return !slices.ContainsFunc(rows, func(row int) bool { return groups[row] != groups[rows[0]] })
	})
	if classifies && len(spread) < 2 {
		return fmt.Errorf("%w: holding out Data.Groups needs two classes that each lie in several groups", lpc.ErrShape)
	}
	return nil
}

// stratify returns the rows of each stratum, from the smallest stratum to the largest.
func stratify(rows, strata []int) [][]int {
	members := make([][]int, slices.Max(strata)+1)
	for _, row := range rows {
		members[strata[row]] = append(members[strata[row]], row)
	}
	slices.SortStableFunc(members, func(a, b []int) int { return cmp.Compare(len(a), len(b)) })
	return members
}

// divide returns the part of each unit, of n parts. As their rows come up in the order, the units go
// to the part that has the fewest rows so far. So every part gets its share of every stratum. It stops if ctx ends.
func divide(ctx context.Context, order, units []int, n int) (parts []int) {
	rows, sizes := make([]int, slices.Max(units)+1), make([]int, n)
	for _, unit := range units {
		rows[unit]++
	}
	parts = slices.Repeat([]int{-1}, len(rows))
	for i, row := range order {
		if i%checkEvery == 0 && ctx.Err() != nil {
			break
		}
		if unit := units[row]; parts[unit] < 0 {
			parts[unit] = slices.Index(sizes, slices.Min(sizes))
			sizes[parts[unit]] += rows[unit]
		}
	}
	return parts
}

// thin returns about size of some rows, with its share of each stratum and at least a few.
func thin(rows, strata []int, size int) (some []int) {
	if len(rows) <= size {
		return rows
	}
	const few = 5
	for _, stratum := range stratify(rows, strata) {
		some = append(some, sample.Of(stratum, max(few, int(int64(len(stratum))*int64(size)/int64(len(rows)))))...)
	}
	return some
}
