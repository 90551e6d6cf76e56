package engine

import (
	"cmp"
	"context"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/kernel"
)

// A system64 is eq. 10 on some of the anchors, in float64. Since Σγ = 1, any
// origin o will do: with U the offsets vᵢ − o, the code minimises
//
//	½·γᵀ(UUᵀ + 2λL)γ − γᵀU(x − o).
type system64[T kernel.Float] struct {
	Objective[T]
	laplacian *Laplacian
	offsets   blas.Matrix[float64] // U
	row       []float64            // x − o
	code      []float64
	plane     plane
}

func newSystem64[T kernel.Float](o Objective[T], anchors int) *system64[T] {
	return &system64[T]{
		Objective: o,
		laplacian: NewLaplacian(o.Links, o.FullDegrees, anchors),
		offsets:   blas.NewMatrix[float64](anchors, o.Anchors.Cols),
		row:       make([]float64, o.Anchors.Cols),
		code:      make([]float64, anchors),
		plane:     newPlane(anchors),
	}
}

// factor builds and factors the system on the given anchors.
func (s *system64[T]) factor(ctx context.Context, index []int32, origin []T) error {
	a := s.plane.matrix
	for i, anchor := range index {
		if err := ctx.Err(); err != nil {
			return err
		}
		offset, row := s.offsets.Row(i), a.Row(i)
		subtract(offset, s.Anchors.Row(int(anchor)), origin)
		kernel.DotRows(row[:i+1], offset, s.offsets.Data, s.offsets.Stride)
		for j, dot := range row[:i] {
			a.Row(j)[i] = dot
		}
	}
	s.laplacian.AddTo(a, 2*s.Lambda, index)
	return s.plane.factor(ctx)
}

// encode sets the weights of x on the given anchors, nearest first. An error names the row.
func (s *system64[T]) encode(ctx context.Context, weight []T, index []int32, x []T, row int) error {
	origin := s.Anchors.Row(int(index[0]))
	if err := s.factor(ctx, index, origin); err != nil {
		return cmp.Or(ctx.Err(), check.InRow(row, err))
	}
	subtract(s.row, x, origin)
	kernel.DotRows(s.code, s.row, s.offsets.Data, s.offsets.Stride)
	s.plane.minimize(s.code)
	return Narrow(weight, s.code, row)
}

// subtract sets dst = x − y.
func subtract[T kernel.Float](dst []float64, x, y []T) {
	x, y = x[:len(dst)], y[:len(dst)]
	for j := range dst {
		dst[j] = float64(x[j]) - float64(y[j])
	}
}
