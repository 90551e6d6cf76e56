package lpcsolve

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/encode"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/internal/panel"
)

// An affine is full LPC. Its system's matrix does not depend on the row, so
// it is factored once, and γ = P(x − o) + q with o the middle of the anchors.
type affine[T kernel.Float] struct {
	origin     []T
	precise    blas.Matrix[float64] // (P q)
	rounded    blas.Matrix[T]       // the same in T
	maxP, maxQ float64              // the longest row of P, and ‖q‖∞
}

func newAffine[T kernel.Float](ctx context.Context, o Objective[T]) (*encode.Frame[T], error) {
	m, dim := o.Anchors.Rows, o.Anchors.Cols
	a := &affine[T]{origin: panel.Middle(o.Anchors), precise: blas.NewMatrix[float64](m, dim+1)}
	s := newSystem(o, m)
	if err := s.factor(ctx, encode.Sequence(m), a.origin); err != nil {
		return nil, err
	}

	for j := range dim + 1 {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if j < dim {
			for i := range s.code {
				s.code[i] = s.offsets.Row(i)[j]
			}
			s.plane.invert(s.code)
		} else {
			clear(s.code)
			s.plane.minimize(s.code)
		}
		for i, v := range s.code {
			a.precise.Row(i)[j] = v
		}
	}
	for i := range m {
		row := a.precise.Row(i)
		a.maxP, a.maxQ = max(a.maxP, floats.Norm(row[:dim], 2)), max(a.maxQ, math.Abs(row[dim]))
	}
	a.rounded = blas.Convert[T](a.precise)
	return &encode.Frame[T]{Anchors: o.Anchors, NewEncoder: a.newEncoder}, nil
}

func (a *affine[T]) newEncoder() encode.Encoder[T] {
	w := &affineWeigher[T]{
		affine: a,
		bounds: make([]float64, kernel.Lanes[T]()),
		row:    make([]float64, a.precise.Cols),
		code:   make([]float64, a.precise.Rows),
	}
	w.row[len(a.origin)] = 1
	return encode.NewProductEncoder(a.rounded, a.origin, w)
}

// An affineWeigher only checks the products, which are the weights.
type affineWeigher[T kernel.Float] struct {
	*affine[T]
	bounds    []float64 // on the error of each lane; not finite unless its row is
	row, code []float64
}

func (w *affineWeigher[T]) Weigh(_, sqNorms []T, relative float64) (doubtful kernel.LaneSet) {
	relative += 2 * kernel.Roundoff[T]() // from rounding P and x − o
	underflow := float64(len(w.origin)) * kernel.Tiny[T]()
	for l, sqNorm := range sqNorms {
		w.bounds[l] = relative * (w.maxP*math.Sqrt(float64(sqNorm)+underflow) + w.maxQ)
		if safe := w.bounds[l] <= encode.Tolerance[T]() && w.maxP <= kernel.Huge[T](); !safe {
			doubtful |= 1 << l
		}
	}
	return doubtful
}

// Mend keeps weights that are large enough for their error, and computes the
// others again in float64.
func (w *affineWeigher[T]) Mend(weight, x []T, lane, row int) error {
	if err := check.Row(x, row); err != nil {
		return err
	}
	var largest T
	for _, v := range weight {
		largest = max(largest, v, -v)
	}
	if largest := float64(largest); w.bounds[lane] <= encode.Tolerance[T]()*largest && largest <= kernel.Huge[T]() {
		return nil
	}
	subtract(w.row[:len(x)], x, w.origin)
	kernel.DotRows(w.code, w.row, w.precise.Data, w.precise.Stride)
	return encode.Narrow(weight, w.code, row)
}
