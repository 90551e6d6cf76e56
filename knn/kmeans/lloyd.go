package kmeans

import (
	"context"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// none stands for no cluster.
const none = -1

// A clustering is the state of Lloyd's iteration.
type clustering[T kernel.Float] struct {
	rows, centers blas.Matrix[T]
	cluster       []int32             // of each row
	summed        []int32             // the cluster whose mean holds each row, or none
	means         []mean[T]           // of each cluster
	panels        []T                 // the rows in lanes, or nil where keeping them would not pay
	bounded       *boundedAssigner[T] // likewise
	workers       int
}

func newClustering[T kernel.Float](rows, centers blas.Matrix[T], opt Options) *clustering[T] {
	return &clustering[T]{
		rows:    rows,
		centers: centers,
		cluster: make([]int32, rows.Rows),
		summed:  slices.Repeat([]int32{none}, rows.Rows),
		means:   newMeans[T](centers.Rows, rows.Cols),
		workers: parallel.Workers(opt.Workers),
	}
}

// manyIterations are enough to repay what is set up for them.
const manyIterations = 12

// lloyd moves the centres until no row changes cluster or the iterations run out,
// and reports whether it was the former.
func (c *clustering[T]) lloyd(ctx context.Context, opt Options) (converged bool, err error) {
	switch {
	case lanesPay[T](c.centers.Rows, c.rows.Cols):
		if opt.Iterations >= manyIterations {
			c.panels = pack(nil, c.rows)
		}
	case boundsPay(c.rows, c.centers.Rows, opt.Iterations):
		c.bounded = newBoundedAssigner(c.rows, c.centers)
	}
	for iteration := range opt.Iterations {
		if err := c.assign(ctx); err != nil {
			return false, err
		}
		if err := c.fillEmptyClusters(ctx); err != nil {
			return false, err
		}
		if slices.Equal(c.cluster, c.summed) {
			return true, nil
		}
		if err := c.updateCenters(ctx); err != nil {
			return false, err
		}
		opt.report(seedingSteps + iteration + 1)
	}
	return false, nil
}

// assign puts each row in the cluster of its nearest centre.
func (c *clustering[T]) assign(ctx context.Context) error {
	switch {
	case c.panels != nil:
		return assignInLanes(ctx, c.cluster, c.rows, c.panels, c.centers, c.workers)
	case c.bounded != nil:
		return c.bounded.assign(ctx, c.cluster, c.centers, c.workers)
	}
	return assign(ctx, c.cluster, c.rows, c.centers, c.workers)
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
		if err := updateMinSqDists(ctx, sqDists, c.rows, c.rows.Slice(worst, worst+1), c.workers); err != nil {
			return err
		}
	}
	return nil
}

// updateCenters sets the centre of each cluster to its mean. It reads only the rows that have
// changed cluster, and then those of any mean that has lost its accuracy.
func (c *clustering[T]) updateCenters(ctx context.Context) error {
	if err := c.moveRows(ctx); err != nil {
		return err
	}
	return c.storeMeans(ctx, (*mean[T]).accurate)
}

// settle runs Lloyd's iteration for a result. A row that has left a mean may have swamped a narrow
// column, which [mean.accurate] cannot see. So it ends with the sums of only those that stayed.
func (c *clustering[T]) settle(ctx context.Context, opt Options) (converged bool, err error) {
	if converged, err = c.lloyd(ctx, opt); err != nil {
		return false, err
	}
	return converged, c.storeMeans(ctx, func(*mean[T]) bool { return false })
}

// storeMeans sets the centres, after summing afresh each mean that is not good enough.
func (c *clustering[T]) storeMeans(ctx context.Context, good func(*mean[T]) bool) error {
	afresh := make([]bool, len(c.means))
	for cluster := range c.means {
		if m := &c.means[cluster]; m.count > 0 && !good(m) {
			m.count, afresh[cluster] = 0, true
		}
	}
	if slices.Contains(afresh, true) {
		for i, cluster := range c.summed {
			if afresh[cluster] {
				c.summed[i] = none
			}
		}
		if err := c.moveRows(ctx); err != nil {
			return err
		}
	}
	for cluster := range c.means {
		c.means[cluster].store(c.centers.Row(cluster))
	}
	return nil
}

// moveRows takes each row from the mean that holds it to that of its cluster. A worker
// has a range of clusters, and reads their rows in the order of memory.
func (c *clustering[T]) moveRows(ctx context.Context) error {
	size := (len(c.means)-1)/c.workers + 1
	err := parallel.For(ctx, len(c.means), size, c.workers, func(lo, hi int) error {
		own := func(cluster int32) bool { return lo <= int(cluster) && int(cluster) < hi }
		var room [1024]int32
		for first := 0; first < len(c.cluster) && ctx.Err() == nil; first += len(room) {
			queue, summed := room[:0], c.summed[first:min(first+len(room), len(c.summed))]
			for n, to := range c.cluster[first:][:len(summed)] {
				if from := summed[n]; from != to && (own(from) || own(to)) {
					queue = append(queue, int32(first+n))
				}
			}
			for n, i := range queue {
				prefetch(c.rows, queue[n:])
				if from := c.summed[i]; own(from) {
					c.means[from].add(c.rows.Row(int(i)), -1)
				}
				if to := c.cluster[i]; own(to) {
					c.means[to].add(c.rows.Row(int(i)), 1)
				}
			}
		}
		return ctx.Err()
	})
	copy(c.summed, c.cluster)
	return err
}

// prefetch asks for a row that a loop over the queue will soon reach.
func prefetch[T kernel.Float](rows blas.Matrix[T], queue []int32) {
	const ahead = 2
	if len(queue) > ahead && rows.Cols > 16 {
		special.Prefetch(rows.Row(int(queue[ahead])))
	}
}
