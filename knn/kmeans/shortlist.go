package kmeans

import (
	"context"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn"
)

// listed is the number of centres on a shortlist.
const listed = 8

// A shortlist holds the centres that a search found nearest to a row, with
// bounds on its distances. A centre that moves by δ changes a distance by at
// most δ, so for some iterations the bounds prove which centre is the nearest.
// The zero value proves nothing.
type shortlist struct {
	center [listed]int32   // the nearest first
	bound  [listed]float64 // upper for the nearest, lower for its rivals
	rest   float64         // lower, for all the centres not listed
}

// loosen allows for the distance that each centre has moved, and for the
// greatest of them. It reports whether the first centre is still sure to win.
func (s *shortlist) loosen(moved []float64, farthest float64) bool {
	const up, down = 1 + 0x1p-51, 1 - 0x1p-51 // round outwards
	upper := (s.bound[0] + moved[s.center[0]]) * up
	s.bound[0], s.rest = upper, (s.rest-farthest)*down
	least := s.rest
	for j := 1; j < listed; j++ {
		s.bound[j] = (s.bound[j] - moved[s.center[j]]) * down
		least = min(least, s.bound[j])
	}
	return upper < least
}

// shortlists assign rows to moving centres. They find the same centres as a
// search for every row would, but search only where the bounds fail.
type shortlists[T kernel.Float] struct {
	rows    blas.Matrix[T]
	centers blas.Matrix[T] // where they were when the bounds last held
	lists   []shortlist    // for each row
	margin  margin
}

// shortlistsPay reports whether a search costs much more than the upkeep of a
// list. The lists then take a tenth of the rows' memory, or less.
func shortlistsPay[T kernel.Float](centers, dim int) bool {
	return centers > listed && dim*kernel.Bits[T]()/8 >= 1024
}

// newShortlists needs more centres than a list holds.
func newShortlists[T kernel.Float](rows, centers blas.Matrix[T]) *shortlists[T] {
	return &shortlists[T]{
		rows:    rows,
		centers: centers.Clone(),
		lists:   make([]shortlist, rows.Rows),
		margin:  newMargin[T](rows.Cols),
	}
}

// assign sets cluster[i] to the centre that is nearest to row i.
func (s *shortlists[T]) assign(ctx context.Context, cluster []int32, centers blas.Matrix[T], workers int) error {
	index, err := knn.New(centers, listed+1)
	if err != nil {
		return err
	}
	moved, farthest := make([]float64, centers.Rows), 0.0
	for c := range moved {
		moved[c] = s.margin.upper(kernel.SqDist64(centers.Row(c), s.centers.Row(c)))
		farthest = max(farthest, moved[c])
	}
	s.centers = index.Points()

	const size = 2048
	return parallel.EachBlock(ctx, s.rows.Rows, size, workers, func() func(lo, hi int) error {
		b, err := newBatch(index)
		doubtful := make([]int32, 0, size)
		return func(lo, hi int) error {
			doubtful = doubtful[:0]
			for i := lo; i < hi; i++ {
				if !s.lists[i].loosen(moved, farthest) {
					doubtful = append(doubtful, int32(i))
				}
			}
			if err == nil {
				err = s.resolve(doubtful, b)
			}
			for i := lo; i < hi; i++ {
				cluster[i] = s.lists[i].center[0]
			}
			return err
		}
	})
}

// A batch gathers scattered rows for one search.
type batch[T kernel.Float] struct {
	index   knn.Index[T]
	queries blas.Matrix[T]
	found   *knn.Neighbors[T]
	lists   []*shortlist // of the queries so far
}

func newBatch[T kernel.Float](index knn.Index[T]) (*batch[T], error) {
	const size = 32
	found, err := index.NewNeighbors(size, listed+1)
	return &batch[T]{index: index, queries: blas.NewMatrix[T](size, index.Points().Cols), found: found}, err
}

// resolve brings the lists of some rows up to date.
func (s *shortlists[T]) resolve(doubtful []int32, b *batch[T]) error {
	for len(doubtful) > 0 {
		for b.lists = b.lists[:0]; len(doubtful) > 0 && len(b.lists) < b.queries.Rows; doubtful = doubtful[1:] {
			prefetch(s.rows, doubtful)
			if list, row := &s.lists[doubtful[0]], s.rows.Row(int(doubtful[0])); !s.settle(list, row) {
				copy(b.queries.Row(len(b.lists)), row)
				b.lists = append(b.lists, list)
			}
		}
		if err := b.index.Rank(b.found, b.queries.Slice(0, len(b.lists))); err != nil {
			return err
		}
		for q, list := range b.lists {
			s.renew(list, b.queries.Row(q), b.found, q)
		}
	}
	return nil
}

func (s *shortlists[T]) sqDist(row []T, center int32) float64 {
	return float64(kernel.SqDist(row, s.centers.Row(int(center))))
}

// settle measures the distances that are in doubt and puts the nearest centre
// first. It returns false if that may be an unlisted one, or at a near-tie.
func (s *shortlists[T]) settle(list *shortlist, row []T) bool {
	if list.rest <= 0 {
		return false
	}
	nearest := s.sqDist(row, list.center[0])
	list.bound[0] = s.margin.upper(nearest)
	if list.bound[0] >= list.rest {
		return false
	}
	for j := 1; j < listed; j++ {
		if list.bound[j] > list.bound[0] {
			continue
		}
		rival := s.sqDist(row, list.center[j])
		if rival < nearest {
			nearest, rival = rival, nearest
			list.center[0], list.center[j] = list.center[j], list.center[0]
			list.bound[0] = s.margin.upper(nearest)
		}
		if list.bound[j] = s.margin.lower(rival); list.bound[j] <= list.bound[0] {
			return false
		}
	}
	return true
}

// renew fills a list from the ranking of query q. The estimates may share an
// error, so only their differences are used, beside one measured distance.
func (s *shortlists[T]) renew(list *shortlist, row []T, found *knn.Neighbors[T], q int) {
	centers, estimates := found.Row(q)
	nearest := s.sqDist(row, centers[0])
	least := s.margin.lower(nearest)
	lower := func(j int) float64 {
		return s.margin.lower(least*least + (float64(estimates[j]) - float64(estimates[0]) - 2*found.Slack[q]))
	}
	copy(list.center[:], centers)
	list.bound[0], list.rest = s.margin.upper(nearest), lower(listed)
	for j := 1; j < listed; j++ {
		list.bound[j] = lower(j)
	}
}
