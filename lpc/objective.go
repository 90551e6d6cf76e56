package lpc

import (
	"cmp"
	"context"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/kernel"
)

// An objective is everything in eq. 10 but the row.
type objective[T kernel.Float] struct {
	anchors     blas.Matrix[T]
	graph       *Graph
	lambda      float64
	fullDegrees bool
}

// A system is eq. 10 on some of the anchors, in float64. Since Σγ = 1, any
// origin o will do: with U the offsets vᵢ − o, the code minimises
//
//	½·γᵀ(UUᵀ + 2λL)γ − γᵀU(x − o).
type system[T kernel.Float] struct {
	offsets blas.Matrix[float64] // U
	row     []float64            // x − o
	code    []float64
	plane   plane
}

func newSystem[T kernel.Float](anchors, dim int) *system[T] {
	return &system[T]{
		offsets: blas.NewMatrix[float64](anchors, dim),
		row:     make([]float64, dim),
		code:    make([]float64, anchors),
		plane:   newPlane(anchors),
	}
}

// factor builds and factors the system on the given anchors.
func (s *system[T]) factor(ctx context.Context, o *objective[T], index []int32, origin []T) error {
	a := s.plane.matrix
	for i, anchor := range index {
		if err := ctx.Err(); err != nil {
			return err
		}
		offset, row := s.offsets.Row(i), a.Row(i)
		subtract(offset, o.anchors.Row(int(anchor)), origin)
		kernel.DotRows(row[:i+1], offset, s.offsets.Data, s.offsets.Stride)
		if o.fullDegrees {
			row[i] += 2 * o.lambda * o.graph.Degree(int(anchor))
		}
		for j, other := range index[:i] {
			w := 2 * o.lambda * o.graph.Weight(int(anchor), int(other))
			row[j] -= w
			a.Row(j)[i] = row[j]
			if !o.fullDegrees {
				row[i] += w
				a.Row(j)[j] += w
			}
		}
	}
	return s.plane.factor(ctx)
}

// encode sets the weights of x on the given anchors, nearest first. An error names the row.
func (s *system[T]) encode(ctx context.Context, weight []T, o *objective[T], index []int32, x []T, row int) error {
	origin := o.anchors.Row(int(index[0]))
	if err := s.factor(ctx, o, index, origin); err != nil {
		return cmp.Or(ctx.Err(), error(check.InRow(row, err)))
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
