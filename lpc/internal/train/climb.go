package train

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/model/spec"
	"github.com/localcode/localcode/lpc/scheme"
)

// trainByClimbing tries one setting after another, each from scratch, and then trains anew.
func trainByClimbing[T kernel.Float](
	ctx context.Context, data features[T], t task[T], opt spec.Options,
) (o outcome[T], err error) {
	v := &validation[T]{data, t, opt, sampledFolds(data.Rows, t.strata, opt)}
	if o.trial, err = hillClimb(ctx, v, v); err != nil {
		return o, err
	}
	// The search's trial had fewer anchors, or a warm start. The model must be calibrated
	// by the one that it would get if its settings were pinned.
	if chosen := o.trial.settings; chosen.String() != opt.String() {
		v.options.Settings = chosen
		if o.trial, err = v.try(ctx, chosen, opt.Workers); err != nil {
			return o, err
		}
	}
	l, err := newLearner(ctx, data.Data, t, v.options, thorough)
	if err != nil {
		return o, err
	}
	if o.converged, err = l.solve(ctx, v.options.Cost); err != nil {
		return o, err
	}
	o.Member = l.parts
	o.Stages = slices.Concat(data.tableStages, l.parts.Stages)
	if t.outputs <= maxScored {
		o.scores, err = l.trainingScores(ctx)
	}
	return o, err
}

// foldLearner returns a learner on the rows that a fold trains on.
func (v *validation[T]) foldLearner(ctx context.Context, f fold, s spec.Settings, workers int) (*learner[T], error) {
	if v.options.Anchors == 0 {
		// The number of anchors was chosen for all the rows, and goes with their square root.
		s.Anchors = int(math.Ceil(float64(s.Anchors) * math.Sqrt(float64(len(f.train))/float64(v.data.Rows.Rows))))
	}
	data := spec.Data[T]{Rows: v.data.Rows.Select(f.train), Anchors: v.data.Anchors, Disposable: true}
	l, err := newLearner(ctx, data, v.task.subset(f.train), v.optionsFor(s, workers), brief)
	return l, renumber(err, f.train)
}

// defaultParams returns the σ, λ and β that the first fold gets under some settings.
func (v *validation[T]) defaultParams(ctx context.Context, s spec.Settings) (scheme.Params, error) {
	l, err := v.foldLearner(ctx, v.folds[0], s, v.options.Workers)
	if err != nil {
		return scheme.Params{}, err
	}
	return l.parts.Coder.Params(), nil
}

// try returns the trial of some settings, from a learner on each fold. If they lack a cost that
// their solver needs, it tries ascending ones until they stop helping.
func (v *validation[T]) try(ctx context.Context, s spec.Settings, workers int) (best trial, err error) {
	learners := make([]*learner[T], len(v.folds))
	err = parallel.For(ctx, len(v.folds), 1, workers, func(i, _ int) (err error) {
		learners[i], err = v.foldLearner(ctx, v.folds[i], s, max(1, workers/len(v.folds)))
		return err
	})
	if err != nil {
		return trial{}, err
	}
	converged := slices.Repeat([]bool{true}, len(v.folds))
	score := func(i int) (_ blas.Matrix[T], err error) {
		if converged[i], err = learners[i].solve(ctx, s.Cost); err != nil {
			return blas.Matrix[T]{}, err
		}
		return learners[i].testScores(v.data.Rows, v.folds[i].test), nil
	}
	if s.Cost != 0 || s.Solver == spec.Softmax {
		return v.crossValidate(ctx, s, workers, score)
	}
	const fewRows, maxCost = 5000, 1e5
	patience := 1
	s.Cost = 4
	if v.data.Rows.Rows < fewRows { // trials are noisier, and cheaper
		patience, s.Cost = 2, 0.25
	}
	// Once the solver runs out of epochs, a higher cost could seem better just for the extra ones.
	for failures := 0; !slices.Contains(converged, false) && failures < patience && s.Cost < maxCost; s.Cost *= 4 {
		t, err := v.crossValidate(ctx, s, workers, score)
		if err != nil {
			return trial{}, err
		}
		failures++
		if best.losses == nil || t.beats(best, 0.5) && t.loss < 0.99*best.loss {
			best, failures = t, 0
		}
	}
	return best, nil
}

