package model

import (
	"context"
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/internal/search"
)

// trainByClimbing tries one setting after another, each from scratch, and then trains anew.
func trainByClimbing[T kernel.Float](ctx context.Context, data features[T], t task[T], opt Options) (o outcome[T], err error) {
	h := newHoldout(data.Data, t, opt)
	if o.trial, err = choose(ctx, h, h); err != nil {
		return o, err
	}
	// The search's trial had fewer anchors, or a warm start. The model must be calibrated
	// by the one that it would get if its settings were pinned.
	if chosen := o.trial.Settings; chosen.String() != opt.String() {
		opt.Settings, h.options.Settings = chosen, chosen
		if o.trial, err = h.try(ctx, chosen, opt.Workers); err != nil {
			return o, err
		}
	}
	l, err := newLearner(ctx, data.Data, t, opt, thorough)
	if err != nil {
		return o, err
	}
	m, converged, err := l.model(ctx, opt.Cost)
	if err != nil {
		return o, err
	}
	o.parts, o.held, o.converged = m.parts, h.held, converged
	o.parts.Stages = slices.Concat(data.front, m.parts.Stages)
	if t.outputs() > maxScored {
		return o, nil
	}
	// The rows as given may have been overwritten by now, so it scores the preprocessed ones.
	m.parts.Stages, m.parts.Dim = nil, l.examples.Rows.Cols
	o.scores = blas.NewMatrix[T](l.examples.Rows.Rows, t.outputs())
	return o, m.scoreAll(ctx, l.examples.Rows, opt.Workers, func(i int, scores []T) { copy(o.scores.Row(i), scores) })
}

// A holdout tries settings by training on some rows and scoring others.
type holdout[T kernel.Float] struct {
	data    Data[T]
	task    task[T]
	options Options
	folds   []search.Fold
	held    []int // the rows that the folds score, in order
}

func newHoldout[T kernel.Float](data Data[T], t task[T], opt Options) *holdout[T] {
	values := 10_000_000 // in the sample
	if opt.Refine != nil && !*opt.Refine {
		values = 5_500_000 // the SVM solvers take longer over a row
	}
	h := &holdout[T]{data: data, task: t, options: opt}
	h.folds = search.Folds(data.Rows, t.groups(), min(20000, max(4000, values/data.Rows.Cols)), opt.Seed)
	h.held = heldOut(h.folds)
	return h
}

// try returns the trial of the settings. If they lack a cost that their solver
// needs, it tries ascending ones until they stop helping.
func (h *holdout[T]) try(ctx context.Context, s Settings, workers int) (best trial, err error) {
	learners := make([]*learner[T], len(h.folds))
	err = parallel.For(ctx, len(h.folds), 1, workers, func(i, _ int) (err error) {
		learners[i], err = h.newLearner(ctx, h.folds[i], s, max(1, workers/len(h.folds)))
		return err
	})
	if err != nil {
		return trial{}, err
	}
	if s.Cost != 0 || s.Solver == Softmax {
		best, _, err = h.score(ctx, learners, s, workers)
		return best, err
	}
	patience := 1
	s.Cost = 4
	if h.data.Rows.Rows < 5000 { // trials are noisier, and cheaper
		patience, s.Cost = 2, 0.25
	}
	// Once the solver runs out of epochs, a higher cost could seem better just for the extra ones.
	for failures, converged := 0, true; converged && failures < patience && s.Cost < 1e5; s.Cost *= 4 {
		var t trial
		if t, converged, err = h.score(ctx, learners, s, workers); err != nil {
			return trial{}, err
		}
		failures++
		if best.Losses == nil || t.Beats(best, 0.5) && t.Loss < 0.99*best.Loss {
			best, failures = t, 0
		}
	}
	return best, nil
}

func (h *holdout[T]) newLearner(ctx context.Context, f search.Fold, s Settings, workers int) (*learner[T], error) {
	if h.options.Anchors == 0 {
		// The number of anchors was chosen for all the rows, and goes with their square root.
		s.Anchors = int(math.Ceil(float64(s.Anchors) * math.Sqrt(float64(len(f.Train))/float64(h.data.Rows.Rows))))
	}
	data := Data[T]{Rows: h.data.Rows.Select(f.Train), Anchors: h.data.Anchors, Disposable: true}
	l, err := newLearner(ctx, data, h.task.subset(f.Train), Options{Settings: s, Seed: h.options.Seed, Workers: workers}, brief)
	return l, renumber(err, f.Train)
}

// defaults returns the σ, λ and β that the first fold gets under some settings.
func (h *holdout[T]) defaults(ctx context.Context, s Settings) (Settings, error) {
	l, err := h.newLearner(ctx, h.folds[0], s, h.options.Workers)
	if err != nil {
		return Settings{}, err
	}
	return settingsOf(l.parts.Coder), nil
}

// score finishes the learners with the settings' cost, and judges them together.
func (h *holdout[T]) score(ctx context.Context, learners []*learner[T], s Settings, workers int) (_ trial, converged bool, err error) {
	scores, met := make([][]T, len(h.folds)), make([]bool, len(h.folds))
	err = parallel.For(ctx, len(h.folds), 1, workers, func(i, _ int) error {
		m, ok, err := learners[i].model(ctx, s.Cost)
		if err == nil {
			scores[i], met[i] = m.scoreSome(h.data.Rows, h.folds[i].Test), ok
		}
		return err
	})
	if err != nil {
		return trial{}, false, err
	}
	t := judgeAll(h.task.subset(h.held), scores)
	t.Settings = s
	return t, !slices.Contains(met, false), nil
}

// scoreSome returns the scores of the chosen rows, one after another. A row too far
// from the anchors to be scored gets zeros.
func (m *Model[T]) scoreSome(rows blas.Matrix[T], chosen []int) (scores []T) {
	for w := m.newBatch(); len(chosen) > 0; {
		block, err := m.scoreBlock(rows.Select(chosen[:min(w.rows.Rows, len(chosen))]), w)
		scores, chosen = append(scores, block.Data...), chosen[block.Rows:]
		if err != nil {
			scores, chosen = append(scores, make([]T, block.Cols)...), chosen[1:]
		}
	}
	return scores
}
