package model

import (
	"context"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn/kmeans"
	"github.com/localcode/localcode/lpc/internal/descent"
	"github.com/localcode/localcode/lpc/scheme"
	"github.com/localcode/localcode/lpc/transform"
)

// A linear is a plain linear model, as a race tries it.
type linear[T kernel.Float] struct {
	*race[T]
	settings Settings
	stages   []transform.Stage[T]
	rows     blas.Matrix[T]     // that they make
	fit      *descent.Linear[T] // on the first fold
	ridge    float64            // the best
}

// tryLinear lowers the ridge for as long as that helps. It gives up early if the loss
// is far above that of a rival.
func (r *race[T]) tryLinear(ctx context.Context, s Settings, rival float64, disposable bool) (_ *linear[T], best trial, err error) {
	defer r.tick()
	v, err := r.preprocess(ctx, s, disposable)
	if err != nil {
		return nil, best, err
	}
	fits := make([]*descent.Linear[T], len(r.folds))
	for i, f := range r.folds {
		fits[i] = descent.NewLinear(v.rows, r.task.loss(0), f.Train)
	}
	l := &linear[T]{race: r, settings: s, stages: v.stages, rows: v.rows, fit: fits[0]}
	for step, ridge := 0, 10.0; ridge > 1e-7; step, ridge = step+1, ridge/10 {
		t, err := r.tryFolds(ctx, r.options.Workers, func(fold, workers int) (blas.Matrix[T], error) {
			if err := fits[fold].Fit(ctx, ridge, 8, workers); err != nil {
				return blas.Matrix[T]{}, err
			}
			return fits[fold].Scores(ctx, r.folds[fold].Test, workers)
		})
		if err != nil {
			return nil, best, err
		}
		gain := best.Loss - t.Loss
		if step == 0 || gain > 0 {
			t.Settings = s
			best, l.ridge = t, ridge
		}
		// Even at this pace it would not catch up, or it has stopped gaining.
		if step > 0 && (best.Loss-4*max(gain, 0) > 1.2*rival || step > 1 && ridge < l.ridge/50) {
			break
		}
	}
	return l, best, nil
}

func (l *linear[T]) finish(ctx context.Context) (outcome[T], error) {
	l.options.stage("training on all the rows")(0, 1)
	l.fit.Use(descent.All(l.data.Rows.Rows))
	if err := l.fit.Fit(ctx, l.ridge, 60, l.options.Workers); err != nil {
		return outcome[T]{}, err
	}
	o, err := l.assemble(ctx, l.stages, l.rows.Cols, l.fit)
	if err == nil && l.settings.CodeAnchors > 0 {
		o.parts.Encoder, err = l.encoder(ctx, l.settings.CodeAnchors)
	}
	return o, err
}

// encoder returns a coder of the preprocessed rows, on n centres of a sample.
func (l *linear[T]) encoder(ctx context.Context, n int) (*scheme.Coder[T], error) {
	some := l.rows.Select(sample.Indices(l.rows.Rows, max(2*n, min(32*n, (1<<20)/l.rows.Cols))))
	anchors, err := kmeans.Fit(ctx, some, n, kmeans.Options{Seed: l.options.Seed, Iterations: brief.iterations, Workers: l.options.Workers})
	if err != nil {
		return nil, err
	}
	return scheme.NewContext(ctx, scheme.LPCS, anchors, scheme.Params{}, l.options.Workers)
}
