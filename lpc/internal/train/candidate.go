package train

import (
	"cmp"
	"context"
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/internal/descent"
	"github.com/localcode/localcode/lpc/model/spec"
)

// A candidate is one choice of settings in successive halving: a run on each fold, all in step.
type candidate[T kernel.Float] struct {
	*halving[T]
	inputs   metricInputs[T]
	settings spec.Settings
	runs     []*descent.Run[T]
	visits   int // to rows, by each run

	leastLoss  float64
	best       trial // the latest that came near that loss
	bestVisits int
	checkpoint []T // of the first run, at that trial

	ranked trial // the best trial, with a penalty that breaks ties
	err    error // of the last rung
}

// wide reports whether z has many coordinates, as for images. Such a model gains slowly and for long.
func (c *candidate[T]) wide() bool {
	return cmp.Or(c.settings.MetricWidth, c.inputs.byFold[0].Dim) >= descent.Wide
}

// budget returns the most visits to rows by the end of a rung. A small table gets many
// epochs and a large one a few, so that beyond linearRows the time is linear in the rows.
func (c *candidate[T]) budget(r rung) int {
	const leastRows, linearRows = 200, 1e5
	rows, visits := float64(c.data.Rows.Rows), r.visits
	if c.wide() {
		visits *= 2
	}
	const cheapWeights = 1024 // at an anchor; a step costs more beyond that
	visits /= math.Sqrt(max(1, float64(c.task.outputs*max(c.settings.MetricWidth+1, narrowWidth+1))/cheapWeights))
	return int(min(max(min(r.epochs*max(rows, leastRows), visits), rows*visits/linearRows), math.MaxInt32/2))
}

// train goes on to the end of a rung. It evaluates the runs after every quarter more of training,
// and stops early once they have gone on three times as long as was useful, and ten epochs more.
func (c *candidate[T]) train(ctx context.Context, r rung, workers func() int) error {
	defer c.reportStep()
	epoch := max(c.data.Rows.Rows, 1000) // fewer visits are not worth an evaluation
	// The loss is noisy, and the final model has more rows, so a near miss counts for the later trial.
	nearMiss := 1.01
	if c.wide() {
		nearMiss = 1.03
	}
	for c.visits < min(c.budget(r), 3*c.bestVisits+10*epoch) {
		more := max(epoch, c.visits/4)
		atOnce, each := c.shareWorkers(workers())
		t, err := c.crossValidate(ctx, c.settings, atOnce, func(fold int) (blas.Matrix[T], error) {
			return c.advance(ctx, fold, more, each)
		})
		if err != nil {
			return err
		}
		c.visits += more
		if t.loss <= nearMiss*c.leastLoss {
			c.best, c.bestVisits, c.checkpoint = t, c.visits, c.runs[0].Checkpoint(c.checkpoint)
		}
		c.leastLoss = min(c.leastLoss, t.loss)
	}
	// Where classes are all but separated, a fraction of one row's loss is luck, so the smoother model should win.
	c.ranked = c.best
	if c.task.outputs > 1 {
		c.ranked.loss += 1 / (1 + orZero(c.settings.Sparsity)) / float64(len(c.heldOut()))
	}
	return nil
}

// advance trains the run on one fold, and returns the scores of its rows held out.
func (c *candidate[T]) advance(ctx context.Context, fold, visits, workers int) (_ blas.Matrix[T], err error) {
	if s := c.settings; c.runs[fold] == nil {
		in, loss := c.inputs.byFold[fold%len(c.inputs.byFold)], c.task.loss(descent.Smoothing)
		c.runs[fold], err = descent.NewRun(ctx, in, loss, c.folds[fold].train, descent.Config[T]{
			Width: s.MetricWidth, Anchors: s.Anchors, Nearest: s.Nearest,
			Noise: *s.Noise, Sparsity: orZero(s.Sparsity), Shared: 1, Seed: c.options.Seed,
		})
	}
	if err == nil {
		err = c.runs[fold].Advance(ctx, visits, workers)
	}
	if err != nil {
		return blas.Matrix[T]{}, err
	}
	return c.runs[fold].Scores(ctx, c.folds[fold].test, workers)
}

// finish goes on from the best weights, now with all the rows, and anneals the learning rate.
func (c *candidate[T]) finish(ctx context.Context) (outcome[T], error) {
	run, rows, visits := c.runs[0], c.data.Rows.Rows, c.bestVisits/2
	if c.wide() {
		visits = c.bestVisits
	}
	run.Use(sample.All[int](rows))
	err := run.Restore(ctx, c.checkpoint)
	if err == nil {
		err = run.Anneal(ctx, max(visits, 3*rows), c.options.Workers, progress(c.options, "training on all the rows"))
	}
	if err != nil {
		return outcome[T]{}, err
	}
	return c.assemble(ctx, c.inputs.stages, run)
}
