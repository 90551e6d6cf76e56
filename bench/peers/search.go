package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"time"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn"
)

func searchRows() []row {
	rows := batchAndAlone(search{metric: euclidean, k: neighbors}, slices.Concat(mnistForms, flatSpectrum, untuned))
	for _, from := range mnistForms {
		rows = append(rows, search{metric: euclidean, k: 1000}.row(from))
	}
	return append(rows, manyAnchorsRow(projected, 16384))
}

func fewColumnRows() []row {
	return batchAndAlone(search{metric: euclidean, k: neighbors, kdTree: true}, fewColumns)
}

func millionRows() []row { return batchAndAlone(search{metric: euclidean, k: neighbors}, millions) }

func metricRows() []row {
	return slices.Concat(
		batchAndAlone(search{metric: cosine, k: neighbors}, []source{projected, words}),
		batchAndAlone(search{metric: innerProduct, k: neighbors}, []source{projected, words}))
}

func batchAndAlone(s search, sources []source) (rows []row) {
	for _, from := range sources {
		for _, s.alone = range []bool{false, true} {
			rows = append(rows, s.row(from))
		}
	}
	return rows
}

type metric string

const (
	euclidean    metric = "Euclidean"
	cosine       metric = "Cosine"
	innerProduct metric = "Inner product"
)

// A search is a way to query any split. Its sides answer with our distances.
type search struct {
	metric metric
	k      int
	alone  bool // each query has a call of its own
	kdTree bool // SciPy joins Faiss
}

func (s search) row(from source) row {
	how := "batch"
	if s.alone {
		how = "one query"
	}
	return splitRow(fmt.Sprintf("%s, %s, %s, k = %d", s.metric, from.name, how, s.k), asSpeed, from, s.contest)
}

func (s search) contest(l *lab, data split) (c contest, err error) {
	if c.ours, err = s.ours(data); err != nil {
		return c, err
	}
	req, blocks := request{K: s.k, InnerProduct: s.metric != euclidean}, []int{128, 4096}
	if s.alone {
		// A scan takes as long for any query, so a run need not go round them all.
		const elementsInRun = 1 << 26
		req.Count, blocks = min(1+elementsInRun/len(data.points.Data), data.queries.Rows), []int{0, 1}
	} else if s.kdTree {
		blocks = append(blocks, 0)
	}
	if s.metric == cosine {
		data = split{normalized(data.points), normalized(data.queries)}
	}
	if c.peers, err = faissSearches(l, data.points, data.queries, req, blocks); err != nil {
		return c, err
	}
	for i, peer := range c.peers {
		c.peers[i].answer = func() ([]float64, error) {
			values, err := peer.answer()
			switch s.metric {
			case cosine:
				kernel.Rescale(values, values, 1, -1)
			case innerProduct:
				kernel.Rescale(values, values, 0, -1)
			}
			return values, err
		}
	}
	if !s.kdTree {
		return c, nil
	}
	trees, err := s.kdTrees(l, data.queries.Rows)
	c.peers = append(c.peers, trees...)
	return c, err
}

func (s search) ours(data split) (_ side, err error) {
	var index knn.Index[float32]
	switch s.metric {
	case euclidean:
		index, err = knn.New(data.points, s.k)
	case cosine:
		index, err = knn.NewCosine(data.points)
	case innerProduct:
		index, err = knn.NewInnerProduct(data.points)
	}
	if err != nil {
		return side{}, err
	}
	if !s.alone {
		return searchBatch("`SearchBatch`", index, data.queries, s.k)
	}
	found, err := index.NewNeighbors(1, s.k)
	sqDist := make([]float32, data.queries.Rows*s.k)
	return fallible("`Search`", data.queries.Rows, sqDist, func() error {
		for i := range data.queries.Rows {
			if err := index.Search(found, data.queries.Row(i)); err != nil {
				return err
			}
			copy(sqDist[i*s.k:], found.SqDist)
		}
		return nil
	}), err
}

// kdTrees returns SciPy's ways to search what is loaded. Its batches enter even against
// single queries, because they leave out the cost of a call from Python.
func (s search) kdTrees(l *lab, queries int) (variants []side, err error) {
	ways := []request{{LeafSize: 16}, {LeafSize: 64}}
	if s.alone {
		ways = append(ways, request{LeafSize: 16, Count: queries})
	}
	for _, req := range ways {
		req.Op, req.K = "kdtree", s.k
		how := fmt.Sprintf("leaves of %d, %d a call", req.LeafSize, queries/max(req.Count, 1))
		tree, err := l.sideOf("SciPy", how, req, queries, "sqDist")
		if err != nil {
			return nil, err
		}
		variants = append(variants, tree)
	}
	return variants, nil
}

func normalized(rows blas.Matrix[float32]) blas.Matrix[float32] {
	rows = rows.Clone()
	for i := range rows.Rows {
		kernel.Normalize(rows.Row(i))
	}
	return rows
}

func buildRows() (rows []row) {
	for _, from := range slices.Concat(mnistForms, flatSpectrum, millions) {
		rows = append(rows, splitRow("Time, "+from.name, asCost, from, buildContest), memoryRow(from))
	}
	return rows
}

func buildContest(l *lab, data split) (c contest, err error) {
	build := clock(processClock).repeat(func() error {
		_, err := knn.New(data.points, neighbors)
		return err
	})
	c.ours = side{name: "`knn.New`", units: 1, run: func(times int) (time.Duration, error) {
		debug.FreeOSMemory() // so that we pay for new pages, as Faiss does
		return build(times)
	}}
	for _, f := range l.faiss {
		peer := f.side(request{Op: "add"}, 1, "")
		peer.name = fmt.Sprintf("`add` of Faiss %s", f.version)
		c.peers = append(c.peers, peer)
	}
	return c, l.loadAll(data.points, data.queries)
}

func memoryRow(from source) row {
	work := "Memory, " + from.name
	return row{work, func(l *lab) ([]line, error) {
		data, errData := l.data.split(from)
		before := liveHeap()
		index, err := knn.New(data.points, neighbors)
		held, own := liveHeap()-before, float64(4*len(data.points.Data))
		runtime.KeepAlive(index)
		cells := line{work, fmt.Sprintf("%.1f MB", held/1e6), fmt.Sprintf("%.1f MB, the points", own/1e6)}
		return []line{append(cells, asCost(held/own))}, cmp.Or(errData, err)
	}}
}
