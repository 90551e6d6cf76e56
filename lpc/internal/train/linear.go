package train

import (
	"context"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn/kmeans"
	"github.com/localcode/localcode/lpc/internal/descent"
	"github.com/localcode/localcode/lpc/model/spec"
	"github.com/localcode/localcode/lpc/scheme"
)

// A linear is the plain linear model, as the rival of the candidates.
type linear[T kernel.Float] struct {
	*halving[T]
	view[T]
	fit   *descent.Linear[T] // on the first fold
	best  trial
	ridge float64 // of that trial
}

// The iterations of L-BFGS for a trial, which starts from the last ridge's weights, and for the final model.
const trialIterations, finalIterations = 8, 60

// tryLinear lowers the ridge for as long as that helps. It gives up early if the loss is far above a rival's.
func (h *halving[T]) tryLinear(ctx context.Context, s spec.Settings, rival float64, dispose bool) (*linear[T], error) {
	defer h.reportStep()
	v, err := h.preprocess(ctx, s, dispose)
	if err != nil {
		return nil, err
	}
	fits := make([]*descent.Linear[T], len(h.folds))
	for i, f := range h.folds {
		fits[i] = descent.NewLinear(v.rows, h.task.loss(0), f.train)
	}
	l := &linear[T]{halving: h, view: v, fit: fits[0]}
	atOnce, each := h.shareWorkers(h.options.Workers)
	for step, ridge := 0, 10.0; ridge > 1e-7; step, ridge = step+1, ridge/10 {
		t, err := h.crossValidate(ctx, s, atOnce, func(fold int) (blas.Matrix[T], error) {
			if err := fits[fold].Fit(ctx, ridge, trialIterations, each); err != nil {
				return blas.Matrix[T]{}, err
			}
			return fits[fold].Scores(ctx, h.folds[fold].test, each)
		})
		if err != nil {
			return nil, err
		}
		gain := l.best.loss - t.loss
		if step == 0 || gain > 0 {
			l.best, l.ridge = t, ridge
		}
		hopeless := step > 0 && l.best.loss-4*max(gain, 0) > 1.2*rival // even after four more such gains
		if stalled := step > 1 && ridge < l.ridge/50; hopeless || stalled {
			break
		}
	}
	return l, nil
}

// finish trains on all the rows. Any CodeAnchors are the centres of a sample.
func (l *linear[T]) finish(ctx context.Context) (o outcome[T], err error) {
	opt, n := l.options, l.best.settings.CodeAnchors
	progress(opt, "training on all the rows")(0, 1)
	l.fit.Use(sample.All[int](l.rows.Rows))
	if err := l.fit.Fit(ctx, l.ridge, finalIterations, opt.Workers); err != nil {
		return o, err
	}
	if o, err = l.assemble(ctx, l.stages, l.fit); err != nil || n == 0 {
		return o, err
	}
	const sampleValues = 1 << 20
	some := l.rows.Select(sample.Indices(l.rows.Rows, max(2*n, min(32*n, sampleValues/l.rows.Cols))))
	clustering := kmeans.Options{Seed: opt.Seed, Iterations: brief.iterations, Workers: opt.Workers}
	anchors, err := kmeans.Fit(ctx, some, n, clustering)
	if err == nil {
		o.CodesCoder, err = scheme.NewContext(ctx, scheme.LPCS, anchors, scheme.Params{}, opt.Workers)
	}
	return o, err
}
