// Package train makes the parts of a model from data. [Encoder] fits stages and a coder, and
// [Predictor] heads as well, in these steps:
//
//	gather the examples and their features   examples.go, features.go
//	hold some out                            folds.go
//	list candidates for the open settings    grid.go
//	train them, and drop the useless ones    halving.go, with local.go, linear.go and convex.go
//	weigh the best few, as members           ensemble.go
//	finish those on all the rows             train.go
//	calibrate their sum                      classification.go, regression.go
//
// The course depends only on the data and the seed, never on a clock or the number of workers.
package train

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/internal/modelfile"
	"github.com/localcode/localcode/lpc/llsvm"
	"github.com/localcode/localcode/lpc/model/spec"
)

// A trainer makes trials of candidates, by training on some rows and scoring others.
type trainer[T kernel.Float] struct {
	data       features[T]
	task       task[T]
	options    spec.Options
	holdOut    spec.HoldOut
	folds      []fold
	validation blas.Matrix[T] // any validation rows, as they were given
	heldOut    task[T]        // of the rows that the folds score, in order
	scored     []int          // the rows on which the finished model's intercepts are fitted

	done, steps atomic.Int32 // in choosing the settings
}

// Predictor returns the parts of a model that predicts the labels, or else the targets.
func Predictor[T kernel.Float](
	ctx context.Context, data spec.Data[T], opt spec.Options,
) (parts modelfile.Parts[T], r spec.Report, err error) {
	if err := opt.Check(); err != nil {
		return parts, r, err
	}
	ex, err := gather(ctx, data, opt.Validation)
	if err != nil {
		return parts, r, err
	}
	t, err := newTrainer(ctx, ex, opt)
	if err == nil {
		parts, r, err = t.train(ctx)
	}
	return parts, r, ex.restate(err)
}

func newTrainer[T kernel.Float](ctx context.Context, ex examples[T], opt spec.Options) (t *trainer[T], err error) {
	opt.Settings, opt.Workers = withoutDefaults(opt.Settings), parallel.Workers(opt.Workers)
	if report := opt.Progress; report != nil {
		var mu sync.Mutex
		opt.Progress = func(stage string, done, total int) {
			mu.Lock()
			defer mu.Unlock()
			report(stage, done, total)
		}
	}
	t = &trainer[T]{options: opt, holdOut: ex.holdOut, validation: ex.Rows.Slice(ex.known, ex.Rows.Rows).Clone()}
	if ex.Anchors.Rows > 0 && opt.Traits().LearnsMetric {
		return nil, fmt.Errorf("%w: a learned metric finds its own anchors", lpc.ErrSetting)
	}
	// On millions of rows, each of these steps takes long enough to look at ctx after it.
	if t.task, err = newTask(ctx, ex, opt); err != nil || ctx.Err() != nil {
		return nil, cmp.Or(err, ctx.Err())
	}
	if t.data, err = newFeatures(ctx, ex.Data, ex.known, &t.task, opt.Workers); err != nil {
		return nil, err
	}
	if err := cmp.Or(checkLimits(t.data.Data, opt.Settings, t.task.strata, t.task.outputs), ctx.Err()); err != nil {
		return nil, err
	}
	if t.folds, err = newFolds(ctx, ex, t.task.strata[:ex.known], opt.Seed); err != nil {
		return nil, err
	}
	var held []int
	for _, f := range t.folds {
		held = append(held, f.test...)
	}
	t.heldOut = t.task.subset(held)
	return t, ctx.Err()
}

func (t *trainer[T]) train(ctx context.Context) (parts modelfile.Parts[T], r spec.Report, err error) {
	e, err := t.choose(ctx)
	if err != nil {
		return parts, r, err
	}
	first := e.members[0]
	r.Settings, r.HoldOut, r.Folds = first.settings, t.holdOut, len(t.folds)
	if len(e.members) > 1 || first.replica > 0 {
		r.Settings = spec.Settings{Members: t.members()}.Or(t.options.Settings)
	}
	if e.isLinear() && t.task.targets != nil {
		t.task, t.heldOut = t.task.extended(), t.heldOut.extended()
	}
	var scored task[T]
	t.scored, scored = t.task.sample(t.data.known)
	forCodes := t.codesSample(first.settings) // before finishing overwrites the rows
	members, err := t.finish(ctx, e.members)
	if err == nil && forCodes.Rows > 0 {
		parts.CodesCoder, err = t.codesCoder(ctx, first.settings, members[0].Stages, forCodes)
	}
	if err != nil {
		return parts, r, err
	}
	r.Converged = !slices.ContainsFunc(members, func(m finished[T]) bool { return m.unconverged })
	parts.Schema, parts.Labels = t.data.Schema, t.task.labels
	parts.Regresses, parts.Units = t.task.targets != nil, t.task.units
	whole := t.heldOut.evaluate(e.scores)
	if parts.Members, err = t.calibrate(ctx, e, members, whole, scored); err != nil {
		return parts, r, err
	}
	if t.holdOut == spec.ValidationRows { // it has not learnt from them, so the model itself can be judged
		clear(whole.scores.Data)
		for _, m := range parts.Members {
			scores, _ := t.scoresOf(ctx, &m, t.validation, sample.All[int](t.validation.Rows))
			kernel.Axpy(whole.scores.Data, T(m.Weight/whole.temperature), scores.Data)
		}
	}
	t.heldOut.report(&r, whole.scores)
	return parts, r, ctx.Err()
}

