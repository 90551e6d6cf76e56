package main

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/spatial/vptree"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/knn"
)

// A point3 spares gonum the loop and the second pointer of its own Point.
type point3 [3]float64

func (p *point3) Distance(c vptree.Comparable) float64 {
	q := c.(*point3)
	x, y, z := p[0]-q[0], p[1]-q[1], p[2]-q[2]
	return math.Sqrt(x*x + y*y + z*z)
}

func comparables(m blas.Matrix[float32]) []vptree.Comparable {
	wide, points := blas.Convert[float64](m), make([]vptree.Comparable, m.Rows)
	for i := range points {
		points[i] = (*point3)(wide.Row(i))
	}
	return points
}

// gonumTree answers with the squared distances. The effort is the number of
// candidates for each vantage point.
func gonumTree(points, queries blas.Matrix[float32], k, effort int) (side, error) {
	tree, err := vptree.New(comparables(points), effort, rand.NewPCG(1, 0))
	if err != nil {
		return side{}, err
	}
	asked, keeper, sqDist := comparables(queries), vptree.NewNKeeper(k), make([]float64, queries.Rows*k)
	return local(fmt.Sprintf("gonum's vptree, effort %d", effort), queries.Rows, sqDist, func() {
		for i, query := range asked {
			keeper.Heap = append(keeper.Heap[:0], vptree.ComparableDist{Dist: math.Inf(1)})
			tree.NearestSet(keeper, query)
			for j, found := range keeper.Heap {
				sqDist[i*k+j] = found.Dist * found.Dist
			}
		}
	}), nil
}

func treeContest(size, queryCount int) (c contest, err error) {
	points, queries := normal[float32](1, size, len(point3{})), normal[float32](2, queryCount, len(point3{}))
	index, err := knn.NewVPTree(points)
	if err != nil {
		return c, err
	}
	for _, effort := range []int{1, 10, 30} {
		peer, err := gonumTree(points, queries, neighbors, effort)
		if err != nil {
			return c, err
		}
		c.peers = append(c.peers, peer)
	}
	c.ours, err = searchBatch("`VPTree`", index, queries, neighbors)
	return c, err
}

func treeRow(size int) row {
	work := fmt.Sprintf("VP-tree, %d points in 3 dimensions, k = %d", size, neighbors)
	return contestRow(work, asSpeed, func(*lab) (contest, error) { return treeContest(size, 4096) })
}
