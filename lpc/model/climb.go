package model

import (
	"context"
	"math"
	"sync"

	"github.com/localcode/localcode/internal/parallel"
)

// climb multiplies one setting by a factor and by its reciprocal, and goes on
// in a direction for as long as that helps. The function scale does the
// multiplying, and reports whether the result is worth a trial.
func (s *searcher[T]) climb(ctx context.Context, factor, standardErrors float64, scale func(*Settings, float64) bool) error {
	for factors := []float64{1 / factor, factor}; ; {
		var list []Settings
		var tried []float64
		for _, f := range factors {
			c := s.best.Settings
			if c.Cost = s.pinned.Cost; scale(&c, f) {
				list, tried = append(list, c), append(tried, f)
			}
		}
		trials, err := s.tryAll(ctx, list)
		factors = nil
		for i, t := range trials {
			if t.beats(s.best, standardErrors) {
				s.best, factors = t, tried[i:i+1]
			}
		}
		if err != nil || factors == nil {
			return err
		}
	}
}

// compare keeps any of the settings that beats the best, and returns the least
// of their losses.
func (s *searcher[T]) compare(ctx context.Context, list ...Settings) (least float64, err error) {
	trials, err := s.tryAll(ctx, list)
	least = math.Inf(1)
	for _, t := range trials {
		if least = min(least, t.loss); t.beats(s.best, cautious) {
			s.best = t
		}
	}
	return least, err
}

// tryAll returns a trial of each of the settings, running only those that are new.
func (s *searcher[T]) tryAll(ctx context.Context, list []Settings) ([]trial, error) {
	var mu sync.Mutex
	report, trials := s.options.stage("choosing settings"), make([]trial, len(list))
	report(min(len(s.tried), mostTrials-1), mostTrials)
	// Each trial at work holds a copy of the sample, so only two run at once.
	atOnce := max(1, min(s.options.Workers, len(list), 2))
	err := parallel.EachBlock(ctx, len(list), 1, atOnce, func() func(int, int) error {
		return func(i, _ int) (err error) {
			mu.Lock()
			t, known := s.tried[list[i]]
			mu.Unlock()
			if !known {
				t, err = s.try(ctx, list[i], s.options.Workers/atOnce)
			}
			mu.Lock()
			defer mu.Unlock()
			trials[i], s.tried[list[i]] = t, t
			report(min(len(s.tried), mostTrials-1), mostTrials)
			return err
		}
	})
	if err != nil {
		return nil, err
	}
	return trials, nil
}
