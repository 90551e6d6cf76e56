package train

import (
	"context"
	"encoding/binary"
	"hash/maphash"
	"math"
	"slices"

	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/model/spec"
)

// usedColumns returns those that the schema does not leave out.
func usedColumns[T kernel.Float](d spec.Data[T]) []int {
	return slices.DeleteFunc(sample.All[int](d.Rows.Cols), func(j int) bool {
		return j < len(d.Schema.Types) && d.Schema.Kind(j) == column.LeftOut
	})
}

// bitsOf is the same for equal values, and for two gaps.
func bitsOf[T kernel.Float](v T) uint64 { return math.Float64bits(float64(v) + 0) }

// firstEqual returns, for each of some rows, the first of them that has the same values in the columns used.
func firstEqual[T kernel.Float](ctx context.Context, d spec.Data[T], rows []int) ([]int, error) {
	columns, seed := usedColumns(d), maphash.MakeSeed()
	first, byHash, key := make([]int, len(rows)), make(map[uint64]int, len(rows)), make([]byte, 8*len(columns))
	for i, row := range rows {
		if i%4096 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		x := d.Rows.Row(row)
		for k, j := range columns {
			binary.LittleEndian.PutUint64(key[8*k:], bitsOf(x[j]))
		}
		hash := maphash.Bytes(seed, key)
		earlier, seen := byHash[hash]
		if !seen {
			earlier, byHash[hash] = row, row
		}
		first[i] = earlier
	}
	return first, nil
}

// repeatsByChance reports whether the columns have so few values that a new row
// might well equal one of the given rows, were the columns independent.
func repeatsByChance[T kernel.Float](d spec.Data[T], rows []int) bool {
	expected, some := float64(len(rows)), sample.Of(rows, sampleRows)
	n, counts := float64(len(some)), map[uint64]float64{}
	for _, j := range usedColumns(d) {
		clear(counts)
		var pairs float64 // that are equal in this column
		for _, row := range some {
			v := bitsOf(d.Rows.Row(row)[j])
			pairs += 2 * counts[v]
			counts[v]++
		}
		if expected *= pairs / (n * (n - 1)); !(expected > 0.5) {
			return false
		}
	}
	return true
}
