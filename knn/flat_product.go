package knn

import (
	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/dense"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// rankByProduct answers the pending lanes of a tile by estimates from the expansion. It returns those
// that it could not answer: they are not finite, might overflow, or lie where the error swamps the distances.
func (f *flat[T]) rankByProduct(s *searcher[T], queries blas.Matrix[T], pending simd.LaneSet) (failed simd.LaneSet) {
	e, lanes := &f.expansion, s.lanes()
	rows, sqNorms := min(queries.Rows, lanes), s.panel[len(s.panel)-lanes:]
	if f.oneByOne(s, rows) {
		s.queryStride = len(s.scores) / lanes
		for l := range rows {
			special.ExtendRow(s.row, queries.Row(l), e.origin)
			sqNorms[l] = s.row[len(s.row)-1]
		}
	} else {
		s.queryStride = 0
		kernel.PackPanel(s.panel, queries.Data, rows, queries.Stride, e.origin)
		kernel.SqDistPanel(sqNorms, s.zeros, s.panel)
	}
	// The sum of the squares is a quick and sufficient test, which NaN fails too.
	if allSmall := kernel.Dot(sqNorms[:rows], sqNorms[:rows]) <= e.maxSqNorm; !allSmall {
		for l, sqNorm := range sqNorms[:rows] {
			if inRange := sqNorm <= e.maxSqNorm; !inRange {
				failed |= 1 << l
			}
		}
	}

	pending &^= failed
	// One score beyond the K-th shows that nothing else comes close.
	for c := range s.chunks(1) {
		if pending == 0 {
			break
		}
		f.multiplyAndSelect(s, queries, c, pending)
		if c.size == f.points.Rows { // the selection is the result, except at near ties
			e.slacks(s.Slack, sqNorms, s.SqDist[(c.selected-1)*lanes:c.selected*lanes])
			pending &= s.nearTieLanes(c)
		}
		for l := range pending.All {
			if c.start == 0 {
				s.topK[l].reset(queries.Row(l), e.bound(sqNorms[l]))
			}
			if !s.pushChunk(l, c) {
				pending, failed = pending&^(1<<l), failed|1<<l
			}
		}
	}
	for l := range pending.All {
		s.store(l, &s.topK[l])
	}
	return failed
}

// multiplyAndSelect sets the scores of the pending lanes for a chunk of the points, and selects the least of them.
func (f *flat[T]) multiplyAndSelect(s *searcher[T], queries blas.Matrix[T], c chunk, pending simd.LaneSet) {
	index, least := s.Index[:cap(s.Index)], s.SqDist[:cap(s.SqDist)]
	if s.queryStride > 0 {
		for l := range pending.All {
			special.ExtendRow(s.row, queries.Row(l), f.expansion.origin)
			kernel.MulRow(s.scoresOf(l, c), s.row, f.columns.Data[c.start:], f.columns.Stride)
			kernel.Smallest(index[l:], least[l:], s.scoresOf(l, c), c.selected)
		}
		return
	}
	var prefetch []T
	if c.start == 0 {
		prefetch = dense.NextTile(queries)
	}
	a := f.expansion.terms.Slice(c.start, c.start+c.size)
	kernel.MulAndSelect(index, least, s.scores, a.Data, a.Stride, s.panel, c.selected, a.Rows, a.Cols, prefetch)
}

// rankUnlessNearTie is the fast path of rankByProduct for one query and one chunk. It reports
// whether the gaps are so wide that rankByProduct would have accepted the same order.
func (f *flat[T]) rankUnlessNearTie(s *searcher[T], lane int, query []T) bool {
	e, n, lanes := &f.expansion, f.points.Rows, s.lanes()
	if n > simd.MaxSelect {
		return false
	}
	special.ExtendRow(s.row, query, e.origin)
	sqNorm, scores, selected := s.row[len(s.row)-1], s.scores[:padded(n)], min(n, s.K+1)
	if inRange := sqNorm <= e.maxSqNorm; !inRange {
		return false
	}
	kernel.MulRow(scores, s.row, f.columns.Data, f.columns.Stride)
	least := s.SqDist[lane : selected*lanes]
	kernel.Smallest(s.Index[lane:selected*lanes], least, scores, selected)
	last := least[(selected-1)*lanes]
	s.Slack[lane] = e.slack(sqNorm, last)
	gap, wide := 2*s.Slack[lane]+e.keyError*last+T(2*fp.Tiny[T]()), true
	for at := lanes; at < len(least); at += lanes {
		wide = wide && least[at]-least[at-lanes] > gap
	}
	return wide
}

// An expansion is ‖x − v‖² = ‖x‖² − 2x·v + ‖v‖² as [dense.Expand] lays it out, with a bound on its error.
// It raises all the estimates for a query alike, by enough that none is negative.
type expansion[T kernel.Float] struct {
	terms     blas.Matrix[T] // a row (−2v, ‖v‖², 1) for each point v
	origin    []T
	maxNorm   float64    // of the points
	maxSqNorm T          // of a query that is sure not to overflow; −1 if none is
	perSqNorm float64    // the absolute error for each unit of ‖x‖²
	atOrigin  errorBound // the bound for a query at the origin

	// For a selection from all the points at once,
	// slack = (‖x‖² + slackOffset)·slackPerSqNorm + score·slackPerScore.
	slackOffset, slackPerSqNorm, slackPerScore T
	keyError                                   T // more than [simd.KeyError] and a few roundings
}

func newExpansion[T kernel.Float](points blas.Matrix[T]) expansion[T] {
	e, dim := expansion[T]{maxSqNorm: -1}, points.Cols
	e.terms, e.origin, e.maxNorm = dense.Expand(points)
	const headroom = 64 // for the sum of the terms, and for its bounds
	if limit := min(fp.Huge[T](), MaxMagnitude*MaxMagnitude) / headroom; e.maxNorm*e.maxNorm <= limit {
		e.maxSqNorm = T(limit)
	}

	// Let R = ‖x‖ + ‖v‖. The first dim terms sum to at most R²/2 in magnitude.
	// Centring, rounding ‖v‖² and adding the last two terms lose under 6u·R².
	// The error of ‖x‖² is shared by all points and cannot change their order.
	epsilon := simd.MulError[T](dim+2)/2 + 6*fp.Roundoff[T]() + 2*exactError(dim)
	// At squared distance d, R ≤ 2‖x‖ + √d, so R² ≤ 6‖x‖² + 3d: a distant point
	// widens no bound but its own. A sixteenth more covers second-order terms.
	epsilon *= 17.0 / 16
	e.perSqNorm, e.atOrigin = 6*epsilon, errorBound{absolute: underflowError[T](dim), relative: 3 * epsilon}

	keyError := simd.KeyError[T](min(points.Rows, simd.MaxSelect))
	safety := e.atOrigin.safetyFactor(keyError)
	e.slackOffset = T(e.atOrigin.absolute / e.perSqNorm)
	e.slackPerSqNorm, e.slackPerScore = T(safety*e.perSqNorm), T(safety*e.atOrigin.relative)
	e.keyError = T(keyError + 8*fp.Roundoff[T]())

	for i := range e.terms.Rows {
		e.terms.Row(i)[dim] += T(2 * e.atOrigin.absolute)
		e.terms.Row(i)[dim+1] += T(1.25 * (e.perSqNorm + simd.SqDistError[T](dim)))
	}
	return e
}

// slack bounds the error of a query's scores, up to the last one selected. The
// conversions forbid a fused multiply-add, so that slacks has the same bits.
func (e *expansion[T]) slack(sqNorm, last T) T {
	return T((sqNorm+e.slackOffset)*e.slackPerSqNorm) + T(last*e.slackPerScore) //nolint:unconvert // see above
}

// slacks is slack for every lane.
func (e *expansion[T]) slacks(dst, sqNorms, last []T) {
	var part [simd.MaxLanes]T
	kernel.Rescale(part[:len(dst)], last, 0, e.slackPerScore)
	kernel.Rescale(dst, sqNorms, -e.slackOffset, e.slackPerSqNorm)
	kernel.Axpy(dst, 1, part[:len(dst)])
}

// columns returns the transpose of the terms, padded with points that are infinitely far.
func (e *expansion[T]) columns() blas.Matrix[T] {
	c := blas.NewMatrix[T](e.terms.Cols, padded(e.terms.Rows))
	kernel.Transpose(c.Data, c.Stride, e.terms.Data, e.terms.Stride, e.terms.Rows, e.terms.Cols)
	pad(c.Row(len(e.origin)), e.terms.Rows)
	return c
}

// bound returns the bound on the estimates for a query.
func (e *expansion[T]) bound(sqNorm T) errorBound {
	return errorBound{absolute: e.atOrigin.absolute + e.perSqNorm*float64(sqNorm), relative: e.atOrigin.relative}
}
