// Package lanesearch is how package knn hands neighbours to the coders: a tile of
// queries at a time, in the layout of the lane kernels, so that nothing is copied.
// It is no part of the public API. Package knn's file searcher.go implements it.
package lanesearch

import (
	"github.com/localcode/localcode/internal/dense"
	"github.com/localcode/localcode/internal/fp"
)

// An Index is what every knn.Index is besides.
type Index[T fp.Float] interface {
	// NewSearcher returns a searcher for the k ≥ 1 nearest points, and the place of its results.
	NewSearcher(k int) (Searcher[T], *Results[T])
}

// Results are the K nearest points to the query in each lane. Lanes without a query
// hold valid indices and nothing else of use.
type Results[T fp.Float] struct {
	K      int
	Index  []int32 // [K][lane], nearest first
	SqDist []T     // [K][lane]
	Slack  []T     // for each lane, a bound on the error of its distances, apart from any that they all share
}

// A Searcher sets its [Results], for one goroutine. Queries must have the points' dimension.
type Searcher[T fp.Float] interface {
	// Search puts the neighbours of one query in lane 0, with distances as knn.Index.Search gives them.
	Search(query []T) error

	// Rank is Search with distances as knn.Index.Rank gives them, which is sooner.
	Rank(query []T) error

	// RankTile is Rank for the queries from row first on, one in each lane, and returns their number.
	// A batch goes through its tiles in order from row 0. At a bad query it returns the number
	// before that one, and an error that names its lane as the row.
	RankTile(queries dense.Matrix[T], first int) (n int, err error)

	// Remeasure replaces a lane's distances by sums of the differences between its query and its neighbours.
	Remeasure(lane int, query []T)

	// CopyIndex writes the neighbours in the first lanes to the rows of dst, K to a row.
	CopyIndex(dst []int32)
}
