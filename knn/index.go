package knn

import (
	"cmp"
	"context"
	"fmt"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/kernel"
)

// An Index finds the nearest among a fixed set of points. It is immutable, so
// goroutines may share it, each with its own [Neighbors].
//
// Searches run on the calling goroutine and do not allocate. After a bad
// query, the error names the lowest one, and the results before it are valid.
type Index[T kernel.Float] interface {
	// Points returns the index's own copy of the points, which must not be changed.
	Points() blas.Matrix[T]

	// NewNeighbors returns room for the k nearest points to each of a number of
	// queries. It caps k at the number of points.
	NewNeighbors(queries, k int) (*Neighbors[T], error)

	// Search puts the neighbours of one query in row 0 of dst.
	Search(dst *Neighbors[T], query []T) error

	// SearchBatch puts the neighbours of each query in its row of dst.
	SearchBatch(dst *Neighbors[T], queries blas.Matrix[T]) error

	// Rank finds the same neighbours as SearchBatch, sooner, because it leaves
	// their distances as the estimates that it ranked by. All the estimates for
	// one query may be off by a common amount, which its Slack does not cover.
	// The differences between them are still good.
	Rank(dst *Neighbors[T], queries blas.Matrix[T]) error

	// Within puts in dst every point whose distance from the query is at most the limit. That is
	// in the units of [Neighbors].SqDist: for a Euclidean index, the square of the radius.
	//
	// Search rounds its distances. If it would give a point one that is at most the limit, that
	// point counts as within too, and so does every point that is no farther.
	Within(dst *Matches[T], query []T, limit float64) error

	// Filter returns an index whose searches consider only the rows that allow accepts: those of one tenant,
	// say, or those not deleted. Rows keep their numbers, and k is capped at the number allowed. It calls
	// allow once for each row that this index considers, and returns an error if that accepts none.
	//
	// The new index needs its own [Neighbors]. It shares most of a large index's memory while most rows are
	// allowed. Otherwise it copies what it needs of those rows, so that its searches are sooner for being few.
	Filter(allow func(row int) bool) (Index[T], error)

	// String returns "VP-tree" for that tree, and otherwise "flat".
	String() string

	// base returns what the indexes share, even from a type that embeds one.
	base() *indexBase[T]
	// restrict is Filter for a set of the index's own rows, which has a size.
	restrict(allowed rowSet, size int) Index[T]
	// allocScratch gives a new searcher its scratch space, for batches of about a number of queries.
	allocScratch(s *searcher[T], queries int)
	// rangeSearch puts in dst.candidates the points within dst.limit, and perhaps others, with their exact
	// distances. It raises dst.exactLimit to those that only a search's rounding brings within.
	rangeSearch(dst *Matches[T], query []T)
	// searchLane is Search for one lane, which its errors name as their row.
	searchLane(s *searcher[T], lane int, query []T) error
	// searchOne is Search, in lane 0.
	searchOne(s *searcher[T], query []T) error
	// rankOne is Rank for one query, in lane 0.
	rankOne(s *searcher[T], query []T) error
	// rankTile is Rank for as many of the first queries as there are lanes.
	rankTile(s *searcher[T], queries blas.Matrix[T]) error
}

// Neighbors holds K results for each query, nearest first, and the scratch
// space of a search.
type Neighbors[T kernel.Float] struct {
	K     int
	Index []int32 // rows of the points
	// SqDist has squared distances, or those of [NewCosine] or [NewInnerProduct]; infinite where T cannot hold one.
	SqDist []T
	Slack  []float64 // for each query, a bound on the error of its distances

	searcher *searcher[T]
}

// Row returns the neighbours of query i and their SqDist.
func (n *Neighbors[T]) Row(i int) (index []int32, sqDist []T) {
	return n.Index[i*n.K:][:n.K], n.SqDist[i*n.K:][:n.K]
}

// An indexBase has the methods that all three indexes share.
type indexBase[T kernel.Float] struct {
	index  Index[T] // that embeds it
	points blas.Matrix[T]

	// A filter either allows only some of the points, or has copied those from the caller's.
	size      int            // the number that a search considers
	allowed   rowSet         // nil for all
	all       blas.Matrix[T] // the caller's
	originals []int32        // the row of each point among those; nil if they are the same
}

func newIndexBase[T kernel.Float](index Index[T], points blas.Matrix[T]) indexBase[T] {
	return indexBase[T]{index: index, points: points, size: points.Rows, all: points}
}

// ownCopy is [check.Points] and a copy, in one pass.
func ownCopy[T kernel.Float](points blas.Matrix[T]) (own blas.Matrix[T], err error) {
	if err = check.Size(points); err != nil {
		return own, err
	}
	own = blas.NewMatrix[T](points.Rows, points.Cols)
	for i := 0; i < points.Rows && err == nil; i++ {
		copy(own.Row(i), points.Row(i))
		err = check.Row(own.Row(i), i)
	}
	return own, err
}

func (b *indexBase[T]) base() *indexBase[T] { return b }

func (b *indexBase[T]) Points() blas.Matrix[T] { return b.all }

