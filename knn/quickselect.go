package knn

import (
	"math"
	"math/bits"
	"math/rand/v2"
)

// A member is a point and its distance from something. In a shortlist that is at first a bound from above.
type member struct {
	distance float64
	index    int32
}

// ordered maps the floats to integers in the same order.
func ordered(x float64) uint64 {
	b := math.Float64bits(x)
	return b ^ (uint64(int64(b)>>63) | 1<<63)
}

// partition puts a random member in its place, with the lesser ones before it, and returns that place.
// Among equal distances the lower index is the lesser.
func partition(members []member, rng *rand.PCG) int {
	last := len(members) - 1
	chosen, _ := bits.Mul64(rng.Uint64(), uint64(len(members)))
	members[chosen], members[last] = members[last], members[chosen]
	pivot, key, less := members[last], ordered(members[last].distance), 0
	for i, m := range members[:last] {
		// Swapping a greater member with another does no harm, and saves a branch.
		members[i], members[less] = members[less], m
		_, before := bits.Sub64(uint64(m.index), uint64(pivot.index), 0)
		_, before = bits.Sub64(ordered(m.distance), key, before)
		less += int(before)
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

// quicksort sorts by partitions, whose comparisons take no branch.
func quicksort(members []member, rng *rand.PCG) {
	for len(members) > 1 {
		at := partition(members, rng)
		quicksort(members[:at], rng)
		members = members[at+1:]
	}
}
