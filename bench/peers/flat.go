package main

import (
	"errors"
	"fmt"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/knn"
)

// neighbors is the k of every search.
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

// faissSearches returns the ways for each Faiss to search an IndexFlatL2.
func faissSearches(l *lab, points, queries blas.Matrix[float32], k int, blocks []int) (variants []side, err error) {
	if l.noFaiss != nil {
		return nil, l.noFaiss
	}
	for _, f := range l.faiss {
		if err := errors.Join(f.load("points", points), f.load("rows", queries)); err != nil {
			return nil, err
		}
		for _, block := range blocks {
			variants = append(variants, f.side(request{Op: "search", K: k, Block: block}, queries.Rows, "sqDist"))
		}
	}
	return variants, nil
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
	c.peers, err = faissSearches(l, points, queries, k, faissBlocks)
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
