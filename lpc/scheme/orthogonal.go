package scheme

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
)

// newOrthogonal returns OCC. An anchor is a singular vector times its singular
// value, so x·v/‖v‖² is the term of eq. 17. A zero anchor gets no weight.
func newOrthogonal[T kernel.Float](anchors blas.Matrix[T]) *lpc.Frame[T] {
	duals, lengths := blas.Convert[float64](anchors), make([]float64, anchors.Rows)
	shortest := math.Inf(1)
	for i := range lengths {
		if lengths[i] = floats.Norm(duals.Row(i), 2); lengths[i] > 0 {
			shortest = min(shortest, lengths[i])
		}
	}
	// The code is normalised, so the duals may be scaled for the longest to have length 1.
	var total float64
	for i, length := range lengths {
		if length > 0 {
			kernel.Normalize(duals.Row(i))
			floats.Scale(shortest/length, duals.Row(i))
			total += shortest / length
		}
	}
	product, underflow := newProduct(blas.Convert[T](duals), nil), float64(anchors.Cols)*kernel.Tiny[T]()

	return lpc.NewFrame(anchors.Clone(), lpc.Layout{Width: anchors.Rows}, func() lpc.Encoder[T] {
		e, exact := product.newEncoder(), newPrecise[T](duals)
		e.weigh = func(weight, x []T, i int, sqNorm T, relative float64) error {
			// A term's error is at most slack times its dual's length. It reaches
			// a weight directly, and through the sum.
			sum, slack := float64(kernel.AbsSum(weight)), (relative+2*kernel.Roundoff[T]())*math.Sqrt(float64(sqNorm)+underflow)
			kernel.Rescale(weight, weight, 0, T(1/sum))
			if slack*(1+total*math.Sqrt(float64(kernel.Dot(weight, weight)))) <= lpc.Tolerance[T]()*sum && sum < kernel.Huge[T]() {
				return nil
			}
			if err := exact.load(x, i); err != nil {
				return err
			}
			kernel.Normalize(exact.x)
			code := exact.values
			kernel.DotRows(code, exact.x, duals.Data, duals.Stride)
			if sum := kernel.AbsSum(code); sum > total*kernel.SqDistError[float64](len(x)) {
				floats.Scale(1/sum, code)
			} else {
				clear(code) // the projections are rounding error alone
			}
			return lpc.Narrow(weight, code, i)
		}
		return e
	})
}
