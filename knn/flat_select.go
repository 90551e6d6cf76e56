package knn

import (
	"iter"
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// maxExtra is the most scores that are selected beyond the K-th.
const maxExtra = 5

// A chunk is as many points as a kernel can select from at once. Each lane's least scores
// for it go to the searcher's Index and SqDist, and all of them stay in its scores.
type chunk struct {
	start, size int
	selected    int // how many of the least scores are taken
	measured    int // how many of those have their distance in place of their score
}

// chunks yields the chunks of the points. It selects some extra scores beyond the
// K-th from the first. Of the n-th, only about K/n will beat those already seen.
func (s *searcher[T]) chunks(extra int) iter.Seq[chunk] {
	return func(yield func(chunk) bool) {
		for n, start := 1, 0; start < s.points.Rows; n, start = n+1, start+simd.MaxSelect {
			size := min(simd.MaxSelect, s.points.Rows-start)
			if !yield(chunk{start: start, size: size, selected: min(size, s.K+extra, 1+extra+3*s.K/n)}) {
				return
			}
		}
	}
}

// padded returns n scores rounded up to what the kernels for one query take.
func padded(n int) int { return (n + simd.MaxLanes - 1) &^ (simd.MaxLanes - 1) }

// pad makes the scores from n on infinite.
func pad[T kernel.Float](scores []T, n int) {
	for i := n; i < len(scores); i++ {
		scores[i] = T(math.Inf(1))
	}
}

// scoresOf returns those of a query that goes by itself, with their padding.
func (s *searcher[T]) scoresOf(lane int, c chunk) []T {
	return s.scores[lane*s.queryStride:][:padded(c.size)]
}

// nearTieLanes returns the lanes whose gaps, in a selection from all the points, do not
// prove its order right. They are few.
func (s *searcher[T]) nearTieLanes(c chunk) simd.LaneSet {
	lanes, n := s.lanes(), min(c.selected, s.K+1)
	if n > s.K { // the next stands for all that were not selected
		next := s.SqDist[s.K*lanes : n*lanes]
		kernel.Rescale(next, next, T(fp.Tiny[T]()), T(1-simd.KeyError[T](c.size)-4*fp.Roundoff[T]()))
	}
	return special.NearTieLanes(s.SqDist[:n*lanes], s.Slack, n)
}

// hasNoNearTie reports whether the gaps in one lane, in a selection from all the points, prove its order right.
func (s *searcher[T]) hasNoNearTie(lane int, slack float64) bool {
	n, lanes := s.points.Rows, s.lanes()
	for at := lanes + lane; at < len(s.SqDist); at += lanes {
		if wide := float64(s.SqDist[at]-s.SqDist[at-lanes]) > 2*slack; !wide {
			return false
		}
	}
	// The next stands for all that were not selected.
	last, next := float64(s.kth(lane)), float64(s.SqDist[:cap(s.SqDist)][s.K*lanes+lane])
	return last < fp.Huge[T]()/4 && (n == s.K || next*(1-simd.KeyError[T](n))-fp.Tiny[T]()-last > 2*slack)
}

// selectUnlessNearTie takes the least of one query's scores for all the points
// as the result of a lane, and reports whether the gaps between them prove that right.
func (s *searcher[T]) selectUnlessNearTie(lane int, bound errorBound) bool {
	n := s.points.Rows
	scores := s.scores[:padded(n)]
	pad(scores, n)
	kernel.Smallest(s.Index[lane:cap(s.Index)], s.SqDist[lane:cap(s.SqDist)], scores, min(s.K+1, n))
	slack := bound.at(float64(s.kth(lane))) * bound.safetyFactor(simd.KeyError[T](n))
	s.Slack[lane] = roundUp[T](slack)
	return s.hasNoNearTie(lane, slack)
}

// pushChunk pushes to a lane's top-k every point of the chunk that might enter it, the selected
// ones first. It gives up, returning false, where the error of the estimates makes most points near ties.
func (s *searcher[T]) pushChunk(lane int, c chunk) bool {
	lanes, top, index := s.lanes(), &s.topK[lane], s.Index[:cap(s.Index)]
	scores, stride := s.scores[lane:], lanes
	if s.queryStride > 0 {
		scores, stride = s.scoresOf(lane, c), 1
	}
	for j := range c.measured {
		top.push(index[j*lanes+lane], float64(s.SqDist[j*lanes+lane]))
	}
	shrink, lowest := 1-simd.KeyError[T](c.size), math.Inf(-1) // of the scores not yet pushed
	for j := c.measured; j < c.selected; j++ {
		point := int(index[j*lanes+lane])
		score := float64(scores[point*stride])
		if lowest = shrink*score - fp.Tiny[T](); lowest > top.threshold {
			return true
		}
		s.push(top, c.start+point, score)
	}
	if c.selected == c.size || lowest > top.threshold {
		return true
	}
	const leastSignal = 64 // a score over its error, below which measuring every point costs less
	if !s.quantized() && leastSignal*top.bound.absolute > lowest {
		return false
	}

	var pushed [simd.MaxSelect / 64]uint64
	for j := range c.selected {
		point := index[j*lanes+lane]
		pushed[point/64] |= 1 << (point % 64)
	}
	for point := range c.size {
		if score := float64(scores[point*stride]); score <= top.threshold && pushed[point/64]>>(point%64)&1 == 0 {
			s.push(top, c.start+point, score)
		}
	}
	return true
}

// push pushes a point by its score, or by its distance if the score is only a lower bound.
func (s *searcher[T]) push(top *topK[T], point int, score float64) {
	if s.quantized() {
		score = float64(sqDistPicked(top.query, s.points, int32(point)))
	}
	top.push(int32(point), score)
}

// sqDistPicked is [kernel.SqDistPicked] for one point.
func sqDistPicked[T kernel.Float](query []T, points blas.Matrix[T], point int32) T {
	var sqDist [1]T
	kernel.SqDistPicked(sqDist[:], query, points.Data, points.Stride, []int32{point}, 1)
	return sqDist[0]
}
