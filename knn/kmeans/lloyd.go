package kmeans

import (
	"context"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn"
)

// A clustering is the state of Lloyd's iteration.
type clustering[T kernel.Float] struct {
	rows, centers blas.Matrix[T]
	cluster       []int32             // of each row
	means         []mean[T]           // of each cluster
	bounded       *boundedAssigner[T] // nil where it would not pay
	workers       int
}

func newClustering[T kernel.Float](rows, centers blas.Matrix[T], opt Options) *clustering[T] {
	return &clustering[T]{
		rows:    rows,
		centers: centers,
		cluster: make([]int32, rows.Rows),
		means:   newMeans[T](centers.Rows, rows.Cols),
		workers: parallel.Workers(opt.Workers),
	}
}

// lloyd moves the centres until no row changes cluster or the iterations run out,
// and reports whether it was the former.
func lloyd[T kernel.Float](ctx context.Context, centers, rows blas.Matrix[T], opt Options) (converged bool, err error) {
	c := newClustering(rows, centers, opt)
	if boundsPay[T](centers.Rows, rows.Cols) {
		c.bounded = newBoundedAssigner(rows, centers)
	}
	previous := slices.Repeat([]int32{-1}, rows.Rows)
	for iteration := range opt.Iterations {
		if err := c.assign(ctx); err != nil {
			return false, err
		}
		if err := c.fillEmptyClusters(ctx); err != nil {
			return false, err
		}
		changed := c.changedClusters(previous)
		if !slices.Contains(changed, true) {
			return true, nil
		}
		if err := c.updateCenters(ctx, changed); err != nil {
			return false, err
		}
		copy(previous, c.cluster)
		opt.report(seedingSteps + iteration + 1)
	}
	return false, nil
}

// assign puts each row in the cluster of its nearest centre.
func (c *clustering[T]) assign(ctx context.Context) error {
	if c.bounded != nil {
		return c.bounded.assign(ctx, c.cluster, c.centers, c.workers)
	}
	index, err := knn.New(c.centers, 1)
	if err != nil {
		return err
	}
	const size = 128 // rows at a time: whole tiles
	return parallel.EachBlock(ctx, c.rows.Rows, size, c.workers, func() func(lo, hi int) error {
		nearest, _ := index.NewNeighbors(size, 1) // both are positive
		return func(lo, hi int) error {
			err := index.Rank(nearest, c.rows.Slice(lo, hi))
			copy(c.cluster[lo:hi], nearest.Index)
			return err
		}
	})
}

// sqDist returns the squared distance from a row to its centre.
func (c *clustering[T]) sqDist(i int) float64 {
	return kernel.SqDist64(c.rows.Row(i), c.centers.Row(int(c.cluster[i])))
}

func (c *clustering[T]) sizes() []int {
	sizes := make([]int, c.centers.Rows)
	for _, cluster := range c.cluster {
		sizes[cluster]++
	}
	return sizes
}

// fillEmptyClusters gives each empty cluster the row that the centres serve worst.
func (c *clustering[T]) fillEmptyClusters(ctx context.Context) error {
	sizes := c.sizes()
	if !slices.Contains(sizes, 0) {
		return nil
	}
	sqDists := make([]float64, c.rows.Rows)
	for i := range sqDists {
		sqDists[i] = c.sqDist(i)
	}
	for empty, size := range sizes {
		if size > 0 {
			continue
		}
		worst, farthest := -1, 0.0
		for i, sqDist := range sqDists {
			if sqDist > farthest && sizes[c.cluster[i]] > 1 {
				worst, farthest = i, sqDist
			}
		}
		if worst < 0 {
			return nil
		}
		sizes[c.cluster[worst]]--
		c.cluster[worst], sizes[empty] = int32(empty), 1
		if err := updateMinSqDists(ctx, sqDists, c.rows, c.rows.Row(worst), c.workers); err != nil {
			return err
		}
	}
	return nil
}

// changedClusters reports which clusters have gained or lost a row. In previous, −1
// stands for no cluster.
func (c *clustering[T]) changedClusters(previous []int32) []bool {
	changed := make([]bool, c.centers.Rows)
	for i, was := range previous {
		if now := c.cluster[i]; now != was {
			changed[now] = true
			if was >= 0 {
				changed[was] = true
			}
		}
	}
	return changed
}

// updateCenters sets the centre of each cluster that has changed to its mean. A worker
// takes a range of clusters, and reads their rows in the order of memory, which
// is twice as fast as one cluster after another.
func (c *clustering[T]) updateCenters(ctx context.Context, changed []bool) error {
	size := (len(changed)-1)/c.workers + 1
	return parallel.EachBlock(ctx, len(changed), size, c.workers, func() func(lo, hi int) error {
		scratch := make([]T, c.rows.Cols)
		return func(lo, hi int) error {
			queue := make([]int32, 0, len(c.cluster)/c.workers)
			for i, cluster := range c.cluster {
				if lo <= int(cluster) && int(cluster) < hi && changed[cluster] {
					queue = append(queue, int32(i))
				}
			}
			for n, i := range queue {
				if n%1024 == 0 && ctx.Err() != nil {
					return ctx.Err()
				}
				prefetch(c.rows, queue[n:])
				c.means[c.cluster[i]].add(c.rows.Row(int(i)), scratch)
			}
			for cluster := lo; cluster < hi; cluster++ {
				c.means[cluster].take(c.centers.Row(cluster))
			}
			return nil
		}
	})
}

// prefetch asks for a row that a loop over the queue will soon reach.
func prefetch[T kernel.Float](rows blas.Matrix[T], queue []int32) {
	const ahead = 2
	if len(queue) > ahead {
		special.Prefetch(rows.Row(int(queue[ahead])))
	}
}
