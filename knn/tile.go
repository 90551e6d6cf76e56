package knn

import (
	"context"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/kernel"
)

// A Tile holds the K nearest points to each of up to [kernel.Lanes] queries, in
// the layout of the lane kernels, and the scratch space of a search. It serves
// callers that go on working in lanes, on one goroutine. Lanes without a query
// hold valid indices and nothing else of use.
type Tile[T kernel.Float] struct {
	K      int
	Index  []int32 // [K][lane], nearest first
	SqDist []T     // [K][lane]
	Slack  []T     // for each lane, a bound on the error of its distances

	owner    Index[T]
	points   blas.Matrix[T]
	rankings []ranking[T] // one for each lane, or one for all
	scratch[T]
	block *block[T]       // of a scan
	ctx   context.Context //nolint:containedctx // that of SearchAll
}

// NewTile returns a tile for searches of an index. It caps k at the number of points.
func NewTile[T kernel.Float](index Index[T], k int) (*Tile[T], error) {
	if err := check.AtLeast("k", k, 1); err != nil {
		return nil, err
	}
	return newTile(index, k, 2*kernel.Lanes[T]()), nil
}

// newTile returns a tile for batches of about a number of queries.
func newTile[T kernel.Float](index Index[T], k, queries int) *Tile[T] {
	points, lanes := index.Points(), kernel.Lanes[T]()
	k = min(k, points.Rows)
	t := &Tile[T]{K: k, Slack: make([]T, lanes), owner: index, ctx: context.Background(), points: points}
	// A selection uses the room beyond K.
	t.Index, t.SqDist = make([]int32, k*lanes, (k+spareKeys)*lanes), make([]T, k*lanes, (k+spareKeys)*lanes)
	index.equip(t, queries)
	return t
}

func (t *Tile[T]) addRankings(n int) {
	t.rankings = make([]ranking[T], n)
	for l := range t.rankings {
		t.rankings[l] = ranking[T]{points: t.points, best: make([]candidate, 0, t.K)}
	}
}

// Search puts the neighbours of one query in lane 0, with distances as
// [Index.Search] gives them.
func (t *Tile[T]) Search(query []T) error {
	if err := check.Length(query, t.points.Cols); err != nil {
		return err
	}
	return t.owner.searchLane(t, 0, query)
}

// Rank is [Tile.Search] with distances as [Index.Rank] gives them, which is sooner.
func (t *Tile[T]) Rank(query []T) error {
	if err := check.Length(query, t.points.Cols); err != nil {
		return err
	}
	return t.owner.rankOne(t, query)
}

// RankEach ranks the queries a tile at a time, with distances as [Index.Rank]
// gives them. It passes on each tile of queries, and the row where it begins,
// while it is still in cache. At a bad query it passes on those before, and
// then returns the error.
func (t *Tile[T]) RankEach(queries blas.Matrix[T], use func(first int, tile blas.Matrix[T]) error) error {
	if err := check.Shape(queries, t.points.Cols); err != nil {
		return err
	}
	if t.block != nil {
		t.block.next = len(t.block.lists) // a batch that was cut short has left some
	}
	for first, lanes := 0, len(t.Slack); first < queries.Rows; first += lanes {
		if err := t.ctx.Err(); err != nil {
			return err
		}
		rest := queries.Slice(first, queries.Rows)
		bad := t.owner.rankTile(t, rest)
		if good := check.RowsBefore(bad, min(lanes, rest.Rows)); good > 0 {
			if err := use(first, rest.Slice(0, good)); err != nil {
				return err
			}
		}
		if bad != nil {
			return check.OffsetRow(bad, first)
		}
	}
	return nil
}

// Remeasure replaces a lane's distances by sums of differences between its
// query and the rows of points that it has found. It panics if their shapes differ.
func (t *Tile[T]) Remeasure(lane int, query []T, points blas.Matrix[T]) {
	if len(query) != points.Cols {
		panic(ErrShape)
	}
	kernel.SqDistPicked(t.SqDist[lane:], query, points.Data, points.Stride, t.Index[lane:], t.K)
	var farthest T
	for at := lane; at < len(t.SqDist); at += len(t.Slack) {
		if t.SqDist[at] > farthest {
			farthest = t.SqDist[at]
		}
	}
	t.Slack[lane] = roundUp[T](differenceBound[T](len(query)).at(float64(farthest)))
}

// CopyIndex writes the neighbours in the first lanes to the rows of dst, K to a
// row. It panics if dst has more rows than there are lanes.
func (t *Tile[T]) CopyIndex(dst []int32) {
	kernel.Transpose(dst, t.K, t.Index, len(t.Slack), t.K, len(dst)/t.K)
}

// store makes a finished ranking the result of a lane.
func (t *Tile[T]) store(lane int, r *ranking[T]) {
	for j, c := range r.best {
		t.Index[j*len(t.Slack)+lane], t.SqDist[j*len(t.Slack)+lane] = c.index, T(c.estimate)
	}
	t.Slack[lane] = roundUp[T](r.bound.at(r.bound.above(r.best[t.K-1].estimate)))
}

// roundUp returns a T that is at least x, which is positive.
func roundUp[T kernel.Float](x float64) T { return T(x * (1 + 2*kernel.Roundoff[T]())) }
