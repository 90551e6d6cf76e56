package knn

import (
	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
)

// Quantized is a flat index that quantises for every k and on every path,
// whether that pays or not, if its points are in range.
type Quantized[T kernel.Float] struct {
	*flat[T]
	eightBit bool // single queries get the 8-bit points
}

func NewQuantized[T kernel.Float](points blas.Matrix[T], eightBit bool) Quantized[T] {
	return Quantized[T]{newFlat(points.Clone()), eightBit}
}

func (f Quantized[T]) NewNeighbors(queries, k int) (*Neighbors[T], error) {
	n, err := f.flat.NewNeighbors(queries, k)
	if s := quantize16(&f.expansion); s != nil && err == nil {
		n.searcher.quantizedTile, n.searcher.quantizedRow = s.newQueries(kernel.Lanes[T]()), s.newQueries(1)
		if f.eightBit {
			n.searcher.quantizedRow = s.quantize8(&f.expansion).newQueries(1)
		}
	}
	return n, err
}

// NewScan returns the index for many points, on any number of them.
func NewScan[T kernel.Float](points blas.Matrix[T]) Index[T] {
	sc, _ := planScan(points.Clone(), euclidean, 1)
	return sc.fill()
}
