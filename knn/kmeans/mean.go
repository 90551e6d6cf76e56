package kmeans

import (
	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
)

const (
	runLength = 32            // rows in a run, which is summed in T
	headroom  = 4 * runLength // a power of two that keeps the sum of a run finite
)

// A mean averages rows. It sums their offsets from the first, so that a common
// offset costs no accuracy and equal rows give themselves: short runs with
// SIMD, and the runs in float64.
type mean[T kernel.Float] struct {
	first, partial []T
	total          []float64
	count          int
}

func newMeans[T kernel.Float](n, dim int) []mean[T] {
	means, partials, totals := make([]mean[T], n), blas.NewMatrix[T](n, dim), blas.NewMatrix[float64](n, dim)
	for i := range means {
		means[i] = mean[T]{partial: partials.Row(i), total: totals.Row(i)}
	}
	return means
}

// add includes a row, which must not change before the mean is taken.
func (m *mean[T]) add(row, scratch []T) {
	if m.count == 0 {
		m.first = row
	}
	kernel.Rescale(scratch, row, 0, 1.0/headroom)
	kernel.Axpy(scratch, -1.0/headroom, m.first)
	kernel.Axpy(m.partial, 1, scratch)
	if m.count++; m.count%runLength == 0 {
		m.endRun()
	}
}

func (m *mean[T]) endRun() {
	total := m.total[:len(m.partial)]
	for j, v := range m.partial {
		total[j] += float64(v)
	}
	clear(m.partial)
}

// take sets dst to the mean of the rows, if there are any, and forgets them.
func (m *mean[T]) take(dst []T) {
	if m.count == 0 {
		return
	}
	m.endRun()
	for j, v := range m.first {
		dst[j] = T(float64(v) + m.total[j]*headroom/float64(m.count))
	}
	clear(m.total)
	m.count = 0
}
