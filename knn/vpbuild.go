package knn

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
)

// A member is a point and its squared distance from the latest vantage point.
type member struct {
	sqDist float64
	index  int32
}

// compare is a strict order even among equal distances.
func (a member) compare(b member) int {
	switch {
	case a.sqDist < b.sqDist:
		return -1
	case a.sqDist > b.sqDist:
		return 1
	}
	return cmp.Compare(a.index, b.index)
}

func newVPTree[T kernel.Float](points blas.Matrix[T]) *VPTree[T] {
	leaves := (points.Rows + leafSize - 1) / leafSize
	t := &VPTree[T]{
		points:   points,
		order:    make([]int32, points.Rows),
		panels:   make([]T, leaves*leafSize*points.Cols),
		vantages: blas.NewMatrix[T](leaves, points.Cols),
		shells:   make([]shell, leaves),
		bound:    differenceBound[T](points.Cols),
	}
	members := make([]member, points.Rows)
	for i := range members {
		members[i] = member{sqDist: kernel.SqDist64(points.Row(0), points.Row(i)), index: int32(i)}
	}
	t.split(members, 0, leaves, rand.New(rand.NewPCG(1, 1)))

	lanes := kernel.Lanes[T]()
	for i, m := range members {
		t.order[i] = m.index
		panel := t.panels[(i-i%lanes)*points.Cols:]
		for k, v := range points.Row(int(m.index)) {
			panel[k*lanes+i%lanes] = v
		}
	}
	return t
}

// split arranges the members of the leaves [lo, hi) into a subtree.
func (t *VPTree[T]) split(members []member, lo, hi int, rng *rand.Rand) {
	if hi-lo == 1 {
		return
	}
	// The member farthest from the last vantage point lies at a corner, from
	// where a sphere cuts the set with the least surface.
	mid := (lo + hi) / 2
	vantage := t.vantages.Row(mid)
	copy(vantage, t.points.Row(int(slices.MaxFunc(members, member.compare).index)))
	for i := range members {
		members[i].sqDist = kernel.SqDist64(vantage, t.points.Row(int(members[i].index)))
	}
	cut := (mid - lo) * leafSize
	quickselect(members, cut, rng)
	inside, outside := members[:cut], members[cut:]
	t.shells[mid] = shell{
		inner: math.Sqrt(slices.MaxFunc(inside, member.compare).sqDist),
		outer: math.Sqrt(outside[0].sqDist),
	}
	t.split(inside, lo, mid, rng)
	t.split(outside, mid, hi, rng)
}

// quickselect moves the member of rank k to members[k], with the lesser ones
// before it, in expected linear time.
func quickselect(members []member, k int, rng *rand.Rand) {
	for len(members) > 1 {
		last, chosen := len(members)-1, rng.IntN(len(members))
		members[chosen], members[last] = members[last], members[chosen]
		pivot, less := members[last], 0
		for i, m := range members[:last] {
			if m.compare(pivot) < 0 {
				members[i], members[less] = members[less], m
				less++
			}
		}
		members[last], members[less] = members[less], pivot
		switch {
		case k < less:
			members = members[:less]
		case k > less:
			members, k = members[less+1:], k-less-1
		default:
			return
		}
	}
}
