package knn

import (
	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
)

// Screened is a flat index that uses its screen for every k and on every path,
// whether that pays or not, if its points are in range for one.
type Screened[T kernel.Float] struct {
	*flat[T]
	coarse bool // single queries get that screen
}

func NewScreened[T kernel.Float](points blas.Matrix[T], coarse bool) Screened[T] {
	return Screened[T]{newFlat(points.Clone()), coarse}
}

func (f Screened[T]) NewNeighbors(queries, k int) (*Neighbors[T], error) {
	n, err := f.flat.NewNeighbors(queries, k)
	if s := newScreen(&f.expansion); s != nil && err == nil {
		n.tile.screening, n.tile.lone = s.newScreening(kernel.Lanes[T]()), s.newScreening(1)
		if f.coarse {
			n.tile.lone = s.coarsened(&f.expansion).newScreening(1)
		}
	}
	return n, err
}

// NewScan returns the index for many points, on any number of them.
func NewScan[T kernel.Float](points blas.Matrix[T]) Index[T] {
	return newScan(points.Clone(), euclidean)
}

var GainsFrom16Bits = gainsFrom16Bits
