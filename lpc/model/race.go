package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/internal/descent"
	"github.com/localcode/localcode/lpc/internal/search"
	"github.com/localcode/localcode/lpc/llsvm"
	"github.com/localcode/localcode/lpc/scheme"
	"github.com/localcode/localcode/lpc/transform"
)

// A race trains a few candidates by descent, each until the rows held out stop
// improving, and drops the worse ones early.
type race[T kernel.Float] struct {
	data    features[T]
	task    task[T]
	options Options
	folds   []search.Fold
	held    []int   // the rows that the folds score, in order
	judge   task[T] // for those

	mu    sync.Mutex
	done  int // heats of any entrant
	total int
}

// places says how many entrants go on after each heat but the last.
func places() []int { return []int{2, 1} }

// trainByRace returns the winner, trained on all the rows.
func trainByRace[T kernel.Float](ctx context.Context, data features[T], t task[T], opt Options) (outcome[T], error) {
	r := &race[T]{data: data, task: t, options: opt, folds: search.Split(data.whole(), t.groups(), opt.Seed)}
	r.held = heldOut(r.folds)
	r.judge = t.subset(r.held)
	local, linear := candidates(data, r.folds[0].Train, t, opt.Settings)
	r.total = len(local) + len(linear)
	for _, n := range places() {
		r.total += min(len(local), n)
	}
	opt.stage("choosing settings")(0, r.total)

	var finish func(context.Context) (outcome[T], error)
	best := trial{Loss: math.Inf(1)}
	if local != nil {
		entrants, err := r.enter(ctx, local)
		if err != nil {
			return outcome[T]{}, err
		}
		winner, t, err := search.Race(ctx, entrants, places(), opt.Workers)
		if err != nil {
			return outcome[T]{}, err
		}
		best, finish = t, winner.finish
	}
	// Being the simplest model, a linear one wins anything near a tie, unless it needs indicators for words.
	margin := 0.5
	if data.words.sizes != nil {
		margin = -0.5
	}
	for i, s := range linear {
		// Nothing needs the rows after the last.
		l, t, err := r.tryLinear(ctx, s, best.Loss, data.Disposable && i == len(linear)-1)
		if _, ok := errors.AsType[*lpc.RowError](err); ok && finish != nil {
			continue
		} else if err != nil {
			return outcome[T]{}, err
		}
		if finish == nil || !best.Beats(t, margin) && t.Loss < 1.5*best.Loss+1e-3 {
			best, finish, margin = t, l.finish, 0
		}
	}
	o, err := finish(ctx)
	o.trial, o.held, o.converged = best, r.held, true
	return o, err
}

// enter returns an entrant for each of the settings. Those that read the rows alike share a space.
func (r *race[T]) enter(ctx context.Context, list []Settings) ([]*entrant[T], error) {
	var entrants []*entrant[T]
	var failure error
	spaces := map[string]*space[T]{}
	for _, s := range list {
		key := fmt.Sprint(s.Preprocessing, *s.Components, s.Metric)
		if spaces[key] == nil {
			space, err := r.newSpace(ctx, s)
			if _, ok := errors.AsType[*lpc.RowError](err); ok {
				failure = cmp.Or(failure, err)
				continue
			} else if err != nil {
				return nil, err
			}
			spaces[key] = space
		}
		entrants = append(entrants, &entrant[T]{race: r, space: spaces[key], settings: s, least: math.Inf(1)})
	}
	if entrants == nil {
		return nil, failure
	}
	return entrants, nil
}

// A space is the rows after the preprocessing, as a metric reads them.
type space[T kernel.Float] struct {
	stages []transform.Stage[T]
	dim    int
	inputs []*descent.Inputs[T] // for each fold, or one for them all
}

// maxCurves is the most columns that get a curve.
const maxCurves = 96

