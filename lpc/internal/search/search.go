// Package search chooses settings by trials on rows that it holds out. It knows
// nothing of what the settings mean. Its course depends only on the trials' results,
// never on a clock or on the number of workers.
package search

import (
	"context"
	"fmt"
	"math"
	"sync"

	"github.com/localcode/localcode/internal/parallel"
)

// A Trial is how some settings did.
type Trial[S fmt.Stringer] struct {
	Settings S
	Loss     float64
	Losses   []float64 // of each row held out; their mean is the Loss
	// The rest are for the caller, and decide nothing here.
	Error float64
	// Of each row held out: for classes, 1 if it is wrong and the probability of its class;
	// for numbers, the target less the score.
	Errors, Probabilities, Residuals []float64
	Temperature                      float64
	Intercepts                       []float64
}

// Cautious is the standard errors by which a trial must usually beat the best so far.
const Cautious = 1

// Beats reports whether t has a lower loss than other, by more than a number
// of standard errors of the difference. Without that caution, the best of many
// trials on a few rows would mostly be the luckiest. Any trial beats one without Losses.
func (t Trial[S]) Beats(other Trial[S], standardErrors float64) bool {
	if other.Losses == nil {
		return true
	}
	gain, variance, n := other.Loss-t.Loss, 0.0, float64(len(t.Losses))
	for i, loss := range t.Losses {
		deviation := other.Losses[i] - loss - gain
		variance += deviation * deviation / n
	}
	return gain > standardErrors*math.Sqrt(variance/n)
}

// A Search keeps the best of its trials. Settings that print alike are tried once.
// After the first error it does nothing more, so a caller need check only at the end.
type Search[S fmt.Stringer] struct {
	Try      func(s S, workers int) (Trial[S], error)
	Workers  int
	Progress func(trials int)

	Best  Trial[S]
	Err   error
	tried map[string]Trial[S]
}

// Compare keeps any of the settings that beats the best, and returns the least
// of their losses.
func (s *Search[S]) Compare(list ...S) (least float64) {
	least = math.Inf(1)
	for _, t := range s.tryAll(list) {
		least = min(least, t.Loss)
		if t.Beats(s.Best, Cautious) {
			s.Best = t
		}
	}
	return least
}

// Climb multiplies one of the best settings by a factor and by its reciprocal, and
// goes on in a direction for as long as that helps. The function scale does the
// multiplying, and reports whether the result is worth a trial.
func (s *Search[S]) Climb(factor, standardErrors float64, scale func(*S, float64) bool) {
	for factors := []float64{1 / factor, factor}; factors != nil && s.Err == nil; {
		var list []S
		var tried []float64
		for _, f := range factors {
			if c := s.Best.Settings; scale(&c, f) {
				list, tried = append(list, c), append(tried, f)
			}
		}
		factors = nil
		for i, t := range s.tryAll(list) {
			if t.Beats(s.Best, standardErrors) {
				s.Best, factors = t, tried[i:i+1]
			}
		}
	}
}

// tryAll returns a trial of each of the settings, running only those that are new.
func (s *Search[S]) tryAll(list []S) []Trial[S] {
	if s.Err != nil {
		return nil
	}
	if s.tried == nil {
		s.tried = map[string]Trial[S]{}
		s.Progress(0)
	}
	var mu sync.Mutex
	trials := make([]Trial[S], len(list))
	// Each trial at work holds a copy of the sample, so only two run at once.
	atOnce := max(1, min(s.Workers, len(list), 2))
	s.Err = parallel.For(context.Background(), len(list), 1, atOnce, func(i, _ int) (err error) {
		mu.Lock()
		t, known := s.tried[list[i].String()]
		mu.Unlock()
		if !known {
			t, err = s.Try(list[i], s.Workers/atOnce)
		}
		mu.Lock()
		defer mu.Unlock()
		trials[i], s.tried[list[i].String()] = t, t
		s.Progress(len(s.tried))
		return err
	})
	if s.Err != nil {
		return nil
	}
	return trials
}
