package kmeans

import (
	"context"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/kernel"
)

// updateMinSqDists lowers each row's squared distance to that from the nearest of some new centres.
func updateMinSqDists[T kernel.Float](ctx context.Context, sqDists []float64, rows, centers blas.Matrix[T],
	workers int) error {
	size := min(max(16, (1<<16)/rows.Cols), 4096) // enough work to repay a goroutine
	if centers.Rows == 1 {
		return parallel.EachBlock(ctx, rows.Rows, size, workers, func() func(lo, hi int) error {
			buffer := newDistanceBuffer[T](size)
			return func(lo, hi int) error {
				for i, sqDist := range buffer.sqDists(centers.Row(0), rows.Slice(lo, hi)) {
					sqDists[lo+i] = min(sqDists[lo+i], sqDist)
				}
				return nil
			}
		})
	}
	nearest := make([]int32, rows.Rows)
	if err := assign(ctx, nearest, rows, centers, workers); err != nil {
		return err
	}
	return parallel.For(ctx, rows.Rows, size, workers, func(lo, hi int) error {
		for i := lo; i < hi; i++ {
			sqDists[i] = min(sqDists[i], sqDist(rows.Row(i), centers.Row(int(nearest[i]))))
		}
		return nil
	})
}

// sqDist returns a squared distance with the precision of T and the range of float64.
func sqDist[T kernel.Float](x, y []T) float64 {
	if sum := float64(kernel.SqDist(x, y)); inRange[T](sum) {
		return sum
	}
	return kernel.SqDist64(x, y)
}

// A distanceBuffer measures the squared distances from a row to as many centres as it has room for.
type distanceBuffer[T kernel.Float] struct {
	rounded []T
	results []float64
}

func newDistanceBuffer[T kernel.Float](room int) distanceBuffer[T] {
	return distanceBuffer[T]{make([]T, room), make([]float64, room)}
}

// sqDists returns the distances, which last until the next call.
func (r distanceBuffer[T]) sqDists(row []T, centers blas.Matrix[T]) []float64 {
	rounded, results := r.rounded[:centers.Rows], r.results[:centers.Rows]
	kernel.SqDistRows(rounded, row, centers.Data, centers.Stride)
	for c, v := range rounded {
		if results[c] = float64(v); !inRange[T](results[c]) {
			results[c] = kernel.SqDist64(row, centers.Row(c))
		}
	}
	return results
}

// inRange reports whether a sum of squares in T has neither underflowed nor overflowed.
func inRange[T kernel.Float](sum float64) bool { return fp.Tiny[T]() <= sum && sum <= fp.Huge[T]() }
