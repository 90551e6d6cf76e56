package train

import (
	"cmp"
	"context"
	"sync/atomic"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/knn/kmeans"
	"github.com/localcode/localcode/lpc/internal/descent"
	"github.com/localcode/localcode/lpc/model/spec"
	"github.com/localcode/localcode/lpc/scheme"
	"github.com/localcode/localcode/lpc/transform"
)

// A path is the costs at which a convex problem is solved, each from the solution at the last.
type path struct {
	first, factor float64
	gain          float64 // the share by which a higher cost must lower the loss
	patience      int     // for costs that do not
}

// follow returns the best trial along a path, and its cost. It gives up early if the loss is far above a rival's,
// or once solve reports that it has run out of work, since a higher cost could seem better just for more of that.
func (t *trainer[T]) follow(
	ctx context.Context, s spec.Settings, p path, rival float64,
	solve func(cost float64, fold, workers int) (blas.Matrix[T], bool, error),
) (best trial[T], bestCost float64, err error) {
	const maxCost = 1e7
	var exhausted atomic.Bool
	for cost, failures := p.first, 0; failures < p.patience && !exhausted.Load(); cost *= p.factor {
		result, err := t.crossValidate(ctx, t.options.Workers, func(fold, workers int) (blas.Matrix[T], error) {
			scores, converged, err := solve(cost, fold, workers)
			exhausted.CompareAndSwap(false, !converged)
			return scores, err
		})
		if err != nil {
			return best, 0, err
		}
		if s.Anchors == 1 && t.task.targets != nil {
			result.loss = t.heldOut.extended().meanLoss(result.scores)
		}
		gain := best.loss - result.loss
		if failures++; cost == p.first || gain > p.gain*best.loss {
			best, bestCost, failures = result, cost, 0
		}
		hopeless := cost > p.first && best.loss-4*max(gain, 0) > 1.2*rival // even after four more such gains
		if hopeless || cost*p.factor > maxCost {
			break
		}
	}
	return best, bestCost, nil
}

// tryLinear returns the plain linear model as a candidate. Its cost is the reciprocal of its ridge.
func (t *trainer[T]) tryLinear(ctx context.Context, s spec.Settings, rival float64) (*candidate[T], error) {
	// The iterations of L-BFGS for a trial, and for the final model.
	const trialIterations, finalIterations, enoughRows = 8, 60, 100000
	v, err := t.preprocess(ctx, s, false)
	if err != nil {
		return nil, err
	}
	fits, loss := make([]*descent.Linear[T], len(t.folds)), t.task.loss(t.data.known, 0)
	for i, f := range t.folds {
		fits[i] = descent.NewLinear(v.rows.Cols, loss)
		fits[i].Use(v.rows, thin(f.train, t.task.strata, enoughRows))
	}
	best, cost, err := t.follow(ctx, s, path{first: 0.1, factor: 10, patience: 2}, rival,
		func(cost float64, fold, workers int) (blas.Matrix[T], bool, error) {
			err := fits[fold].Fit(ctx, 1/cost, trialIterations, workers)
			scores, later := fits[fold].Scores(ctx, t.folds[fold].test, workers)
			return scores, true, cmp.Or(err, later)
		})
	fit := fits[0]
	fit.Use(blas.Matrix[T]{}, nil) // it is cheaper to make the rows again than to keep them
	finish := func(ctx context.Context, opt spec.Options, members int) (finished[T], error) {
		progress(opt, "training on all the rows")(0, 1)
		v, err := t.preprocess(ctx, s, t.data.Disposable && members == 1)
		if fit.Use(v.rows, sample.All[int](t.data.known)); err == nil {
			err = fit.Fit(ctx, 1/cost, finalIterations, opt.Workers)
		}
		if err != nil {
			return finished[T]{}, err
		}
		return t.assemble(ctx, v.stages, fit, opt.Workers)
	}
	return &candidate[T]{settings: s, best: best, finish: finish}, err
}

// codesSample returns the rows from which to find any CodeAnchors.
func (t *trainer[T]) codesSample(s spec.Settings) blas.Matrix[T] {
	const values = 1 << 20
	size := max(2*s.CodeAnchors, min(32*s.CodeAnchors, values/t.data.Rows.Cols))
	return t.data.Rows.Select(sample.Indices(t.data.known, size))
}

// codesCoder returns a coder on the CodeAnchors, which are the centres of some rows after a member's stages.
func (t *trainer[T]) codesCoder(
	ctx context.Context, s spec.Settings, stages []transform.Stage[T], some blas.Matrix[T],
) (*scheme.Coder[T], error) {
	some, err := applyStages(ctx, stages[len(t.data.tableStages):], some, true, t.options.Workers)
	if err != nil {
		return nil, err
	}
	clustering := kmeans.Options{Seed: t.options.Seed, Iterations: brief.iterations, Workers: t.options.Workers}
	anchors, err := kmeans.Fit(ctx, some, s.CodeAnchors, clustering)
	if err != nil {
		return nil, err
	}
	return scheme.NewContext(ctx, scheme.LPCS, anchors, scheme.Params{}, t.options.Workers)
}