// An objective is what hill climbing minimises. It is a validation, except in tests.
type objective interface {
	try(ctx context.Context, s spec.Settings, workers int) (trial, error)
	defaultParams(ctx context.Context, s spec.Settings) (scheme.Params, error)
}

// A climber keeps the best of its trials. Settings that print alike are tried once.
// After the first error it does nothing more, so a caller need check only at the end.
type climber struct {
	objective objective
	options   spec.Options
	pinned    spec.Settings
	rows, dim int

	best  trial
	err   error
	tried map[string]trial
}

const (
	// usualMargin is the standard errors by which a trial must usually beat the best so far.
	usualMargin = 1
	// mostTrials is about the most that a climb makes. It serves only to report progress.
	mostTrials = 18
)

// hillClimb returns the best trial that it finds with the pinned settings.
func hillClimb[T kernel.Float](ctx context.Context, v *validation[T], o objective) (trial, error) {
	rows, pinned := v.data.Rows, v.options.Settings
	if given := v.data.Anchors.Rows; given > 0 {
		pinned.Anchors = given
		pinned = pinned.Or(spec.Settings{Components: new(0), Refine: new(pinned.Traits().WantsRefinement)})
	}
	c := &climber{
		objective: o, options: v.options, pinned: pinned, rows: rows.Rows, dim: rows.Cols, tried: map[string]trial{},
	}
	var starts []spec.Settings
	for _, scaling := range scalings(rows, v.folds[0].train, pinned) {
		starts = append(starts, spec.Settings{Preprocessing: scaling}.Or(c.firstGuess()))
	}
	progress(c.options, "choosing settings")(0, mostTrials)
	c.compare(ctx, usualMargin, starts...)
	c.tuneSizes(ctx)
	c.tuneParams(ctx)
	if s := c.best.settings; pinned.Shared == nil && s.Solver != spec.Softmax {
		c.compare(ctx, usualMargin, spec.Settings{Shared: new(0.0)}.Or(s), spec.Settings{Shared: new(3.0)}.Or(s))
	}
	return c.best, c.err
}

// firstGuess returns the pinned settings, with a guess at the others.
func (c *climber) firstGuess() spec.Settings {
	pinned, traits := c.pinned, c.pinned.Traits()
	guess := spec.Settings{
		Components: new(0), Scheme: scheme.LPCS, Refine: new(false), Solver: spec.Dual, Shared: new(1.0),
	}
	if pinned.AnchorsPerClass == 0 {
		guess.Anchors = max(min(int(1.25*math.Sqrt(float64(c.rows)))+1, maxChosenAnchors/2), pinned.Nearest)
	}
	if c.dim > manyColumns*3/2 {
		guess.Components = new(manyColumns)
	}
	if traits.Uses.Nearest {
		guess.Nearest = 10
	}
	if pinned.Scheme == scheme.LLC && pinned.Sigma != nil {
		guess.Nearest = spec.AllAnchors // the only form that has a σ
	}
	if pinned.Scheme == scheme.LLC && pinned.Or(guess).Nearest > 0 {
		guess.Lambda = new(0.1) // the usual 1e-4 is too little for a classifier, and too flat to climb from
	}
	if traits.Scheme == scheme.LPCS {
		guess.FullDegrees = new(true)
	}
	if traits.Refinable && (pinned.Refine == nil || *pinned.Refine) {
		guess.Refine, guess.Noise = new(true), new(0.4)
		if pinned.Cost == 0 {
			guess.Solver = spec.Softmax
		}
	}
	return pinned.Or(guess)
}

