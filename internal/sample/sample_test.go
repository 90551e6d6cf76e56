package sample

import (
	"slices"
	"testing"
)

func TestAllOfAFew(t *testing.T) {
	if got := Of([]string{"a", "b", "c"}, 5); !slices.Equal(got, []string{"a", "b", "c"}) {
		t.Errorf("got %v", got)
	}
	if got := Indices(0, 5); len(got) != 0 {
		t.Errorf("got %v", got)
	}
}

// Every place in a cycle gets its share, whether or not the period divides the strata.
func TestRepeatingOrder(t *testing.T) {
	const size = 4096
	for _, n := range []int{size + 1, size * 5 / 4, size * 3 / 2, size * 5 / 2, 2 * size, 3 * size, 24000, 12 * size, 1 << 30} {
		chosen := Indices(n, size)
		if len(slices.Compact(slices.Clone(chosen))) != size || !slices.IsSorted(chosen) || chosen[0] < 0 || chosen[size-1] >= n {
			t.Fatalf("n = %d: not %d ascending indices", n, size)
		}
		for period := 2; period <= 12; period++ {
			counts := make([]int, period)
			for _, i := range chosen {
				counts[i%period]++
			}
			if least := slices.Min(counts); 10*least*period < 8*size {
				t.Errorf("n = %d, period %d: counts %v", n, period, counts)
			}
		}
	}
}
