package descent

import (
	"cmp"
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/solve"
)

// A Trend says how a regression goes on beyond the range of each column that a metric reads.
type Trend struct {
	curves []curve
	slopes [][2]float64 // below and above
}

// Trend finds the slope of the targets along each column, from one linear fit to them all,
// and keeps as much of it as holds at each end. Wild values and wild targets are clipped first.
func (in *Inputs[T]) Trend(rows blas.Matrix[T], targets []float64) Trend {
	t := Trend{curves: in.curves}
	for j := 0; in.curves == nil && j < rows.Cols; j++ {
		t.curves = append(t.curves, newCurve(rows, j, maxSegments))
	}
	n := len(t.curves)
	t.slopes = make([][2]float64, n)
	low, span := make([]float64, n), make([]float64, n)
	for j, c := range t.curves {
		few := len(c.knots) / 100
		if c.counts == nil { // a category has no slope
			low[j], span[j] = c.knots[few], c.knots[len(c.knots)-1-few]-c.knots[few]
		}
	}
	sample := blas.NewMatrix[float64](0, n+1)
	var wanted []float64
	for i := 0; i < rows.Rows; i += 1 + rows.Rows/8192 {
		for j, c := range t.curves {
			x := (float64(rows.Row(i)[c.column]) - low[j]) / cmp.Or(span[j], math.Inf(1))
			sample.Data = append(sample.Data, min(max(x, -2), 3)-0.5)
		}
		sample.Rows, sample.Data, wanted = sample.Rows+1, append(sample.Data, 1), append(wanted, targets[i])
	}

	gram, transposed := blas.NewMatrix[float64](n+1, n+1), blas.NewMatrix[float64](n+1, sample.Rows)
	kernel.Transpose(transposed.Data, transposed.Stride, sample.Data, sample.Stride, sample.Rows, n+1)
	blas.Mul(gram, transposed, blas.Pack(sample))
	ridge := 1e-4 * float64(sample.Rows)
	for j := range gram.Rows {
		gram.Row(j)[j] += ridge // columns that move together share their slope
	}
	slopes, step, residuals := make([]float64, n+1), make([]float64, n+1), make([]float64, sample.Rows)
	if !solve.Cholesky(gram) {
		return t
	}
	// Least squares on clipped residuals, repeated, minimises Huber's loss.
	for range 10 {
		kernel.DotRows(residuals, slopes, sample.Data, sample.Stride)
		for i := range residuals {
			Huber[float64](wanted).Gradient(residuals[i:i+1], i)
		}
		kernel.DotRows(step, residuals, transposed.Data, transposed.Stride)
		kernel.Axpy(step, ridge, slopes)
		solve.CholeskySolve(step, gram)
		kernel.Axpy(slopes, -1, step)
	}
	for j := range n {
		for end, sign := range []float64{-1, 1} {
			t.slopes[j][end] = slopeAtEnd(transposed.Row(j), residuals, slopes[j], sign) / cmp.Or(span[j], math.Inf(1))
		}
	}
	if in.curves == nil { // a straight line needs only its ends
		for j, c := range t.curves {
			t.curves[j].knots = slices.Compact([]float64{c.knots[0], c.knots[len(c.knots)-1]})
		}
	}
	return t
}

// slopeAtEnd returns a fit's slope if the outer quarter of x on one side bears it out, and
// otherwise the part of it that does. The residuals are the fit less the targets.
func slopeAtEnd(x, residuals []float64, slope, sign float64) float64 {
	edge := slices.Sorted(slices.Values(x))[int(float64(len(x)-1)*(0.5+sign/4))]
	var outer, theirs []float64
	for i, v := range x {
		if sign*(v-edge) >= 0 {
			outer, theirs = append(outer, v), append(theirs, residuals[i])
		}
	}
	mean := kernel.Sum(outer) / float64(len(outer))
	kernel.Rescale(outer, outer, mean, 1)
	kernel.Rescale(theirs, theirs, kernel.Sum(theirs)/float64(len(outer)), 1)
	spread := kernel.Dot(outer, outer)
	if spread < 1e-12 { // one value fills the quarter, and says nothing against it
		return slope
	}
	excess := kernel.Dot(outer, theirs) / spread
	kernel.Axpy(theirs, -excess, outer)
	if doubt := math.Sqrt(kernel.Dot(theirs, theirs) / float64(len(outer)) / spread); math.Abs(excess) <= 3*doubt {
		return slope
	}
	return min(max(slope-excess, min(slope, 0)), max(slope, 0))
}
