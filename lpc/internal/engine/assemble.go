package engine

import (
	"context"
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/lanesearch"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// maxTabled is the greatest number of anchors whose pairs are computed in advance, so that
// memory stays linear in the anchors. A row pays s·D for each of its anchors that lies beyond them.
const maxTabled = 2048

// tableOrder returns the order of the table. If the anchors are too many, its last row is a blank
// that stands for all the rest.
func (o *Objective[T]) tableOrder() int { return min(o.Anchors.Rows, maxTabled+1) }

// newTable returns a table with an entry of two numbers for each pair of anchors: Aᵢⱼ, and 4λwᵢⱼ,
// which their edge adds to the diagonal of A at both ends in a subgraph.
func newTable[T kernel.Float](ctx context.Context, o Objective[T], table []T) ([]T, error) {
	m := min(o.Anchors.Rows, maxTabled)
	table = append(table[:0], make([]T, special.TablePosition(o.tableOrder(), 0))...)
	anchors, lanes := blas.Convert[float64](o.Anchors.Slice(0, m)), kernel.Lanes[float64]()
	tile, zero, sqDist := make([]float64, anchors.Cols*lanes), make([]float64, anchors.Cols), make([]float64, lanes)
	for first := 0; first < m && ctx.Err() == nil; first += lanes {
		kernel.PackPanel(tile, anchors.Data[first*anchors.Stride:], min(lanes, m-first), anchors.Stride, zero)
		for i := first + 1; i < m; i++ {
			kernel.SqDistPanel(sqDist, anchors.Row(i), tile)
			row := table[special.TablePosition(i, first):]
			for j, e := range sqDist[:min(lanes, i-first)] {
				row[2*j] = T(-e)
			}
		}
	}
	for _, e := range NewLaplacian(o.Links, o.FullDegrees, m).On(sample.All[int32](m)) {
		i, j, term := int(e.I), int(e.J), 4*o.Lambda*e.Value
		entry := table[special.TablePosition(i, j):]
		entry[0] = T(term - kernel.SqDist(anchors.Row(i), anchors.Row(j)))
		if i != j && !o.FullDegrees {
			entry[1] = T(-term)
		}
	}
	return table, ctx.Err()
}

// assemble sets A and max |Aᵢⱼ| in a lane for each row of a tile. The rows'
// anchors are in lanes in found, and one row after another in index.
func (t *systems[T]) assemble(found *lanesearch.Results[T], index []int32) {
	tabled := found.Index
	if t.Anchors.Rows > maxTabled {
		tabled = t.tableRows
		for i, anchor := range found.Index {
			tabled[i] = min(anchor, maxTabled)
		}
	}
	if len(index) == t.s { // one row
		special.GatherFirstLane(t.a, t.largest, t.table, t.tableOrder(), tabled, t.s, t.FullDegrees)
	} else {
		special.GatherLanes(t.a, t.largest, t.table, t.tableOrder(), tabled, t.s, t.FullDegrees)
	}
	for l := 0; l*t.s < len(index) && t.Anchors.Rows > maxTabled; l++ {
		if near := index[l*t.s:][:t.s]; slices.Max(near) >= maxTabled {
			t.laplacian.prefetch(index[(l+1)*t.s : min((l+2)*t.s, len(index))])
			t.measureUntabled(l, near)
		}
	}
}

// measureUntabled fills in the blanks of a lane's A: the pairs with an anchor beyond the table.
func (t *systems[T]) measureUntabled(lane int, near []int32) {
	// The anchors in the table come first, so that each of the rest pairs with those before it.
	known, beyond, lanes := 0, len(near), len(t.largest)
	for i, anchor := range near {
		at := known
		if anchor < maxTabled {
			known++
		} else {
			beyond--
			at = beyond
		}
		t.sorted[at], t.sortedLane[at*lanes], t.places[at] = anchor, anchor, i
	}
	largest, sqDist := t.largest[lane], t.code // which is free until the systems are solved
	add := func(i, j int, term float64) {
		element := &t.a[(max(t.places[i], t.places[j])*t.s+min(t.places[i], t.places[j]))*lanes+lane]
		*element = T(float64(*element) + term)
		if size := T(math.Abs(float64(*element))); size > largest {
			largest = size
		}
	}
	for i := known; i < len(near); i++ {
		kernel.SqDistPicked(sqDist, t.Anchors.Row(int(t.sorted[i])), t.Anchors.Data, t.Anchors.Stride, t.sortedLane, i)
		for j := range i {
			add(i, j, -float64(sqDist[j*lanes]))
		}
	}
	for _, e := range t.laplacian.From(known, t.sorted) {
		add(int(e.I), int(e.J), 4*t.Lambda*e.Value)
		if int(e.J) < known && !t.FullDegrees {
			add(int(e.J), int(e.J), -4*t.Lambda*e.Value)
		}
	}
	t.largest[lane] = largest
}

// sqDistError bounds the relative error of E before it is rounded to T.
func (c *LPCS[T]) sqDistError() float64 {
	if c.Anchors.Rows <= maxTabled {
		return simd.SqDistError[float64](c.Anchors.Cols)
	}
	return simd.SqDistError[T](c.Anchors.Cols)
}
