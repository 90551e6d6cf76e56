package lpc

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn"
)

// HeatGraph returns the graph that [NewContext] would use with the same
// arguments, for [WithGraph].
func HeatGraph[T kernel.Float](
	ctx context.Context, anchors blas.Matrix[T], workers int, options ...Option,
) (*Graph, error) {
	c, err := resolve(anchors.Rows, options)
	if err != nil {
		return nil, err
	}
	return heatGraph(ctx, anchors, c, workers)
}

// heatGraph links two anchors if either is among the k nearest to the other,
// with the weight exp(−‖vᵢ − vⱼ‖²/t).
func heatGraph[T kernel.Float](ctx context.Context, anchors blas.Matrix[T], c settings, workers int) (*Graph, error) {
	if c.graph != nil {
		return c.graph, nil
	}
	k := c.graphNeighbors
	index, err := knn.New(anchors, max(1, k+1))
	if err != nil {
		return nil, fmt.Errorf("anchors: %w", err)
	}
	chosen, err := nearestOthers(ctx, index, k, workers)
	if err != nil {
		return nil, err
	}
	sqDist := make([]float64, len(chosen))
	for n, j := range chosen {
		sqDist[n] = kernel.SqDist64(anchors.Row(n/k), anchors.Row(int(j)))
	}
	t := *cmp.Or(c.bandwidth, new(positiveMedian(sqDist)))
	var edges []Edge
	for n, j := range chosen {
		i, j := n/k, int(j)
		if i < j || !slices.Contains(chosen[j*k:][:k], int32(i)) {
			edges = append(edges, Edge{I: i, J: j, Weight: math.Exp(-sqDist[n] / t)})
		}
	}
	return NewGraph(anchors.Rows, edges, t)
}

// nearestOthers returns, for one point after another, the k nearest other points.
func nearestOthers[T kernel.Float](ctx context.Context, index knn.Index[T], k, workers int) ([]int32, error) {
	const size = simd.MaxLanes
	points := index.Points()
	chosen := make([]int32, points.Rows*k)
	err := parallel.EachBlock(ctx, points.Rows, size, workers, func() func(lo, hi int) error {
		found, _ := index.NewNeighbors(size, k+1) // Rank reports a failure
		return func(lo, hi int) error {
			err := index.Rank(found, points.Slice(lo, hi))
			for i := lo; i < hi && err == nil; i++ {
				// A point with duplicates need not come first, or at all.
				near, _ := found.Row(i - lo)
				copy(chosen[i*k:][:k], slices.DeleteFunc(near, func(j int32) bool { return int(j) == i }))
			}
			return err
		}
	})
	return chosen, err
}

// positiveMedian returns the median of the positive values, or 1 if there are none.
func positiveMedian(values []float64) float64 {
	v := slices.DeleteFunc(slices.Clone(values), func(x float64) bool { return x <= 0 })
	if len(v) == 0 {
		return 1
	}
	slices.Sort(v)
	return (v[(len(v)-1)/2] + v[len(v)/2]) / 2
}
