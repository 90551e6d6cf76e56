package knn

import (
	"math"
	"math/rand/v2"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// farthest returns a member at the greatest distance.
func farthest(members []member) member {
	last := members[0]
	for _, m := range members {
		if m.distance > last.distance {
			last = m
		}
	}
	return last
}

func newVPTree[T kernel.Float](points blas.Matrix[T]) *vpTree[T] {
	leaves, dim := (points.Rows+leafSize-1)/leafSize, points.Cols
	t := &vpTree[T]{
		order:    make([]int32, points.Rows),
		panels:   make([]T, leaves*leafSize*dim),
		vantages: make([]T, leaves*dim),
		shells:   make([]shell, leaves),
		bound:    differenceBound[T](dim),
	}
	t.searches, t.rounding = searches[T]{t, points}, t.bound.relative
	if dim < shortRow {
		t.rounding = exactError(dim)
	}
	members := make([]member, points.Rows)
	for i := range members {
		members[i].index = int32(i)
	}
	t.measureFrom(points.Row(0), members)
	t.split(members, 0, leaves, newSurveyor(points), rand.NewPCG(1, 1))
	for i, m := range members {
		t.order[i] = m.index
	}
	t.pack()
	return t
}

// split arranges the members of the leaves [lo, hi) into a subtree.
func (t *vpTree[T]) split(members []member, lo, hi int, s surveyor[T], rng *rand.PCG) {
	if hi-lo == 1 {
		return
	}
	mid, dim := (lo+hi)/2, t.points.Cols
	vantage := t.vantages[mid*dim:][:dim]
	s.choose(vantage, members)
	t.measureFrom(vantage, members)
	cut := (mid - lo) * leafSize
	quickselect(members, cut, rng)
	inside, outside := members[:cut], members[cut:]
	t.shells[mid] = shell{inner: math.Sqrt(farthest(inside).distance), outer: math.Sqrt(outside[0].distance)}
	t.split(inside, lo, mid, s, rng)
	t.split(outside, mid, hi, s, rng)
}

// measureFrom sets each member's squared distance, as a search would find it.
func (t *vpTree[T]) measureFrom(vantage []T, members []member) {
	if len(vantage) < shortRow {
		for i, m := range members {
			members[i].distance = kernel.SqDist64(vantage, t.points.Row(int(m.index)))
		}
		return
	}
	for i, m := range members {
		const ahead = 4
		if i+ahead < len(members) {
			special.Prefetch(t.points.Row(int(members[i+ahead].index)))
		}
		members[i].distance = measure(vantage, t.points.Row(int(m.index)))
	}
}

// pack copies the points into the panels.
func (t *vpTree[T]) pack() {
	lanes, dim := kernel.Lanes[T](), t.points.Cols
	tile, origin := blas.NewMatrix[T](lanes, dim), make([]T, dim)
	for first := 0; first < len(t.order); first += lanes {
		points := t.order[first:min(first+lanes, len(t.order))]
		for l, point := range points {
			copy(tile.Row(l), t.points.Row(int(point)))
		}
		kernel.PackPanel(t.panels[first*dim:], tile.Data, len(points), dim, origin)
	}
}
