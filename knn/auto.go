package knn

import (
	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
)

// New returns the index that should answer batches of queries for about k
// neighbours the sooner, on a copy of the points.
//
// How well a tree prunes depends on the shape of the data, not on its number of
// columns. So New builds one, counts the leaves that it reads for a few of the
// points, and sets their cost against that of a scan. It reads no clock: the
// same points and k always get the same kind of index on the same kernel path.
func New[T kernel.Float](points blas.Matrix[T], k int) (Index[T], error) {
	if k < 1 {
		return nil, &SettingError{Name: "k", Value: float64(k), Want: "at least 1"}
	}
	if err := CheckPoints(points); err != nil {
		return nil, err
	}
	points, k = points.Clone(), min(k, points.Rows)
	scan := scanCost[T](points.Rows, points.Cols, k)
	if treeCost(2, points.Cols, k) < scan {
		if t := newVPTree(points); treeCost(t.meanLeaves(k), points.Cols, k) < scan {
			return t, nil
		}
	}
	return newFlat(points), nil
}

// meanLeaves returns the number of leaves that a search reads, on average over
// points from all parts of the tree.
func (t *VPTree[T]) meanLeaves(k int) float64 {
	const probes = 32
	// A probe finds itself, which a real query would not.
	r := ranking[T]{points: t.points, best: make([]candidate, 0, k+1)}
	leaves := 0
	for i := range probes {
		point := t.order[(2*int64(i)+1)*int64(len(t.order))/(2*probes)]
		leaves += t.search(&r, t.points.Row(int(point)))
	}
	return float64(leaves) / probes
}

// The costs are nanoseconds a query. They are least-squares fits to timings on
// AMD Zen 5, for 2 to 256 columns, 64 to 32768 points and k from 1 to 32.
// BenchmarkSearch in package bench shows how well they choose.

func scanCost[T kernel.Float](points, dim, k int) float64 {
	width, perNeighbor := float64(kernel.Bits[T]()/32), 3.0
	if kernel.Active() == kernel.Portable {
		width = 15
	}
	if points > kernel.MaxSelect {
		perNeighbor = 240 // merging the chunks
	}
	product := float64(points) * (0.2 + 0.025*float64(dim))
	selection := 0.036 * float64(min(points, kernel.MaxSelect)) * float64(k)
	return width*(product+selection) + perNeighbor*float64(k)
}

func treeCost(leaves float64, dim, k int) float64 {
	perColumn := 3.4
	if kernel.Active() == kernel.Portable {
		perColumn = 37
	}
	return 100 + leaves*(145+perColumn*float64(dim)) + float64(k)*(28+1.4*float64(k))
}
