package model

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/internal/search"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/scheme"
)

// A chooser says which settings a search is to try, one setting after another.
type chooser[T kernel.Float] struct {
	search.Search[Settings]
	judge  judge
	rows   blas.Matrix[T]
	sample []int // of the rows
	pinned Settings
}

// A judge runs trials. It is a holdout, except in tests.
type judge interface {
	try(ctx context.Context, s Settings, workers int) (trial, error)
	defaults(ctx context.Context, s Settings) (Settings, error)
}

// choose returns the best trial that it finds with the pinned settings.
func choose[T kernel.Float](ctx context.Context, h *holdout[T], j judge) (trial, error) {
	const mostTrials = 25 // about
	s := &chooser[T]{judge: j, rows: h.data.Rows, sample: h.folds[0].Train, pinned: h.options.Settings}
	s.Workers = h.options.Workers
	s.Progress = func(trials int) { h.options.stage("choosing settings")(min(trials, mostTrials-1), mostTrials) }
	s.Try = func(c Settings, workers int) (trial, error) {
		c.Cost = s.pinned.Cost // each trial finds its own
		t, err := j.try(ctx, c, workers)
		if _, ok := errors.AsType[*lpc.RowError](err); ok {
			// Other settings may cope with the row. If none do, the final fit reports it.
			return trial{Settings: c, Loss: math.Inf(1)}, nil
		}
		return t, err
	}
	if given := h.data.Anchors.Rows; given > 0 {
		s.pinned.Anchors = given
		s.pinned = s.pinned.Or(Settings{Components: new(0), Refine: new(s.pinned.wantsRefinement())})
	}
	s.Compare(withEach(s.scalings(), s.start())...)
	for _, step := range []func(){s.components, s.anchors, s.noise, s.nearest, func() { s.parameters(ctx) }, s.unrefined, s.linear} {
		step()
	}
	return s.Best, s.Err
}

