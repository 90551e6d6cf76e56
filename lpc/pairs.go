package lpc

import (
	"context"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/kernel"
)

// maxTabled is the greatest number of anchors whose pairs are all computed in
// advance. Beyond it a row pays s²D, and memory stays linear in the anchors.
const maxTabled = 2048

// pairs supplies the part of an LPC-S system that depends only on the anchors.
// With d the squared distances from the row to its anchors, and E those among
// the anchors, Σγ = 1 gives ‖x − Vγ‖² = dᵀγ − ½·γᵀEγ. Twice eq. 10 is thus
//
//	½·γᵀAγ + dᵀγ,  A = 4λL − E,
//
// and needs no second pass over the row.
type pairs[T kernel.Float] struct {
	objective[T]
	table []T // for kernel.GatherLanes; nil if the anchors are too many
}

func newPairs[T kernel.Float](ctx context.Context, o objective[T]) (*pairs[T], error) {
	p, m := &pairs[T]{objective: o}, o.anchors.Rows
	if m > maxTabled {
		return p, nil
	}
	p.table = make([]T, kernel.TablePosition(m, 0))
	anchors, sqDist := blas.Convert[float64](o.anchors), make([]float64, m)
	for i := 0; i < m && ctx.Err() == nil; i++ {
		kernel.SqDistRows(sqDist[:i], anchors.Row(i), anchors.Data, anchors.Stride)
		for j, e := range sqDist[:i] {
			p.table[kernel.TablePosition(i, j)] = T(-e)
		}
		for _, l := range o.graph.links[i] {
			if j := int(l.to); j < i {
				pair := p.table[kernel.TablePosition(i, j):]
				pair[0], pair[1] = p.offDiagonal(l.weight, sqDist[j])
			}
		}
		p.table[kernel.TablePosition(i, i)] = p.diagonal(i)
	}
	return p, ctx.Err()
}

// offDiagonal returns Aᵢⱼ, and what the pair adds to both Aᵢᵢ and Aⱼⱼ.
func (p *pairs[T]) offDiagonal(weight, sqDist float64) (value, degree T) {
	w := 4 * p.lambda * weight
	if p.fullDegrees {
		return T(-w - sqDist), 0
	}
	return T(-w - sqDist), T(w)
}

// diagonal returns Aᵢᵢ before any pair adds to it.
func (p *pairs[T]) diagonal(i int) T {
	if p.fullDegrees {
		return T(4 * p.lambda * p.graph.Degree(i))
	}
	return 0
}

// sqDistError bounds the relative error of E before it is rounded to T.
func (p *pairs[T]) sqDistError() float64 {
	if p.table != nil {
		return kernel.SqDistError[float64](p.anchors.Cols)
	}
	return kernel.SqDistError[T](p.anchors.Cols)
}
