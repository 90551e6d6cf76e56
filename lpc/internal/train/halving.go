package train

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/internal/descent"
	"github.com/localcode/localcode/lpc/llsvm"
	"github.com/localcode/localcode/lpc/model/spec"
	"github.com/localcode/localcode/lpc/scheme"
	"github.com/localcode/localcode/lpc/transform"
)

// A rung is one round of successive halving (Jamieson and Talwalkar, 2016).
type rung struct {
	visits, epochs float64 // by its end: the most visits to rows, and passes over them
	survivors      int     // the candidates that go on
}

var rungs = []rung{
	{visits: 1e5, epochs: 20, survivors: 2},
	{visits: 3e5, epochs: 50, survivors: 1},
	{visits: 1e6, epochs: 100, survivors: 1},
}

// A halving trains a few candidates by descent, each until the rows held out stop
// improving, and drops the worse ones after each rung.
type halving[T kernel.Float] struct {
	validation[T]

	mu          sync.Mutex
	done, total int // rungs of any candidate, and linear models
}

// trainByHalving returns the best of the candidates and the linear models, trained on all the rows.
func trainByHalving[T kernel.Float](
	ctx context.Context, data features[T], t task[T], opt spec.Options,
) (o outcome[T], err error) {
	h := &halving[T]{validation: validation[T]{data, t, opt, fullFolds(data.distinctRows(), t.strata, opt.Seed)}}
	local, linear := grid(data, h.folds[0].train, t, opt.Settings)
	h.total = len(local) + len(linear)
	for _, r := range rungs[:len(rungs)-1] {
		h.total += min(len(local), r.survivors)
	}
	progress(opt, "choosing settings")(0, h.total)

	var finish func(context.Context) (outcome[T], error)
	best := trial{loss: math.Inf(1)}
	if local != nil {
		winner, err := h.bestCandidate(ctx, local)
		if err != nil {
			return o, err
		}
		best, finish = winner.ranked, winner.finish
	}
	// Being the simplest model, a linear one wins anything near a tie, unless it needs indicators for words.
	standardErrors := 0.5
	if data.hasWords() {
		standardErrors = -0.5
	}
	for i, s := range linear {
		l, err := h.tryLinear(ctx, s, best.loss, data.Disposable && i == len(linear)-1) // the last use of the rows
		if isRowError(err) && finish != nil {
			continue
		} else if err != nil {
			return o, err
		}
		near := l.best.loss < 1.5*best.loss+1e-3 // however noisy the difference is
		if finish == nil || !best.beats(l.best, standardErrors) && near {
			best, finish, standardErrors = l.best, l.finish, 0
		}
	}
	o, err = finish(ctx)
	o.trial, o.converged = best, true
	return o, err
}

// bestCandidate runs the rungs, and returns the last survivor. Of equals, the earlier wins.
// A candidate that cannot cope with some row drops out. If all do, that is the error.
func (h *halving[T]) bestCandidate(ctx context.Context, list []spec.Settings) (*candidate[T], error) {
	alive, err := h.newCandidates(ctx, list)
	if err != nil {
		return nil, err
	}
	for _, r := range rungs {
		var finished atomic.Int32 // the others get their workers
		workers := func() int { return max(1, h.options.Workers/(len(alive)-int(finished.Load()))) }
		err := parallel.For(ctx, len(alive), 1, h.options.Workers, func(i, _ int) error {
			defer finished.Add(1)
			c := alive[i]
			if c.err = c.train(ctx, r, workers); isRowError(c.err) {
				c.ranked.loss = math.Inf(1)
				return nil
			}
			return c.err
		})
		slices.SortStableFunc(alive, func(a, b *candidate[T]) int { return cmp.Compare(a.ranked.loss, b.ranked.loss) })
		if err := cmp.Or(err, alive[0].err); err != nil {
			return nil, err
		}
		alive = slices.Delete(alive, min(r.survivors, len(alive)), len(alive)) // which frees the others' memory
		alive = slices.DeleteFunc(alive, func(c *candidate[T]) bool { return c.err != nil })
	}
	return alive[0], nil
}

// newCandidates returns a candidate for each of the settings. Those that read the rows alike share their inputs.
func (h *halving[T]) newCandidates(ctx context.Context, list []spec.Settings) (all []*candidate[T], err error) {
	var rowErr error
	shared := map[string]metricInputs[T]{}
	for _, s := range list {
		key := fmt.Sprint(s.Preprocessing, *s.Components, s.Metric)
		in, ok := shared[key]
		if !ok {
			if in, err = h.newInputs(ctx, s); isRowError(err) {
				rowErr = cmp.Or(rowErr, err)
				continue
			} else if err != nil {
				return nil, err
			}
			shared[key] = in
		}
		all = append(all, &candidate[T]{
			halving: h, inputs: in, settings: s, runs: make([]*descent.Run[T], len(h.folds)), leastLoss: math.Inf(1),
		})
	}
	if all == nil {
		return nil, rowErr
	}
	return all, nil
}

