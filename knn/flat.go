package knn

import (
	"cmp"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

type flat[T kernel.Float] struct {
	searches[T]
	expansion expansion[T]
	screen    *screen[T] // nil unless it is of use
	coarse    *screen[T] // for single queries, likewise
	measured  measuredBound[T]
	columns   blas.Matrix[T] // the transpose of the expansion's terms, if they are few and the screen may not pay
}

// NewFlat returns an index that compares a query with every point. For a batch it
// gets all the distances from one matrix product. Where it pays, that product is
// in 16-bit integers, and serves only to find the few points worth measuring. With many
// points it holds one copy of them and the integers, and otherwise up to three copies, the integers,
// and a byte for each element to screen single queries.
func NewFlat[T kernel.Float](points blas.Matrix[T]) (Index[T], error) {
	if err := check.Points(points); err != nil {
		return nil, err
	}
	index, _ := newExhaustive(points.Clone(), 1)
	return index, nil
}

// maxColumns is the most elements for which an index keeps the columns that rank a single query.
const maxColumns = 1 << 19

func newFlat[T kernel.Float](points blas.Matrix[T]) *flat[T] {
	f := &flat[T]{expansion: newExpansion(points), measured: newMeasuredBound[T](points.Cols)}
	f.searches = searches[T]{f, points}
	if newWorkload[T](points.Rows, points.Cols, 1).screenPays() {
		f.addScreens()
	}
	if !f.screens(special.MaxRowOrder) && points.Cols <= special.MaxExtend && int64(points.Rows)*int64(points.Cols) <= maxColumns {
		f.columns = f.expansion.columns()
	}
	return f
}

func (*flat[T]) String() string { return "flat" }

// screens reports whether searches for k neighbours go through the screen.
func (f *flat[T]) screens(k int) bool {
	return f.screen != nil && newWorkload[T](f.points.Rows, f.points.Cols, k).screenPays()
}

func (f *flat[T]) equip(t *searcher[T], _ int) {
	t.addRankings(kernel.Lanes[T]())
	if f.screens(t.K) {
		t.screening, t.lone = f.screen.newScreening(kernel.Lanes[T]()), cmp.Or(f.coarse, f.screen).newScreening(1)
	} else {
		t.panel = newPanel(f.expansion.origin)
	}
	chunk := padded(min(f.points.Rows, simd.MaxSelect))
	t.scores, t.row = make([]T, chunk*kernel.Lanes[T]()), make([]T, f.columns.Rows)
}

// few reports whether a number of queries are ranked sooner one by one than in lanes. The results have the same bits.
func (f *flat[T]) few(t *searcher[T], queries int) bool {
	if t.screening == nil && f.columns.Rows == 0 {
		return false
	}
	most := fewQueries[T]()
	if f.points.Rows >= 32*t.K && (t.screening == nil || t.lone.coarse) { // where empty lanes cost the most
		most += len(t.Slack) / 8
	}
	return queries <= most
}

func (f *flat[T]) rankOne(t *searcher[T], query []T) error {
	if t.screening == nil && f.columns.Rows > 0 {
		if f.rankClearly(t, 0, query) || f.rankByProduct(t, blas.RowVector(query), 1) == 0 {
			return nil
		}
	}
	return f.searchLane(t, 0, query)
}

func (f *flat[T]) rankTile(t *searcher[T], queries blas.Matrix[T]) error {
	rows := min(queries.Rows, len(t.Slack))
	open, few := simd.FirstLanes(rows), f.few(t, rows)
	switch {
	case t.screening == nil:
		for l := 0; few && l < rows; l++ {
			if f.rankClearly(t, l, queries.Row(l)) {
				open &^= 1 << l
			}
		}
		if open != 0 {
			open = f.rankByProduct(t, queries, open)
		}
	case !few:
		open = f.rankByScreen(t, queries)
	}
	for l := range open.All {
		if open.Has(l + 1) {
			special.Prefetch(queries.Row(l + 1))
		}
		if err := f.searchLane(t, l, queries.Row(l)); err != nil {
			return err
		}
	}
	return nil
}

// searchLane answers a query from its differences with every point, or with
// those that pass a screen.
func (f *flat[T]) searchLane(t *searcher[T], lane int, query []T) error {
	if t.screening != nil && f.screenLane(t, lane, query) {
		return nil
	}
	if err := check.Row(query, lane); err != nil {
		return err
	}
	r := &t.rankings[lane]
	r.reset(query, f.measured.bound)
	for first := 0; first < f.points.Rows; first += len(t.scores) {
		scores := t.scores[:min(len(t.scores), f.points.Rows-first)]
		kernel.SqDistRows(scores, query, f.points.Data[first*f.points.Stride:], f.points.Stride)
		if f.points.Rows <= simd.MaxSelect && t.acceptLeast(lane, r) {
			return nil
		}
		for j, score := range scores {
			if float64(score) <= r.limit {
				r.offer(int32(first+j), float64(score))
			}
		}
	}
	t.store(lane, r)
	return nil
}
