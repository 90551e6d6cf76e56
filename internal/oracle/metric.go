package oracle

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// NegativeDot returns −Σxv, summed in order.
func NegativeDot(x, v []float64) (sum float64) {
	for j := range x {
		sum -= float64(x[j] * v[j])
	}
	return sum
}

// CosineDistance returns 1 − cos θ, or 1 if a vector is zero.
func CosineDistance(x, v []float64) float64 {
	x, v = enlarged(x), enlarged(v)
	lengths := math.Sqrt(-NegativeDot(x, x)) * math.Sqrt(-NegativeDot(v, v))
	if lengths == 0 {
		return 1
	}
	return min(max(1+NegativeDot(x, v)/lengths, 0), 2)
}

// enlarged scales a vector exactly, if its squares might underflow.
func enlarged(x []float64) []float64 {
	if -NegativeDot(x, x) >= 0x1p-600 {
		return x
	}
	return floats.ScaleTo(make([]float64, len(x)), 0x1p600, x)
}

// RankBy returns the points in order of a distance from x, the lower index first among equals, and their distances.
func RankBy(distance func(x, v []float64) float64, points *mat.Dense, x []float64) (order []int32, sorted []float64) {
	for i := range points.RawMatrix().Rows {
		order, sorted = append(order, int32(i)), append(sorted, distance(x, points.RawRowView(i)))
	}
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(sorted[a], sorted[b]) })
	slices.Sort(sorted)
	return order, sorted
}
