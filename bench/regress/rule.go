package main

import (
	"fmt"
	"math"
	"slices"

	"golang.org/x/perf/benchmath"
)

type verdict string

const (
	passed    verdict = "ok"
	undecided verdict = "undecided"
	slower    verdict = "SLOWER"
	allocates verdict = "ALLOCATES"
	onlyOld   verdict = "ONLY IN OLD"
	onlyNew   verdict = "ONLY IN NEW"
)

// A series holds the values of each side, round by round.
type series [2][]float64

// paired returns the sample of f(old, new) over the rounds.
func (s series) paired(f func(old, next float64) float64) *benchmath.Sample {
	values := make([]float64, len(s[before]))
	for round := range values {
		values[round] = f(s[before][round], s[after][round])
	}
	return sample(values)
}

func ratio(old, next float64) float64      { return next / old }
func difference(old, next float64) float64 { return next - old }

func sample(values []float64) *benchmath.Sample {
	return benchmath.NewSample(slices.Clone(values), &benchmath.DefaultThresholds)
}

// median returns the median of s, in an interval that assumes nothing about
// the distribution.
func median(s *benchmath.Sample, confidence float64) benchmath.Summary {
	return benchmath.AssumeNothing.Summary(s, confidence)
}

const (
	roundsPerLook  = 10
	falseAlarms    = 0.05 // bounds the chance that equal revisions fail a whole run
	passConfidence = 0.95
)

// A rule decides on a benchmark from the changes within its rounds, in which
// the drift of the machine cancels.
type rule struct {
	threshold      float64 // the relative slowdown to tolerate
	looks          []int   // the numbers of rounds after which to judge
	failConfidence float64
}

// newRule shares the chance of a false alarm among all the tests of a run
// (Bonferroni): time and allocations, for each benchmark, at each look. Only
// one end of an interval can raise an alarm, which makes up for the two units.
func newRule(threshold float64, benchmarks, rounds int) (rule, error) {
	r := rule{threshold: threshold}
	for look := roundsPerLook; look < rounds; look += roundsPerLook {
		r.looks = append(r.looks, look)
	}
	r.looks = append(r.looks, rounds)
	r.failConfidence = 1 - falseAlarms/float64(benchmarks*len(r.looks))
	if math.IsInf(median(sample(make([]float64, rounds)), r.failConfidence).Lo, 0) {
		return r, fmt.Errorf("%d rounds are too few for any of %d benchmarks to fail; raise -rounds", rounds, benchmarks)
	}
	return r, nil
}

// judge fails a benchmark that surely allocates more, or that is surely slower
// and, at the median, by more than the threshold. It passes one whose slowdown
// is probably within the threshold.
func (r rule) judge(times, allocs series) verdict {
	ratios, extra := times.paired(ratio), median(allocs.paired(difference), r.failConfidence)
	switch time := median(ratios, r.failConfidence); {
	case extra.Lo > 0:
		return allocates
	case time.Lo > 1 && time.Center > 1+r.threshold:
		return slower
	case extra.Center <= 0 && median(ratios, passConfidence).Hi <= 1+r.threshold:
		return passed
	default:
		return undecided
	}
}
