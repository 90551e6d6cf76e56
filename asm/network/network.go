// Package network finds the least of some keys without a branch, by networks of min and max
// instructions. It serves the generators of both architectures.
package network

import (
	"math/bits"
	"slices"
)

// A comparator orders two wires of a network: low gets the lesser value.
type comparator struct{ low, high int }

// merge returns Batcher's odd–even network for two sorted lists of wires, of
// any lengths, and all the wires in the order that it leaves them in.
func merge(a, b []int) (network []comparator, sorted []int) {
	switch {
	case len(a) == 0:
		return nil, b
	case len(b) == 0:
		return nil, a
	case len(a) == 1 && len(b) == 1:
		return []comparator{{a[0], b[0]}}, []int{a[0], b[0]}
	}
	network, even := merge(everyOther(a), everyOther(b))
	rest, odd := merge(everyOther(a[1:]), everyOther(b[1:]))
	network, sorted, even = append(network, rest...), even[:1:1], even[1:]
	for ; len(odd) > 0 && len(even) > 0; odd, even = odd[1:], even[1:] {
		network, sorted = append(network, comparator{odd[0], even[0]}), append(sorted, odd[0], even[0])
	}
	return network, append(append(sorted, odd...), even...)
}

// mergeSort returns a network that sorts some wires, and their final order.
func mergeSort(wires []int) (network []comparator, sorted []int) {
	if len(wires) < 2 {
		return nil, wires
	}
	first, a := mergeSort(wires[:len(wires)/2])
	second, b := mergeSort(wires[len(wires)/2:])
	last, sorted := merge(a, b)
	return append(append(first, second...), last...), sorted
}

func everyOther(wires []int) (half []int) {
	for i := 0; i < len(wires); i += 2 {
		half = append(half, wires[i])
	}
	return half
}

// sortPeak returns a network that sorts k wires, numbered from 0, whose values rise and then
// fall. It is the bitonic merge of a power of two, whose first wires hold −∞ and need no work.
func sortPeak(k int) (network []comparator) {
	size := 1 << bits.Len(uint(k-1))
	for gap := size / 2; gap > 0; gap /= 2 {
		for low := range k {
			if (size-k+low)&gap == 0 {
				network = append(network, comparator{low, low + gap})
			}
		}
	}
	return network
}

// A step is a comparator of which one output may not be needed.
type step struct {
	comparator
	needLow, needHigh bool
}

// prune returns the steps of a network that the results depend on.
func prune(network []comparator, results []int) (steps []step) {
	needed := map[int]bool{}
	for _, wire := range results {
		needed[wire] = true
	}
	for _, c := range slices.Backward(network) {
		if needed[c.low] || needed[c.high] {
			steps = append(steps, step{c, needed[c.low], needed[c.high]})
			needed[c.low], needed[c.high] = true, true
		}
	}
	slices.Reverse(steps)
	return steps
}

// wires returns the numbers from first up to end.
func wires(first, end int) (all []int) {
	for wire := first; wire < end; wire++ {
		all = append(all, wire)
	}
	return all
}

// keepLeast returns the steps that take k sorted wires, numbered from 0, and n
// more after them, and the k wires that then hold the least values, in order.
func keepLeast(k, n int) (steps []step, least []int) {
	network, fresh := mergeSort(wires(k, k+n))
	rest, sorted := merge(wires(0, k), fresh[:min(k, n)])
	return prune(append(network, rest...), sorted[:k]), sorted[:k]
}