// tuneSizes climbs along the number of components, then of anchors, and then of those in a code.
func (c *climber) tuneSizes(ctx context.Context) {
	const leastComponents, mostComponents, leastNearest, mostNearest = 16, 1024, 5, 20
	c.climb(ctx, 2.5, usualMargin, func(s *spec.Settings, factor float64) bool {
		k := cmp.Or(orZero(s.Components), c.dim)
		next := min(int(float64(k)*factor), c.dim)
		s.Components = new(next)
		if 3*next > 2*c.dim { // the projection would save too little
			next, s.Components = c.dim, new(0)
		}
		changes := next != k && min(k, next) < c.rows
		return c.pinned.Components == nil && changes && leastComponents <= next && next <= mostComponents
	})
	c.climb(ctx, 2.5, usualMargin, func(s *spec.Settings, factor float64) bool {
		s.Anchors = int(float64(s.Anchors) * factor)
		least, most := max(3, c.pinned.Nearest), min(c.rows/4, maxChosenAnchors)
		return c.pinned.Anchors == 0 && least <= s.Anchors && s.Anchors <= most
	})
	// Any gain will do here, since wider codes nearly always help a little.
	c.climb(ctx, 2, 0, func(s *spec.Settings, factor float64) bool {
		next := int(float64(s.Nearest) * factor)
		changes := min(next, s.Nearest) < s.Anchors
		s.Nearest = next
		return c.pinned.Nearest == 0 && changes && leastNearest <= next && next <= mostNearest
	})
}

// tuneParams climbs along σ, λ and β, from their defaults. LPC's default λ needs no tuning.
func (c *climber) tuneParams(ctx context.Context) {
	if c.err != nil || c.pinned.Traits().Uses.FullDegrees {
		return
	}
	tune := func(start *float64, field func(*spec.Settings) **float64) {
		if start != nil && *field(&c.pinned) == nil {
			c.climb(ctx, 3, usualMargin, func(s *spec.Settings, factor float64) bool {
				next := *cmp.Or(*field(s), start) * factor
				*field(s) = &next
				return *start/30 < next && next < *start*30 // three steps either way
			})
		}
	}
	var defaults scheme.Params
	defaults, c.err = c.objective.defaultParams(ctx, c.best.settings)
	tune(defaults.Sigma, func(s *spec.Settings) **float64 { return &s.Sigma })
	tune(defaults.Lambda, func(s *spec.Settings) **float64 { return &s.Lambda })
	tune(defaults.Beta, func(s *spec.Settings) **float64 { return &s.Beta })
}

// climb multiplies one of the best settings by a factor and by its reciprocal, and
// goes on in a direction for as long as that helps. The function scale does the
// multiplying, and reports whether the result is worth a trial.
func (c *climber) climb(ctx context.Context, factor, margin float64, scale func(*spec.Settings, float64) bool) {
	for factors := []float64{1 / factor, factor}; ; {
		var list []spec.Settings
		var tried []float64
		for _, f := range factors {
			if s := c.best.settings; scale(&s, f) {
				list, tried = append(list, s), append(tried, f)
			}
		}
		winner := c.compare(ctx, margin, list...)
		if winner < 0 {
			return
		}
		factors = tried[winner : winner+1]
	}
}

// compare tries the settings, and keeps any that beats the best by a margin of standard errors.
// It returns the index of the last that did, or −1.
func (c *climber) compare(ctx context.Context, margin float64, list ...spec.Settings) (winner int) {
	if c.err != nil {
		return -1
	}
	var mu sync.Mutex
	// Each trial at work holds a copy of the sample, so only two run at once.
	atOnce := max(1, min(c.options.Workers, len(list), 2))
	c.err = parallel.For(ctx, len(list), 1, atOnce, func(i, _ int) (err error) {
		s, key := list[i], list[i].String()
		mu.Lock()
		t, known := c.tried[key]
		mu.Unlock()
		if !known {
			s.Cost = c.pinned.Cost // each trial finds its own
			t, err = c.objective.try(ctx, s, c.options.Workers/atOnce)
		}
		if isRowError(err) { // if no other settings cope with the row, the final fit reports it
			t, err = trial{settings: s, loss: math.Inf(1)}, nil
		}
		mu.Lock()
		defer mu.Unlock()
		c.tried[key] = t
		progress(c.options, "choosing settings")(min(len(c.tried), mostTrials-1), mostTrials)
		return err
	})
	winner = -1
	for i, s := range list {
		if t := c.tried[s.String()]; c.err == nil && t.beats(c.best, margin) {
			c.best, winner = t, i
		}
	}
	return winner
}
