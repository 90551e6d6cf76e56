package kmeans

import (
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
)

// maxMovers is the most centres that a drift singles out.
const maxMovers = 48

// A drift follows the centres from where they were at some iteration. Most stray far less than the
// farthest. So a row that measures a few movers can go on using its old bound for the others.
type drift[T kernel.Float] struct {
	start     blas.Matrix[T]
	movers    []int32        // the centres that have strayed the most, the farthest first
	distances []float64      // upper bounds on how far
	positions blas.Matrix[T] // where they are now
}

// follow finds the movers among the centres. More would cost as much to measure as a search.
func (d *drift[T]) follow(centers blas.Matrix[T], r rounding) {
	n := min(centers.Rows, 4+centers.Rows/24, maxMovers)
	if d.positions.Rows == 0 {
		d.positions = blas.NewMatrix[T](n, centers.Cols)
	}
	d.movers, d.distances = d.movers[:0], d.distances[:0]
	for c := range centers.Rows {
		distance, rank := r.upper(float64(kernel.SqDist(centers.Row(c), d.start.Row(c)))), len(d.movers)
		for rank > 0 && d.distances[rank-1] < distance {
			rank--
		}
		if kept := min(len(d.movers)+1, n); rank < n {
			d.movers = slices.Insert(d.movers, rank, int32(c))[:kept]
			d.distances = slices.Insert(d.distances, rank, distance)[:kept]
		}
	}
	for rank, c := range d.movers {
		copy(d.positions.Row(rank), centers.Row(int(c)))
	}
}

// lower takes a lower bound on the distances from a row to some centres at the start. It
// returns one that holds now, for all of them but the movers before a rank.
func (d *drift[T]) lower(bound float64, rank int) float64 { return (bound - d.distances[rank]) * down }
