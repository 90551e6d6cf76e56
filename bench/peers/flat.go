package main

import (
	"cmp"
	"fmt"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/knn"
)

// neighbors is the k of a search, unless stated.
const neighbors = 10

// searchBatch answers with the squared distances.
func searchBatch(name string, index knn.Index[float32], queries blas.Matrix[float32], k int) (side, error) {
	found, err := index.NewNeighbors(queries.Rows, k)
	if err != nil {
		return side{}, err
	}
	return fallible(name, queries.Rows, found.SqDist, func() error { return index.SearchBatch(found, queries) }), nil
}

// faissBlocks are the numbers of queries in one product that Faiss tries on a few points.
var faissBlocks = []int{0, 32, 128, 512, 4096}

// faissSearches returns the ways for each Faiss to carry out a search of a flat index.
func faissSearches(l *lab, points, queries blas.Matrix[float32], req request, blocks []int) ([]side, error) {
	var variants []side
	req.Op = "search"
	for _, f := range l.faiss {
		for _, req.Block = range blocks {
			variants = append(variants, f.side(req, cmp.Or(req.Count, queries.Rows), "sqDist"))
		}
	}
	return variants, l.loadAll(points, queries)
}

func flatContest(l *lab, points, queries blas.Matrix[float32], k int) (c contest, err error) {
	c.flops, c.bits = productFlops(points), 32
	index, err := knn.New(points, k)
	if err != nil {
		return c, err
	}
	if c.ours, err = searchBatch("`SearchBatch`", index, queries, k); err != nil {
		return c, err
	}
	c.peers, err = faissSearches(l, points, queries, request{K: k}, faissBlocks)
	return c, err
}

func flatRow(s shape) row {
	return contestRow(fmt.Sprintf("Exact nearest, %v", s), asSpeed, func(l *lab) (contest, error) {
		rows, anchors, err := l.data.batch(s)
		if err != nil {
			return contest{}, err
		}
		return flatContest(l, anchors, rows, s.nearest)
	})
}
