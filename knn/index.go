package knn

import (
	"cmp"
	"fmt"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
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

	// String returns the kind of index: "flat" or "VP-tree".
	String() string

	// self returns the index, even from a type that embeds it.
	self() Index[T]
	// equip gives a new tile its scratch space, for batches of about a number of queries.
	equip(t *searcher[T], queries int)
	// gather puts in dst.members the points within dst.limit, and perhaps others, with their exact
	// distances. It moves dst.edge out to those that only a search's rounding brings within.
	gather(dst *Matches[T], query []T)
	// searchLane is Search for one lane, which its errors name as their row.
	searchLane(t *searcher[T], lane int, query []T) error
	// rankOne is Rank for one query, in lane 0.
	rankOne(t *searcher[T], query []T) error
	// rankTile is Rank for as many of the first queries as there are lanes.
	rankTile(t *searcher[T], queries blas.Matrix[T]) error
}

// Neighbors holds K results for each query, nearest first, and the scratch
// space of a search.
type Neighbors[T kernel.Float] struct {
	K      int
	Index  []int32   // rows of the points
	SqDist []T       // squared distances, or those of [NewCosine] or [NewInnerProduct]; infinite where T cannot hold one
	Slack  []float64 // for each query, a bound on the error of its distances

	tile *searcher[T]
}

// Row returns the neighbours of query i and their SqDist.
func (n *Neighbors[T]) Row(i int) (index []int32, sqDist []T) {
	return n.Index[i*n.K:][:n.K], n.SqDist[i*n.K:][:n.K]
}

// searches has the methods that all kinds of index share.
type searches[T kernel.Float] struct {
	index  Index[T] // that embeds it
	points blas.Matrix[T]
}

func (s *searches[T]) self() Index[T] { return s.index }

func (s *searches[T]) Points() blas.Matrix[T] { return s.points }

func (s *searches[T]) NewNeighbors(queries, k int) (*Neighbors[T], error) {
	if err := cmp.Or(check.AtLeast("k", k, 1), check.AtLeast("the number of queries", queries, 0)); err != nil {
		return nil, err
	}
	t := newSearcher(s.index, k, queries)
	return &Neighbors[T]{
		K: t.K, Index: make([]int32, queries*t.K), SqDist: make([]T, queries*t.K), Slack: make([]float64, queries), tile: t,
	}, nil
}

// check returns an error unless n can take the results of a number of queries.
func (n *Neighbors[T]) check(index Index[T], queries int) error {
	if n == nil || n.tile == nil || n.tile.owner != index || n.K != n.tile.K {
		return fmt.Errorf("%w: the Neighbors are not as this index's NewNeighbors made them", ErrShape)
	}
	if room := min(len(n.Index)/n.K, len(n.SqDist)/n.K, len(n.Slack)); room < queries {
		return fmt.Errorf("%w: %d queries, but the Neighbors have room for %d", ErrShape, queries, room)
	}
	return nil
}

func (s *searches[T]) Search(n *Neighbors[T], query []T) error {
	if err := n.check(s.index, 1); err != nil {
		return err
	}
	if err := check.Length(query, s.points.Cols); err != nil {
		return err
	}
	if err := n.tile.Search(query); err != nil {
		return err
	}
	n.copyTile(0, 1)
	return nil
}

func (s *searches[T]) SearchBatch(n *Neighbors[T], queries blas.Matrix[T]) error {
	return n.rank(s.index, queries, true)
}

func (s *searches[T]) Rank(n *Neighbors[T], queries blas.Matrix[T]) error {
	return n.rank(s.index, queries, false)
}

func (n *Neighbors[T]) rank(index Index[T], queries blas.Matrix[T], remeasure bool) error {
	if err := n.check(index, queries.Rows); err != nil {
		return err
	}
	if err := check.Shape(queries, n.tile.points.Cols); err != nil {
		return err
	}
	// Only the distances from a product are mere estimates.
	remeasure = remeasure && n.tile.panel != nil && n.tile.screening == nil
	for first := 0; first < queries.Rows; first += kernel.Lanes[T]() {
		if err := n.tile.ctx.Err(); err != nil {
			return err
		}
		good, err := n.tile.RankTile(queries, first)
		for l := 0; remeasure && l < good; l++ {
			n.tile.Remeasure(l, queries.Row(first+l))
		}
		n.copyTile(first, good)
		if err != nil {
			return check.OffsetRow(err, first)
		}
	}
	return nil
}

// copyTile makes the first lanes of the tile the results from row first on. It
// lifts any distance that rounding left below the one before it, which keeps it
// within the slack.
func (n *Neighbors[T]) copyTile(first, rows int) {
	t := n.tile
	t.CopyIndex(n.Index[first*n.K:][:rows*n.K])
	kernel.Transpose(n.SqDist[first*n.K:], n.K, t.SqDist, len(t.Slack), n.K, rows)
	for l, slack := range t.Slack[:rows] {
		n.Slack[first+l] = float64(slack)
		_, sqDist := n.Row(first + l)
		for j := 1; j < len(sqDist); j++ {
			if sqDist[j] < sqDist[j-1] {
				sqDist[j] = sqDist[j-1]
			}
		}
	}
}
