package main

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/perf/benchfmt"

	"github.com/localcode/localcode/testkit"
)

func readResults(t *testing.T, path string) (results []result) {
	t.Helper()
	file := testkit.Must(os.Open(path))
	defer file.Close()
	for reader := benchfmt.NewReader(file, path); reader.Scan(); {
		results = append(results, reader.Result().(result).Clone())
	}
	return results
}

// recorded returns the times of 60 rounds in which both sides ran the same code.
func recorded(t *testing.T) series {
	var b benchmark
	for side, name := range sideNames {
		b.results[side] = readResults(t, filepath.Join("testdata", name+".txt"))
	}
	return b.series(timePerRow)
}

// replay decides one of 20 benchmarks, whose measurements come from f.
func replay(f func(side, round int) (seconds, allocs float64)) *benchmark {
	b := &benchmark{verdict: undecided}
	err := alternate([]*benchmark{b}, testkit.Must(newRule(0.1, 20, 60)), io.Discard, func(side int, _ string) (result, error) {
		seconds, allocs := f(side, len(b.results[side]))
		return &benchfmt.Result{Values: []benchfmt.Value{{Value: seconds, Unit: timePerOp}, {Value: allocs, Unit: allocations}}}, nil
	})
	return testkit.Must(b, err)
}

func TestRecordedTimes(t *testing.T) {
	times := recorded(t)
	for factor, want := range map[float64]verdict{0.5: passed, 1: passed, 1.03: passed, 1.2: slower, 2: slower} {
		for start := range times[before] {
			b := replay(func(side, round int) (float64, float64) {
				return times[side][(start+round)%len(times[side])] * [2]float64{1, factor}[side], 0
			})
			if b.verdict != want {
				t.Errorf("new times × %v, from round %d: %s, want %s", factor, start, b.verdict, want)
			}
		}
	}
}

func TestVerdicts(t *testing.T) {
	for _, test := range []struct {
		name string
		// Each of these repeats over the rounds.
		drift, slowdown, oldAllocs, newAllocs []float64
		want                                  verdict
		rounds                                int
	}{
		{"equal under a heavy drift", []float64{1, 3, 2}, []float64{1}, []float64{0}, []float64{0}, passed, 10},
		{"slower under a heavy drift", []float64{1, 3, 2}, []float64{1.2}, []float64{0}, []float64{0}, slower, 20},
		{"surely slower, but by little", []float64{1}, []float64{1.09}, []float64{0}, []float64{0}, passed, 10},
		{"one stall in ten", []float64{1}, []float64{1, 1, 1, 9, 1, 1, 1, 1, 1, 1}, []float64{0}, []float64{0}, passed, 10},
		{"nothing but noise", []float64{1}, []float64{0.6, 1.7}, []float64{0}, []float64{0}, undecided, 60},
		{"a first allocation, though faster", []float64{1}, []float64{0.5}, []float64{0}, []float64{1}, allocates, 20},
		{"one more allocation", []float64{1}, []float64{1}, []float64{500}, []float64{501}, allocates, 20},
		{"fewer allocations", []float64{1}, []float64{1}, []float64{3}, []float64{2}, passed, 10},
		{"allocations that waver", []float64{1}, []float64{1}, []float64{7, 8}, []float64{8, 7, 7}, passed, 10},
	} {
		b := replay(func(side, round int) (float64, float64) {
			at := func(values []float64) float64 { return values[round%len(values)] }
			if side == before {
				return at(test.drift), at(test.oldAllocs)
			}
			return at(test.drift) * at(test.slowdown), at(test.newAllocs)
		})
		if rounds := len(b.results[after]); b.verdict != test.want || rounds != test.rounds {
			t.Errorf("%s: %s after %d rounds, want %s after %d", test.name, b.verdict, rounds, test.want, test.rounds)
		}
	}
}

func TestSidesTakeTurns(t *testing.T) {
	var order []int
	replay(func(side, _ int) (float64, float64) {
		order = append(order, side)
		return 1, 0
	})
	if want := slices.Repeat([]int{before, after, after, before}, 5); !slices.Equal(order, want) {
		t.Errorf("order %v, want %v", order, want)
	}
}

// Six rounds of a fair coin all fall one way with a chance of 1/32.
func TestTooFewRounds(t *testing.T) {
	for _, test := range []struct {
		benchmarks, rounds int
		enough             bool
	}{{1, 5, false}, {1, 6, true}, {2, 6, false}, {100, 10, false}, {100, 20, true}} {
		if _, err := newRule(0.1, test.benchmarks, test.rounds); (err == nil) != test.enough {
			t.Errorf("%+v: %v", test, err)
		}
	}
}
