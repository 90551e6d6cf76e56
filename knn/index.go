package knn

import (
	"fmt"

	"github.com/localcode/localcode/blas"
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

	// Rank finds the same neighbours as SearchBatch, sooner, but leaves their
	// distances as the estimates that it ranked by. Those of a row may share
	// an error beyond its Slack, and may be negative.
	Rank(dst *Neighbors[T], queries blas.Matrix[T]) error
}

// RankTiles ranks the queries [kernel.Lanes] at a time, into the first rows of
// dst, and passes on each tile and the row where it begins while it is still in
// cache. At a bad query it passes on those before, and then returns the error.
func RankTiles[T kernel.Float](index Index[T], dst *Neighbors[T], queries blas.Matrix[T], use func(first int, tile blas.Matrix[T]) error) error {
	for first := 0; first < queries.Rows; first += kernel.Lanes[T]() {
		tile := queries.Slice(first, min(first+kernel.Lanes[T](), queries.Rows))
		bad := index.Rank(dst, tile)
		if good := RowsBefore(bad, tile.Rows); good > 0 {
			if err := use(first, tile.Slice(0, good)); err != nil {
				return err
			}
		}
		if bad != nil {
			return OffsetRow(bad, first)
		}
	}
	return nil
}

// Neighbors holds K results for each query, nearest first, and the scratch
// space of a search.
type Neighbors[T kernel.Float] struct {
	K      int
	Index  []int32   // rows of the points
	SqDist []T       // squared distances; +Inf where T cannot hold one
	Slack  []float64 // for each query, a bound on the error of its distances

	owner    Index[T]
	rankings []ranking[T] // one for each lane
	scores   []T          // estimates for a chunk of points
	panel    []T          // a tile of queries
	keys     []T
}

// Row returns the neighbours of query i and their squared distances.
func (n *Neighbors[T]) Row(i int) (index []int32, sqDist []T) {
	return n.Index[i*n.K:][:n.K], n.SqDist[i*n.K:][:n.K]
}

// newNeighbors allocates the results, and rankings for a number of lanes.
func newNeighbors[T kernel.Float](owner Index[T], queries, k, lanes int) (*Neighbors[T], error) {
	if k < 1 {
		return nil, &SettingError{Name: "k", Value: float64(k), Want: "at least 1"}
	}
	if queries < 0 {
		return nil, &SettingError{Name: "the number of queries", Value: float64(queries), Want: "at least 0"}
	}
	k = min(k, owner.Points().Rows)
	n := &Neighbors[T]{
		K:        k,
		Index:    make([]int32, queries*k),
		SqDist:   make([]T, queries*k),
		Slack:    make([]float64, queries),
		owner:    owner,
		rankings: make([]ranking[T], lanes),
	}
	for l := range n.rankings {
		n.rankings[l] = ranking[T]{points: owner.Points(), best: make([]candidate, 0, k)}
	}
	return n, nil
}

// check returns an error unless n can take the results of the queries.
func (n *Neighbors[T]) check(index Index[T], queries blas.Matrix[T]) error {
	if n == nil || n.owner != index || n.K != cap(n.rankings[0].best) {
		return fmt.Errorf("%w: the Neighbors are not as this index's NewNeighbors made them", ErrShape)
	}
	if room := min(len(n.Index)/n.K, len(n.SqDist)/n.K, len(n.Slack)); room < queries.Rows {
		return fmt.Errorf("%w: %d queries, but the Neighbors have room for %d", ErrShape, queries.Rows, room)
	}
	return CheckShape(queries, index.Points().Cols)
}

// store makes a finished ranking the result of query i.
func (n *Neighbors[T]) store(i int, r *ranking[T]) {
	index, sqDist := n.Row(i)
	for j, c := range r.best {
		index[j], sqDist[j] = c.index, T(c.estimate)
	}
	n.finish(i, r.bound)
}

// finish lifts any distance that rounding left below the one before it, which
// keeps it within the bound, and records the slack.
func (n *Neighbors[T]) finish(i int, b bound) {
	_, sqDist := n.Row(i)
	for j := 1; j < len(sqDist); j++ {
		if sqDist[j] < sqDist[j-1] {
			sqDist[j] = sqDist[j-1]
		}
	}
	n.Slack[i] = b.at(float64(sqDist[n.K-1]))
}
