package knn

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
)

// A rowSet has a bit for each row of an index's own points.
type rowSet []uint64

func (s rowSet) has(row int32) bool { return s[row/64]>>(row%64)&1 != 0 }

func (b *indexBase[T]) Filter(allow func(row int) bool) (Index[T], error) {
	allowed, size := make(rowSet, (b.points.Rows+63)/64), 0
	for row := range int32(b.points.Rows) {
		if (b.allowed == nil || b.allowed.has(row)) && allow(int(b.original(row))) {
			allowed[row/64] |= 1 << (row % 64)
			size++
		}
	}
	if size == 0 {
		return nil, fmt.Errorf("%w: the filter allows no point", ErrShape)
	}
	return b.index.restrict(allowed, size), nil
}

// original returns the number by which callers know one of the index's own rows.
func (b *indexBase[T]) original(row int32) int32 {
	if b.originals == nil {
		return row
	}
	return b.originals[row]
}

// renumber replaces some of the index's own rows by their original numbers.
func (b *indexBase[T]) renumber(rows []int32) {
	for i := 0; b.originals != nil && i < len(rows); i++ {
		rows[i] = b.originals[rows[i]]
	}
}

// share makes b the base of a filtered index that keeps its points.
func (b *indexBase[T]) share(index Index[T], allowed rowSet, size int) {
	b.index, b.allowed, b.size = index, allowed, size
}

// rebuild returns a new index on a copy of the allowed points. They keep their order, and so ties keep theirs.
func rebuild[T kernel.Float, I Index[T]](b *indexBase[T], allowed rowSet, build func(blas.Matrix[T]) I) Index[T] {
	var rows []int
	var originals []int32
	for row := range int32(b.points.Rows) {
		if allowed.has(row) {
			rows, originals = append(rows, int(row)), append(originals, b.original(row))
		}
	}
	index := build(b.points.Select(rows))
	index.base().all, index.base().originals = b.all, originals
	return index
}

func (f *flat[T]) restrict(allowed rowSet, _ int) Index[T] {
	return rebuild(&f.indexBase, allowed, newFlat[T])
}

// restrict keeps the tree while its leaves stay nearly full. Among emptier ones a search would have to read more.
func (t *vpTree[T]) restrict(allowed rowSet, size int) Index[T] {
	if size < t.points.Rows-t.points.Rows/8 {
		return rebuild(&t.indexBase, allowed, newVPTree[T])
	}
	filtered := *t
	filtered.share(&filtered, allowed, size)
	filtered.denied = make([]uint32, len(t.shells))
	for position, row := range t.order {
		if !allowed.has(row) {
			filtered.denied[position/leafSize] |= 1 << (position % leafSize)
		}
	}
	return &filtered
}

// restrict merges the blocks under each node of the k-d tree whose allowed points fit in one.
// If none merge or go, it shares them.
func (sc *scan[T]) restrict(allowed rowSet, size int) Index[T] {
	r := restriction[T]{from: sc, allowed: allowed}
	r.slots, r.ends = make([]uint64, len(sc.occupied)), make([]int, len(sc.occupied)+1)
	for block, occupied := range sc.occupied {
		for ; occupied != 0; occupied &= occupied - 1 {
			i := bits.TrailingZeros64(occupied)
			if slot := block*blockSize + i; allowed.has(sc.rows[slot]) || slices.ContainsFunc(sc.copiesOf(slot), allowed.has) {
				r.slots[block] |= 1 << i
			}
		}
		r.ends[block+1] = r.ends[block] + bits.OnesCount64(r.slots[block])
	}
	nodes := r.leaves(nil, 0, len(sc.occupied))

	filtered := *sc
	filtered.share(&filtered, allowed, size)
	if r.moved = len(nodes) < len(sc.occupied); r.moved {
		filtered.blocks = make([]int32, len(nodes)*sc.code.BlockLen())
	}
	filtered.layout = layout{
		rows: make([]int32, len(nodes)*blockSize), blockBoxes: newBoxes(len(nodes), sc.blockBoxes.dims),
	}
	if sc.copyEnds != nil {
		filtered.copyEnds = make([]int32, len(filtered.rows)+1)
	}
	for _, node := range nodes {
		r.appendBlock(&filtered, node[0], node[1])
	}
	filtered.groupBoxes = filtered.blockBoxes.groups()
	return &filtered
}

// A restriction is the slots of a scan that hold an allowed row.
type restriction[T kernel.Float] struct {
	from    *scan[T]
	allowed rowSet
	slots   []uint64 // for each block
	ends    []int    // their number before each block
	moved   bool     // whether they go to new blocks
}

// leaves appends the greatest nodes within the blocks [lo, hi) that have some of the slots, but no more than a block has.
func (r *restriction[T]) leaves(nodes [][2]int, lo, hi int) [][2]int {
	switch n := r.ends[hi] - r.ends[lo]; {
	case n == 0:
		return nodes
	case n <= blockSize:
		return append(nodes, [2]int{lo, hi})
	}
	mid := lo + firstHalf(hi-lo)
	return r.leaves(r.leaves(nodes, lo, mid), mid, hi)
}

// appendBlock gives a scan one block for the slots of the blocks [lo, hi). A lone block keeps its slots in place.
func (r *restriction[T]) appendBlock(to *scan[T], lo, hi int) {
	from, at := r.from, len(to.occupied)
	block, occupied, h := to.block(at), uint64(0), emptyHull()
	if hi-lo == 1 && r.moved {
		copy(block[:from.code.BlockLen()], from.block(lo))
	}
	for source := lo; source < hi; source++ {
		if r.slots[source] != 0 {
			from.blockBoxes.addTo(&h, source)
		}
		for slots := r.slots[source]; slots != 0; slots &= slots - 1 {
			j := bits.TrailingZeros64(slots)
			i := j
			if hi-lo > 1 {
				i = bits.Len64(occupied)
				from.code.CopyPoint(block, i, from.block(source), j)
			}
			occupied |= 1 << i
			r.setRows(to, at*blockSize+i, source*blockSize+j)
		}
	}
	to.occupied = append(to.occupied, occupied)
	to.blockBoxes.set(at, &h)
}

// setRows gives a slot the allowed rows of its source. It must follow the slots before it.
func (r *restriction[T]) setRows(to *scan[T], slot, source int) {
	first, start := r.from.rows[source], len(to.copies)
	for _, row := range r.from.copiesOf(source) {
		if !r.allowed.has(first) {
			first = row
		} else if r.allowed.has(row) {
			to.copies = append(to.copies, row)
		}
	}
	if to.rows[slot] = first; to.copyEnds != nil {
		to.copyEnds[slot], to.copyEnds[slot+1] = int32(start), int32(len(to.copies))
	}
}
