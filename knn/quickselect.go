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

// precedes orders by distance, and then by index.
func (n neighbor) precedes(other neighbor) bool {
	return n.distance < other.distance || n.distance == other.distance && n.index < other.index
}

// sortKey maps the floats to integers in the same order.
func sortKey(x float64) uint64 {
	b := math.Float64bits(x)
	return b ^ (uint64(int64(b)>>63) | 1<<63)
}

// shortList is the most elements that insertion sorts sooner than partitions do.
const shortList = 12

// partition puts a pivot in its place, with the lesser ones before it, and returns that place.
// The pivot is the element of a random sample that should end near the wanted place.
func partition(list []neighbor, wanted int, rng *rand.PCG) int {
	last, size := len(list)-1, min(len(list)/32|1, 31)
	for i := range size {
		chosen, _ := bits.Mul64(rng.Uint64(), uint64(len(list)-i))
		list[i], list[i+int(chosen)] = list[i+int(chosen)], list[i]
	}
	insertionSort(list[:size])
	chosen := int(int64(wanted) * int64(size) / int64(len(list)))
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

func insertionSort(list []neighbor) {
	for i, n := range list {
		for ; i > 0 && n.precedes(list[i-1]); i-- {
			list[i] = list[i-1]
		}
		list[i] = n
	}
}

// quickselect moves the element of rank k to list[k], with the lesser ones
// before it, in expected linear time.
func quickselect(list []neighbor, k int, rng *rand.PCG) {
	for len(list) > shortList {
		switch at := partition(list, k, rng); {
		case k < at:
			list = list[:at]
		case k > at:
			list, k = list[at+1:], k-at-1
		default:
			return
		}
	}
	insertionSort(list)
}

// quicksort sorts by partitions, whose comparisons take no branch.
func quicksort(list []neighbor, rng *rand.PCG) {
	for len(list) > shortList {
		at := partition(list, len(list)/2, rng)
		quicksort(list[:at], rng)
		list = list[at+1:]
	}
	insertionSort(list)
}

// A bucketSorter sorts long lists in about linear time, if their distances are spread over their range.
type bucketSorter struct {
	ends     []int32
	unsorted []neighbor
}

func newBucketSorter(room int) bucketSorter {
	return bucketSorter{make([]int32, room/2+2), make([]neighbor, room)}
}

func (s *bucketSorter) sort(list []neighbor, rng *rand.PCG) {
	least, most := infinity, -infinity
	for _, n := range list {
		least, most = min(least, n.distance), max(most, n.distance)
	}
	ends := s.ends[:len(list)/2+2]
	scale := float64(len(ends)-2) / (most - least)
	if spread := scale > 0 && scale < infinity; !spread || len(list) < 4*shortList {
		quicksort(list, rng)
		return
	}
	clear(ends)
	for _, n := range list {
		ends[int((n.distance-least)*scale)+1]++
	}
	for i := 1; i < len(ends); i++ {
		ends[i] += ends[i-1]
	}
	copy(s.unsorted, list)
	for _, n := range s.unsorted[:len(list)] {
		end := &ends[int((n.distance-least)*scale)]
		list[*end], *end = n, *end+1
	}
	for start, i := int32(0), 0; i < len(ends); start, i = ends[i], i+1 {
		if ends[i]-start > 1 {
			quicksort(list[start:ends[i]], rng)
		}
	}
}
