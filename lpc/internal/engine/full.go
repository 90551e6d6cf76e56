package engine

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/dense"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
)

// An affine is full LPC. Its system's matrix does not depend on the row, so
// it is factored once, and γ = P(x − o) + q with o the middle of the anchors.
type affine[T kernel.Float] struct {
	origin     []T
	exact      blas.Matrix[float64] // (P q)
	rounded    blas.Matrix[T]       // the same in T
	maxP, maxQ float64              // the longest row of P, and ‖q‖∞
}

func newAffine[T kernel.Float](ctx context.Context, o Objective[T]) (*Coder[T], error) {
	m, dim := o.Anchors.Rows, o.Anchors.Cols
	a := &affine[T]{origin: dense.TrimmedMean(o.Anchors), exact: blas.NewMatrix[float64](m, dim+1)}
	s := newSystem64(o, m)
	if err := s.factor(ctx, sample.All[int32](m), a.origin); err != nil {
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
			a.exact.Row(i)[j] = v
		}
	}
	for i := range m {
		row := a.exact.Row(i)
		a.maxP, a.maxQ = max(a.maxP, floats.Norm(row[:dim], 2)), max(a.maxQ, math.Abs(row[dim]))
	}
	a.rounded = blas.Convert[T](a.exact)
	return &Coder[T]{Anchors: o.Anchors, NewEncoder: a.newEncoder}, nil
}

func (a *affine[T]) newEncoder() Encoder[T] {
	w := &affineWeigher[T]{
		affine: a,
		bounds: make([]float64, kernel.Lanes[T]()),
		row:    make([]float64, a.exact.Cols),
		code:   make([]float64, a.exact.Rows),
	}
	w.row[len(a.origin)] = 1
	return NewProductEncoder(a.rounded, a.origin, w)
}

// An affineWeigher only checks the products, which are the weights.
type affineWeigher[T kernel.Float] struct {
	*affine[T]
	bounds    []float64 // on the error of each lane; not finite unless its row is
	row, code []float64
}

func (w *affineWeigher[T]) Weigh(_, sqNorms []T, relative float64) (doubtful simd.LaneSet) {
	relative += 2 * fp.Roundoff[T]() // from rounding P and x − o
	underflow := float64(len(w.origin)) * fp.Tiny[T]()
	for l, sqNorm := range sqNorms {
		w.bounds[l] = relative * (w.maxP*math.Sqrt(float64(sqNorm)+underflow) + w.maxQ)
		if safe := w.bounds[l] <= Tolerance[T]() && w.maxP <= fp.Huge[T](); !safe {
			doubtful |= 1 << l
		}
	}
	return doubtful
}

// Redo keeps weights that are large enough for their error, and computes the
// others again in float64.
func (w *affineWeigher[T]) Redo(weight, x []T, lane int) error {
	if err := check.Row(x, lane); err != nil {
		return err
	}
	var largest T
	for _, v := range weight {
		largest = max(largest, v, -v)
	}
	if largest := float64(largest); w.bounds[lane] <= Tolerance[T]()*largest && largest <= fp.Huge[T]() {
		return nil
	}
	subtract(w.row[:len(x)], x, w.origin)
	kernel.DotRows(w.code, w.row, w.exact.Data, w.exact.Stride)
	return Narrow(weight, w.code, lane)
}
