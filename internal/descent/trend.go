package descent

import (
	"cmp"
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/solve"
)

// Trend returns the slope of the targets along each curve, from one linear fit to all
// the curves' columns. Wild values and wild targets are clipped first.
func (in *Inputs[T]) Trend(rows blas.Matrix[T], targets []float64) []float64 {
	n := len(in.curves)
	low, span := make([]float64, n), make([]float64, n)
	for j, c := range in.curves {
		few := len(c.knots) / 100
		low[j], span[j] = c.knots[few], c.knots[len(c.knots)-1-few]-c.knots[few]
	}
	sample := blas.NewMatrix[float64](0, n+1)
	var wanted []float64
	for i := 0; i < rows.Rows; i += 1 + rows.Rows/8192 {
		for j, c := range in.curves {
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
		return slopes[:n]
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
		slopes[j] /= cmp.Or(span[j], math.Inf(1))
	}
	return slopes[:n]
}
