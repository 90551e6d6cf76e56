package model

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/lpc/scheme"
)

// A searcher looks for good settings, one at a time. Its course depends only
// on the data and the seed, never on a clock.
type searcher[T kernel.Float] struct {
	*holdout[T]
	try    tryFunc
	pinned Settings
	best   trial
	tried  map[Settings]trial
}

type tryFunc func(ctx context.Context, s Settings, workers int) (trial, error)

// cautious is the standard errors by which a trial must beat the best so far.
const cautious = 1

// mostTrials is about the longest that a search can be.
const mostTrials = 25

// search returns the best trial that it finds with the pinned settings.
func search[T kernel.Float](ctx context.Context, h *holdout[T], try tryFunc) (trial, error) {
	s := &searcher[T]{holdout: h, try: try, pinned: h.options.Settings, tried: map[Settings]trial{}}
	if given := h.data.Anchors.Rows; given > 0 {
		s.pinned.Anchors = given
		s.pinned = s.pinned.Or(Settings{Components: new(0), Refine: new(s.pinned.wantsRefinement())})
	}
	for _, stage := range []func(context.Context) error{
		s.preprocessing, s.components, s.anchors, s.noise, s.nearest, s.parameters, s.unrefined, s.linear,
	} {
		if err := stage(ctx); err != nil {
			return trial{}, err
		}
	}
	return s.best, nil
}

// start returns the pinned settings, with a first guess at the others.
func (s *searcher[T]) start() Settings {
	rows, pinned := s.data.Rows, s.pinned
	guess := Settings{
		Components: new(0), Scheme: scheme.LPCS, Refine: new(false), Solver: Dual, Shared: new(1.0),
	}
	if pinned.AnchorsPerClass == 0 {
		guess.Anchors = max(min(int(1.25*math.Sqrt(float64(rows.Rows)))+1, 500), pinned.Nearest)
	}
	if rows.Cols > 96 {
		guess.Components = new(64)
	}
	if pinned.uses().Nearest {
		guess.Nearest = 10
	}
	if pinned.Scheme == scheme.LLC && pinned.Sigma != nil {
		guess.Nearest = AllAnchors // the only form that has a σ
	}
	if pinned.Scheme == scheme.LLC && pinned.Or(guess).Nearest > 0 {
		guess.Lambda = new(0.1) // the usual 1e-4 is too little for a classifier, and too flat to climb from
	}
	if pinned.name() == scheme.LPCS {
		guess.FullDegrees = new(true)
	}
	if pinned.refinable() && (pinned.Refine == nil || *pinned.Refine) {
		guess.Refine, guess.Noise = new(true), new(0.4)
		if pinned.Cost == 0 {
			guess.Solver = Softmax
		}
	}
	return pinned.Or(guess)
}

// candidates returns the kinds of preprocessing to compare. Where trials cannot
// tell them apart the earlier wins, so the likeliest comes first. Columns that
// mostly span one range, as pixels do, are in one unit and best scaled alike.
func (s *searcher[T]) candidates() []Preprocessing {
	rows, sample := s.data.Rows, s.folds[0].train
	low, spans := slices.Clone(rows.Row(sample[0])), slices.Clone(rows.Row(sample[0]))
	for _, i := range sample {
		for j, v := range rows.Row(i) {
			low[j], spans[j] = min(low[j], v), max(spans[j], v)
		}
	}
	kernel.Axpy(spans, -1, low)
	if slices.Sort(spans); spans[len(spans)-1] <= 1.25*spans[(len(spans)-1)/2] {
		return []Preprocessing{Center, Standardize, CenterL2, Robust}
	}
	return []Preprocessing{Standardize, Center, Robust, CenterL2}
}

func (s *searcher[T]) preprocessing(ctx context.Context) error {
	if s.pinned.Preprocessing != "" {
		_, err := s.compare(ctx, s.start())
		return err
	}
	_, err := s.compare(ctx, withEach(s.candidates(), s.start())...)
	return err
}

func withEach(kinds []Preprocessing, base Settings) (list []Settings) {
	for _, base.Preprocessing = range kinds {
		list = append(list, base)
	}
	return list
}

func (s *searcher[T]) components(ctx context.Context) error {
	if s.pinned.Components != nil {
		return nil
	}
	dim := s.data.Rows.Cols
	return s.climb(ctx, 2.5, cautious, func(c *Settings, factor float64) bool {
		k := value(c.Components)
		if k == 0 {
			k = dim
		}
		next := min(int(float64(k)*factor), dim)
		if c.Components = new(next); 3*next > 2*dim {
			next, c.Components = dim, new(0)
		}
		return next != k && next >= 16 && min(k, next) < s.data.Rows.Rows && next <= 1024
	})
}

