package model

import (
	"cmp"
	"context"
	"math/rand/v2"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/solve"
)

// A projection maps x to basis·(x − mean).
type projection[T kernel.Float] struct {
	mean   []T
	basis  blas.Matrix[T] // orthonormal rows unless it whitens; zeros beyond the rank of the data
	packed *blas.Packed[T]
}

func newProjection[T kernel.Float](mean []T, basis blas.Matrix[T]) *projection[T] {
	return &projection[T]{mean: mean, basis: basis, packed: blas.PackTransposed(basis)}
}

// fitProjection finds the span of the leading principal components of x, which
// it overwrites, by subspace iteration: basis ← basis·XᵀX, made orthonormal.
// Nothing later depends on the axes within that span, so it does not sort them out.
func fitProjection[T kernel.Float](ctx context.Context, x blas.Matrix[T], components int, white bool, rng *rand.Rand) (*projection[T], error) {
	const iterations = 4
	center := fitScaler(Center, x) // its scale keeps the products in range
	for i := range x.Rows {
		center.apply(x.Row(i), x.Row(i))
	}
	components = min(components, x.Rows)
	basis, scores := blas.NewMatrix[T](components, x.Cols), blas.NewMatrix[T](components, x.Rows)
	for i := range scores.Data {
		scores.Data[i] = T(rng.NormFloat64())
	}
	packed, transposed := blas.Pack(x), blas.PackTransposed(x)
	for iteration := 1; iteration <= iterations; iteration++ {
		err := cmp.Or(blas.MulAll(ctx, basis, scores, packed, 1), orthonormalize(ctx, basis))
		if err == nil && (iteration < iterations || white) {
			err = blas.MulAll(ctx, scores, basis, transposed, 1)
		}
		if err != nil {
			return nil, err
		}
	}
	if white {
		if basis = whiten(ctx, basis, scores); ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	return newProjection(center.shift, basis), nil
}

// whiten returns L⁻¹·basis, where LLᵀ is the covariance of the scores along the
// basis times their number. A ridge keeps it from magnifying rounding error.
// If ctx ends, the result means nothing.
func whiten[T kernel.Float](ctx context.Context, basis, scores blas.Matrix[T]) blas.Matrix[T] {
	wide, white, k := blas.Convert[float64](scores), blas.Convert[float64](basis), basis.Rows
	l := blas.NewMatrix[float64](k, k)
	if blas.MulAll(ctx, l, wide, blas.PackTransposed(wide), 1) != nil {
		return basis
	}
	kernel.Rescale(l.Data, l.Data, 0, float64(k)/float64(scores.Cols))
	for i := range k {
		l.Row(i)[i] += 1e-9 * float64(k)
	}
	if !solve.CholeskyContext(ctx, l) {
		return basis
	}
	for i := 0; i < k && ctx.Err() == nil; i++ {
		for j, v := range l.Row(i)[:i] {
			kernel.Axpy(white.Row(i), -v, white.Row(j))
		}
		kernel.Rescale(white.Row(i), white.Row(i), 0, 1/l.Row(i)[i])
	}
	return blas.Convert[T](white)
}

// orthonormalize applies Gram–Schmidt to the rows. A second pass removes what
// rounding left; a row that loses much even then was dependent, and becomes 0.
func orthonormalize[T kernel.Float](ctx context.Context, m blas.Matrix[T]) error {
	overlaps := make([]T, m.Rows)
	for i := 0; i < m.Rows && ctx.Err() == nil; i++ {
		row := m.Row(i)
		for range 2 {
			kernel.Normalize(row)
			kernel.DotRows(overlaps[:i], row, m.Data, m.Stride)
			for j, overlap := range overlaps[:i] {
				kernel.Axpy(row, -overlap, m.Row(j))
			}
		}
		if kernel.Dot(row, row) < 0.25 {
			clear(row)
		}
		kernel.Normalize(row)
	}
	return ctx.Err()
}
