package knn

import (
	"context"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/dense"
	"github.com/localcode/localcode/internal/lanesearch"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// A searcher holds the results for a tile of queries, one in each lane, and the scratch
// space of a search. It serves one goroutine. Its exported methods are those of [lanesearch.Searcher].
type searcher[T kernel.Float] struct {
	lanesearch.Results[T]

	owner  Index[T]
	points blas.Matrix[T]
	base   *indexBase[T]
	ctx    context.Context //nolint:containedctx // that of SearchAll

	topK []topK[T] // one for each lane of a flat index
	flatScratch[T]
	buffer *topKBuffer[T] // of a tree
	batch  *batch[T]      // of a scan
}

// NewSearcher implements [lanesearch.Index].
func (b *indexBase[T]) NewSearcher(k int) (lanesearch.Searcher[T], *lanesearch.Results[T]) {
	s := newSearcher(b.index, k, maxBatch/2) // a scan then looks far ahead
	return s, &s.Results
}

// newSearcher returns a searcher for batches of about a number of queries.
func newSearcher[T kernel.Float](index Index[T], k, queries int) *searcher[T] {
	base, lanes := index.base(), kernel.Lanes[T]()
	k = min(k, base.size)
	s := &searcher[T]{owner: index, points: base.points, base: base, ctx: context.Background()}
	s.K, s.Slack = k, make([]T, lanes)
	room := (k + maxExtra) * lanes // a flat index selects a few more than K
	s.Index, s.SqDist = make([]int32, k*lanes, room), make([]T, k*lanes, room)
	index.allocScratch(s, queries)
	return s
}

func (s *searcher[T]) lanes() int { return len(s.Slack) }

// usualOneByOne is how many queries are, as a rule, searched sooner one by one than in lanes:
// those that fill 256 bits.
func usualOneByOne[T kernel.Float]() int { return 256 / kernel.Bits[T]() }

func (s *searcher[T]) Search(query []T) error { return s.owner.searchOne(s, query) }

func (s *searcher[T]) Rank(query []T) error { return s.owner.rankOne(s, query) }

// RankTile goes on in the index's rankTile. For a coder's anchors that is mostly the one in flat.go.
func (s *searcher[T]) RankTile(queries dense.Matrix[T], first int) (n int, err error) {
	if first == 0 && s.batch != nil {
		s.batch.next = len(s.batch.lists) // drop the results that a batch cut short has left
	}
	rest := blas.Matrix[T](queries).Slice(first, queries.Rows)
	err = s.owner.rankTile(s, rest)
	return check.RowsBefore(err, min(s.lanes(), rest.Rows)), err
}

// searchLanes searches for the queries in some lanes, one by one.
func (s *searcher[T]) searchLanes(queries blas.Matrix[T], lanes simd.LaneSet) error {
	for l := range lanes.All {
		if lanes.Has(l + 1) {
			special.Prefetch(queries.Row(l + 1))
		}
		if err := s.owner.searchLane(s, l, queries.Row(l)); err != nil {
			return err
		}
	}
	return nil
}

func (s *searcher[T]) Remeasure(lane int, query []T) {
	kernel.SqDistPicked(s.SqDist[lane:], query, s.points.Data, s.points.Stride, s.Index[lane:], s.K)
	var farthest T
	for at := lane; at < len(s.SqDist); at += s.lanes() {
		if s.SqDist[at] > farthest {
			farthest = s.SqDist[at]
		}
	}
	s.Slack[lane] = roundUp[T](measuredError[T](len(query)).at(float64(farthest)))
}

func (s *searcher[T]) CopyIndex(dst []int32) {
	kernel.Transpose(dst, s.K, s.Index, s.lanes(), s.K, len(dst)/s.K)
}

// kth returns the distance of a lane's K-th neighbour.
func (s *searcher[T]) kth(lane int) T { return s.SqDist[(s.K-1)*s.lanes()+lane] }

// store makes a finished top-k the result of a lane.
func (s *searcher[T]) store(lane int, top *topK[T]) {
	for j, e := range top.best {
		s.Index[j*s.lanes()+lane], s.SqDist[j*s.lanes()+lane] = e.index, T(e.estimate)
	}
	s.Slack[lane] = roundUp[T](top.bound.at(top.bound.nearTieLimit(top.best[s.K-1].estimate)))
}