// start returns the pinned settings, with a first guess at the others.
func (s *chooser[T]) start() Settings {
	rows, pinned := s.rows, s.pinned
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

// scalings returns the kinds of preprocessing to compare. Where trials cannot
// tell them apart the earlier wins, so the likeliest comes first. Columns that
// mostly span one range, as pixels do, are in one unit and best scaled alike.
func (s *chooser[T]) scalings() []Preprocessing {
	if s.pinned.Preprocessing != "" {
		return []Preprocessing{s.pinned.Preprocessing}
	}
	rows, sample := s.rows, s.sample
	low, spans := slices.Clone(rows.Row(sample[0])), slices.Clone(rows.Row(sample[0]))
	for _, i := range sample {
		for j, v := range rows.Row(i) {
			low[j], spans[j] = min(low[j], v), max(spans[j], v)
		}
	}
	kernel.Axpy(spans, -1, low)
	slices.Sort(spans)
	if spans[len(spans)-1] <= 1.25*spans[(len(spans)-1)/2] {
		return []Preprocessing{Center, Standardize, CenterL2, Robust}
	}
	return []Preprocessing{Standardize, Center, Robust, CenterL2}
}

func withEach(kinds []Preprocessing, base Settings) (list []Settings) {
	for _, base.Preprocessing = range kinds {
		list = append(list, base)
	}
	return list
}

func (s *chooser[T]) components() {
	dim := s.rows.Cols
	s.Climb(2.5, search.Cautious, func(c *Settings, factor float64) bool {
		k := cmp.Or(value(c.Components), dim)
		next := min(int(float64(k)*factor), dim)
		c.Components = new(next)
		if 3*next > 2*dim {
			next, c.Components = dim, new(0)
		}
		return s.pinned.Components == nil && next != k && 16 <= next && next <= 1024 && min(k, next) < s.rows.Rows
	})
}

func (s *chooser[T]) anchors() {
	s.Climb(2.5, search.Cautious, func(c *Settings, factor float64) bool {
		c.Anchors = int(float64(c.Anchors) * factor)
		return s.pinned.Anchors == 0 && max(3, s.pinned.Nearest) <= c.Anchors && c.Anchors <= min(s.rows.Rows/4, 1000)
	})
}

func (s *chooser[T]) noise() {
	s.Climb(2, search.Cautious, func(c *Settings, factor float64) bool {
		c.Noise = new(value(c.Noise) * factor)
		return s.pinned.Noise == nil && 0.05 <= *c.Noise && *c.Noise <= 2
	})
}

// nearest takes any gain, since wider codes nearly always help a little.
func (s *chooser[T]) nearest() {
	s.Climb(2, 0, func(c *Settings, factor float64) bool {
		next := int(float64(c.Nearest) * factor)
		changes := min(next, c.Nearest) < c.Anchors
		c.Nearest = next
		return s.pinned.Nearest == 0 && changes && 5 <= next && next <= 20
	})
}

// parameters tunes σ, λ and β, from the defaults that the first fold gets. LPC's
// default λ needs no tuning.
func (s *chooser[T]) parameters(ctx context.Context) {
	if s.Err != nil || s.pinned.uses().FullDegrees {
		return
	}
	var defaults Settings
	defaults, s.Err = s.judge.defaults(ctx, s.Best.Settings)
	for _, field := range []func(*Settings) **float64{
		func(c *Settings) **float64 { return &c.Sigma },
		func(c *Settings) **float64 { return &c.Lambda },
		func(c *Settings) **float64 { return &c.Beta },
	} {
		if start := *field(&defaults); start != nil && *field(&s.pinned) == nil {
			s.Climb(3, search.Cautious, func(c *Settings, factor float64) bool {
				next := *cmp.Or(*field(c), start) * factor
				*field(c) = &next
				return *start/30 < next && next < *start*30
			})
		}
	}
}

// unrefined tries an SVM on the anchors of k-means, with each strength of the
// shared term if the first comes close.
func (s *chooser[T]) unrefined() {
	if s.pinned.wantsRefinement() {
		return
	}
	c := s.Best.Settings
	if value(c.Refine) {
		c.Refine, c.Noise, c.Solver = new(false), nil, cmp.Or(s.pinned.Solver, Dual)
		if loss := s.Compare(c); loss > 1.15*s.Best.Loss {
			return
		}
	}
	if s.pinned.Shared == nil {
		s.Compare(Settings{Shared: new(0.0)}.Or(c), Settings{Shared: new(3.0)}.Or(c))
	}
}

// linear looks for the best plain linear SVM on all the columns, which is one
// anchor. Being the simplest model, it wins anything near a tie.
func (s *chooser[T]) linear() {
	if s.pinned.Anchors != 0 || s.pinned.AnchorsPerClass != 0 || s.pinned.Nearest > 1 || s.pinned.name() != scheme.LPCS || s.pinned.wantsRefinement() {
		return
	}
	local := s.Best
	c := s.pinned.Or(Settings{
		Preprocessing: local.Settings.Preprocessing, Components: new(0), Scheme: scheme.LPCS, Anchors: 1, Nearest: 1, FullDegrees: new(false),
		Refine: new(false), Solver: Dual, Shared: new(0.0),
	})
	s.Best = trial{}
	promising := s.Compare(c) < 2*local.Loss
	var kinds []Preprocessing
	if promising {
		s.Best, kinds = trial{}, s.scalings()
	}
	// A difference between two columns that move together is lost without whitening.
	if rows := s.rows; s.pinned.Preprocessing == "" && rows.Cols <= 512 && rows.Rows >= 4*rows.Cols {
		kinds = append(kinds, Whiten)
	}
	s.Compare(withEach(kinds, c)...)
	// With few rows in many columns, a bias near 0 can be far better.
	if promising && s.pinned.Bias == 0 {
		c.Preprocessing, c.Bias = s.Best.Settings.Preprocessing, 0.03
		s.Compare(c)
	}
	if local.Beats(s.Best, 0.5) {
		s.Best = local
	}
}
