package knn

import (
	"fmt"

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
