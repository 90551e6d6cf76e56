package knn

import (
	"math"
	"math/bits"
	"math/rand/v2"
)

// A member is a point and its distance from something, or a bound on that from above.
type member struct {
	distance float64
	index    int32
	exact    bool
}

// before returns 1 if a comes before b, and 0 otherwise, without a branch. The
// order is strict even among equal distances.
func (a member) before(b member) int {
	_, borrow := bits.Sub64(uint64(a.index), uint64(b.index), 0)
	_, borrow = bits.Sub64(ordered(a.distance), ordered(b.distance), borrow)
	return int(borrow)
}

// ordered maps the floats to integers in the same order.
func ordered(x float64) uint64 {
	b := math.Float64bits(x)
	return b ^ (uint64(int64(b)>>63) | 1<<63)
}

// partition puts a random member in its place, with the lesser ones before it, and returns that place.
func partition(members []member, rng *rand.PCG) int {
	last := len(members) - 1
	chosen, _ := bits.Mul64(rng.Uint64(), uint64(len(members)))
	members[chosen], members[last] = members[last], members[chosen]
	pivot, less := members[last], 0
	for i, m := range members[:last] {
		// Swapping a greater member with another does no harm, and saves a branch.
		members[i], members[less] = members[less], m
		less += m.before(pivot)
	}
	members[last], members[less] = members[less], pivot
	return less
}

// quickselect moves the member of rank k to members[k], with the lesser ones
// before it, in expected linear time.
func quickselect(members []member, k int, rng *rand.PCG) {
	for len(members) > 1 {
		switch at := partition(members, rng); {
		case k < at:
			members = members[:at]
		case k > at:
			members, k = members[at+1:], k-at-1
		default:
			return
		}
	}
}

// quicksort takes half the time of slices.SortFunc, whose branches are mispredicted.
func quicksort(members []member, rng *rand.PCG) {
	for len(members) > 1 {
		at := partition(members, rng)
		quicksort(members[:at], rng)
		members = members[at+1:]
	}
}
