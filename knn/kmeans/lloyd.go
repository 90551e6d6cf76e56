package kmeans

import (
	"context"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn"
)

// A clustering is the state of Lloyd's iteration.
type clustering[T kernel.Float] struct {
	rows, centers blas.Matrix[T]
	cluster       []int32 // of each row
	workers       int
}

// lloyd moves the centres until no row changes cluster or the iterations run out.
func lloyd[T kernel.Float](ctx context.Context, centers, rows blas.Matrix[T], opt Options) error {
	c := clustering[T]{rows: rows, centers: centers, cluster: make([]int32, rows.Rows), workers: opt.Workers}
	previous := make([][]int, centers.Rows)
	for iteration := range opt.Iterations {
		if err := c.assign(ctx); err != nil {
			return err
		}
		if err := c.repair(ctx); err != nil {
			return err
		}
		members := c.members()
		if slices.EqualFunc(members, previous, slices.Equal) {
			break
		}
		if err := c.move(ctx, members, previous); err != nil {
			return err
		}
		previous = members
		opt.report(seedingSteps + iteration + 1)
	}
	return nil
}

// assign puts each row in the cluster of its nearest centre.
func (c *clustering[T]) assign(ctx context.Context) error {
	index, err := knn.New(c.centers, 1)
	if err != nil {
		return err
	}
	const size = 128
	return blas.EachBlock(ctx, c.rows.Rows, size, c.workers, func() func(lo, hi int) error {
		nearest, err := index.NewNeighbors(size, 1)
		return func(lo, hi int) error {
			if err == nil {
				err = index.Rank(nearest, c.rows.Slice(lo, hi))
				copy(c.cluster[lo:hi], nearest.Index)
			}
			return err
		}
	})
}

// repair gives each empty cluster the row that the centres serve worst.
func (c *clustering[T]) repair(ctx context.Context) error {
	sizes := make([]int, c.centers.Rows)
	for _, cluster := range c.cluster {
		sizes[cluster]++
	}
	if !slices.Contains(sizes, 0) {
		return nil
	}
	gaps := make([]float64, c.rows.Rows)
	for i, cluster := range c.cluster {
		gaps[i] = kernel.SqDist64(c.rows.Row(i), c.centers.Row(int(cluster)))
	}
	for empty, size := range sizes {
		if size > 0 {
			continue
		}
		worst, widest := -1, 0.0
		for i, gap := range gaps {
			if gap > widest && sizes[c.cluster[i]] > 1 {
				worst, widest = i, gap
			}
		}
		if worst < 0 {
			return nil
		}
		sizes[c.cluster[worst]]--
		c.cluster[worst], sizes[empty] = int32(empty), 1
		if err := narrow(ctx, gaps, c.rows, c.rows.Row(worst), c.workers); err != nil {
			return err
		}
	}
	return nil
}

// members returns the rows of each cluster, in ascending order.
func (c *clustering[T]) members() [][]int {
	members := make([][]int, c.centers.Rows)
	for i, cluster := range c.cluster {
		members[cluster] = append(members[cluster], i)
	}
	return members
}

// move sets the centre of each cluster that has changed to its mean.
func (c *clustering[T]) move(ctx context.Context, members, previous [][]int) error {
	return blas.EachBlock(ctx, len(members), 1, c.workers, func() func(int, int) error {
		m := newMean[T](c.rows.Cols)
		return func(cluster, _ int) error {
			if len(members[cluster]) > 0 && !slices.Equal(members[cluster], previous[cluster]) {
				m.of(c.centers.Row(cluster), c.rows, members[cluster])
			}
			return nil
		}
	})
}

// A mean is the scratch space for averaging rows.
type mean[T kernel.Float] struct {
	offset, partial []T
	total           []float64
}

func newMean[T kernel.Float](dim int) mean[T] {
	return mean[T]{offset: make([]T, dim), partial: make([]T, dim), total: make([]float64, dim)}
}

// of sets dst to the mean of some rows. It sums their offsets from the first,
// so that a common offset costs no accuracy and equal rows give themselves:
// short runs with SIMD, and the runs in float64.
func (m mean[T]) of(dst []T, rows blas.Matrix[T], members []int) {
	const (
		run   = 32
		scale = 4 * run // a power of two that keeps the sum of a run finite
	)
	first := rows.Row(members[0])
	clear(m.total)
	for part := range slices.Chunk(members, run) {
		clear(m.partial)
		for _, i := range part {
			kernel.Rescale(m.offset, rows.Row(i), 0, 1.0/scale)
			kernel.Axpy(m.offset, -1.0/scale, first)
			kernel.Axpy(m.partial, 1, m.offset)
		}
		for j, v := range m.partial {
			m.total[j] += float64(v)
		}
	}
	for j, v := range first {
		dst[j] = T(float64(v) + m.total[j]*scale/float64(len(members)))
	}
}