// metricInputs are the rows as a metric reads them, and the stages that come before it.
type metricInputs[T kernel.Float] struct {
	stages []transform.Stage[T]
	byFold []*descent.Inputs[T] // or one for them all
}

// maxCurves is the most columns that get a curve.
const maxCurves = 96

func (h *halving[T]) newInputs(ctx context.Context, s spec.Settings) (in metricInputs[T], err error) {
	v := h.data.words
	if !h.data.hasWords() || s.Metric != spec.Curves || s.Preprocessing != spec.None || *s.Components != 0 {
		if v, err = h.preprocess(ctx, s, false); err != nil {
			return in, err
		}
	}
	in.stages = v.stages
	switch last := len(v.stages) - 1; {
	case s.Metric == spec.Curves:
		in.byFold, err = h.curveInputs(ctx, v)
	case s.Metric == spec.LinearMetric && projectedWidth(s, h.data.Rows.Cols) > 0:
		_, basis := v.stages[last].Parameters()
		in.stages, in.byFold = v.stages[:last], append(in.byFold, descent.Projected(v.rows, basis))
	default:
		in.byFold = append(in.byFold, descent.Plain(v.rows))
	}
	return in, err
}

// curveInputs returns inputs with curves. Selecting among too many columns looks at the labels,
// so each fold must then select for itself.
func (h *halving[T]) curveInputs(ctx context.Context, v view[T]) (inputs []*descent.Inputs[T], _ error) {
	loss, workers := h.task.loss(0), h.options.Workers
	for _, f := range h.folds {
		columns, err := descent.SelectFeatures(ctx, v.rows, v.categorySizes, loss, f.train, maxCurves, workers)
		if err != nil {
			return nil, err
		}
		in, err := descent.Curved(ctx, v.rows, v.categorySizes, columns, workers)
		if inputs = append(inputs, in); err != nil || len(columns) == v.rows.Cols {
			return inputs, err
		}
	}
	return inputs, nil
}

// preprocess fits the stages to all the rows, held out or not, since they see no labels.
func (h *halving[T]) preprocess(ctx context.Context, s spec.Settings, disposable bool) (view[T], error) {
	stages, err := fitStages(ctx, h.data.Rows, h.optionsFor(s, h.options.Workers))
	if err != nil {
		return view[T]{}, err
	}
	rows, err := applyStages(ctx, stages, h.data.Rows, disposable, h.options.Workers)
	return view[T]{rows: rows, stages: slices.Concat(h.data.tableStages, stages)}, err
}

// shareWorkers returns how many folds should train at once, and the workers for each.
func (h *halving[T]) shareWorkers(workers int) (atOnce, each int) {
	atOnce = min(workers, len(h.folds))
	if len(h.folds)%atOnce != 0 { // a fold shares its own work more evenly
		atOnce = 1
	}
	return atOnce, workers / atOnce
}

// reportStep reports the end of one candidate's rung, or of a linear model's trials.
func (h *halving[T]) reportStep() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.done++
	progress(h.options, "choosing settings")(h.done, h.total)
}

// A fitted is a run or a linear model that has learnt from all the rows.
type fitted[T kernel.Float] interface {
	Result() descent.Result[T]
	Scores(ctx context.Context, examples []int, workers int) (blas.Matrix[T], error)
}

// assemble returns a model from its preprocessing, and what was learnt after that.
func (h *halving[T]) assemble(ctx context.Context, stages []transform.Stage[T], f fitted[T]) (o outcome[T], err error) {
	if h.task.outputs <= maxScored {
		if o.scores, err = f.Scores(ctx, sample.All[int](h.data.Rows.Rows), h.options.Workers); err != nil {
			return o, err
		}
	}
	learnt := f.Result()
	o.Stages = slices.Concat(stages, learnt.Stages)
	params := scheme.Params{Nearest: learnt.Nearest, Graph: learnt.Graph, Lambda: &learnt.Lambda, FullDegrees: true}
	if o.Coder, err = scheme.NewContext(ctx, scheme.LPCS, learnt.Anchors, params, h.options.Workers); err != nil {
		return o, err
	}
	o.Head, err = llsvm.New(learnt.Head, learnt.Anchors.Rows, h.task.outputs)
	return o, err
}
