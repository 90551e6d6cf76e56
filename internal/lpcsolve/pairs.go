package lpcsolve

import (
	"context"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/encode"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/knn"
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
	Objective[T]
	table []T // A on all the anchors, for kernel.GatherLanes; nil if they are too many
}

// newTable returns the table of pairs. Beside each element of A it keeps what the
// pair adds to two degrees in a subgraph.
func newTable[T kernel.Float](ctx context.Context, o Objective[T], table []T) ([]T, error) {
	m := o.Anchors.Rows
	table = append(table[:0], make([]T, kernel.TablePosition(m, 0))...)
	anchors, lanes := blas.Convert[float64](o.Anchors), kernel.Lanes[float64]()
	tile, zero, sqDist := make([]float64, anchors.Cols*lanes), make([]float64, anchors.Cols), make([]float64, lanes)
	for first := 0; first < m && ctx.Err() == nil; first += lanes {
		kernel.PackPanel(tile, anchors.Data[first*anchors.Stride:], min(lanes, m-first), anchors.Stride, zero)
		for i := first + 1; i < m; i++ {
			kernel.SqDistPanel(sqDist, anchors.Row(i), tile)
			row := table[kernel.TablePosition(i, first):]
			for j, e := range sqDist[:min(lanes, i-first)] {
				row[2*j] = T(-e)
			}
		}
	}
	for _, e := range NewLaplacian(o.Links, o.FullDegrees, m).On(encode.Sequence(m)) {
		i, j, term := int(e.I), int(e.J), 4*o.Lambda*e.Value
		pair := table[kernel.TablePosition(i, j):]
		pair[0] = T(term - kernel.SqDist(anchors.Row(i), anchors.Row(j)))
		if i != j && !o.FullDegrees {
			pair[1] = T(-term)
		}
	}
	return table, ctx.Err()
}

// assemble sets A and max |Aᵢⱼ| in a lane for each row of a tile. The rows'
// anchors are in lanes in found, and one row after another in index.
func (t *lanes[T]) assemble(found *knn.Tile[T], index []int32) {
	switch {
	case t.table == nil:
		t.measure(index)
	case len(index) == t.s:
		kernel.GatherFirstLane(t.a, t.largest, t.table, t.Anchors.Rows, found.Index, t.s, t.FullDegrees)
	default:
		kernel.GatherLanes(t.a, t.largest, t.table, t.Anchors.Rows, found.Index, t.s, t.FullDegrees)
	}
}

// measure is assemble without a table. It builds −A, which begins as the
// distances that the kernel gives, and then changes its sign.
func (t *lanes[T]) measure(index []int32) {
	s, lanes := t.s, len(t.largest)
	for l := range len(index) / s {
		near, negated := index[l*s:][:s], t.a[l:]
		for i, anchor := range near {
			if i > 0 {
				kernel.SqDistPicked(negated[i*s*lanes:], t.Anchors.Row(int(anchor)), t.Anchors.Data, t.Anchors.Stride, t.picks, i)
			}
			negated[(i*s+i)*lanes], t.picks[i*lanes] = 0, anchor
		}
		for _, e := range t.laplacian.On(near) {
			element := &negated[(int(e.I)*s+int(e.J))*lanes]
			*element = T(float64(*element) - 4*t.Lambda*e.Value)
		}
	}
	least := t.shift // free until the systems are solved
	kernel.LeastLanes(least, t.a, s*s)
	kernel.Rescale(t.a, t.a, 0, -1)
	kernel.LeastLanes(t.largest, t.a, s*s)
	for l := range least {
		t.largest[l] = -min(least[l], t.largest[l])
	}
}

// sqDistError bounds the relative error of E before it is rounded to T.
func (p *pairs[T]) sqDistError() float64 {
	if p.table != nil {
		return kernel.SqDistError[float64](p.Anchors.Cols)
	}
	return kernel.SqDistError[T](p.Anchors.Cols)
}
