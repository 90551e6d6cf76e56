package kmeans

import (
	"context"
	"slices"
	"sync"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn"
)

// maxLaneCols is the longest row that goes in a lane.
const maxLaneCols = 64

// lanesPay reports whether it is quicker to measure every distance than to search an index.
// That may skip most of many centres, and beyond 16 columns or so it spends less on each.
func lanesPay[T kernel.Float](centers, dim int) bool {
	const comparison = 4 // costs as much as so many terms of a distance

	// So many terms take about as long as the search of a tree.
	terms := 1024 * kernel.Lanes[T]()
	if kernel.Active() == kernel.Portable {
		terms = 512
	}
	return dim <= maxLaneCols && centers <= terms/max(dim+comparison, 8*(dim-16))
}

// pack returns the rows in consecutive panels. It uses the given ones if they have room.
func pack[T kernel.Float](panels []T, rows blas.Matrix[T]) []T {
	var origin [maxLaneCols]T
	lanes, dim := kernel.Lanes[T](), rows.Cols
	size := (rows.Rows + lanes - 1) / lanes * lanes * dim
	panels = slices.Grow(panels[:0], size)[:size]
	for i := 0; i < rows.Rows; i += lanes {
		kernel.PackPanel(panels[i*dim:], rows.Data[i*rows.Stride:], min(lanes, rows.Rows-i), rows.Stride, origin[:dim])
	}
	return panels
}

// assignInLanes is assign by measuring every distance, with a row in each lane. It packs
// the rows as it goes if packed is nil. An index settles the near ties.
func assignInLanes[T kernel.Float](ctx context.Context, cluster []int32, rows blas.Matrix[T], packed []T,
	centers blas.Matrix[T], workers int) error {
	const size = 512 // rows at a time: whole panels
	newIndex := sync.OnceValues(func() (knn.Index[T], error) { return knn.NewFlat(centers) })
	return parallel.EachBlock(ctx, rows.Rows, size, workers, func() func(lo, hi int) error {
		var (
			panels  []T
			nearest [size]int32
			found   *knn.Neighbors[T]
		)
		return func(lo, hi int) error {
			if packed == nil {
				panels = pack(panels, rows.Slice(lo, hi))
			} else {
				panels = packed[lo*rows.Cols : min((lo+size)*rows.Cols, len(packed))]
			}
			special.NearestLanes(nearest[:len(panels)/rows.Cols], panels, centers.Data, centers.Stride, centers.Rows,
				centers.Cols)
			copy(cluster[lo:hi], nearest[:])
			for i, center := range cluster[lo:hi] {
				if center != special.NearTie {
					continue
				}
				index, err := newIndex()
				if err != nil {
					return err
				}
				if found == nil {
					found, _ = index.NewNeighbors(1, 1) // both are positive
				}
				if err := index.Search(found, rows.Row(lo+i)); err != nil {
					return err
				}
				cluster[lo+i] = found.Index[0]
			}
			return nil
		}
	})
}