func (s *searcher[T]) anchors(ctx context.Context) error {
	if s.pinned.Anchors != 0 || s.pinned.AnchorsPerClass != 0 {
		return nil
	}
	return s.climb(ctx, 2.5, cautious, func(c *Settings, factor float64) bool {
		c.Anchors = int(float64(c.Anchors) * factor)
		return c.Anchors >= max(3, s.pinned.Nearest) && c.Anchors <= min(s.data.Rows.Rows/4, 1000)
	})
}

func (s *searcher[T]) noise(ctx context.Context) error {
	if s.pinned.Noise != nil || !value(s.best.Refine) {
		return nil
	}
	return s.climb(ctx, 2, cautious, func(c *Settings, factor float64) bool {
		c.Noise = new(*c.Noise * factor)
		return *c.Noise >= 0.05 && *c.Noise <= 2
	})
}

func (s *searcher[T]) nearest(ctx context.Context) error {
	if s.pinned.Nearest != 0 || s.best.Nearest <= 0 {
		return nil
	}
	// Wider codes nearly always help a little, so any gain will do.
	return s.climb(ctx, 2, 0, func(c *Settings, factor float64) bool {
		next := int(float64(c.Nearest) * factor)
		changes := min(next, c.Nearest) < c.Anchors
		c.Nearest = next
		return changes && next >= 5 && next <= 20
	})
}

// parameters tunes σ, λ and β, from their defaults. LPC's default λ needs no tuning.
func (s *searcher[T]) parameters(ctx context.Context) error {
	if s.best.uses().FullDegrees {
		return nil
	}
	resolved := Settings{Sigma: s.best.params.Sigma, Lambda: s.best.params.Lambda, Beta: s.best.params.Beta}
	for _, field := range []func(*Settings) **float64{
		func(c *Settings) **float64 { return &c.Sigma },
		func(c *Settings) **float64 { return &c.Lambda },
		func(c *Settings) **float64 { return &c.Beta },
	} {
		start := *field(&resolved)
		if start == nil || *field(&s.pinned) != nil {
			continue
		}
		err := s.climb(ctx, 3, cautious, func(c *Settings, factor float64) bool {
			next := *cmp.Or(*field(c), start) * factor
			*field(c) = &next
			return next > *start/30 && next < *start*30
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// unrefined tries an SVM on the anchors of k-means, with each strength of the
// shared term if the first comes close.
func (s *searcher[T]) unrefined(ctx context.Context) error {
	if s.pinned.wantsRefinement() {
		return nil
	}
	c := s.best.Settings
	c.Cost = s.pinned.Cost
	if value(c.Refine) {
		c.Refine, c.Noise, c.Solver = new(false), nil, s.pinned.Or(Settings{Solver: Dual}).Solver
		if loss, err := s.compare(ctx, c); err != nil || loss > 1.15*s.best.loss {
			return err
		}
	}
	if s.pinned.Shared != nil {
		return nil
	}
	_, err := s.compare(ctx, Settings{Shared: new(0.0)}.Or(c), Settings{Shared: new(3.0)}.Or(c))
	return err
}

// linear looks for the best plain linear SVM on all the columns, which is one
// anchor. Being the simplest model, it wins anything near a tie.
func (s *searcher[T]) linear(ctx context.Context) error {
	if s.pinned.Anchors != 0 || s.pinned.AnchorsPerClass != 0 || s.pinned.Nearest > 1 || s.pinned.name() != scheme.LPCS || s.pinned.wantsRefinement() {
		return nil
	}
	local := s.best
	c := s.pinned.Or(Settings{
		Preprocessing: local.Preprocessing, Components: new(0), Scheme: scheme.LPCS, Anchors: 1, Nearest: 1, FullDegrees: new(false),
		Refine: new(false), Solver: Dual, Shared: new(0.0),
	})
	s.best = trial{}
	loss, err := s.compare(ctx, c)
	if err == nil && s.pinned.Preprocessing == "" {
		var kinds []Preprocessing
		if loss < 2*local.loss {
			s.best, kinds = trial{}, s.candidates()
		}
		// A difference between two columns that move together is lost without it.
		if rows := s.data.Rows; rows.Cols <= 512 && rows.Rows >= 4*rows.Cols {
			kinds = append(kinds, Whiten)
		}
		_, err = s.compare(ctx, withEach(kinds, c)...)
	}
	// With few rows in many columns, a bias near 0 can be far better.
	if err == nil && loss < 2*local.loss && s.pinned.Bias == 0 {
		c.Preprocessing, c.Bias = s.best.Preprocessing, 0.03
		_, err = s.compare(ctx, c)
	}
	if err == nil && local.beats(s.best, 0.5) {
		s.best = local
	}
	return err
}
