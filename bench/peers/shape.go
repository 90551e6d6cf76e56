package main

import (
	"fmt"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
)

// allAnchors, as the number of nearest anchors, stands for full LPC.
const allAnchors = 0

// A shape is the size of an encoding problem on a data set.
type shape struct {
	set                   corpus
	dim, anchors, nearest int
	padding               int // elements between rows
}

func (d corpus) shape() shape {
	return shape{set: d, dim: d.Dim, anchors: d.Anchors, nearest: d.Nearest}
}

func (s shape) withDim(dim int) shape       { s.dim = dim; return s }
func (s shape) withAnchors(m int) shape     { s.anchors = m; return s }
func (s shape) withNearest(n int) shape     { s.nearest = n; return s }
func (s shape) withStride(stride int) shape { s.padding = stride - s.dim; return s }

func (s shape) String() string {
	switch {
	case s.nearest == allAnchors:
		return fmt.Sprintf("%s (%d, %d)", s.set.name, s.dim, s.anchors)
	case s.padding > 0:
		return fmt.Sprintf("%v, stride %d", s.withStride(s.dim), s.dim+s.padding)
	}
	return fmt.Sprintf("%s (%d, %d, %d)", s.set.name, s.dim, s.anchors, s.nearest)
}

// prepare returns the rows of a shape and a coder for them.
func prepare[T kernel.Float](l *lab, s shape) (blas.Matrix[T], *lpc.LPC[T], error) {
	rows, anchors, err := l.data.batch(s)
	if err != nil {
		return blas.Matrix[T]{}, nil, err
	}
	option := lpc.WithNearest(s.nearest)
	if s.nearest == allAnchors {
		option = lpc.WithAllAnchors()
	}
	coder, err := lpc.New(blas.Convert[T](anchors), option)
	return pad(blas.Convert[T](rows), s.padding), coder, err
}

func pad[T kernel.Float](m blas.Matrix[T], padding int) blas.Matrix[T] {
	padded := blas.NewMatrix[T](m.Rows, m.Cols+padding)
	padded.Cols = m.Cols
	for i := range m.Rows {
		copy(padded.Row(i), m.Row(i))
	}
	return padded
}
