package model

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/internal/search"
	"github.com/localcode/localcode/lpc/scheme"
)

// A chooser says which settings a search is to try, one setting after another. It
// serves settings that the race cannot take: other schemes and solvers, and given anchors.
type chooser[T kernel.Float] struct {
	search.Search[Settings]
	judge  judge
	rows   blas.Matrix[T]
	pinned Settings
}

// A judge runs trials. It is a holdout, except in tests.
type judge interface {
	try(ctx context.Context, s Settings, workers int) (trial, error)
	defaults(ctx context.Context, s Settings) (Settings, error)
}

// choose returns the best trial that it finds with the pinned settings.
func choose[T kernel.Float](ctx context.Context, h *holdout[T], j judge) (trial, error) {
	const mostTrials = 18 // about
	s := &chooser[T]{judge: j, rows: h.data.Rows, pinned: h.options.Settings}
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
	s.Compare(withEach(scalings(s.rows, h.folds[0].Train, s.pinned), s.start())...)
	for _, step := range []func(){s.components, s.anchors, s.nearest, func() { s.parameters(ctx) }, s.shared} {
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

// shared tries other strengths of the shared term, for an SVM.
func (s *chooser[T]) shared() {
	if c := s.Best.Settings; s.pinned.Shared == nil && c.Solver != Softmax {
		s.Compare(Settings{Shared: new(0.0)}.Or(c), Settings{Shared: new(3.0)}.Or(c))
	}
}
