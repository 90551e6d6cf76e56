package knn

import (
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/internal/panel"
)

// A screening is the queries of a tile as a screen needs them.
type screening[T kernel.Float] struct {
	*screen[T]
	rows, panel  []int32 // x̃/scale for each query, row by row and in lanes
	base, factor []T
	ahead        []T
}

func (s *screen[T]) newScreening() *screening[T] {
	lanes := kernel.Lanes[T]()
	return &screening[T]{
		screen: s, rows: make([]int32, kernel.QuantizeRoom(len(s.origin))*lanes), panel: make([]int32, s.pairs*lanes),
		base: make([]T, lanes), factor: make([]T, lanes),
	}
}

// load rounds the first tile of the queries, and returns those that are out of range. Only bounds needs them in lanes.
func (s *screening[T]) load(queries blas.Matrix[T], inLanes bool) (missed kernel.LaneSet) {
	const together = 4 // rows that stay in cache for both passes
	lanes, room := len(s.base), kernel.QuantizeRoom(queries.Cols)
	rows := min(queries.Rows, lanes)
	for first := 0; first < rows; first += together {
		end := min(first+together, rows)
		kernel.SqDistRows(s.base[first:end], s.origin, queries.Data[first*queries.Stride:], queries.Stride)
		for l := first; l < end; l++ {
			if !s.round(l, queries.Row(l), float64(s.base[l])) {
				missed |= 1 << l
			}
		}
	}
	if inLanes {
		kernel.Transpose(s.panel, lanes, s.rows, room, lanes, s.pairs)
		s.ahead = panel.NextTile(queries)
	}
	return missed
}

// round prepares the query of a lane, and reports whether it is in range.
func (s *screening[T]) round(lane int, query []T, sqNorm float64) bool {
	norm := math.Sqrt(sqNorm)
	s.base[lane], s.factor[lane] = T(sqNorm-s.slack(norm)), T(norm*s.step*(-2.0/queryLength))
	kernel.Quantize(s.rows[lane*kernel.QuantizeRoom(len(query)):], query, s.origin, T(queryLength/norm))
	return screenable[T](norm)
}

// boundsOf is bounds for one lane, which needs only round.
func (s *screening[T]) boundsOf(dst []T, lane, start int) {
	rounded := s.rows[lane*kernel.QuantizeRoom(len(s.origin)):][:s.pairs]
	kernel.ScreenRows(dst, s.rounded[start*s.pairs:], rounded, s.sqNorms[start:][:len(dst)], s.base[lane], s.factor[lane])
}

// bounds sets dst[i][lane] to a lower bound on the distance to point start+i, for i < size.
func (s *screening[T]) bounds(dst []T, start, size int) {
	kernel.ScreenPanel(dst, s.rounded[start*s.pairs:], s.panel, s.pairs, s.sqNorms[start:][:size], s.base, s.factor, s.ahead)
	s.ahead = nil
}