func (r *race[T]) newSpace(ctx context.Context, s Settings) (_ *space[T], err error) {
	v := r.data.words
	if v.sizes == nil || s.Metric != Curves || s.Preprocessing != None || *s.Components != 0 {
		if v, err = r.preprocess(ctx, s, false); err != nil {
			return nil, err
		}
	}
	stages, rows := v.stages, v.rows
	sp := &space[T]{stages: stages, dim: rows.Cols}
	switch last := len(stages) - 1; {
	case s.Metric == Curves:
		if sp.inputs, err = r.curved(ctx, v); err != nil {
			return nil, err
		}
	case s.Metric == LinearMetric && s.projected(r.data.Rows.Cols) > 0:
		_, basis := stages[last].Parameters()
		sp.stages, sp.inputs = stages[:last], append(sp.inputs, descent.Projected(rows, basis))
	default:
		sp.inputs = append(sp.inputs, descent.Plain(rows))
	}
	return sp, nil
}

// curved returns inputs with curves. Choosing among too many columns looks at the labels,
// so each fold must then choose for itself.
func (r *race[T]) curved(ctx context.Context, v view[T]) (inputs []*descent.Inputs[T], _ error) {
	for _, fold := range r.folds {
		columns, err := descent.Telling(ctx, v.rows, v.sizes, r.task.loss(0), fold.Train, maxCurves, r.options.Workers)
		if err != nil {
			return nil, err
		}
		in, err := descent.Curved(ctx, v.rows, v.sizes, columns, r.options.Workers)
		if inputs = append(inputs, in); err != nil || len(columns) == v.rows.Cols {
			return inputs, err
		}
	}
	return inputs, nil
}

// preprocess fits the stages to all the rows, held out or not, since they see no labels.
func (r *race[T]) preprocess(ctx context.Context, s Settings, disposable bool) (view[T], error) {
	stages, err := fitStages(ctx, r.data.Rows, Options{Settings: s, Seed: r.options.Seed, Workers: r.options.Workers})
	if err != nil {
		return view[T]{}, err
	}
	rows, err := applied(ctx, stages, r.data.Rows, disposable, r.options.Workers)
	return view[T]{rows: rows, stages: slices.Concat(r.data.front, stages)}, err
}

// tryFolds trains each fold, and judges together the scores that they give their rows held out.
func (r *race[T]) tryFolds(ctx context.Context, workers int, train func(fold, workers int) (blas.Matrix[T], error)) (trial, error) {
	scores, atOnce := make([][]T, len(r.folds)), min(workers, len(r.folds))
	if len(r.folds)%atOnce != 0 { // a fold shares its own work more evenly
		atOnce = 1
	}
	err := parallel.For(ctx, len(r.folds), 1, atOnce, func(i, _ int) error {
		some, err := train(i, workers/atOnce)
		scores[i] = some.Data
		return err
	})
	if err != nil {
		return trial{}, err
	}
	return judgeAll(r.judge, scores), nil
}

// tick reports the end of one entrant's heat.
func (r *race[T]) tick() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.done++
	r.options.stage("choosing settings")(r.done, r.total)
}

// A fitted is a run or a linear model that has learnt from all the rows.
type fitted[T kernel.Float] interface {
	Result(dim int) descent.Result[T]
	Scores(ctx context.Context, examples []int, workers int) (blas.Matrix[T], error)
}

// assemble returns a model from its preprocessing, which makes dim columns, and what was learnt after that.
func (r *race[T]) assemble(ctx context.Context, stages []transform.Stage[T], dim int, f fitted[T]) (o outcome[T], err error) {
	if r.task.outputs() <= maxScored {
		if o.scores, err = f.Scores(ctx, descent.All(r.data.Rows.Rows), r.options.Workers); err != nil {
			return o, err
		}
	}
	learnt := f.Result(dim)
	o.parts.Stages = slices.Concat(stages, learnt.Stages)
	params := scheme.Params{Nearest: learnt.Nearest, Graph: learnt.Graph, Lambda: &learnt.Lambda, FullDegrees: true}
	if o.parts.Coder, err = scheme.NewContext(ctx, scheme.LPCS, learnt.Anchors, params, r.options.Workers); err != nil {
		return o, err
	}
	o.parts.Head, err = llsvm.New(learnt.Head, learnt.Anchors.Rows, r.task.outputs())
	return o, err
}
