package kmeans

import (
	"context"
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
)

// A ward finds the cheapest merge by Ward's criterion. Merging clusters of m and
// n rows, whose means lie d apart, adds d²·mn/(m + n) to the inertia.
type ward[T kernel.Float] struct {
	centers blas.Matrix[T]
	sizes   []int     // or absorbed
	partner []int     // of each cluster
	cost    []float64 // of a merge with it
	buffer  distanceBuffer[T]
}

// absorbed is the size of a cluster that has been merged into another.
const absorbed = -1

func newWard[T kernel.Float](ctx context.Context, centers blas.Matrix[T], sizes []int) (*ward[T], error) {
	k := centers.Rows
	w := &ward[T]{centers.Clone(), sizes, make([]int, k), make([]float64, k), newDistanceBuffer[T](k)}
	for a := 0; a < k && ctx.Err() == nil; a++ {
		w.findPartner(a)
	}
	return w, ctx.Err()
}

func (w *ward[T]) findPartner(a int) {
	if w.partner[a], w.cost[a] = none, math.Inf(1); w.sizes[a] == absorbed {
		return
	}
	for b, sqDist := range w.buffer.sqDists(w.centers.Row(a), w.centers) {
		m, n := float64(w.sizes[a]), float64(w.sizes[b])
		if cost := sqDist * (m * n / max(m+n, 1)); cost < w.cost[a] && b != a && n != absorbed {
			w.partner[a], w.cost[a] = b, cost
		}
	}
}

// cheapest returns the pair whose merge costs the least, the larger first. With one cluster the cost is infinite.
func (w *ward[T]) cheapest() (keep, free int, cost float64) {
	cost = slices.Min(w.cost)
	keep = slices.Index(w.cost, cost)
	if free = w.partner[keep]; free != none && w.sizes[free] > w.sizes[keep] {
		keep, free = free, keep
	}
	return keep, free, cost
}

// replace merges one cluster into another, and starts it again from a centre, unless its new size is absorbed.
func (w *ward[T]) replace(keep, free int, center []T, size int) {
	w.sizes[keep] += w.sizes[free]
	share, merged := float64(w.sizes[free])/float64(max(w.sizes[keep], 1)), w.centers.Row(keep)
	for j, v := range w.centers.Row(free) {
		merged[j] = T(float64(merged[j]) + share*(float64(v)-float64(merged[j])))
	}
	copy(w.centers.Row(free), center)
	w.sizes[free] = size
	for a, b := range w.partner {
		if a == keep || a == free || b == keep || b == free {
			w.findPartner(a)
		}
	}
}

// mergeDown makes the cheapest merges until k clusters are left, and returns their centres.
func mergeDown[T kernel.Float](ctx context.Context, centers blas.Matrix[T], sizes []int,
	k int) (blas.Matrix[T], error) {
	w, err := newWard(ctx, centers, sizes)
	for n := centers.Rows; n > k && err == nil; n, err = n-1, ctx.Err() {
		keep, free, _ := w.cheapest()
		w.replace(keep, free, nil, absorbed)
	}
	var left []int
	for cluster, size := range w.sizes {
		if size != absorbed {
			left = append(left, cluster)
		}
	}
	return w.centers.Select(left), err
}
