package main

import (
	"fmt"
	"io"
	"slices"
)

// The two sides of a comparison.
const (
	before = iota
	after
)

var sideNames = [2]string{before: "old", after: "new"}

// Units, as benchfmt spells them.
const (
	timePerOp   = "sec/op"
	timePerRow  = "sec/row"
	allocations = "allocs/op"
)

// A benchmark holds a result from each side for every round that it ran in.
type benchmark struct {
	name    string
	results [2][]result
	verdict verdict
}

// match joins the names of the two sides, and counts those that both have.
func match(names [2][]string) (benchmarks []*benchmark, shared int) {
	for _, name := range names[before] {
		b := &benchmark{name: name, verdict: onlyOld}
		if slices.Contains(names[after], name) {
			b.verdict = undecided
			shared++
		}
		benchmarks = append(benchmarks, b)
	}
	for _, name := range names[after] {
		if !slices.Contains(names[before], name) {
			benchmarks = append(benchmarks, &benchmark{name: name, verdict: onlyNew})
		}
	}
	return benchmarks, shared
}

// alternate runs rounds until every benchmark is decided or the rule allows no
// more. The two sides of a benchmark run back to back, so that they meet the
// same machine, and take turns to go first, so that a drift favours neither.
func alternate(benchmarks []*benchmark, r rule, progress io.Writer, measure func(side int, name string) (result, error)) error {
	round := 0
	for _, look := range r.looks {
		open := slices.DeleteFunc(slices.Clone(benchmarks), func(b *benchmark) bool { return b.verdict != undecided })
		if len(open) == 0 {
			break
		}
		fmt.Fprintf(progress, "rounds %d to %d: %d undecided\n", round+1, look, len(open))
		for ; round < look; round++ {
			for _, b := range open {
				for _, side := range []int{round % 2, 1 - round%2} {
					result, err := measure(side, b.name)
					if err != nil {
						return err
					}
					b.results[side] = append(b.results[side], result)
				}
			}
		}
		for _, b := range open {
			b.verdict = r.judge(b.series(b.timeUnit()), b.series(allocations))
		}
	}
	return nil
}

// timeUnit prefers the time for a row, which survives a change of batch size.
func (b *benchmark) timeUnit() string {
	for _, results := range b.results {
		if _, ok := results[0].Value(timePerRow); !ok {
			return timePerOp
		}
	}
	return timePerRow
}

func (b *benchmark) series(unit string) (s series) {
	for side, results := range b.results {
		for _, r := range results {
			value, _ := r.Value(unit)
			s[side] = append(s[side], value)
		}
	}
	return s
}
