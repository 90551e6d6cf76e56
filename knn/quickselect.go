package knn

import (
	"math"
	"math/bits"
	"math/rand/v2"
)

// A neighbor is a point and its distance from a query or a vantage point.
type neighbor struct {
	distance float64
	index    int32
}

// sortKey maps the floats to integers in the same order.
func sortKey(x float64) uint64 {
	b := math.Float64bits(x)
	return b ^ (uint64(int64(b)>>63) | 1<<63)
}

// partition puts a random pivot in its place, with the lesser ones before it, and returns that place.
// Among equal distances the lower index is the lesser.
func partition(list []neighbor, rng *rand.PCG) int {
	last := len(list) - 1
	chosen, _ := bits.Mul64(rng.Uint64(), uint64(len(list)))
	list[chosen], list[last] = list[last], list[chosen]
	pivot, key, less := list[last], sortKey(list[last].distance), 0
	for i, n := range list[:last] {
		// Swapping a greater element with another does no harm, and saves a branch.
		list[i], list[less] = list[less], n
		_, before := bits.Sub64(uint64(n.index), uint64(pivot.index), 0)
		_, before = bits.Sub64(sortKey(n.distance), key, before)
		less += int(before)
	}
	list[last], list[less] = list[less], pivot
	return less
}

// quickselect moves the element of rank k to list[k], with the lesser ones
// before it, in expected linear time.
func quickselect(list []neighbor, k int, rng *rand.PCG) {
	for len(list) > 1 {
		switch at := partition(list, rng); {
		case k < at:
			list = list[:at]
		case k > at:
			list, k = list[at+1:], k-at-1
		default:
			return
		}
	}
}

// quicksort sorts by partitions, whose comparisons take no branch.
func quicksort(list []neighbor, rng *rand.PCG) {
	for len(list) > 1 {
		at := partition(list, rng)
		quicksort(list[:at], rng)
		list = list[at+1:]
	}
}
