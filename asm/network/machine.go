package network

import "slices"

// A Machine runs networks on vector registers of type R. Its functions emit one instruction each.
type Machine[R comparable] struct {
	Min, Max func(dst, x, y R)
	Move     func(dst, src R)
}

// run emits the steps, and notes in wire where each value ends. It returns the register that is then spare.
func (m Machine[R]) run(steps []step, wire []R, spare R) R {
	for _, s := range steps {
		low, high := wire[s.low], wire[s.high]
		if s.needLow {
			m.Min(spare, low, high)
			wire[s.low], spare = spare, low
		}
		if s.needHigh {
			m.Max(high, low, high)
		}
	}
	return spare
}

// MergeIn leaves the least keys of the registers, in order, in the first slots
// of them, which are in order already. The last register is spare.
func (m Machine[R]) MergeIn(registers []R, slots int) {
	wire := slices.Clone(registers[:len(registers)-1])
	steps, least := keepLeast(slots, len(wire)-slots)
	m.run(steps, wire, registers[len(wire)])

	// Each key goes home, once whatever is there has moved aside.
	for slot, w := range least {
		home := registers[slot]
		if wire[w] == home {
			continue
		}
		if other := slices.IndexFunc(least, func(w int) bool { return wire[w] == home }); other >= 0 {
			free := slices.IndexFunc(registers, func(r R) bool {
				return !slices.ContainsFunc(least, func(w int) bool { return wire[w] == r })
			})
			m.Move(registers[free], home)
			wire[least[other]] = registers[free]
		}
		m.Move(home, wire[w])
		wire[w] = home
	}
}

// MergeLanes takes a sorted list in each element of some registers, which two spare ones follow.
// It returns registers in which every element has the least keys of all the lists, in order.
// The function swap exchanges the neighbouring runs of some elements.
func (m Machine[R]) MergeLanes(registers []R, width int, swap func(dst, src R, run int)) []R {
	k := len(registers) - 2
	best, first, second := slices.Clone(registers[:k]), registers[k], registers[k+1]
	for run := 1; run < width; run *= 2 {
		// Against its neighbour in reverse, a list keeps the least of both, and those rise and fall.
		for i, j := 0, k-1; i <= j; i, j = i+1, j-1 {
			swap(first, best[j], run)
			if i < j {
				swap(second, best[i], run)
				m.Min(best[j], best[j], second)
			}
			m.Min(best[i], best[i], first)
		}
		first = m.run(prune(sortPeak(k), wires(0, k)), best, first)
	}
	return best
}
