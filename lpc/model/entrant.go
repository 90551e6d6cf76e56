package model

import (
	"cmp"
	"context"
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/internal/descent"
)

// An entrant is one candidate in a race: a run on each fold, all in step.
type entrant[T kernel.Float] struct {
	*race[T]
	space    *space[T]
	settings Settings
	runs     []*descent.Run[T]
	visits   int // to rows, by each run

	least      float64 // of the losses so far
	best       trial   // the latest trial that came near it
	bestVisits int
	checkpoint []T // of the first run, at that trial
}

// wide reports whether z has many coordinates, as for images. Such a model gains slowly and for long.
func (e *entrant[T]) wide() bool { return cmp.Or(e.settings.MetricWidth, e.space.dim) >= 32 }

// budget returns the most visits to rows by the end of a heat. A small table gets many
// epochs and a large one a few, so that beyond some size the time is linear in the rows.
func (e *entrant[T]) budget(heat int) int {
	rows := float64(e.data.Rows.Rows)
	visits := []float64{1e5, 3e5, 1e6}[heat]
	epochs := []float64{20, 50, 100}[heat]
	if e.wide() {
		visits *= 2
	}
	// A step costs more with a larger head.
	visits /= math.Sqrt(max(1, float64(e.task.outputs()*max(e.settings.MetricWidth+1, 16))/1024))
	return int(min(max(min(epochs*max(rows, 200), visits), rows*visits/1e5), math.MaxInt32/2))
}

// Run implements [search.Entrant]. It judges the runs after every quarter more of
// training, and stops for good once they have gone on three times as long as was useful.
func (e *entrant[T]) Run(ctx context.Context, heat int, workers func() int) (trial, error) {
	defer e.tick()
	rows := max(e.data.Rows.Rows, 1000)
	nearMiss := 1.01
	if e.wide() {
		nearMiss = 1.03
	}
	if e.runs == nil {
		e.runs = make([]*descent.Run[T], len(e.folds))
	}
	for e.visits < min(e.budget(heat), 3*e.bestVisits+10*rows) {
		more := max(rows, e.visits/4)
		t, err := e.tryFolds(ctx, workers(), func(fold, workers int) (blas.Matrix[T], error) { return e.advance(ctx, fold, more, workers) })
		if err != nil {
			return trial{}, err
		}
		t.Settings, e.visits = e.settings, e.visits+more
		// The loss is noisy, and the final model has more rows, so a near miss counts for the later trial.
		if t.Loss <= nearMiss*e.least {
			e.best, e.bestVisits, e.checkpoint = t, e.visits, e.runs[0].Checkpoint(e.checkpoint)
		}
		e.least = min(e.least, t.Loss)
	}
	// Where classes are all but separated, a fraction of one row's loss is luck, so the smoother model should win.
	ranked := e.best
	if e.task.outputs() > 1 {
		ranked.Loss += 1 / (1 + value(e.settings.Sparsity)) / float64(len(e.held))
	}
	return ranked, nil
}

// advance trains the run on one fold, and returns the scores of its rows held out.
func (e *entrant[T]) advance(ctx context.Context, fold, visits, workers int) (_ blas.Matrix[T], err error) {
	if s := e.settings; e.runs[fold] == nil {
		e.runs[fold], err = descent.NewRun(ctx, e.space.inputs[fold%len(e.space.inputs)], e.task.loss(descent.Smoothing), e.folds[fold].Train, descent.Config[T]{
			Width: s.MetricWidth, Anchors: s.Anchors, Nearest: s.Nearest, Noise: *s.Noise, Sparsity: value(s.Sparsity), Shared: 1, Seed: e.options.Seed,
		})
	}
	if err == nil {
		err = e.runs[fold].Advance(ctx, visits, workers)
	}
	if err != nil {
		return blas.Matrix[T]{}, err
	}
	return e.runs[fold].Scores(ctx, e.folds[fold].Test, workers)
}

// finish goes on from the best weights, now with all the rows, and lets them settle.
func (e *entrant[T]) finish(ctx context.Context) (outcome[T], error) {
	run := e.runs[0]
	run.Use(descent.All(e.data.Rows.Rows))
	err := run.Restore(ctx, e.checkpoint)
	if err == nil {
		visits := e.bestVisits / 2
		if e.wide() {
			visits = e.bestVisits
		}
		err = run.Settle(ctx, max(visits, 3*e.data.Rows.Rows), e.options.Workers, e.options.stage("training on all the rows"))
	}
	if err != nil {
		return outcome[T]{}, err
	}
	return e.assemble(ctx, e.space.stages, e.space.dim, run)
}
