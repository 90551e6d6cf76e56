package lpc

import (
	"math/bits"

	"github.com/localcode/localcode/internal/kernel"
)

// A measurer does without a table what kernel.GatherLanes does with one.
type measurer[T kernel.Float] struct {
	*pairs[T]
	s     int
	picks []int32     // a row's anchors, in lane 0
	slot  []uint8     // for each anchor, 1 + its place among them, or 0
	edges []localEdge // the edges among them, and room for one more
	least []T
}

type localEdge struct {
	i, j   uint8
	weight float64
}

func newMeasurer[T kernel.Float](p *pairs[T], s int) *measurer[T] {
	lanes := kernel.Lanes[T]()
	return &measurer[T]{
		pairs: p, s: s, picks: make([]int32, s*lanes), slot: make([]uint8, p.anchors.Rows),
		edges: make([]localEdge, s*(s-1)/2+1), least: make([]T, lanes),
	}
}

// assemble puts A and max |Aᵢⱼ| in a lane for each s anchors of the index.
func (m *measurer[T]) assemble(a, largest []T, index []int32) {
	for l := range len(index) / m.s {
		m.measure(a[l:], index[l*m.s:][:m.s])
	}
	kernel.LeastLanes(m.least, a, m.s*m.s)
	kernel.Rescale(a, a, 0, -1)
	kernel.LeastLanes(largest, a, m.s*m.s)
	for l, least := range m.least {
		largest[l] = -min(least, largest[l])
	}
}

// measure writes the lower triangle of −A for some anchors to the first lane.
func (m *measurer[T]) measure(negated []T, index []int32) {
	lanes := len(m.least)
	at := func(i, j int) int { return (i*m.s + j) * lanes }
	for i, anchor := range index {
		if i > 0 {
			kernel.SqDistPicked(negated[at(i, 0):], m.anchors.Row(int(anchor)), m.anchors.Data, m.anchors.Stride, m.picks, i)
		}
		negated[at(i, i)] = -m.diagonal(int(anchor))
		m.picks[i*lanes], m.slot[anchor] = anchor, uint8(i+1)
	}
	for _, e := range m.edgesAmong(index) {
		i, j := int(e.i), int(e.j)
		value, degree := m.offDiagonal(e.weight, float64(negated[at(i, j)]))
		negated[at(i, j)] = -value
		negated[at(i, i)] -= degree
		negated[at(j, j)] -= degree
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
	for i := 1; i < len(index); i++ {
		for _, l := range m.graph.links[index[i]] {
			j := slot[l.to] - 1 // 255 for an anchor without a slot
			edges[n] = localEdge{uint8(i), j, l.weight}
			n += int(uint(int(j)-i) >> (bits.UintSize - 1)) // 1 if j < i
		}
	}
	return edges[:n]
}
