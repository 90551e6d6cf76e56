package scheme

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/internal/engine"
)

// newOrthogonal returns OCC. An anchor is a singular vector times its singular
// value, so x·v/‖v‖² is the term of eq. 17. A zero anchor gets no weight.
func newOrthogonal[T kernel.Float](anchors blas.Matrix[T]) *engine.Coder[T] {
	duals, lengths := blas.Convert[float64](anchors), make([]float64, anchors.Rows)
	shortest := math.Inf(1)
	for i := range lengths {
		lengths[i] = floats.Norm(duals.Row(i), 2)
		if lengths[i] > 0 {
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
	rounded, origin := blas.Convert[T](duals), make([]T, anchors.Cols)
	return &engine.Coder[T]{Anchors: anchors.Clone(), NewEncoder: func() engine.Encoder[T] {
		lanes := kernel.Lanes[T]()
		return engine.NewProductEncoder(rounded, origin, &orthogonal[T]{
			exact: engine.NewRow64[T](duals), total: total,
			zero: make([]T, anchors.Rows), factor: make([]T, lanes), sqLength: make([]T, lanes),
		})
	}}
}

type orthogonal[T kernel.Float] struct {
	exact                  *engine.Row64[T] // on the duals
	total                  float64          // of their lengths
	zero, factor, sqLength []T
}

func (o *orthogonal[T]) Weigh(products, sqNorms []T, relative float64) (doubtful simd.LaneSet) {
	special.NormalizeLanes(products, o.factor, len(o.zero))
	kernel.SqDistPanel(o.sqLength, o.zero, products)
	underflow := float64(len(o.exact.X)) * fp.Tiny[T]()
	tolerance := engine.Tolerance[T]() - special.NormalizeError[T](len(o.zero))
	for l, sqNorm := range sqNorms {
		// A term's error is at most slack times its dual's length. It reaches a
		// weight directly, and through the sum.
		slack, factor := (relative+2*fp.Roundoff[T]())*math.Sqrt(float64(sqNorm)+underflow), float64(o.factor[l])
		bound := slack * factor * (1 + o.total*math.Sqrt(float64(o.sqLength[l])))
		if safe := bound <= tolerance && factor >= fp.Tiny[T](); !safe {
			doubtful |= 1 << l
		}
	}
	return doubtful
}

func (o *orthogonal[T]) Redo(weight, x []T, row int) error {
	if err := o.exact.Load(x, row); err != nil {
		return err
	}
	kernel.Normalize(o.exact.X)
	code := o.exact.Dots()
	if sum := floats.Norm(code, 1); sum > o.total*simd.SqDistError[float64](len(x)) {
		floats.Scale(1/sum, code)
	} else {
		clear(code) // the projections are rounding error alone
	}
	return engine.Narrow(weight, code, row)
}
