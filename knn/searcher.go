package knn

import (
	"context"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/dense"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/lanesearch"
	"github.com/localcode/localcode/kernel"
)

// A searcher holds the results for a tile of queries, one in each lane, and the scratch
// space of a search. It serves one goroutine. Its exported methods are those of [lanesearch.Searcher].
type searcher[T kernel.Float] struct {
	lanesearch.Results[T]

	owner    Index[T]
	points   blas.Matrix[T]
	rankings []ranking[T] // one for each lane, or one for all
	scratch[T]
	block *block[T]       // of a scan
	ctx   context.Context //nolint:containedctx // that of SearchAll
}

// NewSearcher implements [lanesearch.Index].
func (s *searches[T]) NewSearcher(k int) (lanesearch.Searcher[T], *lanesearch.Results[T]) {
	t := newSearcher(s.index, k, 2*kernel.Lanes[T]())
	return t, &t.Results
}

// newSearcher returns a searcher for batches of about a number of queries.
func newSearcher[T kernel.Float](index Index[T], k, queries int) *searcher[T] {
	points, lanes := index.Points(), kernel.Lanes[T]()
	k = min(k, points.Rows)
	t := &searcher[T]{owner: index, ctx: context.Background(), points: points}
	t.K, t.Slack = k, make([]T, lanes)
	// A selection uses the room beyond K.
	t.Index, t.SqDist = make([]int32, k*lanes, (k+spareKeys)*lanes), make([]T, k*lanes, (k+spareKeys)*lanes)
	index.equip(t, queries)
	return t
}

func (t *searcher[T]) addRankings(n int) {
	t.rankings = make([]ranking[T], n)
	for l := range t.rankings {
		t.rankings[l] = ranking[T]{points: t.points, best: make([]candidate, 0, t.K)}
	}
}

func (t *searcher[T]) Search(query []T) error { return t.owner.searchLane(t, 0, query) }

func (t *searcher[T]) Rank(query []T) error { return t.owner.rankOne(t, query) }

func (t *searcher[T]) RankTile(queries dense.Matrix[T], first int) (n int, err error) {
	if first == 0 && t.block != nil {
		t.block.next = len(t.block.lists) // a batch that was cut short has left some
	}
	rest := blas.Matrix[T](queries).Slice(first, queries.Rows)
	err = t.owner.rankTile(t, rest)
	return check.RowsBefore(err, min(len(t.Slack), rest.Rows)), err
}

func (t *searcher[T]) Remeasure(lane int, query []T) {
	kernel.SqDistPicked(t.SqDist[lane:], query, t.points.Data, t.points.Stride, t.Index[lane:], t.K)
	var farthest T
	for at := lane; at < len(t.SqDist); at += len(t.Slack) {
		if t.SqDist[at] > farthest {
			farthest = t.SqDist[at]
		}
	}
	t.Slack[lane] = roundUp[T](differenceBound[T](len(query)).at(float64(farthest)))
}

func (t *searcher[T]) CopyIndex(dst []int32) {
	kernel.Transpose(dst, t.K, t.Index, len(t.Slack), t.K, len(dst)/t.K)
}

// store makes a finished ranking the result of a lane.
func (t *searcher[T]) store(lane int, r *ranking[T]) {
	for j, c := range r.best {
		t.Index[j*len(t.Slack)+lane], t.SqDist[j*len(t.Slack)+lane] = c.index, T(c.estimate)
	}
	t.Slack[lane] = roundUp[T](r.bound.at(r.bound.above(r.best[t.K-1].estimate)))
}

// roundUp returns a T that is at least x, which is positive.
func roundUp[T kernel.Float](x float64) T { return T(x * (1 + 2*fp.Roundoff[T]())) }
