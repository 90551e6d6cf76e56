package knn

import (
	"math/bits"
	"slices"

	"github.com/localcode/localcode/kernel"
)

// restrict merges the blocks under each node of the k-d tree whose allowed points fit in one, so
// that a search meets no more blocks and no looser boxes than it must. If none merge or go, it shares them.
func (sc *scan[T]) restrict(allowed rowSet, size int) Index[T] {
	r := newRestriction(sc, allowed)
	nodes := r.leaves(nil, node{0, len(sc.occupied)})
	filtered := *sc
	filtered.share(&filtered, allowed, size)
	filtered.layout = layout{
		rows: make([]int32, len(nodes)*blockSize), occupied: make([]uint64, len(nodes)),
		blockBoxes: newBoxes(len(nodes), sc.blockBoxes.dims),
	}
	if sc.copyEnds != nil {
		filtered.copyEnds = make([]int32, len(filtered.rows)+1)
	}
	for block, n := range nodes {
		r.place(&filtered.layout, block, n)
	}
	filtered.groupBoxes = filtered.blockBoxes.groups()
	if len(nodes) < len(sc.occupied) {
		filtered.codes = nil
		for _, c := range sc.codes {
			filtered.codes = append(filtered.codes, r.gather(c, nodes))
		}
	}
	return &filtered
}

// A node of the k-d tree is the blocks [lo, hi).
type node struct{ lo, hi int }

// A restriction is the slots of a scan that hold an allowed row.
type restriction[T kernel.Float] struct {
	from    *scan[T]
	allowed rowSet
	slots   []uint64 // for each block
	before  []int    // their number before each block
}

func newRestriction[T kernel.Float](sc *scan[T], allowed rowSet) *restriction[T] {
	r := &restriction[T]{sc, allowed, make([]uint64, len(sc.occupied)), make([]int, len(sc.occupied)+1)}
	for block, occupied := range sc.occupied {
		for ; occupied != 0; occupied &= occupied - 1 {
			slot := block*blockSize + bits.TrailingZeros64(occupied)
			if allowed.has(sc.rows[slot]) || slices.ContainsFunc(sc.copiesOf(slot), allowed.has) {
				r.slots[block] |= 1 << (slot % blockSize)
			}
		}
		r.before[block+1] = r.before[block] + bits.OnesCount64(r.slots[block])
	}
	return r
}

// leaves appends the greatest nodes under n that have some of the slots, but no more than a block has.
func (r *restriction[T]) leaves(nodes []node, n node) []node {
	switch count := r.before[n.hi] - r.before[n.lo]; {
	case count == 0:
		return nodes
	case count <= blockSize:
		return append(nodes, n)
	}
	mid := n.lo + firstHalf(n.hi-n.lo)
	return r.leaves(r.leaves(nodes, node{n.lo, mid}), node{mid, n.hi})
}

// eachSlot calls do with each slot under a node, and its place in the merged block. A lone block keeps its places.
func (r *restriction[T]) eachSlot(n node, do func(source, place int)) {
	for block, place := n.lo, 0; block < n.hi; block++ {
		for slots := r.slots[block]; slots != 0; slots, place = slots&(slots-1), place+1 {
			i := bits.TrailingZeros64(slots)
			if n.hi-n.lo == 1 {
				place = i
			}
			do(block*blockSize+i, place)
		}
	}
}

// place makes a node the next block of a layout.
func (r *restriction[T]) place(to *layout, block int, n node) {
	h := emptyHull()
	for source := n.lo; source < n.hi; source++ {
		if r.slots[source] != 0 {
			r.from.blockBoxes.addTo(&h, source)
		}
	}
	to.blockBoxes.set(block, &h)
	r.eachSlot(n, func(source, place int) {
		slot, first, start := block*blockSize+place, r.from.rows[source], len(to.copies)
		for _, row := range r.from.copiesOf(source) {
			if !r.allowed.has(first) {
				first = row
			} else if r.allowed.has(row) {
				to.copies = append(to.copies, row)
			}
		}
		to.rows[slot], to.occupied[block] = first, to.occupied[block]|1<<place
		if to.copyEnds != nil {
			to.copyEnds[slot], to.copyEnds[slot+1] = int32(start), int32(len(to.copies))
		}
	})
}

// gather returns a code with a block for each node.
func (r *restriction[T]) gather(from *code[T], nodes []node) *code[T] {
	to := *from
	to.blocks = make([]int32, len(nodes)*to.BlockLen())
	for i, n := range nodes {
		if block := to.block(i)[:to.BlockLen()]; n.hi-n.lo == 1 {
			copy(block, from.block(n.lo))
		} else {
			r.eachSlot(n, func(source, place int) {
				to.CopyPoint(block, place, from.block(source/blockSize), source%blockSize)
			})
		}
	}
	return &to
}
