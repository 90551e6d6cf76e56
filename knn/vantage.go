package knn

import (
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/kernel"
)

// samples is the number of members that stand for a node, which has more.
const samples = leafSize

// A surveyor chooses vantage points. Any choice gives exact searches, but they
// read fewer leaves if the leaves are compact. So it stands well back along the
// axis of greatest variance, from where a sphere cuts that axis almost flat.
type surveyor[T kernel.Float] struct {
	points       blas.Matrix[T]
	sample       blas.Matrix[T] // less its centre
	center, axis []T
	positions    map[int][]int // of the sample, for each size of node
}

func newSurveyor[T kernel.Float](points blas.Matrix[T]) surveyor[T] {
	dim := points.Cols
	return surveyor[T]{points, blas.NewMatrix[T](samples, dim), make([]T, dim), make([]T, dim), map[int][]int{}}
}

// chosen returns the positions of a sample of n members. A level of the tree has few sizes of node.
func (s surveyor[T]) chosen(n int) []int {
	if s.positions[n] == nil {
		s.positions[n] = sample.Indices(n, samples)
	}
	return s.positions[n]
}

// choose sets dst to a vantage point for the members.
func (s surveyor[T]) choose(dst []T, members []member) {
	const (
		steps    = 2
		distance = 4 // in radii of the members
	)
	chosen := s.chosen(len(members))
	point := func(i int) []T { return s.points.Row(int(members[chosen[i]].index)) }
	clear(s.center)
	for i := range samples {
		kernel.Axpy(s.center, 1.0/samples, point(i))
	}

	for i := range samples {
		s.offset(s.sample.Row(i), point(i))
	}

	// The member farthest from the last vantage point lies at a corner. The power
	// method starts from its direction.
	corner := s.points.Row(int(farthest(members).index))
	radius := T(math.Sqrt(measure(corner, s.center)))
	s.offset(s.axis, corner)
	kernel.Normalize(s.axis)
	var along [samples]T
	for range steps {
		kernel.DotRows(along[:], s.axis, s.sample.Data, s.sample.Stride)
		kernel.Normalize(along[:])
		clear(s.axis)
		for i, weight := range along {
			kernel.Axpy(s.axis, weight, s.sample.Row(i))
		}
		kernel.Normalize(s.axis)
	}

	copy(dst, s.center)
	kernel.Axpy(dst, distance*radius, s.axis)
	if check.Row(dst, 0) != nil { // it overflowed
		copy(dst, corner)
	}
}

// offset sets dst to x less the centre.
func (s surveyor[T]) offset(dst, x []T) {
	copy(dst, x)
	kernel.Axpy(dst, -1, s.center)
}
