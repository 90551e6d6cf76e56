package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"time"
)

const (
	// leastTurn makes the clock's cost negligible.
	leastTurn = time.Millisecond
	// A turn shorter than this would depend on what the one before left in the
	// cache, so it begins with a run that is not timed.
	warmBelow = 8 * time.Millisecond

	// If the warm-up takes longer than this and the budget, its last turns stand as the only round.
	longWarmUp = 10 * time.Second

	leastRounds = 3
	shortlisted = 3
)

// A record is a side and its nanoseconds a unit, round by round.
type record struct {
	side
	times int  // runs in a turn
	warm  bool // a turn begins with one more
	nanos []float64
}

// interleave lets the sides take turns, and returns the record of the fastest
// variant in each group.
func interleave(budget time.Duration, groups ...[]side) ([]*record, error) {
	runtime.GC()
	start := time.Now()
	shortlists := make([][]*record, len(groups))
	for i, group := range groups {
		var err error
		if shortlists[i], err = shortlist(group); err != nil {
			return nil, err
		}
	}
	all := slices.Concat(shortlists...)
	if time.Since(start) > max(longWarmUp, budget) {
		for _, r := range all {
			r.nanos = r.nanos[len(r.nanos)-1:]
		}
	} else if err := takeRounds(budget, all); err != nil {
		return nil, err
	}
	fastest := make([]*record, len(shortlists))
	for i, kept := range shortlists {
		fastest[i] = slices.MinFunc(kept, func(a, b *record) int { return cmp.Compare(ratio(a, b), 1) })
	}
	return fastest, nil
}

// shortlist warms up the variants and returns the few that may be the fastest. It
// drops them gradually, so that the close ones get the most turns.
func shortlist(variants []side) ([]*record, error) {
	var kept []*record
	for _, s := range variants {
		r := &record{side: s, times: 1}
		if err := r.calibrate(leastTurn); err != nil {
			return nil, err
		}
		kept = append(kept, r)
	}
	for len(kept) > shortlisted {
		if err := takeTurns(kept); err != nil {
			return nil, err
		}
		slices.SortFunc(kept, byBestTurn)
		best := slices.Min(kept[0].nanos)
		kept = slices.DeleteFunc(kept[:len(kept)*3/4], func(r *record) bool { return slices.Min(r.nanos) > 2*best })
	}
	return kept, nil
}

// byBestTurn suits a handful of turns, because noise only adds time.
func byBestTurn(a, b *record) int { return cmp.Compare(slices.Min(a.nanos), slices.Min(b.nanos)) }

func takeRounds(budget time.Duration, records []*record) error {
	for _, r := range records {
		r.nanos = nil
	}
	for round, start := 0, time.Now(); round < leastRounds || time.Since(start) < budget; round++ {
		// In a fixed order, a periodic disturbance could always strike one side.
		rand.Shuffle(len(records), func(i, j int) { records[i], records[j] = records[j], records[i] })
		if err := takeTurns(records); err != nil {
			return err
		}
	}
	return nil
}

func takeTurns(records []*record) error {
	for _, r := range records {
		if _, err := r.turn(); err != nil {
			return err
		}
	}
	return nil
}

func (r *record) turn() (time.Duration, error) {
	if r.warm {
		if _, err := r.run(1); err != nil {
			return 0, fmt.Errorf("%s: %w", r.name, err)
		}
	}
	took, err := r.run(r.times)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", r.name, err)
	}
	r.warm = r.warm || took < warmBelow
	r.nanos = append(r.nanos, float64(took)/float64(r.times*r.units))
	return took, nil
}

func (r *record) calibrate(least time.Duration) error {
	for {
		if took, err := r.turn(); err != nil || took >= least {
			return err
		}
		r.times *= 2
	}
}

func (r *record) median() float64 { return median(r.nanos) }

// ratio returns a's time over b's. Pairing the rounds cancels slow drifts of
// the machine.
func ratio(a, b *record) float64 {
	ratios := make([]float64, len(a.nanos))
	for i := range ratios {
		ratios[i] = a.nanos[i] / b.nanos[i]
	}
	return median(ratios)
}

func median(x []float64) float64 {
	x = slices.Sorted(slices.Values(x))
	return (x[(len(x)-1)/2] + x[len(x)/2]) / 2
}
