package knn

import (
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/dense"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// A screening is one query, or a tile of them in lanes, as a screen needs them.
type screening[T kernel.Float] struct {
	*screen[T]
	queries             []int32 // x̃·scale
	scale, base, factor []T
	ahead               []T
}

func (s *screen[T]) newScreening(lanes int) *screening[T] {
	return &screening[T]{
		screen: s, queries: make([]int32, special.QuantizeRoom(len(s.origin))*lanes),
		scale: make([]T, lanes), base: make([]T, lanes), factor: make([]T, lanes),
	}
}

// measure prepares all but the rounded elements of some rows, and returns those that are out of range.
func (s *screening[T]) measure(queries []T, rows, stride int) (missed simd.LaneSet) {
	kernel.SqDistRows(s.base[:rows], s.origin, queries, stride)
	perNorm := -2 * s.step / s.length
	for l, sqNorm := range s.base[:rows] {
		norm := math.Sqrt(float64(sqNorm))
		s.scale[l], s.base[l], s.factor[l] = T(s.length/norm), T(float64(sqNorm)-s.slack(norm)), T(norm*perNorm)
		if !screenable[T](norm) {
			missed |= 1 << l
		}
	}
	return missed
}

// load rounds the first tile of the queries, and returns those that are out of range.
func (s *screening[T]) load(queries blas.Matrix[T]) (missed simd.LaneSet) {
	rows := min(queries.Rows, len(s.base))
	missed = s.measure(queries.Data, rows, queries.Stride)
	special.QuantizePanel(s.queries, queries.Data, rows, queries.Stride, s.origin, s.scale)
	s.ahead = dense.NextTile(queries)
	return missed
}

// bounds sets dst[i][lane] to a lower bound on the distance to point start+i, for i < size.
func (s *screening[T]) bounds(dst []T, start, size int) {
	special.ScreenPanel(dst, s.rounded[start*s.pairs:], s.queries, s.pairs, s.sqNorms[start:][:size], s.base, s.factor, s.ahead)
	s.ahead = nil
}

// loadOne rounds a single query, and reports whether it is in range.
func (s *screening[T]) loadOne(query []T) bool {
	missed := s.measure(query, 1, len(query))
	special.Quantize(s.queries, query, s.origin, s.scale[0])
	return missed == 0
}

// boundsOfOne is bounds for a single query. It pads them to the length of dst.
func (s *screening[T]) boundsOfOne(dst []T, start, size int) {
	query, sqNorms := s.queries[:s.pairs], s.sqNorms[start:]
	if s.coarse {
		size = (size + special.CoarseBlock - 1) &^ (special.CoarseBlock - 1)
	}
	copy(dst[size:], sqNorms[size:len(dst)])
	if s.coarse {
		special.ScreenCoarse(dst[:size], s.rounded[start*s.pairs/2:], query, sqNorms[:size], s.base[0], s.factor[0])
	} else {
		special.ScreenRows(dst[:size], s.rounded[start*s.pairs:], query, sqNorms[:size], s.base[0], s.factor[0])
	}
}
