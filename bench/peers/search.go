package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/knn"
)

// projected is the name under which a library keeps MNIST's projection.
var projected = corpus{name: "projected"}

// embeddings returns real-valued points, and queries that lie between two of them.
func (lib *library) embeddings(queries int) (points, between blas.Matrix[float32], err error) {
	const dim = 384
	points, ok := lib.rows[excerpt{projected, allRows}]
	if !ok {
		images, err := lib.read(mnist, allRows)
		if err != nil {
			return points, between, err
		}
		points = blas.NewMatrix[float32](images.Rows, dim)
		blas.Mul(points, images, blas.Pack(normal[float32](1, images.Cols, dim)))
		lib.rows[excerpt{projected, allRows}] = points
	}
	between = blas.NewMatrix[float32](queries, dim)
	for i := range between.Data {
		between.Data[i] = 0.7*points.Data[i] + 0.3*points.Data[len(points.Data)-len(between.Data)+i]
	}
	return points, between, nil
}

func searchRows() []row {
	search := func(work string, queries, k int) row {
		return contestRow(fmt.Sprintf("%s, k = %d", work, k), asSpeed, func(l *lab) (contest, error) {
			points, between, err := l.data.embeddings(queries)
			if err != nil {
				return contest{}, err
			}
			index, err := knn.New(points, k)
			if err != nil {
				return contest{}, err
			}
			ours, err := searchBatch("`SearchBatch`", index, between, k)
			if err != nil {
				return contest{}, err
			}
			blocks := []int{128, 4096}
			if queries == 1 {
				blocks = []int{0, 1}
			}
			peers, err := faissSearches(l, points, between, k, blocks)
			return contest{ours: ours, peers: peers}, err
		})
	}
	return []row{
		search("A batch of 512 queries", 512, neighbors),
		search("One query", 1, neighbors),
		search("A batch of 512 queries", 512, 1000),
		contestRow("`knn.New`", asCost, buildContest),
		{"Memory of the index", indexMemory},
	}
}

func buildContest(l *lab) (c contest, err error) {
	points, _, err := l.data.embeddings(0)
	if err = cmp.Or(err, l.noFaiss); err != nil {
		return c, err
	}
	build := clock(processClock).repeat(func() error {
		_, err := knn.New(points, neighbors)
		return err
	})
	c.ours = side{name: "`knn.New`", units: 1, run: func(times int) (time.Duration, error) {
		debug.FreeOSMemory() // so that we pay for new pages, as Faiss does
		return build(times)
	}}
	for _, f := range l.faiss {
		if err := f.load("points", points); err != nil {
			return c, err
		}
		peer := f.side(request{Op: "add"}, 1, "")
		peer.name = fmt.Sprintf("`add` of Faiss %s", f.version)
		c.peers = append(c.peers, peer)
	}
	return c, nil
}

func indexMemory(l *lab) ([]line, error) {
	points, _, err := l.data.embeddings(0)
	if err != nil {
		return nil, err
	}
	live := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / 1e6
	}
	before := live()
	index, err := knn.New(points, neighbors)
	held, own := live()-before, float64(4*len(points.Data))/1e6
	runtime.KeepAlive(index)
	cells := line{"Memory of the index", fmt.Sprintf("%.0f MB", held), fmt.Sprintf("%.0f MB, the points", own)}
	return []line{append(cells, asCost(held/own))}, err
}
