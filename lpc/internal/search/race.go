package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/parallel"
)

// An Entrant is settings in training, which can pause and go on.
type Entrant[S fmt.Stringer] interface {
	// Run trains to the end of a heat, counting from 0, and returns the best trial so far.
	// It gets more workers as its rivals finish.
	Run(ctx context.Context, heat int, workers func() int) (Trial[S], error)
}

// Race runs the entrants in heats, and returns the winner with its trial. After heat i,
// only the places[i] best go on, and the last heat has one. Of equals, the earlier wins.
//
// An entrant that cannot cope with some row drops out. If all do, that is the error.
func Race[S fmt.Stringer, E Entrant[S]](ctx context.Context, entrants []E, places []int, workers int) (winner E, best Trial[S], err error) {
	type result struct {
		entrant E
		trial   Trial[S]
		err     error
	}
	field := make([]result, len(entrants))
	for i, e := range entrants {
		field[i].entrant = e
	}
	clear(entrants) // so that a loser's memory can be freed
	for heat, goOn := range append(places, 1) {
		var finished atomic.Int32
		share := func() int { return max(1, workers/(len(field)-int(finished.Load()))) }
		err := parallel.For(ctx, len(field), 1, workers, func(i, _ int) error {
			defer finished.Add(1)
			r := &field[i]
			r.trial, r.err = r.entrant.Run(ctx, heat, share)
			if _, ok := errors.AsType[*check.RowError](r.err); ok {
				r.trial.Loss = math.Inf(1)
				return nil
			}
			return r.err
		})
		slices.SortStableFunc(field, func(a, b result) int { return cmp.Compare(a.trial.Loss, b.trial.Loss) })
		if err := cmp.Or(err, field[0].err); err != nil {
			return winner, best, err
		}
		field = slices.DeleteFunc(slices.Delete(field, min(goOn, len(field)), len(field)), func(r result) bool { return r.err != nil })
	}
	return field[0].entrant, field[0].trial, nil
}