// calibrate returns the members with their weights, and with heads whose sum is calibrated. The whole's
// trial gives the temperature and a start for the intercepts, which are then fitted to the scored rows.
func (t *trainer[T]) calibrate(
	ctx context.Context, e ensemble[T], members []finished[T], whole trial[T], scored task[T],
) (all []modelfile.Member[T], err error) {
	// Each member's scores are put on the scale of its trial's, in which they were weighed.
	scores, intercepts := blas.NewMatrix[T](len(t.scored), t.task.outputs), slices.Clone(whole.intercepts)
	for i, c := range e.members {
		kernel.Axpy(scores.Data, T(e.weights[i]/c.best.temperature), members[i].scores.Data)
		kernel.Axpy(intercepts, T(e.weights[i]/c.best.temperature), c.best.intercepts)
	}
	if t.task.targets != nil {
		intercepts[0] = T(scored.valueIntercept(scores.Data, t.heldOut, whole))
	} else {
		err = scored.calibrateClasses(ctx, intercepts, scores, t.heldOut, whole)
	}
	for i := 0; i < len(members) && err == nil; i++ {
		m, c := members[i].Member, e.members[i]
		m.Weight, m.Settings = e.weights[i], settingsJSON(c.settings)
		m.Head, err = calibrated(m, 1/c.best.temperature, intercepts, whole.temperature)
		all = append(all, m)
	}
	return all, err
}

// A finished member has learnt from all the rows.
type finished[T kernel.Float] struct {
	modelfile.Member[T]
	scores      blas.Matrix[T] // of the trainer's scored rows
	unconverged bool
}

// finish trains the members on all the rows, side by side.
func (t *trainer[T]) finish(ctx context.Context, members []*candidate[T]) ([]finished[T], error) {
	all := make([]finished[T], len(members))
	return all, t.share(ctx, len(members), func(i int, workers func() int) (err error) {
		opt := t.options
		if opt.Settings, opt.Workers = members[i].settings, workers(); i > 0 && t.options.Workers > 1 {
			opt.Progress = nil // the first speaks for all
		}
		all[i], err = members[i].finish(ctx, opt, len(members))
		return err
	})
}

// share runs n tasks on the workers. A task may ask how many it has, which grow as the others end.
func (t *trainer[T]) share(ctx context.Context, n int, do func(task int, workers func() int) error) error {
	var ended atomic.Int32
	workers := func() int { return max(1, t.options.Workers/(n-int(ended.Load()))) }
	return parallel.For(ctx, n, 1, t.options.Workers, func(i, _ int) error {
		defer ended.Add(1)
		return do(i, workers)
	})
}

// calibrated returns a member's head with each score times a factor, plus an intercept.
func calibrated[T kernel.Float](
	m modelfile.Member[T], factor float64, intercepts []T, temperature float64,
) (*llsvm.Classifier[T], error) {
	own, anchors, classes := m.Head.Weights(), m.Coder.Anchors().Rows, len(intercepts)
	// Where Σγ = 1 every anchor's bias takes the intercept. Otherwise the function that all codes add does.
	rows, firstBiased := own.Rows, 0
	if !m.Coder.SumsToOne() {
		rows, firstBiased = (anchors+1)*classes, anchors*classes
	}
	weights := blas.NewMatrix[T](rows, own.Cols)
	for i := range rows {
		if i < own.Rows {
			kernel.Rescale(weights.Row(i), own.Row(i), 0, T(factor))
		}
		if i >= firstBiased {
			weights.Row(i)[own.Cols-1] += intercepts[i%classes]
		}
	}
	head, err := llsvm.New(weights, anchors, classes)
	if err != nil {
		return nil, err
	}
	return head.WithTemperature(temperature)
}

func settingsJSON(s spec.Settings) string {
	text, _ := json.Marshal(s) // Check has seen that the numbers are finite
	return string(text)
}

// progress returns the callback for one step of the work.
func progress(opt spec.Options, step string) func(done, total int) {
	return func(done, total int) {
		if opt.Progress != nil {
			opt.Progress(step, done, total)
		}
	}
}

// orZero returns what p points to, or zero.
func orZero[V bool | int | float64](p *V) V { return *cmp.Or(p, new(V)) }
