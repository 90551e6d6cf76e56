package kmeans

import (
	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// A mean averages rows as they join and leave a cluster. It sums their offsets from the
// first in float64, so that a common offset costs no accuracy and equal rows give themselves.
type mean[T kernel.Float] struct {
	count      int
	origin     []float64
	sum        []float64 // of the offsets
	sqSum      float64   // of their squared lengths
	grossSqSum float64   // the same for every row that has joined or left
}

func newMeans[T kernel.Float](n, dim int) []mean[T] {
	means, room := make([]mean[T], n), blas.NewMatrix[float64](2*n, dim)
	for i := range means {
		means[i] = mean[T]{origin: room.Row(2 * i), sum: room.Row(2*i + 1)}
	}
	return means
}

// add includes a row if the sign is 1, and takes it out if the sign is −1.
func (m *mean[T]) add(row []T, sign int) {
	if m.count == 0 {
		for j, v := range row {
			m.origin[j], m.sum[j] = float64(v), 0
		}
		m.sqSum, m.grossSqSum = 0, 0
	}
	weight := float64(sign)
	sqLength := special.AddOffsets(m.sum, row, m.origin, weight)
	m.count, m.sqSum, m.grossSqSum = m.count+sign, m.sqSum+weight*sqLength, m.grossSqSum+sqLength
}

// accurate reports whether the rounding error, which grows with grossSqSum, is small beside the
// scatter of the rows about their mean. It is not once an outlier has left, or only equal rows remain.
func (m *mean[T]) accurate() bool {
	const most = 256 // which loses four bits of a float64
	scatter := m.sqSum - kernel.Dot(m.sum, m.sum)/float64(max(m.count, 1))
	return m.grossSqSum <= most*scatter
}

// store sets dst to the mean of the rows, if there are any.
func (m *mean[T]) store(dst []T) {
	if m.count == 0 {
		return
	}
	for j, v := range m.origin {
		dst[j] = T(v + m.sum[j]/float64(m.count))
	}
}
