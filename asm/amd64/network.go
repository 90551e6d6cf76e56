package main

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

// A step is a comparator of which one output may not be needed.
type step struct {
	comparator
	needLow, needHigh bool
}

// keepLeast returns the steps that take k sorted wires, numbered from 0, and n
// more after them, and the k wires that then hold the least values, in order.
func keepLeast(k, n int) (steps []step, least []int) {
	wires := make([]int, k+n)
	for i := range wires {
		wires[i] = i
	}
	network, fresh := mergeSort(wires[k:])
	rest, sorted := merge(wires[:k], fresh[:min(k, n)])
	network, least = append(network, rest...), sorted[:k]

	needed := make([]bool, k+n)
	for _, wire := range least {
		needed[wire] = true
	}
	for i := len(network) - 1; i >= 0; i-- {
		if c := network[i]; needed[c.low] || needed[c.high] {
			steps = append([]step{{c, needed[c.low], needed[c.high]}}, steps...)
			needed[c.low], needed[c.high] = true, true
		}
	}
	return steps, least
}