func (b *indexBase[T]) NewNeighbors(queries, k int) (*Neighbors[T], error) {
	if err := cmp.Or(check.AtLeast("k", k, 1), check.AtLeast("the number of queries", queries, 0)); err != nil {
		return nil, err
	}
	s := newSearcher(b.index, k, queries)
	index, sqDist := make([]int32, queries*s.K), make([]T, queries*s.K)
	return &Neighbors[T]{K: s.K, Index: index, SqDist: sqDist, Slack: make([]float64, queries), searcher: s}, nil
}

// check returns an error unless n can take the results of a number of queries.
func (n *Neighbors[T]) check(index Index[T], queries int) error {
	if n == nil || n.searcher == nil || n.searcher.owner != index || n.K != n.searcher.K {
		return fmt.Errorf("%w: the Neighbors are not as this index's NewNeighbors made them", ErrShape)
	}
	if room := min(len(n.Index)/n.K, len(n.SqDist)/n.K, len(n.Slack)); room < queries {
		return fmt.Errorf("%w: %d queries, but the Neighbors have room for %d", ErrShape, queries, room)
	}
	return nil
}

func (b *indexBase[T]) Search(dst *Neighbors[T], query []T) error {
	if err := dst.check(b.index, 1); err != nil {
		return err
	}
	if err := check.Length(query, b.points.Cols); err != nil {
		return err
	}
	if err := dst.searcher.Search(query); err != nil {
		return err
	}
	dst.copyTile(0, 1)
	return nil
}

func (b *indexBase[T]) SearchBatch(dst *Neighbors[T], queries blas.Matrix[T]) error {
	return b.rankBatch(dst, queries, true)
}

func (b *indexBase[T]) Rank(dst *Neighbors[T], queries blas.Matrix[T]) error {
	return b.rankBatch(dst, queries, false)
}

func (b *indexBase[T]) searchOne(s *searcher[T], query []T) error {
	return b.index.searchLane(s, 0, query)
}

// rankOne serves an index whose distances for one query are never mere estimates.
func (b *indexBase[T]) rankOne(s *searcher[T], query []T) error { return s.Search(query) }

func (b *indexBase[T]) rankBatch(dst *Neighbors[T], queries blas.Matrix[T], remeasure bool) error {
	if err := cmp.Or(dst.check(b.index, queries.Rows), check.Shape(queries, b.points.Cols)); err != nil {
		return err
	}
	s := dst.searcher
	// Only the distances from a product of floats are mere estimates.
	remeasure = remeasure && s.panel != nil && !s.quantized()
	for first := 0; first < queries.Rows; first += s.lanes() {
		if err := s.ctx.Err(); err != nil {
			return err
		}
		good, err := s.RankTile(queries, first)
		for l := 0; remeasure && l < good; l++ {
			s.Remeasure(l, queries.Row(first+l))
		}
		dst.copyTile(first, good)
		if err != nil {
			return check.OffsetRow(err, first)
		}
	}
	return nil
}

// copyTile makes the searcher's first lanes the results from row first on. It
// lifts any distance that rounding left below the one before it, which keeps it
// within the slack.
func (n *Neighbors[T]) copyTile(first, rows int) {
	s := n.searcher
	index := n.Index[first*n.K:][:rows*n.K]
	s.CopyIndex(index)
	s.base.renumber(index)
	kernel.Transpose(n.SqDist[first*n.K:], n.K, s.SqDist, s.lanes(), n.K, rows)
	for l, slack := range s.Slack[:rows] {
		n.Slack[first+l] = float64(slack)
		_, sqDist := n.Row(first + l)
		for j := 1; j < len(sqDist); j++ {
			if sqDist[j] < sqDist[j-1] {
				sqDist[j] = sqDist[j-1]
			}
		}
	}
}

// SearchAll is [Index.SearchBatch] with the queries shared among a number of goroutines, or among
// GOMAXPROCS of them if workers ≤ 0. It gives the same bits and the same errors. If ctx ends first, it
// stops soon and returns ctx's error. Each worker allocates its scratch space, and none outlives the call.
func SearchAll[T kernel.Float](ctx context.Context, index Index[T], dst *Neighbors[T], queries blas.Matrix[T],
	workers int) error {
	index = index.base().index
	if err := cmp.Or(dst.check(index, queries.Rows), check.Shape(queries, index.Points().Cols)); err != nil {
		return err
	}
	// The shares are equal, and whole tiles unless the queries are too few for that.
	workers = min(parallel.Workers(workers), max(queries.Rows, 1))
	rounds := 1 + (queries.Rows-1)/workers/maxBatch
	size := 1 + (queries.Rows-1)/(workers*rounds)
	if lanes := kernel.Lanes[T](); size > usualOneByOne[T]() {
		size = (size + lanes - 1) / lanes * lanes
	}
	return parallel.EachBlock(ctx, queries.Rows, max(size, 1), workers, func() func(lo, hi int) error {
		own := Neighbors[T]{K: dst.K, searcher: newSearcher(index, dst.K, size)}
		own.searcher.ctx = ctx
		return func(lo, hi int) error {
			own.Index, own.SqDist, own.Slack = dst.Index[lo*dst.K:], dst.SqDist[lo*dst.K:], dst.Slack[lo:]
			return check.OffsetRow(index.SearchBatch(&own, queries.Slice(lo, hi)), lo)
		}
	})
}
