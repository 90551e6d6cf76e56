package transform

import (
	"cmp"
	"context"
	"math/rand/v2"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/solve"
)

// A shift is x − mean. The mean is the one row of its values.
type shift[T kernel.Float] struct{ parameters[T] }

func (s shift[T]) Apply(dst, x []T) {
	copy(dst, x)
	kernel.Axpy(dst, -1, s.values.Row(0))
}

// A projection is basis·x. Its values are the basis: any matrix for a learned metric. From [Project]
// it has orthonormal rows unless it whitens, and zeros beyond the rank of the data.
type projection[T kernel.Float] struct {
	parameters[T]
	packed *blas.Packed[T]
}

func (p projection[T]) Width(int) int { return p.values.Rows }

func (p projection[T]) Apply(dst, x []T) { kernel.DotRows(dst, x, p.values.Data, p.values.Stride) }

// ApplyBatch is Apply for many rows, and quicker at it.
func (p projection[T]) ApplyBatch(dst, rows blas.Matrix[T]) { blas.Mul(dst, rows, p.packed) }

// Project reduces rows to the span of the leading principal components of x, which
// it overwrites. If white is set, it also leaves the new columns uncorrelated and
// of equal variance. If ctx ends first, it returns ctx's error.
//
// The span comes from subspace iteration: basis ← basis·XᵀX, made orthonormal.
// Distances do not depend on the axes within the span, so it does not sort them out.
func Project[T kernel.Float](
	ctx context.Context, x blas.Matrix[T], components int, white bool, rng *rand.Rand,
) ([]Stage[T], error) {
	const iterations = 4
	center := centering(x) // its scale keeps the products in range
	for i := range x.Rows {
		center.Apply(x.Row(i), x.Row(i))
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
	var err error
	if white {
		basis, err = whiten(ctx, basis, scores)
	}
	mean := center.values.Slice(0, 1)
	return []Stage[T]{newStage("shift", mean, x.Cols), newStage("project", basis, x.Cols)}, err
}

// whiten returns L⁻¹·basis, where LLᵀ is the covariance of the scores along the
// basis times their number. A ridge r keeps it from magnifying rounding error. The
// basis first loses r(LLᵀ)⁻¹·basis, which is all of any direction in which the rows do not vary.
func whiten[T kernel.Float](ctx context.Context, basis, scores blas.Matrix[T]) (blas.Matrix[T], error) {
	ridge := 1e-9
	if kernel.Bits[T]() == 64 {
		ridge = 1e-13
	}
	wide, white, k := blas.Convert[float64](scores), blas.Convert[float64](basis), basis.Rows
	l := blas.NewMatrix[float64](k, k)
	if err := blas.MulAll(ctx, l, wide, blas.PackTransposed(wide), 1); err != nil {
		return basis, err
	}
	kernel.Rescale(l.Data, l.Data, 0, float64(k)/float64(scores.Cols))
	for i := range k {
		l.Row(i)[i] += ridge * float64(k)
	}
	if solve.CholeskyContext(ctx, l) != nil {
		return basis, ctx.Err() // rounding has beaten the ridge, so the basis must do as it is
	}
	forward := func(x blas.Matrix[float64]) { // x ← L⁻¹x
		for i := 0; i < k && ctx.Err() == nil; i++ {
			for j, v := range l.Row(i)[:i] {
				kernel.Axpy(x.Row(i), -v, x.Row(j))
			}
			kernel.Rescale(x.Row(i), x.Row(i), 0, 1/l.Row(i)[i])
		}
	}
	unvarying := white.Clone()
	forward(unvarying)
	for i := k - 1; i >= 0 && ctx.Err() == nil; i-- {
		kernel.Rescale(unvarying.Row(i), unvarying.Row(i), 0, 1/l.Row(i)[i])
		for j, v := range l.Row(i)[:i] {
			kernel.Axpy(unvarying.Row(j), -v, unvarying.Row(i))
		}
	}
	kernel.Axpy(white.Data, -ridge*float64(k), unvarying.Data)
	forward(white)
	return blas.Convert[T](white), ctx.Err()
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
