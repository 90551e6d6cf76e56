package knn

import (
	"cmp"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// A flat index gives every point a score: an estimate of its distance from a product of floats
// (flat_product.go), or a lower bound from a product of integers (flat_lowerbound.go). It then
// selects the least scores (flat_select.go). Where neither serves, it measures every distance.
type flat[T kernel.Float] struct {
	indexBase[T]
	expansion     expansion[T]
	points16      *quantizedPoints[T] // nil unless they are of use
	points8       *quantizedPoints[T] // for single queries, likewise
	measuredBound measuredBound[T]
	columns       blas.Matrix[T] // the transpose of the expansion's terms, if they are few and quantising may not pay
}

// flatScratch is what a flat index adds to a [searcher].
type flatScratch[T kernel.Float] struct {
	scores []T // for a chunk of points
	// The scores of queries that go one by one lie this far apart. It is 0 if they lie in lanes.
	queryStride int

	// For a product of floats, a query x is extended to (x − origin, 1, ‖x − origin‖²), as [dense.Expand] needs it.
	panel []T // a tile of extended queries, in lanes
	row   []T // a single one
	zeros []T // as long as a query

	quantizedTile, quantizedRow *quantizedQueries[T] // the same for a product of integers, or else nil
}

// quantized reports whether the scores are lower bounds, from a product of integers.
func (s *flatScratch[T]) quantized() bool { return s.quantizedTile != nil }

// NewFlat returns the index that [New] would for one neighbour, but never a tree. A few points are all compared
// with each query, by one matrix product for a batch. That index holds up to three copies of them, and smaller
// ones in integers. Among many points, lower bounds rule out most, and the index holds one copy and the integers.
func NewFlat[T kernel.Float](points blas.Matrix[T]) (Index[T], error) {
	points, err := ownCopy(points)
	if err != nil {
		return nil, err
	}
	return cheapest(flatOption(points, 1), scanOption(points, 1)), nil
}

// maxTransposed is the most elements for which an index keeps the columns that rank a single query.
const maxTransposed = 1 << 19

func newFlat[T kernel.Float](points blas.Matrix[T]) *flat[T] {
	f := &flat[T]{expansion: newExpansion(points), measuredBound: newMeasuredBound[T](points.Cols)}
	f.indexBase = newIndexBase[T](f, points)
	if newCostModel(points, 1).quantizingPays() {
		f.quantize()
	}
	small := points.Cols <= special.MaxExtend && int64(points.Rows)*int64(points.Cols) <= maxTransposed
	// Quantising pays less as k grows. If it pays for this k, few searches would use the columns.
	const largestUsualK = 16
	if small && !f.quantizes(largestUsualK) {
		f.columns = f.expansion.columns()
	}
	return f
}

func (*flat[T]) String() string { return "flat" }

// quantizes reports whether searches for k neighbours use the quantised points.
func (f *flat[T]) quantizes(k int) bool {
	return f.points16 != nil && newCostModel(f.points, k).quantizingPays()
}

func (f *flat[T]) allocScratch(s *searcher[T], _ int) {
	dim, lanes := f.points.Cols, s.lanes()
	s.topK = make([]topK[T], lanes)
	for l := range s.topK {
		s.topK[l] = newTopK(f.points, s.K)
	}
	s.scores, s.row = make([]T, padded(min(f.points.Rows, simd.MaxSelect))*lanes), make([]T, f.columns.Rows)
	if f.quantizes(s.K) {
		s.quantizedTile, s.quantizedRow = f.points16.newQueries(lanes), cmp.Or(f.points8, f.points16).newQueries(1)
		return
	}
	s.panel, s.zeros = make([]T, (dim+2)*lanes), make([]T, dim)
	for l := range lanes {
		s.panel[dim*lanes+l] = 1
	}
}

// oneByOne reports whether a number of queries are ranked sooner one by one than in lanes. The bits are the same.
func (f *flat[T]) oneByOne(s *searcher[T], queries int) bool {
	if !s.quantized() && f.columns.Rows == 0 {
		return false
	}
	most := usualOneByOne[T]()
	if f.points.Rows >= 32*s.K && (!s.quantized() || s.quantizedRow.eightBit) { // where empty lanes cost the most
		most += s.lanes() / 8
	}
	return queries <= most
}

// searchOne ranks by a product and measures only the neighbours, if those are a small share of the points.
func (f *flat[T]) searchOne(s *searcher[T], query []T) error {
	if s.quantized() || f.columns.Rows == 0 || f.points.Rows <= 16*s.K {
		return f.searchLane(s, 0, query)
	}
	err := f.rankOne(s, query)
	if err == nil {
		s.Remeasure(0, query)
	}
	return err
}

func (f *flat[T]) rankOne(s *searcher[T], query []T) error {
	if !s.quantized() && f.columns.Rows > 0 {
		if f.rankUnlessNearTie(s, 0, query) || f.rankByProduct(s, blas.RowVector(query), simd.FirstLanes(1)) == 0 {
			return nil
		}
	}
	return f.searchLane(s, 0, query)
}

// rankTile tries the fastest way first. Each leaves pending the lanes that it could not answer.
// The cost model has chosen the kind of product: floats for short rows, and integers for long ones.
// For 100 anchors in float32, that is from about 85 columns on AVX2 and 160 on AVX-512, and never on other paths.
func (f *flat[T]) rankTile(s *searcher[T], queries blas.Matrix[T]) error {
	rows := min(queries.Rows, s.lanes())
	pending, oneByOne := simd.FirstLanes(rows), f.oneByOne(s, rows)
	switch {
	case !s.quantized():
		for l := 0; oneByOne && l < rows; l++ {
			if f.rankUnlessNearTie(s, l, queries.Row(l)) {
				pending &^= 1 << l
			}
		}
		if pending != 0 {
			pending = f.rankByProduct(s, queries, pending)
		}
	case !oneByOne:
		pending = f.searchTileByLowerBounds(s, queries)
	}
	return s.searchLanes(queries, pending)
}

// searchLane measures every point, or those that their lower bounds do not rule out.
func (f *flat[T]) searchLane(s *searcher[T], lane int, query []T) error {
	if s.quantized() && f.searchLaneByLowerBounds(s, lane, query) {
		return nil
	}
	if err := check.Row(query, lane); err != nil {
		return err
	}
	top := &s.topK[lane]
	top.reset(query, f.measuredBound.errorBound)
	for first := 0; first < f.points.Rows; first += len(s.scores) {
		scores := s.scores[:min(len(s.scores), f.points.Rows-first)]
		kernel.SqDistRows(scores, query, f.points.Data[first*f.points.Stride:], f.points.Stride)
		if f.points.Rows <= simd.MaxSelect && s.selectUnlessNearTie(lane, top.bound) {
			return nil
		}
		for j, score := range scores {
			if float64(score) <= top.threshold {
				top.push(int32(first+j), float64(score))
			}
		}
	}
	s.store(lane, top)
	return nil
}
