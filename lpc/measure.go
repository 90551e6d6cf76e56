package lpc

import (
	"math/bits"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
)

// A measurer does without a table what kernel.GatherLanes does with one.
type measurer[T kernel.Float] struct {
	*pairs[T]
	s       int
	negated blas.Matrix[T] // −A for each row of a tile
	near    blas.Matrix[T] // a row's anchors
	slot    []uint8        // for each anchor, 1 + its place among them, or 0
	edges   []localEdge    // the edges among them, and room for one more
	least   []T
}

type localEdge struct {
	i, j   uint8
	weight float64
}

func newMeasurer[T kernel.Float](p *pairs[T], s int) *measurer[T] {
	lanes := kernel.Lanes[T]()
	return &measurer[T]{
		pairs: p, s: s, negated: blas.NewMatrix[T](lanes, s*s), near: blas.NewMatrix[T](s, p.anchors.Cols),
		slot: make([]uint8, p.anchors.Rows), edges: make([]localEdge, s*(s-1)/2+1), least: make([]T, lanes),
	}
}

// assemble puts A and max |Aᵢⱼ| in a lane for each s anchors of the index.
func (m *measurer[T]) assemble(a, largest []T, index []int32) {
	rows, size := len(index)/m.s, m.s*m.s
	for l := range rows {
		m.measure(m.negated.Row(l), index[l*m.s:][:m.s])
	}
	kernel.Transpose(a, len(largest), m.negated.Data, size, len(largest), size)
	kernel.LeastLanes(m.least, a, size)
	kernel.Rescale(a, a, 0, -1)
	kernel.LeastLanes(largest, a, size)
	for l, least := range m.least {
		largest[l] = -min(least, largest[l])
	}
}

// measure writes the lower triangle of −A for some anchors.
func (m *measurer[T]) measure(negated []T, index []int32) {
	for i, anchor := range index {
		copy(m.near.Row(i), m.anchors.Row(int(anchor)))
		m.slot[anchor] = uint8(i + 1)
	}
	for i, anchor := range index {
		kernel.SqDistRows(negated[i*m.s:][:i], m.near.Row(i), m.near.Data, m.near.Stride)
		negated[i*m.s+i] = -m.diagonal(int(anchor))
	}
	for _, e := range m.edgesAmong(index) {
		i, j := int(e.i), int(e.j)
		value, degree := m.offDiagonal(e.weight, float64(negated[i*m.s+j]))
		negated[i*m.s+j] = -value
		negated[i*m.s+i] -= degree
		negated[j*m.s+j] -= degree
	}
	for _, anchor := range index {
		m.slot[anchor] = 0
	}
}

// edgesAmong returns the edges among the anchors in the slots, with j < i. The
// graph is sparse, so its edges are quicker to walk than the pairs. Which ones
// count is hard to predict, so all are written, and the others then overwritten.
func (m *measurer[T]) edgesAmong(index []int32) []localEdge {
	edges, slot, n := m.edges, m.slot, 0
	for i, anchor := range index {
		for _, l := range m.graph.links[anchor] {
			j := slot[l.to] - 1 // 255 for an anchor without a slot
			edges[n] = localEdge{uint8(i), j, l.weight}
			n += int(uint(int(j)-i) >> (bits.UintSize - 1)) // 1 if j < i
		}
	}
	return edges[:n]
}
