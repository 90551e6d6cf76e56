package lpc

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn"
)

// An affine is full LPC. Its system's matrix does not depend on the row, so
// it is factored once, and γ = P(x − o) + q with o the mean of the anchors.
type affine[T kernel.Float] struct {
	origin     []T
	precise    blas.Matrix[float64] // (P q)
	rounded    blas.Matrix[T]       // the same in T
	packed     *blas.Packed[T]      // its transpose
	maxP, maxQ float64              // the longest row of P, and ‖q‖∞
}

func newAffine[T kernel.Float](o objective[T]) (*affine[T], error) {
	m, dim := o.anchors.Rows, o.anchors.Cols
	a := &affine[T]{origin: make([]T, dim), precise: blas.NewMatrix[float64](m, dim+1)}
	for j := range a.origin {
		var sum float64
		for i := range m {
			sum += float64(o.anchors.Row(i)[j])
		}
		a.origin[j] = T(sum / float64(m))
	}
	all := make([]int32, m)
	for i := range all {
		all[i] = int32(i)
	}
	s := newSystem[T](m, dim)
	if err := s.factor(&o, all, a.origin); err != nil {
		return nil, err
	}

	for j := range dim + 1 {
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
	a.packed = blas.PackTransposed(a.rounded)
	return a, nil
}

// affineBlock is the number of rows that are centred and multiplied together.
const affineBlock = 12

type affineEncoder[T kernel.Float] struct {
	*affine[T]
	centered  blas.Matrix[T] // rows of (x − o, 1)
	row, code []float64
}

func (a *affine[T]) newEncoder() Encoder[T] {
	dim := len(a.origin)
	e := &affineEncoder[T]{
		affine:   a,
		centered: blas.NewMatrix[T](affineBlock, dim+1),
		row:      make([]float64, dim+1),
		code:     make([]float64, a.precise.Rows),
	}
	for i := range affineBlock {
		e.centered.Row(i)[dim] = 1
	}
	e.row[dim] = 1
	return e
}

func (e *affineEncoder[T]) Encode(dst *Codes[T], x []T) error {
	_, weight := dst.Row(0)
	magnitude := e.center(0, x)
	kernel.DotRows(weight, e.centered.Row(0), e.rounded.Data, e.rounded.Stride)
	return e.verify(weight, x, 0, magnitude*kernel.SqDistError[T](e.rounded.Cols))
}

func (e *affineEncoder[T]) EncodeBatch(dst *Codes[T], rows blas.Matrix[T]) error {
	// Rounding P and x − o adds two roundoffs to the error of the product.
	relative := kernel.MulError[T](e.rounded.Cols) + 2*kernel.Roundoff[T]()
	weights := blas.Matrix[T]{Rows: rows.Rows, Cols: dst.Width, Stride: dst.Width, Data: dst.Weight}
	var magnitudes [affineBlock]float64
	for lo := 0; lo < rows.Rows; lo += affineBlock {
		hi := min(lo+affineBlock, rows.Rows)
		for i := lo; i < hi; i++ {
			magnitudes[i-lo] = e.center(i-lo, rows.Row(i))
		}
		blas.Mul(weights.Slice(lo, hi), e.centered.Slice(0, hi-lo), e.packed)
		for i := lo; i < hi; i++ {
			if err := e.verify(weights.Row(i), rows.Row(i), i, magnitudes[i-lo]*relative); err != nil {
				return err
			}
		}
	}
	return nil
}

// center puts x − o in row i of e.centered. It returns a bound on the summed
// magnitudes of the terms of any weight, which is not finite unless x is.
func (e *affineEncoder[T]) center(i int, x []T) (magnitude float64) {
	c := e.centered.Row(i)[:len(x)]
	copy(c, x)
	kernel.Axpy(c, -1, e.origin)
	return e.maxP*math.Sqrt(float64(kernel.Dot(c, c))+float64(len(c))*kernel.Tiny[T]()) + e.maxQ
}

// verify keeps the weights of a row if the bound on their error is within the
// tolerance, and otherwise computes them again in float64.
func (e *affineEncoder[T]) verify(weight, x []T, row int, bound float64) error {
	if bound <= Tolerance[T]() && e.maxP <= kernel.Huge[T]() {
		return nil
	}
	if err := knn.CheckRow(x, row); err != nil {
		return err
	}
	var largest T
	for _, w := range weight {
		largest = max(largest, w, -w)
	}
	if largest := float64(largest); bound <= Tolerance[T]()*largest && largest <= kernel.Huge[T]() {
		return nil
	}
	subtract(e.row[:len(x)], x, e.origin)
	kernel.DotRows(e.code, e.row, e.precise.Data, e.precise.Stride)
	return Narrow(weight, e.code, row)
}
