package main

import (
	"fmt"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/knn"
)

func pairwiseRows() (rows []row) {
	const points = 4096
	for _, from := range []source{projected, siftRows, letters} {
		for _, queries := range []int{mostQueries, 1} {
			add := func(peer string, f format, setUp func(l *lab, a, b blas.Matrix[float32]) (contest, error)) {
				work := fmt.Sprintf("%d by %d of %s, against %s", queries, points, from.name, peer)
				rows = append(rows, splitRow(work, f, from, func(l *lab, data split) (contest, error) {
					return setUp(l, data.queries.Slice(0, queries), data.points.Slice(0, points))
				}))
			}
			add("the bare product", asCost, pairwiseProductContest)
			add("distances", asSpeed, pairwiseContest)
		}
	}
	return rows
}

func pairwise(a, b blas.Matrix[float32]) side {
	dst := blas.NewMatrix[float32](a.Rows, b.Rows)
	return fallible("`PairwiseSqDist`", a.Rows, dst.Data, func() error { return knn.PairwiseSqDist(dst, a, b) })
}

// pairwiseProductContest has sgemm write the whole product, as ours must, from the rows as they are stored.
func pairwiseProductContest(_ *lab, a, b blas.Matrix[float32]) (contest, error) {
	peer := bareProduct(make([]float32, a.Rows*b.Rows), a, b, asStored, a.Rows)
	return contest{ours: pairwise(a, b), peers: []side{peer}}, nil
}

// pairwiseContest is against Faiss, and SciPy if it is there.
func pairwiseContest(l *lab, a, b blas.Matrix[float32]) (contest, error) {
	c := contest{ours: pairwise(a, b)}
	for _, f := range l.faiss {
		peer := f.side(request{Op: "pairwise"}, a.Rows, "sqDist")
		peer.name = fmt.Sprintf("`pairwise_L2sqr` of Faiss %s", f.version)
		c.peers = append(c.peers, peer)
	}
	if peer, err := l.sideOf("SciPy", "`cdist`", request{Op: "cdist"}, a.Rows, "sqDist"); err == nil {
		c.peers = append(c.peers, peer)
	}
	return c, l.loadAll(b, a)
}
