package model

import (
	"fmt"
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
)

// Preprocessing names what a model does to a row before it encodes it.
type Preprocessing string

// The kinds of preprocessing.
const (
	// None leaves rows as they are.
	None Preprocessing = "none"
	// Standardize gives each of the D columns mean 0 and variance 1/D over the
	// training rows. A column that is constant there becomes 0.
	Standardize Preprocessing = "standardize"
	// CenterL2 takes each row's own mean from it and scales it to unit length,
	// as the paper does with images. A constant row becomes 0.
	CenterL2 Preprocessing = "center-l2"
)

func (p Preprocessing) check() error {
	if p != None && p != Standardize && p != CenterL2 {
		return fmt.Errorf("%w: preprocessing is %q, but must be %s, %s or %s", lpc.ErrSetting, string(p), None, Standardize, CenterL2)
	}
	return nil
}

// A transform is preprocessing, fitted to training rows.
type transform[T kernel.Float] struct {
	kind         Preprocessing
	dim          int
	shift, scale []T // for Standardize
	average      []T // for CenterL2: 1/D in every column
}

func newTransform[T kernel.Float](kind Preprocessing, dim int) transform[T] {
	t := transform[T]{kind: kind, dim: dim}
	if kind == CenterL2 {
		t.average = slices.Repeat([]T{1 / T(dim)}, dim)
	}
	return t
}

func fitTransform[T kernel.Float](kind Preprocessing, rows blas.Matrix[T]) transform[T] {
	t := newTransform[T](kind, rows.Cols)
	if kind != Standardize {
		return t
	}
	// Offsets from the first row make the variance of a constant column exactly 0.
	first, n := rows.Row(0), float64(rows.Rows)
	mean, variance := make([]float64, t.dim), make([]float64, t.dim)
	for i := range rows.Rows {
		for j, v := range rows.Row(i) {
			mean[j] += (float64(v) - float64(first[j])) / n
		}
	}
	for i := range rows.Rows {
		for j, v := range rows.Row(i) {
			d := float64(v) - float64(first[j]) - mean[j]
			variance[j] += d * d / n
		}
	}
	t.shift, t.scale = make([]T, t.dim), make([]T, t.dim)
	for j := range t.dim {
		t.shift[j] = T(float64(first[j]) + mean[j])
		if variance[j] > 0 {
			t.scale[j] = T(min(1/math.Sqrt(variance[j]*float64(t.dim)), kernel.Huge[T]()))
		}
	}
	return t
}

// apply preprocesses x into dst. If x is not finite, neither is dst.
func (t *transform[T]) apply(dst, x []T) {
	switch t.kind {
	case None:
		copy(dst, x)
	case Standardize:
		shift, scale, dst := t.shift[:len(x)], t.scale[:len(x)], dst[:len(x)]
		for j, v := range x {
			dst[j] = (v - shift[j]) * scale[j]
		}
	case CenterL2:
		kernel.Rescale(dst, x, x[0], 1) // a constant row must leave no rounding error to magnify
		kernel.Rescale(dst, dst, kernel.Dot(dst, t.average), 1)
		kernel.Normalize(dst)
	}
}

func (t *transform[T]) applyAll(dst, rows blas.Matrix[T]) {
	for i := range rows.Rows {
		t.apply(dst.Row(i), rows.Row(i))
	}
}

// applied returns the preprocessed rows, which may be the rows themselves.
func (t *transform[T]) applied(rows blas.Matrix[T]) blas.Matrix[T] {
	if t.kind == None {
		return rows
	}
	dst := blas.NewMatrix[T](rows.Rows, rows.Cols)
	t.applyAll(dst, rows)
	return dst
}
