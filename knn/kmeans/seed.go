package kmeans

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
)

// seed chooses up to k distinct rows by k-means++: each with a probability
// proportional to its squared distance from those already chosen.
//
// To keep those distances up to date would take a pass over the rows for each centre. So it samples by
// rejection: it draws a row by its old distance, and accepts it with the ratio of the present one to
// that. The distribution is the same. It makes a pass only when the draws have become costly: after
// a long run of rejections, or once each must be measured against many recent centres.
func seed[T kernel.Float](ctx context.Context, rows blas.Matrix[T], k int, rng *rand.Rand,
	opt Options) (blas.Matrix[T], error) {
	centers, buffer := blas.NewMatrix[T](k, rows.Cols), newDistanceBuffer[T](k)
	copy(centers.Row(0), rows.Row(rng.IntN(rows.Rows)))
	sqDists, cumulative := slices.Repeat([]float64{math.Inf(1)}, rows.Rows), make([]float64, rows.Rows)
	maxRejected, maxRecent := 16+rows.Rows/k, 128+rows.Rows/32
	for old, chosen := 0, 1; chosen < k; {
		if err := updateMinSqDists(ctx, sqDists, rows, centers.Slice(old, chosen), opt.Workers); err != nil {
			return blas.Matrix[T]{}, err
		}
		old = chosen
		var total float64
		for i, sqDist := range sqDists {
			total += sqDist
			cumulative[i] = total
		}
		if total == 0 {
			return centers.Slice(0, chosen), nil
		}
		for rejected := 0; chosen < min(k, old+maxRecent) && rejected < maxRejected; {
			if err := ctx.Err(); err != nil {
				return blas.Matrix[T]{}, err
			}
			// A positive target passes over the rows that weigh nothing.
			i, _ := slices.BinarySearch(cumulative, max(rng.Float64()*total, math.SmallestNonzeroFloat64))
			limit, recent := rng.Float64()*sqDists[i], buffer.sqDists(rows.Row(i), centers.Slice(old, chosen))
			if slices.ContainsFunc(recent, func(sqDist float64) bool { return sqDist <= limit }) {
				rejected++
				continue
			}
			opt.report(seedingSteps * chosen / k)
			copy(centers.Row(chosen), rows.Row(i))
			chosen, rejected = chosen+1, 0
		}
	}
	return centers, nil
}
