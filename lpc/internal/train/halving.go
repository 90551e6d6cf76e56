package train

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/model/spec"
	"github.com/localcode/localcode/lpc/scheme"
)

// A candidate is one choice of settings, in training on each fold.
type candidate[T kernel.Float] struct {
	settings spec.Settings
	replica  int           // among those with these settings, which differ in their seeds
	params   scheme.Params // those that a fixed coder got in its trial
	best     trial[T]
	// finish trains on all the rows. If it is one of a single member, it may overwrite them.
	finish func(ctx context.Context, opt spec.Options, members int) (finished[T], error)
}

// A rung is one round of successive halving (Jamieson and Talwalkar, 2016).
type rung struct {
	visits, epochs float64 // by its end: the most visits to rows, and passes over them
}

var rungs = []rung{{visits: 1e5, epochs: 20}, {visits: 3e5, epochs: 50}, {visits: 1e6, epochs: 100}}

// choose trains the candidates, and returns the best ensemble of them.
// One that cannot cope with some row drops out. If all do, that is the error.
func (t *trainer[T]) choose(ctx context.Context) (e ensemble[T], err error) {
	local, convex := t.grid()
	// A member's own settings, as a report gives them, train it alone.
	pinned := t.options.Settings
	pinned.Members, pinned.Anchors = 0, cmp.Or(t.data.Anchors.Rows, pinned.Anchors)
	isPinned := func(s spec.Settings) bool { return withoutDefaults(s).String() == pinned.String() }
	own := slices.IndexFunc(convex, isPinned)
	if own >= 0 {
		convex = convex[own : own+1]
	}
	t.steps.Store(int32(len(convex) + len(local)*len(rungs)))
	t.step(0)
	pool, rowErr := t.halve(ctx, local)
	if rowErr != nil && !isRowError(rowErr) {
		return e, rowErr
	}
	// A convex problem has no use for rungs. It gives up as soon as its path shows it to be hopeless.
	try := func(list []spec.Settings) error {
		for _, s := range list {
			rival, solve := math.Inf(1), t.tryFixedCodes
			for _, c := range pool {
				rival = min(rival, c.best.loss)
			}
			if s.Solver == "" {
				solve = t.tryLinear
			}
			if c, err := solve(ctx, s, rival); err == nil {
				pool = append(pool, c)
			} else if rowErr = cmp.Or(rowErr, err); !isRowError(err) {
				return err
			}
			t.step(1)
		}
		return nil
	}
	if err := try(convex); err != nil || pool == nil {
		return e, cmp.Or(err, rowErr)
	}
	if local == nil && own < 0 {
		variations := t.variations(slices.MinFunc(pool, byLoss))
		t.steps.Add(int32(len(variations)))
		if err := try(variations); err != nil {
			return e, err
		}
	}
	return t.winner(pool), nil
}

// halve trains local models by descent, a rung at a time, and returns those that are left. After
// each rung, only those go on that earn a place in an ensemble.
func (t *trainer[T]) halve(ctx context.Context, list []spec.Settings) (pool []*candidate[T], _ error) {
	alive, rowErr := t.newLocals(ctx, list)
	if rowErr != nil && !isRowError(rowErr) {
		return nil, rowErr
	}
	for n, r := range rungs {
		errs := make([]error, len(alive))
		err := t.share(ctx, len(alive), func(i int, workers func() int) error {
			defer t.step(1)
			if errs[i] = alive[i].train(ctx, r, workers); isRowError(errs[i]) {
				return nil
			}
			return errs[i]
		})
		if rowErr, pool = cmp.Or(rowErr, cmp.Or(errs...)), nil; err != nil {
			return nil, err
		}
		for i, c := range alive {
			if errs[i] == nil {
				pool = append(pool, &c.candidate)
			}
		}
		if pool == nil {
			break
		}
		slices.SortStableFunc(pool, byLoss)
		kept := t.blend(pool).members
		if n == 0 && len(kept) == 1 { // the second may only be slow to start
			kept = pool[:min(2, len(pool))]
		}
		pool = kept
		alive = slices.DeleteFunc(alive, func(c *local[T]) bool { return !slices.Contains(pool, &c.candidate) })
	}
	return pool, rowErr
}

// step reports that some more trials have ended.
func (t *trainer[T]) step(more int32) {
	progress(t.options, "choosing settings")(int(t.done.Add(more)), int(t.steps.Load()))
}

// crossValidate asks for the scores of each fold's rows held out, and evaluates them together.
func (t *trainer[T]) crossValidate(
	ctx context.Context, workers int, score func(fold, workers int) (blas.Matrix[T], error),
) (trial[T], error) {
	atOnce, byFold := min(workers, len(t.folds)), make([][]T, len(t.folds))
	err := parallel.For(ctx, len(t.folds), 1, atOnce, func(i, _ int) error {
		scores, err := score(i, workers/atOnce)
		byFold[i] = scores.Data
		return err
	})
	if err != nil {
		return trial[T]{}, err
	}
	rows, cols := len(t.heldOut.strata), t.task.outputs
	return t.heldOut.evaluate(blas.Matrix[T]{Rows: rows, Cols: cols, Stride: cols, Data: slices.Concat(byFold...)}), nil
}

// isRowError reports whether err lies with one row, which other settings may cope with.
func isRowError(err error) bool {
	return errors.As(err, new(*lpc.RowError))
}
