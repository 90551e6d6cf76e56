package knn

import (
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/dense"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// searchTileByLowerBounds measures the points whose lower bounds are the least, and then any
// that the bounds do not rule out. It returns the lanes that are out of range for quantising.
func (f *flat[T]) searchTileByLowerBounds(s *searcher[T], queries blas.Matrix[T]) (failed simd.LaneSet) {
	failed, s.queryStride = s.quantizedTile.loadTile(queries), 0
	rows := min(queries.Rows, s.lanes())
	pending, prefetch := simd.FirstLanes(rows)&^failed, dense.NextTile(queries)
	// Selecting extra scores saves a pass through all of them, if those are many.
	for c := range s.chunks(min(1+f.points.Rows/512, 3)) {
		s.quantizedTile.tileBounds(s.scores, c, prefetch)
		prefetch = nil
		kernel.SmallestLanes(s.Index[:cap(s.Index)], s.SqDist[:cap(s.SqDist)], s.scores, c.selected, c.size)
		if c.size == f.points.Rows { // the selection is the result, except at near ties
			kernel.SqDistPickedLanes(s.SqDist, queries.Data, queries.Stride, rows,
				f.points.Data, f.points.Stride, c.size, queries.Cols, s.Index, s.K)
			kernel.Rescale(s.Slack, s.SqDist[(s.K-1)*s.lanes():], -f.measuredBound.offset, f.measuredBound.factor)
			pending, c.measured = pending&s.nearTieLanes(c), s.K
		}
		for l := range pending.All {
			f.rerankChunk(s, l, queries.Row(l), c)
		}
	}
	return failed
}

// searchLaneByLowerBounds is the same for one query, and reports whether that is in range. It may use
// the 8-bit points, but the results have the same bits, since they are all measured.
func (f *flat[T]) searchLaneByLowerBounds(s *searcher[T], lane int, query []T) bool {
	if !s.quantizedRow.loadRow(query) {
		return false
	}
	s.queryStride = len(s.scores) / s.lanes()
	for c := range s.chunks(maxExtra) {
		s.quantizedRow.rowBounds(s.scoresOf(lane, c), c.start, c.size)
		kernel.Smallest(s.Index[lane:cap(s.Index)], s.SqDist[lane:cap(s.SqDist)], s.scoresOf(lane, c), c.selected)
		if c.size == f.points.Rows {
			kernel.SqDistPicked(s.SqDist[lane:], query, f.points.Data, f.points.Stride, s.Index[lane:], s.K)
			s.Slack[lane], c.measured = f.measuredBound.slack(s.kth(lane)), s.K
			if s.hasNoNearTie(lane, float64(s.Slack[lane])) {
				return true
			}
		}
		f.rerankChunk(s, lane, query, c)
	}
	return true
}

// rerankChunk pushes a chunk to a lane's top-k, and after the last makes that the result.
func (f *flat[T]) rerankChunk(s *searcher[T], lane int, query []T, c chunk) {
	top := &s.topK[lane]
	if c.start == 0 {
		top.reset(query, f.measuredBound.errorBound)
	}
	s.pushChunk(lane, c)
	if c.start+c.size == f.points.Rows {
		s.store(lane, top)
		s.Slack[lane] = f.measuredBound.slack(s.kth(lane))
	}
}

// A measuredBound is [measuredError], with a form in T that a kernel can apply to all lanes:
// slack = (distance + offset)·factor.
type measuredBound[T kernel.Float] struct {
	errorBound
	offset, factor T
}

func newMeasuredBound[T kernel.Float](dim int) measuredBound[T] {
	b := measuredError[T](dim)
	return measuredBound[T]{b, T(b.absolute / b.relative), T(b.relative * b.safetyFactor(b.relative))}
}

// slack bounds the error of a query's distances, given the last. It has the bits of [kernel.Rescale].
func (b *measuredBound[T]) slack(last T) T { return (last + b.offset) * b.factor }

// quantizedQueries are one query, or a tile of them in lanes, ready for a product with the quantised points.
// A lower bound is ‖v‖² + base + factor·product.
type quantizedQueries[T kernel.Float] struct {
	*quantizedPoints[T]
	queries             []int32 // x̃·scale
	scale, base, factor []T     // for each lane
}

func (p *quantizedPoints[T]) newQueries(lanes int) *quantizedQueries[T] {
	return &quantizedQueries[T]{
		quantizedPoints: p, queries: make([]int32, special.QuantizeRoom(len(p.origin))*lanes),
		scale: make([]T, lanes), base: make([]T, lanes), factor: make([]T, lanes),
	}
}

// setScales sets the scale, base and factor of some rows, and returns those that are out of range.
func (q *quantizedQueries[T]) setScales(queries []T, rows, stride int) (failed simd.LaneSet) {
	kernel.SqDistRows(q.base[:rows], q.origin, queries, stride)
	perNorm := -2 * q.step / q.queryNorm
	for l, sqNorm := range q.base[:rows] {
		norm := math.Sqrt(float64(sqNorm))
		q.scale[l], q.base[l], q.factor[l] = T(q.queryNorm/norm), T(float64(sqNorm)-q.slack(norm)), T(norm*perNorm)
		if !quantizable[T](norm) {
			failed |= 1 << l
		}
	}
	return failed
}

// loadTile quantises the first tile of the queries, and returns those that are out of range.
func (q *quantizedQueries[T]) loadTile(queries blas.Matrix[T]) (failed simd.LaneSet) {
	rows := min(queries.Rows, len(q.base))
	failed = q.setScales(queries.Data, rows, queries.Stride)
	special.QuantizePanel(q.queries, queries.Data, rows, queries.Stride, q.origin, q.scale)
	return failed
}

// tileBounds sets dst[i][lane] to a lower bound on the distance to point i of a chunk.
func (q *quantizedQueries[T]) tileBounds(dst []T, c chunk, prefetch []T) {
	points, sqNorms := q.elements[c.start*q.pairs:], q.sqNorms[c.start:][:c.size]
	special.MulInt16Panel(dst, points, q.queries, q.pairs, sqNorms, q.base, q.factor, prefetch)
}

// loadRow quantises a single query, and reports whether it is in range.
func (q *quantizedQueries[T]) loadRow(query []T) bool {
	failed := q.setScales(query, 1, len(query))
	special.Quantize(q.queries, query, q.origin, q.scale[0])
	return failed == 0
}

// rowBounds is tileBounds for a single query. It pads the bounds to the length of dst.
func (q *quantizedQueries[T]) rowBounds(dst []T, start, size int) {
	query, sqNorms := q.queries[:q.pairs], q.sqNorms[start:]
	if q.eightBit {
		size = (size + special.Int8Block - 1) &^ (special.Int8Block - 1)
	}
	copy(dst[size:], sqNorms[size:len(dst)])
	if q.eightBit {
		special.MulInt8Rows(dst[:size], q.elements[start*q.pairs/2:], query, sqNorms[:size], q.base[0], q.factor[0])
	} else {
		special.MulInt16Rows(dst[:size], q.elements[start*q.pairs:], query, sqNorms[:size], q.base[0], q.factor[0])
	}
}
