package network

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// A register is a vector that the machine works on at once, in place of emitting code.
type register = *[4]int

func elementwise(f func(x, y int) int) func(dst, x, y register) {
	return func(dst, x, y register) {
		for l := range dst {
			dst[l] = f(x[l], y[l])
		}
	}
}

func TestLeastOfAllLanes(t *testing.T) {
	m := Machine[register]{
		Min:  elementwise(func(x, y int) int { return min(x, y) }),
		Max:  elementwise(func(x, y int) int { return max(x, y) }),
		Move: func(dst, src register) { *dst = *src },
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for trial := range 16 * 8 * 20 {
		slots, fresh := 1+trial%16, 1+trial/16%8
		var registers []register
		for range slots + fresh + 1 {
			registers = append(registers, &[4]int{99, 99, 99, 99})
		}
		want := slices.Repeat([]int{99}, slots)
		for range 3 {
			for _, r := range registers[slots:][:fresh] {
				*r = [4]int{rng.IntN(99), rng.IntN(99), rng.IntN(99), rng.IntN(9 + trial%90)}
				want = append(want, r[:]...)
			}
			m.MergeIn(registers, slots)
		}
		slices.Sort(want)
		best := m.MergeLanes(registers[:slots+2], 4, func(dst, src register, run int) {
			for l := range dst {
				dst[l] = src[l^run]
			}
		})
		for i, r := range best {
			if w := want[i]; *r != [4]int{w, w, w, w} {
				t.Fatalf("%d slots, %d at a time: key %d is %v, want %d", slots, fresh, i, *r, w)
			}
		}
	}
}
