package train

import (
	"context"
	"encoding/binary"
	"hash/maphash"
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/model/spec"
)

// copies tells which of some rows repeat others. Each goes by its place among them.
type copies struct {
	equal    []int // the first row with the same values, in the columns that are used
	original []int // the first that also has the same label or target, and group
	counts   []int // of the rows whose first equal this is
	distinct int   // the rows that are their own first equal

	byChance  bool // new rows might well equal these
	tabulated bool // rows repeat, but at most once with each of a few labels or targets
}

// checkEvery is the number of rows between looks at a context.
const checkEvery = 4096

func findCopies[T kernel.Float](ctx context.Context, d spec.Data[T], rows []int) (copies, error) {
	columns := slices.DeleteFunc(sample.All[int](d.Rows.Cols), func(j int) bool {
		return j < len(d.Schema.Types) && d.Schema.Kind(j) == column.LeftOut
	})
	n, seed, values := len(rows), maphash.MakeSeed(), make([]byte, 8*len(columns))
	c := copies{equal: make([]int, n), original: sample.All[int](n), counts: make([]int, n)}
	byHash := make(map[uint64]int, n)
	for i, row := range rows {
		if i%checkEvery == 0 && ctx.Err() != nil {
			return c, ctx.Err()
		}
		x := d.Rows.Row(row)
		for k, j := range columns {
			binary.LittleEndian.PutUint64(values[8*k:], bitsOf(x[j]))
		}
		c.equal[i] = first(byHash, maphash.Bytes(seed, values), i)
		c.counts[c.equal[i]]++
	}
	type record struct {
		equal        int
		label, group string
		target       float64
	}
	records, outcomes, repeats := map[record]int{}, map[record]bool{}, 0
	for i, row := range rows {
		if i%checkEvery == 0 && ctx.Err() != nil {
			return c, ctx.Err()
		}
		if c.counts[c.equal[i]] > 1 {
			r := record{c.equal[i], at(d.Labels, row), at(d.Groups, row), at(d.Targets, row)}
			c.original[i], outcomes[record{label: r.label, target: r.target}] = first(records, r, i), true
			repeats++
		}
	}
	c.distinct = len(byHash)
	c.byChance = (repeats > 0 || d.Weights != nil) && repeatsByChance(d.Rows, rows, columns)
	c.tabulated = len(records) == repeats && 2*len(outcomes) < repeats
	return c, nil
}

// first returns the first place at which a key was met, which may be this one.
func first[K comparable](places map[K]int, key K, place int) int {
	if earlier, seen := places[key]; seen {
		return earlier
	}
	places[key] = place
	return place
}

// bitsOf is the same for equal values, and for two gaps.
func bitsOf[T kernel.Float](v T) uint64 { return math.Float64bits(float64(v) + 0) }

// common reports whether a row makes up a fiftieth of them all, and twenty times its share, as one of zeros may.
func (c copies) common(i int) bool {
	share := float64(c.counts[c.equal[i]]) / float64(len(c.equal))
	return share > max(0.02, 20/float64(c.distinct))
}

// observation returns the weight of one, if the weights count observations: in a table of counts, or where they
// are whole numbers from 1 up. Otherwise it is infinite, since to split a survey's weights would test on rows learnt.
func (c copies) observation(weights []float64) float64 {
	least, fractional := slices.Min(weights), func(w float64) bool { return w != math.Trunc(w) }
	if counts := c.tabulated || least == 1 && !slices.ContainsFunc(weights, fractional); !counts || !c.byChance {
		return math.Inf(1)
	}
	const enough = 20000 // observations
	return max(min(least, 1), fp.Sum(weights)/enough)
}

// repeatsByChance reports whether the columns have so few values that a new row
// might well equal one of the given rows, were the columns independent.
func repeatsByChance[T kernel.Float](all blas.Matrix[T], rows, columns []int) bool {
	expected, some := float64(len(rows)), sample.Of(rows, sampleRows)
	n, counts := float64(len(some)), map[uint64]float64{}
	for _, j := range columns {
		clear(counts)
		var pairs float64 // that are equal in this column
		for _, row := range some {
			v := bitsOf(all.Row(row)[j])
			pairs += 2 * counts[v]
			counts[v]++
		}
		if expected *= pairs / (n * (n - 1)); !(expected > 0.5) {
			return false
		}
	}
	return true
}
